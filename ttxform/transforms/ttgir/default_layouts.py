"""Gives every tensor that lacks one an encoding.

Values travel in the default encoding of their shape. An op that needs or gives another is wrapped
in conversions, which later passes remove.
"""

from functools import singledispatch

from xdsl.ir import Attribute, Operation, OpResult

from ttxform.analysis.origins import defined_values
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    BlockedEncoding,
    DotOperandEncoding,
    SliceEncoding,
    default_encoding,
    distributed_encoding,
    layout_of,
    spread,
)
from ttxform.dialects.encodings.cga import cga_with_dim
from ttxform.dialects.encodings.inference import join_result
from ttxform.dialects.threads import Threads
from ttxform.ir.constants import DenseAttr
from ttxform.ir.diagnostics import error_at
from ttxform.ir.types import FunctionType, TensorType
from ttxform.ir.values import set_type
from ttxform.ir.walk import nested_ops
from ttxform.linear import is_power_of_two, row_major
from ttxform.rewrite.folding import fold
from ttxform.rewrite.relayout import convert_operand
from ttxform.rewrite.rewriter import Rewriter


def assign_default_layouts(module: ModuleOp, threads: Threads) -> None:
    ops = [op for op in nested_ops(module) if not _fold_idempotent(op)]
    plain = [op for op in ops if any(_lacks_encoding(v.type) for v in (*op.operands, *op.results))]
    for op in ops:
        _set_default_encodings(op, threads)
    for op in plain:
        _adapt(op, threads)


def _fold_idempotent(op: Operation) -> bool:
    """`x & x` and its like, which Triton's conversion folds on the way."""
    if not isinstance(op, arith.IntBinaryOp) or op.lhs is not op.rhs or not _lacks_encoding(op.lhs.type):
        return False
    if folds := fold(op) == [op.lhs]:
        Rewriter(op).replace_with(op, op.lhs)
    return folds


def _lacks_encoding(given: Attribute) -> bool:
    return isinstance(given, TensorType) and given.encoding is None


def _set_default_encodings(op: Operation, threads: Threads) -> None:
    def encoded(given: Attribute) -> Attribute:
        if not isinstance(given, TensorType) or given.encoding is not None:
            return given
        if not given.dims or not is_power_of_two(given.size):
            raise error_at(
                op, f"{given} cannot be laid out: it needs a dimension, and extents that are powers of two"
            )
        return given.with_encoding(default_encoding(given.dims, *threads))

    for value in defined_values([op]):
        set_type(value, encoded(value.type))
    if isinstance(op, arith.ConstantOp) and isinstance(op.value, DenseAttr):
        op.value = op.value.replace(type=op.result.type)
    elif isinstance(op, tt.FuncOp):
        old = op.function_type
        op.function_type = FunctionType(tuple(map(encoded, old.inputs)), tuple(map(encoded, old.outputs)))


def _give(result: OpResult, given: Attribute) -> None:
    """Retypes a result. Each use converts it back, right after the definition."""
    default = result.type
    if given is default:
        return
    set_type(result, given)
    rewriter = Rewriter(result.op)
    for use in list(result.uses):
        rewriter.after(result.op)
        use.operation.operands[use.index] = rewriter.add(ttg.ConvertLayoutOp(result, type=default))


def _give_inferred(op: tt.ExpandDimsOp | tt.TransOp | tt.JoinOp | tt.ReduceOp | tt.DotOp) -> None:
    for result, inferred in zip(op.results, op.infer_types()):
        _give(result, inferred)


@singledispatch
def _adapt(op: Operation, threads: Threads) -> None:
    """Gives an op, whose operands and results now have default encodings, those that it needs."""


@_adapt.register
def _(op: tt.TransOp | tt.JoinOp | tt.ReduceOp, threads: Threads) -> None:
    _give_inferred(op)


@_adapt.register
def _(op: tt.BroadcastOp, threads: Threads) -> None:
    _give(op.result, op.result.type.with_encoding(op.src.type.encoding))


@_adapt.register
def _(op: tt.ExpandDimsOp, threads: Threads) -> None:
    source, axis = default_encoding(op.src.type.dims, *threads), op.axis

    def grown(sizes: tuple[int, ...]) -> tuple[int, ...]:
        return (*sizes[:axis], 1, *sizes[axis:])

    sizes = grown(source.size_per_thread), grown(source.threads_per_warp), grown(source.warps_per_cta)
    parent = BlockedEncoding(*sizes, tuple(range(source.rank + 1)), cga_with_dim(source.cga, axis))
    convert_operand(op, 0, SliceEncoding(axis, parent))
    _give_inferred(op)


@_adapt.register
def _(op: tt.SplitOp, threads: Threads) -> None:
    half = op.outLHS.type
    convert_operand(op, 0, join_result(distributed_encoding(half), half.dims))


@_adapt.register
def _(op: tt.CatOp, threads: Threads) -> None:
    result = op.result.type
    encoding = default_encoding(result.dims, *threads)
    factor = 2 * layout_of(op.lhs.type).size("register") // layout_of(result).size("register")
    sizes = (*encoding.size_per_thread[:-1], max(factor, 1))
    _give(op.result, result.with_encoding(encoding.replace(size_per_thread=sizes)))


@_adapt.register
def _(op: tt.DotOp, threads: Threads) -> None:
    dims = op.d.type.dims
    per_thread = op.d.type.size // threads.per_cta
    side = 4 if per_thread >= 16 else 2 if per_thread >= 4 else 1
    sizes = [1] * (len(dims) - 2) + [min(side, extent) for extent in dims[-2:]]
    result = spread(dims, sizes, row_major(len(dims)), *threads)
    for index, encoding in enumerate((DotOperandEncoding(0, result), DotOperandEncoding(1, result), result)):
        convert_operand(op, index, encoding)
    _give_inferred(op)


@_adapt.register
def _(op: tt.DescriptorRowsOp, threads: Threads) -> None:
    convert_operand(op, 1, row_indices_encoding(threads))


def row_indices_encoding(threads: Threads) -> SliceEncoding:
    """The TMA takes four row indices at a time, held by all lanes of a warp."""
    replicated = ((0, 0),) * (threads.ctas.bit_length() - 1)
    parent = BlockedEncoding((1, 4), (threads.lanes, 1), (1, threads.warps), (1, 0), replicated)
    return SliceEncoding(0, parent)

"""Keeps one partial result per thread through a loop, and communicates once, after it.

    for ...:                              for ...:
        acc = acc + reduce(x, axis)   ->      partial = partial + (what each thread holds of x)
                                          acc = start + reduce(partial, axis)

The axis is cut into runs of bits that are in registers and runs that are not. With x of 64x128 and
axis 0 held as [4 registers, 8 threads, 2 registers]: reshape to 4x8x2x128, transpose to 8x128x4x2,
reshape to 8x128x8, and reduce the last dimension. No step depends on where data lies, so the
result is right for any cut; the cut that follows the layout is the one that moves no data.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith, scf, tt, ttg
from ttxform.dialects.encodings import layout_of
from ttxform.ir.clone import OpT, clone
from ttxform.ir.traits import ConstantLike
from ttxform.ir.types import TensorType, bf16, bit_width, encoding_of, f16, f32, f64, is_int
from ttxform.ir.values import set_type, users
from ttxform.ir.walk import block_ops, find_all, nested_ops
from ttxform.linear import bits_of
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.ttgir.relayout import converted

# The associative and commutative ops. For integers, the identity at each width.
_FLOAT_IDENTITIES = {
    arith.AddFOp: -0.0,
    arith.MulFOp: 1.0,
    arith.MaximumFOp: -math.inf,
    arith.MinimumFOp: math.inf,
    arith.MaxNumFOp: math.nan,
    arith.MinNumFOp: math.nan,
}
_INT_IDENTITIES = {
    arith.AddIOp: lambda bits: 0,
    arith.MulIOp: lambda bits: 1,
    arith.AndIOp: lambda bits: -1,
    arith.OrIOp: lambda bits: 0,
    arith.XOrIOp: lambda bits: 0,
    arith.MaxUIOp: lambda bits: 0,
    arith.MinUIOp: lambda bits: -1,
    arith.MaxSIOp: lambda bits: -(1 << bits - 1),
    arith.MinSIOp: lambda bits: (1 << bits - 1) - 1,
}
# Triton's start values. They serve as well unless the accumulator starts from the true identity.
_PLAIN_IDENTITIES = {arith.AddFOp: 0.0, arith.MaxNumFOp: -math.inf, arith.MinNumFOp: math.inf}


class Run(NamedTuple):
    """Neighbouring bits of the axis."""

    size: int
    in_registers: bool


@dataclass(frozen=True)
class Accumulation:
    """`acc = update(acc, reduce(x))` in a loop, where nothing else sees any of the three values."""

    loop: scf.ForOp
    slot: int
    reduce: tt.ReduceOp
    update: Operation
    conversions: tuple[Operation, ...]
    """Those on the way between them."""

    @property
    def source(self) -> SSAValue[TensorType]:
        return self.reduce.srcs[0]

    @property
    def start(self) -> SSAValue:
        return self.loop.initArgs[self.slot]


def accumulations(root: Operation) -> Iterator[Accumulation]:
    """Inner loops first, and lazily: deferring one may leave the pattern in the loop around it."""
    for loop in reversed(find_all(root, scf.ForOp)):
        if any(isinstance(op, tt.ReduceOp) for op in block_ops(loop.body)):
            for slot in range(len(loop.results)):
                if found := _accumulation(loop, slot):
                    yield found


def _accumulation(loop: scf.ForOp, slot: int) -> Accumulation | None:
    conversions: list[Operation] = []

    def origin(value: SSAValue) -> SSAValue | None:
        """Looks through conversions; None if anything else sees a value on the way."""
        while len(users(value)) == 1:
            if not isinstance(value.owner, ttg.ConvertLayoutOp):
                return value
            conversions.append(value.owner)
            value = value.owner.operands[0]
        return None

    yielded = origin(loop.yield_op.operands[slot])
    update = yielded.owner if yielded else None
    if not isinstance(update, Operation) or type(update) not in _FLOAT_IDENTITIES | _INT_IDENTITIES:
        return None
    operands = [origin(operand) for operand in update.operands]
    if loop.iter_args[slot] not in operands or None in operands:
        return None
    reduce = cast(SSAValue, operands[operands[0] is loop.iter_args[slot]]).owner
    if not isinstance(reduce, tt.ReduceOp) or reduce.parent is not loop.body:
        return None
    element = reduce.srcs[0].type.element_type
    if type(reduce.single_combiner()) is not type(update) or not (
        is_int(element) or element in (f16, bf16, f32, f64)
    ):
        return None
    return Accumulation(loop, slot, reduce, update, tuple(conversions))


def runs_of(source: TensorType, axis: int) -> list[Run]:
    """The cut of the axis that follows the layout, slowest run first."""
    layout = layout_of(source)
    held = [bit * layout.stride(axis) in layout.register for bit in reversed(bits_of(source.dims[axis]))]
    return [Run(1 << len(list(bits)), in_registers) for in_registers, bits in groupby(held)]


def regrouped(
    rewriter: Rewriter, source: SSAValue[TensorType], axis: int, runs: Sequence[Run]
) -> SSAValue[TensorType]:
    """The register runs become a new last dimension, and the others stay in place of the axis."""

    def reshape(
        value: SSAValue[TensorType], dims: tuple[int, ...], last: bool = False
    ) -> SSAValue[TensorType]:
        if dims == value.type.dims:
            return value
        return rewriter.add(
            tt.ReshapeOp(value, type=tt.ReshapeOp.result_type(value.type, dims), efficient_layout=last)
        )

    before, after = source.type.dims[:axis], source.type.dims[axis + 1 :]
    cut = reshape(source, (*before, *(run.size for run in runs), *after))
    local = [axis + i for i, run in enumerate(runs) if run.in_registers]
    order = (*(dim for dim in range(cut.type.rank) if dim not in local), *local)
    if order != tuple(range(len(order))):
        cut = rewriter.add(tt.TransOp(cut, order=order))
    per_thread = math.prod(run.size for run in runs if run.in_registers)
    return reshape(cut, (*before, source.type.dims[axis] // per_thread, *after, per_thread), last=True)


def reduced(rewriter: Rewriter, like: tt.ReduceOp, source: SSAValue, axis: int) -> SSAValue:
    """A reduction with the combiner of `like`."""
    reduce = _regroupable_copy(like, [source])
    reduce.axis = axis
    set_type(reduce.results[0], reduce.infer_types()[0])
    return rewriter.add(reduce)


def defer(found: Accumulation, local: SSAValue) -> None:
    """Accumulates `local`, which is the source with its axis only partly reduced."""
    loop, slot, start = found.loop, found.slot, found.start
    argument, result = loop.iter_args[slot], loop.results[slot]
    rewriter = Rewriter(found.update)

    def update(a: SSAValue, b: SSAValue) -> SSAValue:
        op = _regroupable_copy(found.update, [a, b])
        set_type(op.results[0], a.type)
        return rewriter.add(op)

    old_type, uses = result.type, list(result.uses)
    set_type(argument, local.type)
    set_type(result, local.type)
    loop.yield_op.operands[slot] = update(argument, local)

    constant = (
        start.owner if isinstance(start.owner, Operation) and start.owner.has_trait(ConstantLike) else None
    )
    rewriter.after(constant) if constant else rewriter.before(loop)
    loop.operands[3 + slot] = rewriter.constant(local.type, _identity(type(found.update), start))

    rewriter.after(loop)
    total = reduced(rewriter, found.reduce, result, found.reduce.axis)
    if isinstance(old_type, TensorType):
        total = converted(rewriter, total, encoding_of(old_type))
    total = update(start, total)
    for use in uses:
        use.operation.operands[use.index] = total

    old = [found.update, found.reduce, *found.conversions]
    for op in old:
        op.operands = []
    for op in old:
        rewriter.erase(op)


def _identity(kind: type[Operation], start: SSAValue) -> float:
    if kind in _INT_IDENTITIES:
        return _INT_IDENTITIES[kind](bit_width(start.type))
    exact, known = _FLOAT_IDENTITIES[kind], arith.constant_float(start)
    if known is None or repr(known) == repr(exact):
        return exact
    return _PLAIN_IDENTITIES.get(kind, exact)


def _regroupable_copy(op: OpT, operands: list[SSAValue]) -> OpT:
    """Without what held only for the old grouping: hints on the value, and the promise not to overflow."""
    copy = clone(op)
    copy.operands = operands
    copy.attributes = {name: value for name, value in op.attributes.items() if not name.startswith("tt.")}
    for part in (copy, *nested_ops(copy)):
        part.properties.pop("overflowFlags", None)
    return copy

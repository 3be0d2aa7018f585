"""Lays out each access to global memory so that neighbouring lanes touch neighbouring addresses."""

from math import prod
from typing import cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.cost.coalescing import coalesce
from ttxform.cost.conversion import WIDEST_ACCESS_BITS
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    BlockedEncoding,
    distributed_encoding,
    is_distributed,
    spread,
)
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import TensorType, bit_width, encoding_of
from ttxform.ir.walk import find_all
from ttxform.linear import row_major
from ttxform.rewrite.relayout import convert_operand, convert_result


def _encoding(op: Operation, tensor: TensorType, order: tuple[int, ...], width: int) -> BlockedEncoding:
    threads, old = threads_of(op), distributed_encoding(tensor)
    sizes = [1] * tensor.rank
    sizes[order[0]] = min(width, max(prod(old.shape_per_cta(tensor.dims)) // threads.per_cta, 1))
    return spread(tensor.dims, sizes, order, threads.warps, threads.lanes, old.cga)


def coalesce_accesses(module: ModuleOp) -> None:
    ops = find_all(module, (tt.PointerAccessOp, ttg.AsyncCopyGlobalToLocalOp, tt.DescriptorAccessOp))
    through_pointers = [op for op in ops if is_distributed(op.operands[0].type)]
    axes = AxisAnalysis(module)
    axes.write_argument_hints()
    for op, (_, order, width) in coalesce(through_pointers, axes).items():
        _move(op, list(op.operands), _encoding(op, cast(TensorType, op.operands[0].type), order, width))
    for op in ops:
        if isinstance(op, tt.DescriptorAccessOp) and is_distributed(op.data.type):
            data = op.data.type
            width = max(1, WIDEST_ACCESS_BITS // bit_width(data))
            _move(op, [op.data], _encoding(op, data, row_major(data.rank), width))


def _move(op: Operation, operands: list[SSAValue], encoding: BlockedEncoding) -> None:
    """Converts the tensors among `operands`, even to the encoding that they have, and the results back."""
    for index, operand in enumerate(op.operands):
        if operand in operands and is_distributed(operand.type):
            convert_operand(op, index, encoding)
    for result in op.results:
        if is_distributed(result.type) and encoding_of(result.type) is not encoding:
            convert_result(op, result.index, encoding)

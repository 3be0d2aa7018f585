"""Lays out each access to global memory so that neighbouring lanes touch neighbouring addresses."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.connectivity import Connectivity
from ttxform.analysis.versions import version_of
from ttxform.cost.conversion import WIDEST_ACCESS_BITS
from ttxform.cost.transactions import widest_access
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    BlockedEncoding,
    DistributedEncoding,
    distributed_encoding,
    layout_of,
    spread,
)
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import TensorType, bit_width, encoding_of
from ttxform.ir.walk import find_all
from ttxform.linear import row_major
from ttxform.rewrite.relayout import convert_operand, convert_result
from ttxform.transforms.base import Pass


class _Access(NamedTuple):
    op: Operation
    pointers: TensorType
    order: tuple[int, ...]
    width: int
    """The elements that one instruction could move."""


def _is_laid_out(value: SSAValue) -> bool:
    return isinstance(encoding_of(value.type), DistributedEncoding)


def _access(op: Operation, axes: AxisAnalysis) -> _Access:
    pointers = op.operands[0]
    tensor = cast(TensorType, pointers.type)
    order = tuple(axes.memory_order(pointers))
    width = min(
        axes.alignment(pointers, order[0]),
        layout_of(tensor).shape_per_cta[order[0]],
        widest_access(op, tensor),
    )
    return _Access(op, tensor, order, width)


def _shared_widths(accesses: list[_Access], module: ModuleOp) -> list[int]:
    """A load takes the width of the widest like access that it is connected to, which saves a conversion."""
    alike: dict[object, list[_Access]] = {}
    for access in accesses:
        alike.setdefault((access.pointers.dims, access.order, version_of(access.op)), []).append(access)
    widest = {key: max(access.width for access in group) for key, group in alike.items()}
    connectivity = Connectivity(module)
    widths: list[int] = []
    for op, pointers, order, width in accesses:
        key = pointers.dims, order, version_of(op)
        if isinstance(op, tt.LoadOp) and isinstance(op.ptr.owner, Operation) and width < widest[key]:
            wider = [other for other in alike[key] if other.width > width]
            width = max((other.width for other in wider if connectivity.reaches(op, other.op)), default=width)
        widths.append(width)
    return widths


def _encoding(op: Operation, tensor: TensorType, order: tuple[int, ...], width: int) -> BlockedEncoding:
    threads, old = threads_of(op), distributed_encoding(tensor)
    sizes = [1] * tensor.rank
    sizes[order[0]] = min(width, max(prod(old.shape_per_cta(tensor.dims)) // threads.per_cta, 1))
    return spread(tensor.dims, sizes, order, threads.warps, threads.lanes, old.cga)


@dataclass(frozen=True)
class Coalesce(Pass):
    """Chooses the layouts of loads, stores and atomics from the contiguity of their addresses."""

    name = "tritongpu-coalesce"

    def run(self, module: ModuleOp) -> None:
        ops = find_all(module, (tt.PointerAccessOp, ttg.AsyncCopyGlobalToLocalOp, tt.DescriptorAccessOp))
        through_pointers = [op for op in ops if _is_laid_out(op.operands[0])]
        axes = AxisAnalysis(module)
        axes.write_argument_hints()
        accesses = [_access(op, axes) for op in through_pointers]
        for (op, pointers, order, _), width in zip(accesses, _shared_widths(accesses, module)):
            _move(op, list(op.operands), _encoding(op, pointers, order, width))
        for op in ops:
            if isinstance(op, tt.DescriptorAccessOp) and _is_laid_out(op.data):
                data = op.data.type
                width = max(1, WIDEST_ACCESS_BITS // bit_width(data))
                _move(op, [op.data], _encoding(op, data, row_major(data.rank), width))


def _move(op: Operation, operands: list[SSAValue], encoding: BlockedEncoding) -> None:
    """Converts the tensors among `operands`, even to the encoding that they have, and the results back."""
    for index, operand in enumerate(op.operands):
        if operand in operands and _is_laid_out(operand):
            convert_operand(op, index, encoding)
    for result in op.results:
        if _is_laid_out(result) and encoding_of(result.type) is not encoding:
            convert_result(op, result.index, encoding)

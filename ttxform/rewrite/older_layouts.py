"""Makes TTGIR valid for a release whose rules for layouts are not those that it was made under.

Every conversion added here only renames registers.
"""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import BlockedEncoding, DistributedEncoding, explicit_encoding, layout_of
from ttxform.ir.traits import View
from ttxform.ir.types import TensorType
from ttxform.ir.values import set_type
from ttxform.ir.walk import find_all, nested_ops
from ttxform.rewrite.rewriter import Rewriter


def _surplus_registers(tensor: TensorType) -> list[int]:
    """The register bits of a blocked encoding that reach past the tensor. Older releases count them."""
    encoding = tensor.encoding
    if not isinstance(encoding, BlockedEncoding):
        return []
    extents = layout_of(tensor).shape_per_cta
    steps = [
        (dim, bit) for dim in encoding.order for bit in range(encoding.size_per_thread[dim].bit_length() - 1)
    ]
    return [position for position, (dim, bit) in enumerate(steps) if 1 << bit >= extents[dim]]


def _spelled_out(tensor: TensorType) -> TensorType:
    """The same layout in an encoding that every release reads alike."""
    return (
        tensor.with_encoding(explicit_encoding(layout_of(tensor))) if _surplus_registers(tensor) else tensor
    )


def _convert_operand(op: Operation, index: int, wanted: TensorType) -> None:
    if op.operands[index].type != wanted:
        op.operands[index] = Rewriter(op).add(ttg.ConvertLayoutOp(op.operands[index], type=wanted))


def _convert_result(op: Operation, result: SSAValue[Any], made: TensorType) -> None:
    if result.type != made:
        conversion = Rewriter(op).after(op).insert(ttg.ConvertLayoutOp(result, type=result.type))
        result.replace_uses_with_if(conversion.result, lambda use: use.operation is not conversion)
        set_type(result, made)


def _fit_view(op: Operation, tensors: list[TensorType]) -> None:
    surplus = [_surplus_registers(tensor) for tensor in tensors]
    all_blocked = all(isinstance(tensor.encoding, BlockedEncoding) for tensor in tensors)
    if all(bits == surplus[0] for bits in surplus) or (
        all_blocked and isinstance(op, (tt.JoinOp, tt.SplitOp))
    ):
        return
    for index, tensor in enumerate(tensors[: len(op.operands)]):
        _convert_operand(op, index, _spelled_out(tensor))
    for result, tensor in zip(op.results, tensors[len(op.operands) :]):
        _convert_result(op, result, _spelled_out(tensor))


def fit_layouts(module: Operation) -> None:
    for op in nested_ops(module):
        if not op.has_trait(View) or isinstance(op, tt.ExpandDimsOp):
            continue
        tensors: list[Any] = [*op.operand_types, *op.result_types]
        if not all(isinstance(tensor.encoding, DistributedEncoding) for tensor in tensors):
            continue
        if isinstance(op, tt.BroadcastOp):
            _convert_operand(op, 0, op.src.type.with_encoding(op.result.type.encoding))
        else:
            _fit_view(op, tensors)


def fit_older_reshapes(module: Operation) -> None:
    """Refits older reshapes for 3.9, which no longer counts the surplus registers that they kept."""
    for op in find_all(module, tt.ReshapeOp):
        source, result = op.src.type, op.result.type
        if op.allow_reorder or not isinstance(source.encoding, DistributedEncoding):
            continue
        if layout_of(source).reshape(result.dims) != layout_of(result):
            _convert_operand(op, 0, op.result_type(result, source.dims))

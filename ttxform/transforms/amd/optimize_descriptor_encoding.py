from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation

from ttxform.analysis.graphs import reachable
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    CGA,
    AMDWmmaEncoding,
    DotOperandEncoding,
    PaddedSharedEncoding,
    SharedEncoding,
    SwizzledSharedEncoding,
    distributed_encoding,
)
from ttxform.ir.types import bit_width, encoding_of
from ttxform.ir.values import users
from ttxform.linear import Shape, row_major, shape_per_cta
from ttxform.transforms.amd.lds.operands import padded_for_wmma, row_by_row
from ttxform.transforms.base import Pass
from ttxform.transforms.ttgir.descriptor_classes import assign_encodings

_PAD_BITS, _LONGEST_ROW_BITS = 128, 8192
_PASSING = (ttg.ConvertLayoutOp, tt.TransOp, tt.ReshapeOp)


def _default(block: tt.TensorDescType, shape: Shape, cga: CGA) -> SharedEncoding:
    """A pad after each row, unless the rows are longer than the data mover can skip after."""
    row, bits = shape_per_cta(shape, cga)[-1], bit_width(block.element_type)
    return row_by_row(block.dims, ((row, _PAD_BITS // bits),) if row * bits <= _LONGEST_ROW_BITS else (), cga)


def _for_dot(load: Any) -> SharedEncoding | None:
    def onward(op: Operation) -> list[Operation]:
        return [user for user in users(op.results[0]) if isinstance(user, _PASSING)]

    tensor = load.result.type
    for op in reachable([load], onward):
        operand = encoding_of(op.results[0].type)
        if isinstance(operand, DotOperandEncoding) and isinstance(operand.parent, AMDWmmaEncoding):
            order, cga = row_major(tensor.rank), distributed_encoding(tensor).cga
            return padded_for_wmma(operand, tensor.dims, order, bit_width(tensor), cga)
    return None


def _can_be_filled(encoding: Any) -> bool:
    plain = isinstance(encoding, SwizzledSharedEncoding) and encoding.max_phase == 1
    padded = isinstance(encoding, PaddedSharedEncoding) and len(encoding.padding) == 1
    return (plain or padded) and encoding.order == row_major(encoding.rank)


def _wish(access: Any) -> SharedEncoding | None:
    """Stores and gathers skip padding only after whole rows, so only a plain load may have another wish."""
    if not access.results:
        return None
    wanted = [access.attributes.get("tt.desired_encoding")]
    if isinstance(access, tt.DescriptorLoadOp):
        wanted.append(_for_dot(access))
    wanted += [user.result.type.encoding for user in users(access.data) if isinstance(user, ttg.LocalAllocOp)]
    found = next(filter(_can_be_filled, wanted), None)
    if found is None:
        return None
    by_rows = any(isinstance(user, tt.DescriptorWriteOp | tt.DescriptorRowsOp) for user in users(access.desc))
    if by_rows and any(interval != access.data.type.dims[-1] for interval, _ in found.padding):
        return None
    return row_by_row(access.desc.type.dims, found.padding, found.cga)


@dataclass(frozen=True)
class OptimizeDescriptorEncoding(Pass):
    """Gives each tensor descriptor the padding with which gfx1250 reads its blocks from LDS."""

    name = "tritonamdgpu-optimize-descriptor-encoding"

    def run(self, module: ModuleOp) -> None:
        assign_encodings(module, _wish, _default)

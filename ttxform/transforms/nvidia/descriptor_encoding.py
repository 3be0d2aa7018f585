"""Chooses the layout in which TMA writes each descriptor's blocks to shared memory."""

from contextlib import suppress
from dataclasses import dataclass

from xdsl.ir import Attribute

from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    CGA,
    NVMMASharedEncoding,
    SharedLinearEncoding,
    default_nvmma_encoding,
    equivalent,
)
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import users
from ttxform.linear import LayoutError, Shape, row_major
from ttxform.transforms.base import Pass
from ttxform.transforms.nvidia.tma_layouts import with_rank
from ttxform.transforms.ttgir.descriptor_classes import assign_encodings


def _usable(encoding: Attribute | None, tensor: TensorType) -> NVMMASharedEncoding | None:
    """`encoding` in the form that TMA can write, if it has one."""
    if isinstance(encoding, NVMMASharedEncoding):
        return None if encoding.transposed else encoding
    if isinstance(encoding, SharedLinearEncoding):
        for width in (0, 32, 64, 128):
            named = NVMMASharedEncoding(width, False, bit_width(tensor), False, tensor.rank, encoding.cga)
            with suppress(LayoutError):
                if equivalent(named, encoding, tensor.dims):
                    return named
    return None


def _wish(access: tt.DescriptorAccessOp) -> NVMMASharedEncoding | None:
    """The encoding in which the loaded block is wanted, which would spare a copy."""
    if not access.results:
        return None
    wanted = [access.attributes.get("tt.desired_encoding")]
    for user in users(access.data):
        if isinstance(user, (ttg.LocalAllocOp, ttg.LocalStoreOp)):
            wanted.append((user.result if isinstance(user, ttg.LocalAllocOp) else user.dst).type.encoding)
    found = next(filter(None, (_usable(encoding, access.data.type) for encoding in wanted)), None)
    return found and with_rank(found, len(access.desc.type.dims))


def _default(block: tt.TensorDescType, shape: Shape, cga: CGA) -> NVMMASharedEncoding:
    return default_nvmma_encoding(shape, row_major(len(shape)), bit_width(block.element_type), cga)


@dataclass(frozen=True)
class OptimizeDescriptorEncoding(Pass):
    """Gives each tensor descriptor the shared-memory encoding that its users want."""

    name = "triton-nvidia-optimize-descriptor-encoding"

    def run(self, module: ModuleOp) -> None:
        assign_encodings(module, _wish, _default)

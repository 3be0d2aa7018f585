"""Chooses the layout in which TMA writes each descriptor's blocks to shared memory."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.analysis.origins import defined_values, handed_over
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    CGA,
    Encoding,
    NVMMASharedEncoding,
    SharedLinearEncoding,
    default_nvmma_encoding,
    equivalent,
)
from ttxform.dialects.encodings.cga import split_cga
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import set_type, users
from ttxform.ir.walk import nested_ops
from ttxform.linear import LayoutError, Shape, row_major
from ttxform.transforms.base import Pass
from ttxform.transforms.nvidia.tma_layouts import cga_with_rank, with_rank


def _descriptors(function: tt.FuncOp) -> list[SSAValue]:
    values = defined_values((function, *nested_ops(function)))
    return [value for value in values if isinstance(value.type, tt.TensorDescType)]


def _classes(descriptors: Sequence[SSAValue]) -> list[list[SSAValue[Any]]]:
    """Groups the descriptors that control flow ties together, which must have one type."""
    members = {value: [value] for value in descriptors}
    for value in descriptors:
        for source in handed_over(value):
            large, small = sorted((members[value], members[source]), key=len, reverse=True)
            if large is not small:
                large += small
                members.update(dict.fromkeys(small, large))
    return [group for value, group in members.items() if group[0] is value]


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
    return next(filter(None, (_usable(encoding, access.data.type) for encoding in wanted)), None)


def _crosses_functions(value: SSAValue, function: tt.FuncOp) -> bool:
    """Whether a descriptor enters or leaves by a call. Both sides must then arrive at the same default."""
    if value in function.args:
        if not function.is_public:
            return True
    elif not isinstance(value.owner, tt.MakeTensorDescOp) and not handed_over(value):
        return True
    return any(isinstance(user, (tt.CallOp, tt.ReturnOp)) for user in users(value))


def _default(
    block: tt.TensorDescType, shape: Shape, cga: CGA | None, function: Operation
) -> NVMMASharedEncoding:
    rank = len(block.dims)
    if cga is None:
        along_inner = (*[1] * (rank - 1), threads_of(function).ctas)
        cga = split_cga(along_inner, along_inner, row_major(rank))
    return default_nvmma_encoding(shape, row_major(rank), bit_width(block.element_type), cga)


def _choose(group: Sequence[SSAValue[Any]], function: tt.FuncOp) -> NVMMASharedEncoding:
    block: tt.TensorDescType = group[0].type
    rank = len(block.dims)
    accesses = [user for value in group for user in users(value) if isinstance(user, tt.DescriptorAccessOp)]
    if any(_crosses_functions(value, function) for value in group):
        return _default(block, block.dims, None, function)
    wishes = {with_rank(wish, rank): None for wish in map(_wish, accesses) if wish}
    if len(wishes) == 1:
        return next(iter(wishes))
    moved = [access.data.type for access in accesses]
    if len(wishes) > 1 or not moved:
        return _default(block, block.dims, None, function)
    shapes = [((1,) * rank + tensor.dims)[-rank:] for tensor in moved]
    cgas = {cga_with_rank(t.encoding.cga, rank): None for t in moved if isinstance(t.encoding, Encoding)}
    smallest = tuple(min(extents) for extents in zip(*shapes))
    return _default(block, smallest, next(iter(cgas)) if len(cgas) == 1 else None, function)


@dataclass(frozen=True)
class OptimizeDescriptorEncoding(Pass):
    """Gives each tensor descriptor the shared-memory encoding that its users want."""

    name = "triton-nvidia-optimize-descriptor-encoding"

    def run(self, module: ModuleOp) -> None:
        for function in tt.functions_of(module).values():
            if not (descriptors := _descriptors(function)):
                continue
            for group in _classes(descriptors):
                encoding = _choose(group, function)
                for value in group:
                    set_type(value, value.type.replace(encoding=encoding))
            function.update_function_type()

"""The encoding of a load's ring, which its users decide."""

from typing import Any

from xdsl.ir import Operation

from ttxform.dialects import ttg
from ttxform.dialects.encodings import (
    AMDMfmaEncoding,
    DotOperandEncoding,
    LinearEncoding,
    MmaEncoding,
    SharedEncoding,
    SwizzledSharedEncoding,
    distributed_encoding,
    layout_of,
    operand_swizzle,
)
from ttxform.dialects.history import release_of
from ttxform.ir.traits import Dot
from ttxform.ir.types import TensorType, bit_width, encoding_of
from ttxform.ir.values import users
from ttxform.releases import Pipeline
from ttxform.targets import Family, Target
from ttxform.transforms.amd.lds.operands import padded_for_copies, padded_for_wmma


def ring_order(tensor: TensorType, vector: int | None) -> tuple[int, ...]:
    """A batch dimension comes last. A direct copy, of `vector` elements, needs the lanes' order."""
    layout = layout_of(tensor)
    order = layout.memory_order
    if vector is not None:
        order = tuple(dict.fromkeys((*order[: vector > 1], *layout.lane_order)))
    return (*(dim for dim in order if dim), 0) if tensor.rank == 3 else order


def _for_dot_behind(value: Any, tensor: TensorType, order: tuple[int, ...]) -> SharedEncoding | None:
    """For a value that reaches an mfma through a chain of ops, such as a transpose."""
    while len(using := users(value)) == 1 and len(using[0].results) == 1:
        user = using[0]
        if user.parent is not value.owner.parent:
            break
        if not user.has_trait(Dot):
            value = user.results[0]
            continue
        mfma, cga = encoding_of(user.results[0].type), distributed_encoding(tensor).cga
        if (index := list(user.operands).index(value)) > 1 and isinstance(mfma, MmaEncoding):
            return SwizzledSharedEncoding(1, 1, 1, order, cga)
        if not isinstance(mfma, AMDMfmaEncoding):
            break
        operand = DotOperandEncoding(index, mfma, layout_of(value.type).run("register", 0))
        return operand_swizzle(operand, tensor.dims, order, bit_width(tensor), cga)
    return None


def _wish(
    user: Operation, tensor: TensorType, order: tuple[int, ...], target: Target | None, copied: bool
) -> SharedEncoding | None:
    result: Any = user.results[0]
    wanted, bits, cga = result.type.encoding, bit_width(tensor), distributed_encoding(tensor).cga
    if isinstance(user, ttg.LocalAllocOp):
        return wanted
    if isinstance(wanted, LinearEncoding):
        return _for_dot_behind(result, tensor, order)
    if not isinstance(wanted, DotOperandEncoding):
        return None
    family, padded = target and target.family, None
    if family is Family.GFX1250 and release_of(user).has(Pipeline.PADDED_WMMA_RINGS):
        padded = padded_for_wmma(wanted, tensor.dims, order, bits, cga)
    elif family is Family.CDNA4 and copied:
        padded = padded_for_copies(wanted, tensor.dims, order, bits)
    return padded or operand_swizzle(wanted, tensor.dims, order, bits, cga)


def ring_encoding(
    load: Any, order: tuple[int, ...], target: Target | None, copied: bool
) -> SharedEncoding | None:
    """None if a user needs the value in registers, or two need different encodings."""
    using, tensor = users(load.result), load.result.type
    if not all(isinstance(user, ttg.LocalAllocOp | ttg.ConvertLayoutOp) for user in using):
        return None
    wishes = [wish for user in using if (wish := _wish(user, tensor, order, target, copied))]
    if len(set(wishes)) == 1:
        return wishes[0]
    swizzles = [wish for wish in wishes if isinstance(wish, SwizzledSharedEncoding)]
    if len(swizzles) < len(wishes) or len({swizzle.replace(vec=1) for swizzle in swizzles}) != 1:
        return None
    return max(swizzles, key=lambda swizzle: swizzle.vec)

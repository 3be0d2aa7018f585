"""Turning tensor descriptors into their fields, and accesses through them into masked pointer accesses."""

from collections.abc import Iterable, Sequence
from math import nan
from typing import Any, NamedTuple

from xdsl.dialects.builtin import Signedness
from xdsl.ir import Attribute, SSAValue

from ttxform.dialects import arith, tt
from ttxform.dialects.history import release_of
from ttxform.ir.diagnostics import error_at
from ttxform.ir.types import TensorType, f32, i1, i32, i64, is_float, is_int
from ttxform.ir.values import defining_op, users
from ttxform.releases import Lowering, Release
from ttxform.rewrite.block_addresses import BlockAddresses
from ttxform.rewrite.loops import new_if
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.splitting import (
    Fields,
    Parts,
    hand_over_parts,
    select_as_branch,
    split_merge,
)


class _Descriptor(NamedTuple):
    base: SSAValue
    shape: Sequence[SSAValue]
    strides: Sequence[SSAValue]
    pads_with_nan: SSAValue
    rounds_to_tf32: SSAValue | None = None


def descriptor_fields(of: Any, release: Release) -> Fields:
    """What a descriptor becomes. Triton's launcher passes a host descriptor's fields in this order."""
    fields: dict[str, Attribute] = {"": tt.PointerType(of.signless_element_type)}
    fields |= {f".{name}.{dim}": i64 for name in ("shape", "stride") for dim in range(len(of.dims))}
    flags = [".padding", ".roundF32ToTF32"] if release.has(Lowering.TF32_DESCRIPTOR_FLAG) else [".padding"]
    return fields | dict.fromkeys(flags, i1)


def lower_descriptors(descriptors: Iterable[SSAValue]) -> None:
    """`descriptors` must include every value that one of them is a copy of, or is copied to."""
    parts: Parts = {}
    for value in [select_as_branch(value) for value in descriptors]:
        if isinstance(maker := value.owner, tt.MakeTensorDescOp):
            parts[value] = _given_fields(maker)
        else:
            parts[value] = split_merge(value, descriptor_fields(value.type, release_of(defining_op(value))))
    for value, (base, *rest) in parts.items():
        for user in users(value):
            if isinstance(user, tt.DescriptorAccessOp):
                rank = len(user.desc.type.dims)
                _lower_access(user, _Descriptor(base, rest[:rank], rest[rank : 2 * rank], *rest[2 * rank :]))
    hand_over_parts(parts)


def _given_fields(op: tt.MakeTensorDescOp) -> list[SSAValue]:
    block, rewriter, base = op.result.type, Rewriter(op), op.base
    if len(op.shape) != len(block.dims):
        raise error_at(
            op, f"the descriptor has {len(op.shape)} extents for a block of rank {len(block.dims)}"
        )
    if base.type != (pointer := tt.PointerType(block.signless_element_type)):
        base = rewriter.add(tt.IntToPtrOp(rewriter.add(tt.PtrToIntOp(base, type=i64)), type=pointer))
    shape = [_widen(rewriter, extent) for extent in op.shape]
    flags = [op.padding == "nan", *[False] * release_of(op).has(Lowering.TF32_DESCRIPTOR_FLAG)]
    return [base, *shape, *op.strides, *(rewriter.constant(i1, flag) for flag in flags)]


def _widen(rewriter: Rewriter, scalar: SSAValue) -> SSAValue:
    number = arith.constant_int(scalar)
    return rewriter.add(arith.ExtSIOp(scalar, type=i64)) if number is None else rewriter.constant(i64, number)


def _lower_access(op: tt.DescriptorAccessOp, descriptor: _Descriptor) -> None:
    if (obstacle := _obstacle(op)) is not None:
        raise error_at(op, obstacle)
    rewriter, data = Rewriter(op), op.data.type
    addresses = BlockAddresses(rewriter, data)
    if isinstance(op, tt.DescriptorRowsOp):
        rows = addresses.widen(addresses.put_on_axis(op.x_offsets, 0))
        coordinates = again = [rows, addresses.coordinate(_widen(rewriter, op.y_offset), 1)]
    else:
        corner = [_widen(rewriter, index) for index in op.operand_groups()[-1]]
        # The second copy leaves the same IR as Triton's pass, whose clean-up is a later pass too.
        coordinates, again = addresses.coordinates(corner), addresses.coordinates(corner)
    pointers = addresses.pointers(descriptor.base, coordinates, descriptor.strides)
    mask = addresses.mask(again, descriptor.shape)
    if isinstance(op, tt.DescriptorReduceOp):
        kind = _atomic_kind(op)
        rewriter.insert(
            tt.AtomicRMWOp(pointers, op.src, mask, atomic_rmw_op=kind, sem="release", scope="gpu")
        )
        rewriter.erase(op)
    elif not op.results:
        rewriter.insert(tt.StoreOp(pointers, op.data, mask, attributes=op.attributes))
        rewriter.erase(op)
    else:
        fill, policy = _fill(rewriter, data, descriptor.pads_with_nan), op.properties.get("cachePolicy")
        loaded = rewriter.add(tt.LoadOp(pointers, mask, fill, cachePolicy=policy, attributes=op.attributes))
        if data.element_type == f32 and descriptor.rounds_to_tf32 is not None:
            loaded = _round_if_asked(op, rewriter, loaded, descriptor.rounds_to_tf32)
        rewriter.replace_with(op, loaded)


def has_pointer_form(op: tt.DescriptorAccessOp) -> bool:
    return _obstacle(op) is None


def _obstacle(op: tt.DescriptorAccessOp) -> str | None:
    if isinstance(op, tt.DescriptorRowsOp):
        return None
    block, data, indices = op.desc.type, op.data.type.dims, op.operand_groups()[-1]
    if len(indices) != len(block.dims):
        return f"the access has {len(indices)} indices for a block of rank {len(block.dims)}"
    if not data or block.dims[-len(data) :] != data:
        return f"cannot move {list(data)} elements through pointers to a block of {list(block.dims)}"
    if isinstance(op, tt.DescriptorReduceOp) and _atomic_kind(op) is None:
        return f"no atomic on pointers does the descriptor reduction '{op.kind}' on {block.element_type}"
    return None


def _atomic_kind(op: tt.DescriptorReduceOp) -> str | None:
    scalar = op.desc.type.element_type
    if op.kind == "add":
        return "fadd" if is_float(scalar) else "add"
    if is_int(scalar) and op.kind in ("and", "or", "xor"):
        return op.kind
    if is_int(scalar) and op.kind in ("min", "max") and scalar.signedness.data is not Signedness.SIGNLESS:
        return op.kind if scalar.signedness.data is Signedness.SIGNED else f"u{op.kind}"
    return None


def _fill(rewriter: Rewriter, data: TensorType, pads_with_nan: SSAValue) -> SSAValue:
    if not is_float(data.element_type):
        return rewriter.constant(data, 0)
    return rewriter.add(
        arith.SelectOp(pads_with_nan, rewriter.constant(data, nan), rewriter.constant(data, 0))
    )


def _round_if_asked(
    op: tt.DescriptorAccessOp, rewriter: Rewriter, loaded: SSAValue, asked: SSAValue
) -> SSAValue:
    if isinstance(op, tt.DescriptorRowsOp):
        return rewriter.add(arith.SelectOp(asked, _round_to_tf32(rewriter, loaded, op.data.type), loaded))
    branch = rewriter.insert(new_if(asked, [loaded.type]))
    then, otherwise = branch.yields
    then.operands, otherwise.operands = [_round_to_tf32(Rewriter(then), loaded, op.data.type)], [loaded]
    return branch.results[0]


def _round_to_tf32(rewriter: Rewriter, floats: SSAValue, data: TensorType) -> SSAValue:
    """Rounds to nearest even on the upper 19 bits. Infinities and NaNs stay as they are."""
    add, words = rewriter.add, data.with_element(i32)
    bits = add(tt.BitcastOp(floats, type=words))
    exponent = rewriter.constant(words, 0x7F800000)
    is_special = add(arith.CmpIOp(add(arith.AndIOp(bits, exponent)), exponent, predicate="eq"))
    kept = add(arith.ShRUIOp(bits, rewriter.constant(words, 13)))
    is_odd = add(arith.AndIOp(kept, rewriter.constant(words, 1)))
    raised = add(arith.AddIOp(bits, add(arith.AddIOp(is_odd, rewriter.constant(words, 0xFFF)))))
    rounded = add(arith.AndIOp(raised, rewriter.constant(words, -1 << 13)))
    return add(tt.BitcastOp(add(arith.SelectOp(is_special, bits, rounded)), type=data))

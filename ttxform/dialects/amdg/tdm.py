"""The tensor data mover of gfx1250: asynchronous copies through a descriptor.

Since 3.8 the descriptor holds the position and the predicate; before, the copies took them as operands.
"""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import Any

from xdsl.irdl import traits_def

from ttxform.dialects.amdg import tdm_checks
from ttxform.dialects.threads import threads_of
from ttxform.dialects.tt.types import CACHE_MODIFIERS, INT_TENSOR, TensorDescType
from ttxform.dialects.ttg.types import MEMDESC, TOKEN, MemDescType
from ttxform.ir.concurrency import AsyncWork, StartsAsync
from ttxform.ir.constraints import I1, I32, I64, any_of, instance_of, tensor_of
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import (
    operand_def,
    opt_operand_def,
    opt_result_def,
    result_def,
    tensor_operand,
    typed_operand,
    typed_result,
    var_operand_def,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, enum_prop, ints_prop, opt_int_prop, unit_prop
from ttxform.ir.traits import Pure

_LOADS = Effects(
    Effect.READ_GLOBAL | Effect.WRITE_SHARED, reads="desc descs", writes="result dests dst barrier"
)
_STORES = Effects(Effect.WRITE_GLOBAL | Effect.SHARED, reads="src", writes="desc barrier")
_BARRIER = "(`,` `barrier` `=` $barrier^)? attr-dict `:`"
_BARRIER_TYPE = "(`,` qualified(type($barrier))^)? `->`"


class UpdateTensorDescriptorOp(Op):
    name = "amdg.update_tensor_descriptor"
    desc = typed_operand(TensorDescType)
    add_offsets = var_operand_def(I32)
    set_bounds = var_operand_def(I32)
    pred = opt_operand_def(I32)
    clamp_bounds = unit_prop()
    result = typed_result(TensorDescType)
    traits = traits_def(Pure())
    syntax = """$desc oilist(`add_offsets` `=` `[` $add_offsets `]` | `set_bounds` `=` `[` $set_bounds `]`
        | `pred` `=` $pred) attr-dict `:` qualified(type($desc, $result))"""

    def verify_(self) -> None:
        rank = len(self.desc.type.dims)
        require(self.result.type == self.desc.type, "gives a descriptor of its operand's type")
        require(len(self.operands) > 1, "needs at least one of add_offsets, set_bounds and pred")
        for name in ("add_offsets", "set_bounds"):
            require(len(getattr(self, name)) in (0, rank), f"needs {rank} values in {name}")
        if self.clamp_bounds:
            require(
                self.add_offsets and not self.set_bounds, "clamps only with add_offsets and no set_bounds"
            )


class TDMCopyOp(Op):
    desc = typed_operand(TensorDescType)
    indices = var_operand_def(I32)
    cache = enum_prop(CACHE_MODIFIERS, default="none")
    token = result_def(TOKEN)


class AsyncTDMCopyGlobalToLocalOp(TDMCopyOp):
    name = "amdg.async_tdm_copy_global_to_local"
    result = typed_operand(MemDescType)
    pred = opt_operand_def(any_of(I1, I32))
    barrier = opt_operand_def(MEMDESC)
    warp_used_hint = opt_int_prop()
    traits = traits_def(_LOADS, StartsAsync(AsyncWork.TENSOR_DATA_MOVER))
    syntax = f"""$desc (`[` $indices^ `]`)? `into` $result (`,` $pred^)? {_BARRIER}
        qualified(type($desc)) {_BARRIER_TYPE} qualified(type($result))"""

    def verify_(self) -> None:
        tdm_checks.verify_buffer(self.desc.type, self.result.type)
        if self.warp_used_hint is not None:
            tdm_checks.verify_warp_hint(self.warp_used_hint, threads_of(self).warps)


class AsyncTDMCopyLocalToGlobalOp(TDMCopyOp):
    name = "amdg.async_tdm_copy_local_to_global"
    src = typed_operand(MemDescType)
    barrier = opt_operand_def(MEMDESC)
    traits = traits_def(_STORES, StartsAsync(AsyncWork.TENSOR_DATA_MOVER))
    syntax = f"""$desc (`[` $indices^ `]`)? `from` $src {_BARRIER}
        qualified(type($src)) {_BARRIER_TYPE} qualified(type($desc))"""

    def verify_(self) -> None:
        tdm_checks.verify_buffer(self.desc.type, self.src.type)
        tdm_checks.verify_stored_padding(self.desc.type, self.src.type)


class AsyncTDMFusedCopyGlobalToLocalOp(Op):
    name = "amdg.async_tdm_fused_copy_global_to_local"
    descs = var_operand_def(instance_of(TensorDescType))
    dests = var_operand_def(MEMDESC)
    warp_used_hints = ints_prop()
    cache = enum_prop(CACHE_MODIFIERS, default="none")
    token = result_def(TOKEN)
    equal_operand_groups = True
    traits = traits_def(_LOADS, StartsAsync(AsyncWork.TENSOR_DATA_MOVER))
    syntax = "$descs `into` $dests attr-dict `:` type($descs) `->` type($dests)"

    def verify_(self: Any) -> None:
        hints = self.warp_used_hints
        require(2 <= len(self.descs) == len(hints) <= 4, "needs 2 to 4 copies, with a hint for each")
        require(len({len(desc.type.dims) for desc in self.descs}) == 1, "needs descriptors of one rank")
        for desc, dest, hint in zip(self.descs, self.dests, hints):
            tdm_checks.verify_buffer(desc.type, dest.type)
            tdm_checks.verify_warp_hint(hint, threads_of(self).warps)
        require(sum(hints) == reduce(or_, hints), "needs hints that share no warp")


class AsyncTDMGatherOp(Op):
    name = "amdg.async_tdm_gather"
    desc = typed_operand(TensorDescType)
    src_row_indices = tensor_operand(INT_TENSOR)
    src_col_offset = opt_operand_def(I32)
    dst = typed_operand(MemDescType)
    barrier = opt_operand_def(MEMDESC)
    token = result_def(TOKEN)
    traits = traits_def(_LOADS, StartsAsync(AsyncWork.TENSOR_DATA_MOVER))
    syntax = f"""$desc `[` $src_row_indices (`,` $src_col_offset^)? `]` `to` $dst {_BARRIER}
        type($src_row_indices) `,` qualified(type($dst)) {_BARRIER_TYPE} qualified(type($desc))"""

    def verify_(self) -> None:
        tdm_checks.verify_rows(self.desc.type, self.src_row_indices.type, self.dst.type)
        tdm_checks.verify_gathered_rows(self.src_row_indices.type, self.dst.type)


class AsyncTDMScatterOp(Op):
    name = "amdg.async_tdm_scatter"
    desc = typed_operand(TensorDescType)
    dst_row_indices = tensor_operand(INT_TENSOR)
    dst_col_offset = opt_operand_def(I32)
    src = typed_operand(MemDescType)
    barrier = opt_operand_def(MEMDESC)
    token = result_def(TOKEN)
    traits = traits_def(_STORES, StartsAsync(AsyncWork.TENSOR_DATA_MOVER))
    syntax = f"""$desc `[` $dst_row_indices (`,` $dst_col_offset^)? `]` `from` $src {_BARRIER}
        type($dst_row_indices) `,` qualified(type($src)) {_BARRIER_TYPE} qualified(type($desc))"""

    def verify_(self) -> None:
        tdm_checks.verify_rows(self.desc.type, self.dst_row_indices.type, self.src.type)
        tdm_checks.verify_stored_padding(self.desc.type, self.src.type)


class TDMPrefetchOp(Op):
    name = "amdg.tdm_prefetch"
    desc = typed_operand(TensorDescType)
    indices = var_operand_def(I32)
    pred = operand_def(I1)
    speculative = bool_prop()
    returnOffsets = unit_prop()
    maybeOffsets = opt_result_def(tensor_of(I64))
    traits = traits_def(Effects(Effect.READ_GLOBAL | Effect.OTHER, reads="desc"))
    syntax = """$desc `[` $indices `]` `,` $pred `,` `speculative` `=` $speculative attr-dict `:`
        qualified(type($desc)) (`->` type($maybeOffsets)^)?"""

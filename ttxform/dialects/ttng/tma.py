"""The tensor memory accelerator: asynchronous copies between global and shared memory."""

from __future__ import annotations

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.tt.cache_hints import CACHE_HINTS, CacheHintedOp
from ttxform.dialects.tt.descriptors import DESCRIPTOR_REDUCE_KINDS
from ttxform.dialects.tt.types import PTR, BlockDescriptorType, TensorDescType
from ttxform.dialects.ttg.types import MemDescType
from ttxform.dialects.ttng import tma_checks
from ttxform.ir.concurrency import AsyncWork, CompletesAsync, StartsAsync
from ttxform.ir.constraints import I1, I32, I64, exactly, tensor_of
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import operand_def, tensor_operand, typed_operand, typed_result, var_operand_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import attr_prop, bool_prop, enum_prop, int_prop, unit_prop
from ttxform.ir.traits import DescriptorAccess, Pure, SharedScratch
from ttxform.ir.types import i16

_LOADS = Effects(Effect.READ_GLOBAL | Effect.WRITE_SHARED, reads="desc", writes="result barrier")
_STORES = Effects(Effect.GLOBAL | Effect.READ_SHARED, reads="desc src", writes="desc")


class AsyncTMACopyGlobalToLocalOp(CacheHintedOp):
    name = "ttng.async_tma_copy_global_to_local"
    desc = typed_operand(BlockDescriptorType)
    coord = var_operand_def(I32)
    offsets = var_operand_def(exactly(i16))
    barrier = typed_operand(MemDescType)
    result = typed_operand(MemDescType)
    pred = operand_def(I1)
    multicast = unit_prop()
    isVolatile = bool_prop(default=False)
    traits = traits_def(DescriptorAccess(), _LOADS, StartsAsync(AsyncWork.BULK_LOAD))
    syntax = f"""$desc `[` $coord `]` (`offsets` `=` `[` $offsets^ `]`)? $result `,` $barrier `,` $pred
        {CACHE_HINTS} attr-dict `:`
        qualified(type($desc)) `,` qualified(type($barrier)) `->` qualified(type($result))"""

    def verify_(self) -> None:
        descriptor, buffer = self.desc.type, self.result.type
        require(not self.isVolatile, "cannot be volatile")
        tma_checks.verify_load(self, buffer, self.barrier.type, self.multicast)
        tma_checks.verify_buffer(descriptor, buffer)
        tma_checks.verify_policy(self)
        tma_checks.verify_block(descriptor, buffer, len(self.coord), len(self.offsets))


class TMAStoreOp(Op):
    desc = typed_operand(TensorDescType)
    coord = var_operand_def(I32)
    src = typed_operand(MemDescType)
    traits = traits_def(DescriptorAccess(), _STORES, StartsAsync(AsyncWork.BULK_STORE))
    syntax = "$desc `[` $coord `]` $src attr-dict `:` qualified(type($desc)) `,` qualified(type($src))"

    def verify_(self) -> None:
        tma_checks.verify_buffer(self.desc.type, self.src.type)
        tma_checks.verify_policy(self)
        tma_checks.verify_block(self.desc.type, self.src.type, len(self.coord))
        tma_checks.verify_store(self.src.type)


class AsyncTMACopyLocalToGlobalOp(TMAStoreOp):
    name = "ttng.async_tma_copy_local_to_global"
    cachePolicy: Attribute | None = attr_prop(default=None)


class AsyncTMAReduceOp(TMAStoreOp):
    name = "ttng.async_tma_reduce"
    kind = enum_prop(DESCRIPTOR_REDUCE_KINDS)
    syntax = f"$kind `,` {TMAStoreOp.syntax}"

    def verify_(self) -> None:
        super().verify_()
        element = str(self.desc.type.element_type)
        require(
            element in tma_checks.REDUCIBLE_TYPES.get(self.kind, ()), f"has no '{self.kind}' for {element}"
        )


class TMARowsOp(Op):
    desc = typed_operand(TensorDescType)
    x_offsets = tensor_operand(tensor_of(I32))
    y_offset = operand_def(I32)
    cachePolicy: Attribute | None = attr_prop(default=None)
    traits = traits_def(DescriptorAccess())


class AsyncTMAGatherOp(TMARowsOp):
    name = "ttng.async_tma_gather"
    barrier = typed_operand(MemDescType)
    result = typed_operand(MemDescType)
    pred = operand_def(I1)
    multicast = unit_prop()
    traits = traits_def(_LOADS, StartsAsync(AsyncWork.BULK_LOAD))
    syntax = (
        "$desc `[` $x_offsets `,` $y_offset `]` $result `,` $barrier `,` $pred attr-dict `:` type(operands)"
    )

    def verify_(self) -> None:
        tma_checks.verify_load(self, self.result.type, self.barrier.type, self.multicast)
        tma_checks.verify_buffer(self.desc.type, self.result.type)
        tma_checks.verify_policy(self)
        tma_checks.verify_row_indices(self.desc.type, self.x_offsets.type, self.result.type)


class AsyncTMAScatterOp(TMARowsOp):
    name = "ttng.async_tma_scatter"
    src = typed_operand(MemDescType)
    traits = traits_def(_STORES, StartsAsync(AsyncWork.BULK_STORE))
    syntax = "$desc `[` $x_offsets `,` $y_offset `]` $src attr-dict `:` type(operands)"

    def verify_(self) -> None:
        tma_checks.verify_buffer(self.desc.type, self.src.type)
        tma_checks.verify_policy(self)
        tma_checks.verify_row_indices(self.desc.type, self.x_offsets.type, self.src.type)
        tma_checks.verify_store(self.src.type)


class TMAStoreWaitOp(Op):
    name = "ttng.async_tma_store_wait"
    pendings = int_prop()
    read_only = unit_prop()
    traits = traits_def(CompletesAsync(AsyncWork.BULK_STORE))
    syntax = "attr-dict"


class ReinterpretTensorDescOp(Op):
    name = "ttng.reinterpret_tensor_descriptor"
    rawDesc = operand_def(PTR)
    result = typed_result(TensorDescType)
    traits = traits_def(Pure())
    syntax = "$rawDesc attr-dict `:` type($rawDesc) `to` qualified(type($result))"


class TensormapCreateOp(Op):
    name = "ttng.tensormap_create"
    PADDED_FP4 = 14
    """The `elem_type` of fp4 values that each take a byte of shared memory."""
    desc_ptr = operand_def(PTR)
    global_address = operand_def(PTR)
    box_dim = var_operand_def(I32)
    global_dim = var_operand_def(I32)
    global_stride = var_operand_def(I64)
    element_stride = var_operand_def(I32)
    elem_type = int_prop()
    interleave_layout = int_prop()
    swizzle_mode = int_prop()
    fill_mode = int_prop()
    traits = traits_def(SharedScratch(128), Effects(Effect.GLOBAL, reads="desc_ptr", writes="desc_ptr"))
    syntax = """$desc_ptr `,` $global_address `,` `[` $box_dim `]` `,` `[` $global_dim `]` `,`
        `[` $global_stride `]` `,` `[` $element_stride `]` attr-dict `:` functional-type(operands, results)"""

    def verify_(self) -> None:
        rank = len(self.box_dim)
        counts = len(self.global_dim), len(self.element_stride), len(self.global_stride) + 1
        require(counts == (rank,) * 3, f"needs {rank} extents, {rank} element strides and {rank - 1} strides")
        for name, largest in (
            ("elem_type", 15),
            ("interleave_layout", 2),
            ("swizzle_mode", 3),
            ("fill_mode", 1),
        ):
            require(0 <= getattr(self, name) <= largest, f"needs '{name}' between 0 and {largest}")


class TensormapFenceproxyAcquireOp(Op):
    name = "ttng.tensormap_fenceproxy_acquire"
    desc_ptr = operand_def(PTR)
    traits = traits_def(Effects(Effect.WRITE_GLOBAL, writes="desc_ptr"))
    syntax = "$desc_ptr attr-dict `:` type($desc_ptr)"

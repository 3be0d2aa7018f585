"""Allocating, reading and writing shared memory."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def

from ttxform.dialects.tt.cache_hints import CACHE_HINTS, CacheHintedOp
from ttxform.dialects.tt.memory import RMW_KINDS
from ttxform.dialects.tt.types import INT_TENSOR, PTR, TRITON_TENSOR, TRITON_TYPE, pointee_type
from ttxform.dialects.ttg.memdesc_checks import (
    require_mutable,
    require_one_shared_buffer,
    require_same_elements,
    verify_allocation,
)
from ttxform.dialects.ttg.types import TOKEN, MemDescType
from ttxform.ir.concurrency import AsyncWork, StartsAsync
from ttxform.ir.constraints import I1, tensor_of
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import (
    opt_operand_def,
    result_def,
    tensor_operand,
    tensor_result,
    typed_operand,
    typed_result,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, enum_prop, int_prop, opt_int_prop, str_prop, unit_prop
from ttxform.ir.traits import Allocation, Atomic, DirectCopy
from ttxform.ir.types import TensorType, i1, is_float, is_int


class LocalAllocOp(Op):
    name = "ttg.local_alloc"
    src = opt_operand_def(TRITON_TENSOR)
    alignment = opt_int_prop()
    result = typed_result(MemDescType)
    traits = traits_def(Allocation(), Effects())
    syntax = "($src^)? attr-dict `:` functional-type(operands, results)"

    def effects(self) -> int:
        """None for an immutable buffer without an address: it is a value, whose first write no one sees."""
        placed = "allocation.offset" in self.attributes
        return Effect.ALLOCATE if self.result.type.mutable or placed else Effect.NONE

    def verify_(self) -> None:
        require(self.result.type.is_shared, "allocates shared memory only")
        source = self.src and self.src.type
        verify_allocation(source if isinstance(source, TensorType) else None, self.result.type)
        if source:
            require_one_shared_buffer(self.result.type)


class LocalDeallocOp(Op):
    name = "ttg.local_dealloc"
    src = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.FREE, writes="src"))
    syntax = "$src attr-dict `:` qualified(type($src))"


class LocalLoadOp(Op):
    name = "ttg.local_load"
    src = typed_operand(MemDescType)
    token = opt_operand_def(TOKEN)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Effects(Effect.READ_SHARED, reads="src"))
    syntax = "$src (`token` $token^)? attr-dict `:` qualified(type($src)) `->` type($result)"

    def verify_(self) -> None:
        require_one_shared_buffer(self.src.type)
        require_same_elements(self.result.type, self.src.type)


class LocalStoreOp(Op):
    name = "ttg.local_store"
    src = tensor_operand(TRITON_TENSOR)
    dst = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.WRITE_SHARED, writes="dst"))
    syntax = "$src `,` $dst attr-dict `:` type($src) `->` qualified(type($dst))"

    def verify_(self) -> None:
        require_mutable(self.dst.type)
        require_one_shared_buffer(self.dst.type)
        require_same_elements(self.src.type, self.dst.type)


def _verify_indexing(buffer: MemDescType, indices: TensorType, values: TensorType, axis: int) -> None:
    require(buffer.is_shared, "needs a buffer in shared memory")
    require(indices.rank == buffer.rank, f"needs indices of the buffer's rank, {buffer.rank}")
    require(0 <= axis < buffer.rank, f"has no axis {axis} in rank {buffer.rank}")
    wanted = indices.with_element(buffer.element_type)
    require(values == wanted, "needs values of the buffer's element type, shaped and laid out as the indices")


def verify_masked_copy(pointers: TensorType, mask: SSAValue | None, other: SSAValue | None = None) -> None:
    for name, value, wanted in (
        ("mask", mask, pointers.with_element(i1)),
        ("other", other, pointee_type(pointers)),
    ):
        if value is not None and value.type != wanted:
            require(False, f"needs {wanted} as '{name}', not {value.type}")


class LocalGatherOp(Op):
    name = "ttg.local_gather"
    src = typed_operand(MemDescType)
    indices = tensor_operand(INT_TENSOR)
    token = opt_operand_def(TOKEN)
    axis = int_prop()
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Effects(Effect.READ_SHARED, reads="src"))
    syntax = """$src `[` $indices `]` (`token` $token^)? attr-dict `:`
        qualified(type($src)) `,` type($indices) `->` type($result)"""

    def verify_(self) -> None:
        _verify_indexing(self.src.type, self.indices.type, self.result.type, self.axis)


class ScatteringOp(Op):
    dst = typed_operand(MemDescType)
    values = tensor_operand(TRITON_TENSOR)
    indices = tensor_operand(INT_TENSOR)
    axis = int_prop()

    def verify_(self) -> None:
        _verify_indexing(self.dst.type, self.indices.type, self.values.type, self.axis)


class LocalScatterOp(ScatteringOp):
    name = "ttg.local_scatter"
    token = opt_operand_def(TOKEN)
    traits = traits_def(Effects(Effect.WRITE_SHARED, writes="dst"))
    syntax = """$dst `[` $indices `]` `,` $values (`token` $token^)? attr-dict `:`
        qualified(type($dst)) `,` type($indices) `,` type($values)"""


class LocalAtomicScatterRMWOp(ScatteringOp):
    name = "ttg.local_atomic_scatter_rmw"
    mask = opt_operand_def(tensor_of(I1))
    atomic_rmw_op = enum_prop(RMW_KINDS)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Atomic(), Effects(Effect.SHARED, reads="dst", writes="dst"))
    syntax = """$atomic_rmw_op `,` $dst `[` $indices `]` `,` $values (`,` $mask^)? attr-dict `:`
        functional-type(operands, results)"""

    def infer_types(self) -> Sequence[Attribute]:
        return [self.values.type]

    def verify_(self) -> None:
        super().verify_()
        values = self.values.type
        require_mutable(self.dst.type)
        require(
            is_int(values.element_type) or is_float(values.element_type), "updates only integers and floats"
        )
        require(self.result.type == values, "gives the type of its values")
        require(
            self.mask is None or self.mask.type == values.with_element(i1), "needs a mask like its values"
        )


class AsyncCopyGlobalToLocalOp(CacheHintedOp):
    name = "ttg.async_copy_global_to_local"
    src = tensor_operand(tensor_of(PTR))
    result = typed_operand(MemDescType)
    mask = opt_operand_def(tensor_of(I1))
    other = opt_operand_def(TRITON_TYPE)
    isVolatile = bool_prop(default=False)
    contiguity = int_prop(default=1)
    token = result_def(TOKEN)
    traits = traits_def(
        DirectCopy(),
        Effects(Effect.READ_GLOBAL | Effect.WRITE_SHARED, reads="src", writes="result"),
        StartsAsync(AsyncWork.COPY),
    )
    syntax = f"""$src `,` $result (`mask` $mask^)? (`other` $other^)? {CACHE_HINTS} attr-dict `:`
        type($src) `->` type($result)"""

    def verify_(self) -> None:
        require_mutable(self.result.type)
        verify_masked_copy(self.src.type, self.mask, self.other)


class GlobalScratchAllocOp(Op):
    name = "ttg.global_scratch_alloc"
    nbytes = int_prop()
    alignment = int_prop()
    backend = str_prop(default="default")
    third_party_allocation = unit_prop()
    shared_cluster_state = unit_prop()
    result = result_def(PTR)
    traits = traits_def(Effects(Effect.ALLOCATE))
    syntax = "attr-dict `:` type($result)"

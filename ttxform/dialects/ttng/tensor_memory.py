"""Blackwell's tensor memory, which holds the accumulators of matrix products."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute, Operation
from xdsl.irdl import traits_def

from ttxform.dialects.builtin import inherited_attribute
from ttxform.dialects.encodings import (
    DistributedEncoding,
    NVMMASharedEncoding,
    TensorMemoryEncoding,
    layout_of,
)
from ttxform.dialects.history import may_lack, release_of
from ttxform.dialects.threads import TARGET
from ttxform.dialects.tt.types import TRITON_TENSOR
from ttxform.dialects.ttg.buffer_views import MemDescViewOp, verify_slice
from ttxform.dialects.ttg.memdesc_checks import (
    allocation_layout,
    bits_outside_view,
    is_cut_across_ctas,
    require_mutable,
    require_same_elements,
    verify_allocation,
)
from ttxform.dialects.ttg.types import ASYNC_TOKEN, MEMDESC, TOKEN, MemDescType
from ttxform.dialects.ttng.register_layouts import can_reach
from ttxform.dialects.ttng.types import RedOpAttr
from ttxform.ir.concurrency import AsyncWork, CompletesAsync, StartsAsync
from ttxform.ir.constraints import I1
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import (
    operand_def,
    opt_operand_def,
    opt_result_def,
    tensor_operand,
    tensor_result,
    typed_operand,
    typed_result,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import attr_prop, enum_prop, int_prop, numbered, opt_bool_prop
from ttxform.ir.traits import Allocation
from ttxform.ir.types import TensorType, bit_width, f32
from ttxform.releases import Lowering, Release, Spelling

if TYPE_CHECKING:
    from ttxform.ir.op_text import Parts, Reader, Writer


def compute_capability(op: Operation) -> int | None:
    """The target's capability; 0 for another vendor's GPU, and None if the module names no target."""
    target = getattr(inherited_attribute(op, TARGET), "data", None)
    if not isinstance(target, str):
        return None
    number = target.removeprefix("cuda:")
    return int(number) if number.isascii() and number.isdigit() and len(number) < 9 else 0


def require_tensor_memory_target(op: Operation) -> None:
    capability = compute_capability(op)
    require(capability is None or 100 <= capability < 120, "needs a GPU with tensor memory, such as cuda:100")


def _verify_access(op: Operation, tensor: TensorType, buffer: MemDescType) -> None:
    require_tensor_memory_target(op)
    require(not buffer.is_shared and buffer.rank == 2, "needs one buffer in tensor memory")
    require_same_elements(tensor, buffer)
    if not isinstance(tensor.encoding, DistributedEncoding):
        return
    held, memory = layout_of(tensor), allocation_layout(buffer).map(tensor.dims, lambda basis: basis)
    fits = can_reach(held, memory, bit_width(tensor))
    require(fits, f"has no instruction that moves {tensor} to or from {buffer.encoding}")


class TokenOrderedOp(Op):
    """May give a `token` and take one, by which accesses to a buffer are ordered. Written `[%token]`."""

    dependency_field = "dep"

    @classmethod
    def read_token(cls, reader: Reader, parts: Parts) -> None:
        if reader.accept("["):
            parts.result_types[cls._fields["token"].index] = [ASYNC_TOKEN]
            if reader.at("%"):
                parts.operands[cls._fields[cls.dependency_field].index] = [reader.value()]
            reader.expect("]")

    def write_token(self: Any, writer: Writer) -> str:
        dependency = getattr(self, self.dependency_field)
        return "" if self.token is None else "[]" if dependency is None else f"[{writer.value(dependency)}]"


class TMEMAllocOp(Op):
    name = "ttng.tmem_alloc"
    src = opt_operand_def(TRITON_TENSOR)
    result = typed_result(MemDescType)
    token = opt_result_def(TOKEN)
    traits = traits_def(Allocation(), Effects())
    syntax = "($src^)? attr-dict `:` functional-type(operands, results)"

    def effects(self) -> int:
        """As for `ttg.local_alloc`."""
        placed = "tensor_memory_col_offset" in self.attributes
        return Effect.ALLOCATE if self.result.type.mutable or placed else Effect.NONE

    def verify_(self) -> None:
        source = self.src and self.src.type
        require_tensor_memory_target(self)
        require(not self.result.type.is_shared, "allocates tensor memory only")
        verify_allocation(source if isinstance(source, TensorType) else None, self.result.type)
        if isinstance(source, TensorType):
            _verify_access(self, source, self.result.type)


class TMEMLoadOp(TokenOrderedOp):
    """Build with `type=[tensor, token or None, reduced tensor or None]`."""

    name = "ttng.tmem_load"
    src = typed_operand(MemDescType)
    dep = opt_operand_def(TOKEN)
    redOp: RedOpAttr | None = attr_prop(RedOpAttr, None)
    abs = opt_bool_prop()
    NaN = opt_bool_prop()
    result = tensor_result(TRITON_TENSOR)
    token = opt_result_def(TOKEN)
    red = opt_result_def(TRITON_TENSOR)
    traits = traits_def(Effects(Effect.READ_TMEM, reads="src"))
    syntax = """$src custom<token>($dep) attr-dict `:`
        qualified(type($src)) `->` type($result) (`,` type($red)^)?"""

    def verify_(self) -> None:
        tensor = self.result.type
        _verify_access(self, tensor, self.src.type)
        is_scales = not isinstance(self.src.type.encoding, TensorMemoryEncoding)
        require(not is_scales or not release_of(self).has(Lowering.CHECKED_TCGEN05), "cannot load scales")
        require(
            (self.redOp is None) == (self.red is None), "gives a reduced tensor exactly when it has 'redOp'"
        )
        if self.abs or self.NaN:
            require(
                self.redOp and tensor.element_type == f32, "takes 'abs' and 'NaN' only in a reduction of f32"
            )
        if self.redOp and isinstance(tensor.encoding, DistributedEncoding):
            layout = layout_of(tensor)
            spread = any(basis & layout.mask(1) for basis in (*layout.lane, *layout.warp, *layout.block))
            require(not spread, "can reduce only rows that are not spread over threads")


class TMEMStoreOp(TokenOrderedOp):
    name = "ttng.tmem_store"
    dst = typed_operand(MemDescType)
    dep = opt_operand_def(TOKEN)
    src = tensor_operand(TRITON_TENSOR)
    pred = operand_def(I1)
    token = opt_result_def(TOKEN)
    traits = traits_def(Effects(Effect.WRITE_TMEM, writes="dst"))
    syntax = "$src `,` $dst custom<token>($dep) `,` $pred attr-dict `:` type($src) `->` qualified(type($dst))"

    def verify_(self) -> None:
        _verify_access(self, self.src.type, self.dst.type)
        require_mutable(self.dst.type)


class TMEMSubSliceOp(MemDescViewOp):
    name = "ttng.tmem_subslice"
    offset = int_prop()
    dim = int_prop(default=1)
    older_properties = ("N",)

    def modernize(self, reader: Reader) -> None:
        older = self.properties.pop("N", None)
        if "offset" in self.properties:
            reader.saw_spelling(Spelling.SUBSLICE_OFFSET)
        elif (older := self.attributes.pop("N", older)) is not None:
            reader.saw_spelling(Spelling.SUBSLICE_OFFSET.earlier)
            self.properties["offset"] = older

    def properties_in(self, release: Release) -> dict[str, Attribute]:
        return self.properties if release.has(Spelling.SUBSLICE_OFFSET) else {"N": self.properties["offset"]}

    def verify_(self) -> None:
        source, result, dim = self.src.type, self.result.type, self.dim
        require(not source.is_shared, "slices tensor memory only")
        require(0 <= dim < source.rank, f"has no dimension {dim} in rank {source.rank}")
        if isinstance(encoding := source.encoding, TensorMemoryEncoding) and may_lack(
            Lowering.SUBSLICE_KEEPS_ENCODING, self
        ):
            source = source.with_encoding(encoding.replace(block_n=getattr(result.encoding, "block_n", 1)))
        verify_slice(source, result, [self.offset * (other == dim) for other in range(source.rank)])
        uncut = all(
            old == new for other, (old, new) in enumerate(zip(source.dims, result.dims)) if other != dim
        )
        require(uncut, f"cuts dimension {dim} only")
        if dim >= source.rank - 2:
            self._verify_cut(dim - (source.rank - 2), result.dims[dim])

    def _verify_cut(self, dim: int, size: int) -> None:
        result = self.result.type
        layout = allocation_layout(result)
        require(not is_cut_across_ctas(result), "cannot cut across CTAs")

        def address(position: int) -> tuple[int, int]:
            found = layout.preimage(position * layout.stride(dim))
            return found["row"], found["col"]

        row, column = address(self.offset)
        require(column * bit_width(result.element_type) % 32 == 0, "must start at a cell of 32 bits")
        if self.offset % size:
            # The view is its source's layout at another address, so positions and addresses must add alike.
            shifted = [(row + r, column + c) for r, c in map(address, range(size))]
            linear = shifted == [address(self.offset + position) for position in range(size)]
            require(linear, f"needs an offset that is a multiple of {size} with this layout")


class TMEMCopyOp(Op):
    name = "ttng.tmem_copy"
    src = typed_operand(MemDescType)
    dst = typed_operand(MemDescType)
    barrier = opt_operand_def(MEMDESC)
    traits = traits_def(Effects(reads="src", writes="dst barrier"), StartsAsync(AsyncWork.TENSOR_MEMORY_DOT))
    syntax = "$src `,` $dst (`,` $barrier^)? attr-dict `:` type(operands)"

    def effects(self) -> int:
        return Effect.WRITE_TMEM | (Effect.READ_SHARED if self.barrier is None else Effect.SHARED)

    def verify_(self) -> None:
        source, target = self.src.type, self.dst.type
        require_tensor_memory_target(self)
        require(source.is_shared and not target.is_shared, "copies from shared memory to tensor memory")
        require_mutable(target)
        require(source.size == target.size, f"cannot copy {source.size} elements to {target.size}")
        if release_of(self).has(Lowering.CHECKED_TCGEN05):
            alike = (source.dims, source.encoding.cga) == (target.dims, target.encoding.cga)
            require(alike, "needs one shape and CGALayout for source and destination")
        require(getattr(source.encoding, "alignment", 0) >= 16, "needs a source aligned to 16 bytes")
        nvmma = source.encoding if isinstance(source.encoding, NVMMASharedEncoding) else None
        require(not nvmma or not (nvmma.transposed or nvmma.fp4_padded), "cannot transpose or unpad")
        if isinstance(target.encoding, TensorMemoryEncoding):
            require(source.dims == target.dims, "needs one shape for source and destination")
            require(target.encoding.block_m == 128, "needs a destination with blockM = 128")
            require(
                bit_width(source.element_type) == 32, "copies elements of 32 bits, unless they are scales"
            )
            require(not nvmma or nvmma.swizzling_byte_width, "needs a swizzled source")
            first = allocation_layout(target).columns["col"][:2]
            whole = len(first) == 2 and not any(basis & bits_outside_view(target) for basis in first)
            require(whole, "needs 128 contiguous bits in each row of its destination")
        else:
            require(not nvmma or not nvmma.swizzling_byte_width, "cannot copy scales from a swizzled source")


class TMEMWaitOp(Op):
    name = "ttng.tmem_wait"
    kind = enum_prop(numbered("load store"))
    traits = traits_def(CompletesAsync(AsyncWork.TENSOR_MEMORY_ACCESS))
    syntax = "$kind attr-dict"

    def verify_(self) -> None:
        require_tensor_memory_target(self)

"""Intel's prefetches, block loads and sub-group ops."""

from __future__ import annotations

from xdsl.irdl import traits_def

from ttxform.dialects import tt
from ttxform.dialects.ttig.attributes import COLUMN_MAJOR, ROW_MAJOR, also_with_old_prefix
from ttxform.ir.constraints import BOOL_LIKE, I32, INT
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import (
    operand_def,
    opt_operand_def,
    result_def,
    tensor_operand,
    tensor_result,
    typed_operand,
    var_operand_def,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import (
    enum_prop,
    int_prop,
    numbered,
    opt_bool_prop,
    opt_enum_prop,
    opt_int_prop,
    unit_prop,
)
from ttxform.ir.traits import Pure, SameElementType
from ttxform.ir.types import dims_of

_MEMORY_LAYOUTS = numbered(f"{ROW_MAJOR} {COLUMN_MAJOR}")


class PrefetchingOp(Op):
    """Changes only what is cached, and yet must not be removed."""

    cache = opt_enum_prop(tt.CACHE_MODIFIERS)
    evict = opt_enum_prop(tt.EVICTION_POLICIES)
    traits = traits_def(Effects(Effect.READ_GLOBAL | Effect.OTHER, reads="ptr desc"))


class PrefetchOp(PrefetchingOp):
    name = "ttig.prefetch"
    ptr = operand_def(tt.PTR_LIKE)
    mask = opt_operand_def(BOOL_LIKE)
    isVolatile = opt_bool_prop()
    syntax = "$ptr (`,` $mask^)? attr-dict `:` type($ptr)"

    def verify_(self) -> None:
        fits = self.mask is None or dims_of(self.mask.type) == dims_of(self.ptr.type)
        require(fits, "needs a mask of its pointers' shape")


class DescriptorPrefetchOp(PrefetchingOp):
    name = "ttig.descriptor_prefetch"
    desc = typed_operand(tt.TensorDescType)
    indices = var_operand_def(I32)
    syntax = """$desc `[` $indices `]` oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` $evict)
        attr-dict `:` qualified(type($desc))"""

    def verify_(self) -> None:
        require(
            len(self.indices) == len(self.desc.type.dims), "needs one index for each dimension of its block"
        )


class DescriptorGatherOp(tt.DescriptorGatherOp):
    name = "ttig.descriptor_gather"


class DescriptorScatterOp(tt.DescriptorScatterOp):
    name = "ttig.descriptor_scatter"


class BlockLoadOp(Op):
    """Reads a tile at (x, y) of a surface, whose width and pitch are in bytes."""

    name = "ttig.2d_block_load"
    base_ptr = operand_def(tt.PTR)
    base_width = operand_def(INT)
    base_height = operand_def(INT)
    base_pitch = operand_def(INT)
    offset_x = operand_def(INT)
    offset_y = operand_def(INT)
    memory_layout = enum_prop(_MEMORY_LAYOUTS)
    pad_nan = unit_prop()
    result = tensor_result(tt.NUMBER_TENSOR)
    traits = traits_def(Effects(Effect.READ_GLOBAL, reads="base_ptr"))
    syntax = """$base_ptr `,` $base_width `,` $base_height `,` $base_pitch `[` $offset_x `,` $offset_y `]`
        ` ` `{` $memory_layout (`,` `pad_nan` $pad_nan^)? `}` attr-dict
        `:` qualified(type($base_ptr)) `->` type($result)"""

    def verify_(self) -> None:
        require(self.result.type.rank >= 2, "gives a tensor of rank 2 or more")


class BlockLoadFromPtrOp(Op):
    name = "ttig.2d_block_load_from_ptr"
    ptr = tensor_operand(tt.TRITON_TENSOR)
    base_pitch = operand_def(INT)
    mask = opt_operand_def(BOOL_LIKE)
    other = opt_operand_def(tt.NUMBER_TENSOR)
    memory_layout = enum_prop(_MEMORY_LAYOUTS)
    base_width = opt_int_prop()
    base_height = opt_int_prop()
    result = tensor_result(tt.NUMBER_TENSOR)
    traits = traits_def(Effects(Effect.READ_GLOBAL, reads="ptr"))
    syntax = """$ptr `,` $base_pitch (`,` $mask^)? (`,` $other^)? ` ` `{` $memory_layout `}` attr-dict
        `:` functional-type(operands, results)"""

    def verify_(self) -> None:
        require(tt.pointee_type(self.ptr.type) == self.result.type, "gives what its pointers point to")


class ExtractDescOp(Op):
    """One field of a descriptor."""

    name = "ttig.extract_desc"
    desc = typed_operand(tt.TensorDescType)
    index = int_prop()
    result = result_def()
    traits = traits_def(Pure())
    syntax = "$desc `[` $index `]` attr-dict `:` qualified(type($desc)) `->` type($result)"


class BroadcastOp(Op):
    name = "ttig.broadcast"
    src = tensor_operand(tt.TRITON_TENSOR)
    result = tensor_result(tt.TRITON_TENSOR)
    traits = traits_def(Pure(), SameElementType())
    syntax = "$src attr-dict `:` type($src) `->` type($result)"


class SubGroupTransposeOp(Op):
    name = "ttig.sub_group_transpose"
    local_buffer = operand_def(tt.PTR)
    src = tensor_operand(tt.TRITON_TENSOR)
    result = tensor_result(tt.TRITON_TENSOR)
    traits = traits_def(Effects(Effect.SHARED, reads="local_buffer", writes="local_buffer"))
    syntax = "$local_buffer `,` $src attr-dict `:` type($src, $result)"


class AllocOp(Op):
    name = "ttig.alloc"
    result = result_def(tt.PTR)
    traits = traits_def(Effects(Effect.ALLOCATE))
    syntax = "attr-dict `:` type($result)"


also_with_old_prefix(PrefetchOp, BroadcastOp, SubGroupTransposeOp, AllocOp)

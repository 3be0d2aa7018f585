"""Accesses to blocks of a tensor in global memory, through a descriptor."""

from __future__ import annotations

from math import prod
from typing import Any, cast

from xdsl.ir import SSAValue
from xdsl.irdl import traits_def

from ttxform.dialects.tt.cache_hints import CACHE_HINTS, CacheHintedOp
from ttxform.dialects.tt.memory import LoadOp
from ttxform.dialects.tt.types import TRITON_TENSOR, PointerType, TensorDescType
from ttxform.ir.constraints import I32, I64, any_of, exactly, tensor_of
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import (
    operand_def,
    tensor_operand,
    tensor_result,
    typed_operand,
    typed_result,
    var_operand_def,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import enum_prop, numbered
from ttxform.ir.traits import DescriptorAccess, Pure
from ttxform.ir.types import TensorType, bit_width, i16

DESCRIPTOR_REDUCE_KINDS = numbered("add min max inc dec and or xor", start=1)
_ROW_INDICES = tensor_of(any_of(exactly(i16), I32))


class MakeTensorDescOp(Op):
    name = "tt.make_tensor_descriptor"
    base = typed_operand(PointerType)
    shape = var_operand_def(I32)
    strides = var_operand_def(I64)
    padding = enum_prop(numbered("zero nan", start=1), default="zero")
    result = typed_result(TensorDescType)
    equal_operand_groups = True
    traits = traits_def(Pure())
    syntax = "$base `,` `[` $shape `]` `,` `[` $strides `]` attr-dict `:` type($base) `,` type($result)"


class DescriptorAccessOp(Op):
    desc = typed_operand(TensorDescType)
    traits = traits_def(DescriptorAccess())

    @property
    def data(self) -> SSAValue[TensorType]:
        """The tensor that is loaded or stored."""
        return cast(Any, self.results[0] if self.results else cast(Any, self).src)

    def verify_(self) -> None:
        block, data = self.desc.type, self.data.type
        require(block.signless_element_type == data.element_type, f"cannot move {data} through {block}")
        self.verify_shape(block.dims, data.dims)

    def verify_shape(self, block: tuple[int, ...], data: tuple[int, ...]) -> None:
        require(prod(block) == prod(data), f"moves {prod(data)} elements, but a block has {prod(block)}")


def verify_rows(descriptor: TensorDescType, rows: tuple[int, ...], data: tuple[int, ...]) -> None:
    """Checks the shapes of the row indices and the data of a gather or scatter."""
    block, bits = descriptor.dims, bit_width(descriptor.element_type)
    require(len(block) == 2 and block[0] == 1, f"needs a block of one row, not {list(block)}")
    require(len(rows) == 1, "needs row indices of rank 1")
    require(data == (rows[0], block[1]), f"needs data of shape {[rows[0], block[1]]}, not {list(data)}")
    require(bits <= 32, "moves elements of at most 32 bits")
    require(data[0] >= 8 and data[1] * bits >= 256, "moves at least 8 rows of at least 32 bytes")


class DescriptorRowsOp(DescriptorAccessOp):
    """Moves rows that need not be neighbours."""

    x_offsets = tensor_operand(_ROW_INDICES)
    y_offset = operand_def(I32)

    def verify_shape(self, block: tuple[int, ...], data: tuple[int, ...]) -> None:
        verify_rows(self.desc.type, self.x_offsets.type.dims, data)


class DescriptorLoadOp(DescriptorAccessOp, CacheHintedOp):
    name = "tt.descriptor_load"
    indices = var_operand_def(I32)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Effects(Effect.READ_GLOBAL, reads="desc"))
    syntax = f"$desc `[` $indices `]` {CACHE_HINTS} attr-dict `:` qualified(type($desc)) `->` type($result)"


class DescriptorWriteOp(DescriptorAccessOp):
    src = tensor_operand(TRITON_TENSOR)
    indices = var_operand_def(I32)
    traits = traits_def(Effects(Effect.GLOBAL, reads="desc", writes="desc"))
    syntax = "$desc `[` $indices `]` `,` $src attr-dict `:` qualified(type($desc)) `,` type($src)"


class DescriptorStoreOp(DescriptorWriteOp):
    name = "tt.descriptor_store"


class DescriptorReduceOp(DescriptorWriteOp):
    name = "tt.descriptor_reduce"
    kind = enum_prop(DESCRIPTOR_REDUCE_KINDS)
    syntax = f"$kind `,` {DescriptorWriteOp.syntax}"


class DescriptorGatherOp(DescriptorRowsOp):
    name = "tt.descriptor_gather"
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Effects(Effect.READ_GLOBAL, reads="desc"))
    syntax = "$desc `[` $x_offsets `,` $y_offset `]` attr-dict `:` functional-type(operands, results)"


class DescriptorScatterOp(DescriptorRowsOp):
    name = "tt.descriptor_scatter"
    src = tensor_operand(TRITON_TENSOR)
    traits = traits_def(Effects(Effect.GLOBAL, reads="desc", writes="desc"))
    syntax = "$desc `[` $x_offsets `,` $y_offset `]` `,` $src attr-dict `:` type(operands)"


LOADS = (LoadOp, DescriptorLoadOp, DescriptorGatherOp)
"""Through pointers or a descriptor."""

"""Ops on tensors in which no element leaves its lane."""

from __future__ import annotations

from xdsl.irdl import traits_def

from ttxform.dialects.encodings import BlockedEncoding, DistributedEncoding, layout_of
from ttxform.dialects.tt.dots import SCALED_ELEMENT_TYPES
from ttxform.dialects.tt.types import NUMBER_TENSOR, TRITON_TENSOR
from ttxform.dialects.ttg.registers import verify_unpacking
from ttxform.ir.constraints import FLOAT, any_of, exactly, tensor_of
from ttxform.ir.fields import tensor_operand, tensor_result, var_tensor_operand
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, enum_prop, int_prop, ints_prop
from ttxform.ir.traits import (
    Elementwise,
    Pure,
    Rearranges,
    SameElementType,
    SameShape,
    SharesScales,
    UnpacksNibbles,
)
from ttxform.ir.types import FLOAT_TYPES, TensorType, bf16, f16, i8, i64
from ttxform.linear import LinearLayout, bits_of
from ttxform.linear.gf2 import Span
from ttxform.linear.movement import stays_in_thread

_BYTES, _FLOATS = tensor_of(exactly(i8)), tensor_of(FLOAT)
_HALVES = tensor_of(any_of(exactly(f16), exactly(bf16)))


def _verify_tile(whole: TensorType, tile: TensorType) -> LinearLayout:
    """Checks that each thread holds the same places of the tile as in `whole`, and gives that layout."""
    require(whole.rank == tile.rank, "needs one rank for operands and result")
    fits = all(small <= large for small, large in zip(tile.dims, whole.dims))
    require(fits, f"needs {list(tile.dims)} to be a part of {list(whole.dims)}")
    layout = layout_of(whole)
    part = layout_of(tile).map(whole.dims, lambda basis: basis)
    require(stays_in_thread(layout, part), "needs the same lane and warp bases in operands and result")
    held = Span(layout.register)
    require(all(basis in held for basis in part.register), "cannot move elements between threads")
    return layout


class ExtractSliceOp(Op):
    name = "amdg.extract_slice"
    source = tensor_operand()
    static_offsets = ints_prop(i64)
    result = tensor_result()
    traits = traits_def(Rearranges(), Pure(), SameElementType())
    syntax = "$source $static_offsets attr-dict `:` type($source) `to` type($result)"

    def verify_(self) -> None:
        source, result, offsets = self.source.type, self.result.type, self.static_offsets
        layout = _verify_tile(source, result)
        require(len(offsets) == source.rank, f"needs {source.rank} offsets")
        for dim, (offset, old, new) in enumerate(zip(offsets, source.dims, result.dims)):
            require(0 <= offset <= old - new, f"reaches outside its source in dimension {dim}")
        require(
            layout.index(offsets) in Span(layout.register),
            "needs offsets that stay in each thread's registers",
        )


class ConcatOp(Op):
    """The sources tile the result in row-major order."""

    name = "amdg.concat"
    sources = var_tensor_operand(TRITON_TENSOR)
    result = tensor_result()
    traits = traits_def(Pure(), SameElementType())
    syntax = "$sources attr-dict `:` type($sources) `->` type($result)"

    def verify_(self) -> None:
        require(len({source.type for source in self.sources}) == 1, "needs sources of one type")
        tile, whole = self.sources[0].type, self.result.type
        _verify_tile(whole, tile)
        count = whole.size // tile.size
        require(len(self.sources) == count, f"needs {count} sources to fill {list(whole.dims)}")


def transposed_in_thread(encoding: BlockedEncoding, shape: tuple[int, ...]) -> LinearLayout:
    """The layout in which each thread keeps its elements, but walks its tile the other way first."""
    layout = encoding.linear_layout(shape)
    fast, slow = (len(bits_of(encoding.size_per_thread[dim])) for dim in encoding.order)
    registers = layout.register
    return layout.with_columns(
        register=(*registers[fast : fast + slow], *registers[:fast], *registers[fast + slow :])
    )


def _verify_scales(scale: TensorType, scaled: TensorType, axis: int, group: int) -> None:
    """Checks that each `group` of registers in `scaled` has its one scale in the same thread."""
    require(scale.rank == scaled.rank, "needs scales of the result's rank")
    require(0 <= axis < scaled.rank, f"has no axis {axis} in rank {scaled.rank}")
    others = all(a == b for dim, (a, b) in enumerate(zip(scale.dims, scaled.dims)) if dim != axis)
    require(others, "needs scales with the result's extents on all other axes")
    require(
        scale.dims[axis] and scaled.dims[axis] % scale.dims[axis] == 0, "needs scales that divide the axis"
    )
    require(
        (scale.encoding is None) == (scaled.encoding is None), "needs encodings on all tensors or on none"
    )
    if not isinstance(scaled.encoding, DistributedEncoding):
        return
    block = scaled.dims[axis] // scale.dims[axis]
    needed = layout_of(scaled).map(
        scale.dims, lambda basis: [n // block ** (d == axis) for d, n in enumerate(basis)]
    )
    shared = block == 1 or not any(needed.register[: len(bits_of(group))])
    require(shared, f"needs each {group} consecutive registers to share one scale")
    fits = needed.without_zero_registers() == layout_of(scale).without_zero_registers()
    require(fits, "needs each scale in the threads that hold the elements it applies to")


class InThreadTransposeOp(Op):
    """The same values, with each thread's registers in the opposite order of dimensions."""

    name = "amdg.in_thread_transpose"
    src = tensor_operand(TRITON_TENSOR)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Pure(), SameShape(), SameElementType())
    syntax = "$src attr-dict `:` type($src) `->` type($result)"

    def verify_(self) -> None:
        source = self.src.type
        if not isinstance(source.encoding, BlockedEncoding) or source.rank != 2:
            return require(False, "needs a blocked tensor of rank 2")
        wanted = transposed_in_thread(source.encoding, source.dims)
        require(
            layout_of(self.result.type) == wanted, "needs its operand's layout with the registers transposed"
        )


class ScaledCastOp(Op):
    input = tensor_operand(_FLOATS)
    scale = tensor_operand(NUMBER_TENSOR)
    output = tensor_result(_FLOATS)
    traits = traits_def(Pure())
    syntax = "$input `scale` $scale attr-dict `:` type($input) `,` type($scale) `->` type($output)"


class ScaledUpcastFp4Op(ScaledCastOp):
    name = "amdg.scaled_upcast_fp4"
    input = tensor_operand(_BYTES)
    axis = int_prop()
    output = tensor_result(_HALVES)
    traits = traits_def(Pure(), UnpacksNibbles(), SharesScales())

    def verify_(self) -> None:
        verify_unpacking(self.input.type, self.output.type, self.axis)
        _verify_scales(self.scale.type, self.output.type, self.axis, group=8)


class ScaledUpcastFp8Op(ScaledCastOp):
    name = "amdg.scaled_upcast_fp8"
    input = tensor_operand(tensor_of(any_of(*(exactly(FLOAT_TYPES[fp8]) for fp8 in ("f8E4M3FN", "f8E5M2")))))
    output = tensor_result(_HALVES)
    traits = traits_def(Elementwise(), SharesScales())


class ScaledDowncastOp(ScaledCastOp):
    axis = int_prop()

    def verify_scales(self, group: int) -> None:
        scale, output = self.scale.type, self.output.type
        _verify_scales(scale, output, self.axis, group)
        block = output.dims[self.axis] // scale.dims[self.axis]
        require(block % group == 0, f"needs each scale to cover a multiple of {group} result elements")


class ScaledDowncastFp4Op(ScaledDowncastOp):
    name = "amdg.scaled_downcast_fp4"
    output = tensor_result(_BYTES)

    def verify_(self) -> None:
        verify_unpacking(self.output.type, self.input.type, self.axis)
        self.verify_scales(group=4)


class ScaledDowncastFp8Op(ScaledDowncastOp):
    name = "amdg.scaled_downcast_fp8"

    def verify_(self) -> None:
        source, output = self.input.type, self.output.type
        require(source.with_element(output.element_type) == output, "keeps its operand's shape and encoding")
        self.verify_scales(group=8)


class UpcastMXFPOp(Op):
    name = "amdg.upcast_mxfp"
    src = tensor_operand(NUMBER_TENSOR)
    scale = tensor_operand(NUMBER_TENSOR)
    fp_type = enum_prop(SCALED_ELEMENT_TYPES)
    fastMath = bool_prop()
    result = tensor_result(_FLOATS)
    traits = traits_def(Pure())
    syntax = """$src `,` $scale `fp_type` `=` $fp_type attr-dict `:`
        type($src) `,` type($scale) `->` type($result)"""

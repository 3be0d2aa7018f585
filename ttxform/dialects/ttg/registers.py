"""Ops on tensors in registers that exist only once tensors have layouts."""

from __future__ import annotations

from xdsl.irdl import traits_def

from ttxform.dialects.encodings import DistributedEncoding, PartitionedSharedEncoding, layout_of
from ttxform.dialects.encodings.inference import fp4_to_fp_source
from ttxform.dialects.tt.types import TRITON_TENSOR, TRITON_TYPE
from ttxform.dialects.ttg.types import MEMDESC, MemDescType
from ttxform.ir.constraints import FLOAT, any_of, exactly, tensor_of
from ttxform.ir.effects import Effect, Effects, MaybeSpeculatable
from ttxform.ir.fields import tensor_operand, tensor_result, var_operand_def, var_result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, int_prop, str_prop, unit_prop
from ttxform.ir.traits import (
    ConvertsLayout,
    LayoutDependent,
    Pure,
    SameElementType,
    SameShape,
    UnpacksNibbles,
)
from ttxform.ir.types import TensorType, bf16, f16, i8
from ttxform.linear.movement import stays_in_warp

_UNARY = "$src attr-dict `:` type($src) `->` type($result)"


class ConvertLayoutOp(Op):
    name = "ttg.convert_layout"
    src = tensor_operand(TRITON_TENSOR)
    force_warp_shuffle = unit_prop()
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(ConvertsLayout(), Pure(), SameShape(), SameElementType())
    syntax = _UNARY

    def verify_(self) -> None:
        if self.force_warp_shuffle:
            local = stays_in_warp(layout_of(self.src.type), layout_of(self.result.type))
            require(local, "has force_warp_shuffle, but moves elements between warps")


def verify_unpacking(packed: TensorType, unpacked: TensorType, axis: int) -> None:
    """Checks that each byte of `packed` becomes two neighbours along `axis`, in the same thread."""
    require(0 <= axis < packed.rank, f"has no axis {axis} in rank {packed.rank}")
    doubled = tuple(extent << (dim == axis) for dim, extent in enumerate(packed.dims))
    require(
        unpacked.dims == doubled, f"unpacks {list(packed.dims)} to {list(doubled)}, not {list(unpacked.dims)}"
    )
    both = (packed.encoding is None) == (unpacked.encoding is None)
    require(both, "needs an encoding on both the packed and the unpacked tensor, or on neither")
    if isinstance(unpacked.encoding, DistributedEncoding):
        source = fp4_to_fp_source(unpacked.encoding, unpacked.dims, axis)
        fits = source and source.linear_layout(packed.dims).without_zero_registers()
        paired = fits == layout_of(packed).without_zero_registers()
        require(paired, "needs layouts in which the two halves of a byte are neighbouring registers")


class Fp4ToFpOp(Op):
    """Unpacks two e2m1 numbers from each byte, the low half first, along `axis`."""

    name = "ttg.fp4_to_fp"
    src = tensor_operand(tensor_of(exactly(i8)))
    axis = int_prop()
    result = tensor_result(tensor_of(FLOAT))
    traits = traits_def(Pure(), UnpacksNibbles())
    syntax = _UNARY

    def verify_(self) -> None:
        require(self.result.type.element_type in (f16, bf16), "gives f16 or bf16")
        verify_unpacking(self.src.type, self.result.type, self.axis)


class InlineAsmOp(Op):
    """Assembly that runs once in each thread, on all the registers that it holds of each operand."""

    name = "ttg.inline_asm"
    asm_string = str_prop()
    constraints = str_prop()
    pure = bool_prop()
    args = var_operand_def(any_of(TRITON_TYPE, MEMDESC))
    outputs = var_result_def(TRITON_TYPE)
    traits = traits_def(Effects(), MaybeSpeculatable(), LayoutDependent())
    syntax = "$asm_string attr-dict ($args^)? `:` functional-type(operands, results)"

    def effects(self) -> int:
        return Effect.NONE if self.pure else Effect.UNKNOWN

    def speculatable(self) -> bool:
        return self.pure

    def depends_on_layout(self) -> bool:
        return True

    def verify_(self) -> None:
        for value in (*self.args, *self.outputs):
            if isinstance(value.type, TensorType):
                require(isinstance(value.type.encoding, DistributedEncoding), "needs a layout on each tensor")
            elif isinstance(value.type, MemDescType):
                require(not self.pure, "cannot be pure with an operand in memory")
                require(
                    not isinstance(value.type.encoding, PartitionedSharedEncoding),
                    "takes no partitioned buffer",
                )

"""Matrix products."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.encodings import (
    AMDWmmaEncoding,
    DistributedEncoding,
    DotOperandEncoding,
    NvidiaMmaEncoding,
)
from ttxform.dialects.encodings.cga import cga_replicated_along
from ttxform.dialects.scf import require_same_types
from ttxform.dialects.tt.types import NUMBER_TENSOR
from ttxform.ir.constraints import FLOAT, any_of, exactly, tensor_of
from ttxform.ir.fields import opt_operand_def, tensor_operand, tensor_result
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, enum_prop, int_prop, numbered
from ttxform.ir.traits import Dot, Pure
from ttxform.ir.types import bf16, bit_width, dims_of, f16, f32, f64, i8

INPUT_PRECISIONS = numbered("tf32 tf32x3 ieee bf16x3 bf16x6")
SCALED_ELEMENT_TYPES = numbered("e4m3 e5m2 e2m3 e3m2 e2m1 bf16 fp16")
_MMA_FP8 = ("f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E5M2FNUZ")
_FLOATS_OR_BYTES = tensor_of(any_of(FLOAT, exactly(i8)))


def verify_product_shapes(a: tuple[int, ...], b: tuple[int, ...], c: tuple[int, ...]) -> None:
    require({len(a), len(b), len(c)} in ({2}, {3}), "needs operands that are all of rank 2 or all of rank 3")
    fits = a[-1] == b[-2] and a[:-2] == b[:-2] and c == (*a[:-1], b[-1])
    require(fits, f"cannot multiply {list(a)} by {list(b)} into {list(c)}")


def has_nvidia_instruction(element: Attribute) -> bool:
    return element in (f16, bf16, f32, f64, i8) or element.name in _MMA_FP8


def _verify_operand_encoding(operand: Attribute | None, index: int, result: DistributedEncoding) -> None:
    name = "AB"[index]
    if not isinstance(operand, DotOperandEncoding) or operand.op_idx != index:
        return require(False, f"needs a #ttg.dot_op encoding with opIdx = {index} on {name}")
    parent = operand.parent
    if isinstance(parent, AMDWmmaEncoding) and isinstance(result, AMDWmmaEncoding):
        split = cga_replicated_along(result.cga, operand.k_dim)
        require(operand.cga == split, f"needs {name} split over CTAs as its accumulator is")
        require(all(map(any, result.cga)), "needs an accumulator that no two CTAs share")
        parent = parent.replace(cga=result.cga)
    require(parent is result, f"needs the accumulator's encoding as the parent of {name}'s")


class AnyDotOp(Op):
    """`d = a @ b + c`"""

    a = tensor_operand(NUMBER_TENSOR)
    b = tensor_operand(NUMBER_TENSOR)
    c = tensor_operand(NUMBER_TENSOR)
    d = tensor_result(NUMBER_TENSOR)
    traits = traits_def(Dot(), Pure())

    def infer_types(self) -> Sequence[Attribute]:
        return [self.c.type]

    def operand_dims(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The shapes of A and B in elements, packed ones counted singly."""
        return self.a.type.dims, self.b.type.dims

    def verify_(self) -> None:
        require_same_types([self.c], "an accumulator", self.results, "a result")
        require(min(self.a.type.rank, self.b.type.rank) >= 2, "needs operands of rank 2 or 3")
        verify_product_shapes(*self.operand_dims(), self.c.type.dims)


class DotOp(AnyDotOp):
    name = "tt.dot"
    inputPrecision = enum_prop(INPUT_PRECISIONS, default="ieee")
    maxNumImpreciseAcc = int_prop(default=0)
    syntax = """$a `,` $b `,` $c (`,` `inputPrecision` `=` $inputPrecision^)? attr-dict `:`
        type($a) `*` type($b) `->` type($d)"""

    def verify_(self) -> None:
        super().verify_()
        require(bit_width(self.a.type) == bit_width(self.b.type), "needs A and B elements of one width")
        a, b, result = self.a.type.encoding, self.b.type.encoding, self.c.type.encoding
        if a is None and b is None:
            return
        require(None not in (a, b, result), "needs an encoding on all of A, B and C, or on neither A nor B")
        if not isinstance(result, DistributedEncoding):
            return
        _verify_operand_encoding(a, 0, result)
        _verify_operand_encoding(b, 1, result)
        k_width = getattr(a, "k_width", 0)
        alike = k_width == getattr(b, "k_width", 0)
        require(alike or getattr(result, "packs_operands_differently", False), "needs one kWidth for A and B")
        if isinstance(result, NvidiaMmaEncoding):
            self._verify_instruction(k_width)

    def _verify_instruction(self, k_width: int) -> None:
        require(self.a.type.dims[-1] >= 4 * k_width, f"needs a K of at least {4 * k_width}, 4 times kWidth")
        elements = self.a.type.element_type, self.b.type.element_type
        require(all(map(has_nvidia_instruction, elements)), f"has no MMA instruction for {elements[0]}")
        require(
            elements != (f32, f32) or self.inputPrecision == "tf32", "runs f32 on tensor cores only as tf32"
        )


class DotScaledOp(AnyDotOp):
    name = "tt.dot_scaled"
    a = tensor_operand(_FLOATS_OR_BYTES)
    b = tensor_operand(_FLOATS_OR_BYTES)
    a_scale = opt_operand_def(_FLOATS_OR_BYTES)
    b_scale = opt_operand_def(_FLOATS_OR_BYTES)
    a_elem_type = enum_prop(SCALED_ELEMENT_TYPES)
    b_elem_type = enum_prop(SCALED_ELEMENT_TYPES)
    fastMath = bool_prop()
    lhs_k_pack = bool_prop(default=True)
    rhs_k_pack = bool_prop(default=True)
    syntax = """$a (`scale` $a_scale^)? `,` $b (`scale` $b_scale^)? `,` $c
        `lhs` `=` $a_elem_type `rhs` `=` $b_elem_type attr-dict `:`
        type($a) (`,` type($a_scale)^)? `*` type($b) (`,` type($b_scale)^)? `->` type($d)"""

    def operand_dims(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        a, b = list(self.a.type.dims), list(self.b.type.dims)
        if self.a_elem_type == "e2m1":
            a[-1 if self.lhs_k_pack else -2] *= 2
        if self.b_elem_type == "e2m1":
            b[-2 if self.rhs_k_pack else -1] *= 2
        return tuple(a), tuple(b)

    def verify_(self) -> None:
        super().verify_()
        a, b = self.operand_dims()
        for name, scale, outer in (("A", self.a_scale, a[-2]), ("B", self.b_scale, b[-1])):
            if scale is not None:
                shapes = [(outer, a[-1] // group) for group in (16, 32)]
                message = f"needs one scale for each 16 or 32 elements of {name} along K"
                require(dims_of(scale.type)[-2:] in shapes, message)

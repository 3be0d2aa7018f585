"""Matrix products."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.scf import require_same_types
from ttxform.dialects.tt.types import (
    NUMBER_TENSOR,
)
from ttxform.ir.constraints import (
    FLOAT,
    any_of,
    exactly,
    tensor_of,
)
from ttxform.ir.fields import (
    opt_operand_def,
    tensor_operand,
    tensor_result,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import (
    bool_prop,
    enum_prop,
    int_prop,
    numbered,
)
from ttxform.ir.traits import (
    Pure,
)
from ttxform.ir.types import (
    bit_width,
    i8,
)

INPUT_PRECISIONS = numbered("tf32 tf32x3 ieee bf16x3 bf16x6")
SCALED_ELEMENT_TYPES = numbered("e4m3 e5m2 e2m3 e3m2 e2m1 bf16 fp16")
_FLOATS_OR_BYTES = tensor_of(any_of(FLOAT, exactly(i8)))


class AnyDotOp(Op):
    """`d = a @ b + c`"""

    a = tensor_operand(NUMBER_TENSOR)
    b = tensor_operand(NUMBER_TENSOR)
    c = tensor_operand(NUMBER_TENSOR)
    d = tensor_result(NUMBER_TENSOR)
    traits = traits_def(Pure())

    def infer_types(self) -> Sequence[Attribute]:
        return [self.c.type]

    def operand_dims(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The shapes of A and B in elements, packed ones counted singly."""
        return self.a.type.dims, self.b.type.dims

    def verify_(self) -> None:
        require_same_types([self.c], "an accumulator", self.results, "a result")
        ranks = {self.a.type.rank, self.b.type.rank, self.c.type.rank}
        require(ranks in ({2}, {3}), "needs operands that are all of rank 2 or all of rank 3")
        (a, b), c = self.operand_dims(), self.c.type.dims
        fits = a[-1] == b[-2] and a[:-2] == b[:-2] and c == (*a[:-1], b[-1])
        require(fits, f"cannot multiply {list(a)} by {list(b)} into {list(c)}")


class DotOp(AnyDotOp):
    name = "tt.dot"
    inputPrecision = enum_prop(INPUT_PRECISIONS, default="ieee")
    maxNumImpreciseAcc = int_prop(default=0)
    syntax = """$a `,` $b `,` $c (`,` `inputPrecision` `=` $inputPrecision^)? attr-dict `:`
        type($a) `*` type($b) `->` type($d)"""

    def verify_(self) -> None:
        super().verify_()
        require(bit_width(self.a.type) == bit_width(self.b.type), "needs A and B elements of one width")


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

"""Emulates precise f32 dots by several tensor-core dots on pieces of the operands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.ir import SSAValue

from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.types import bf16, f32
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.base import Pass

# Which pieces of A and B are multiplied before the two leading ones, the smallest products first.
_CROSS_TERMS = {2: [(1, 0), (0, 1)], 3: [(1, 1), (2, 0), (0, 2), (1, 0), (0, 1)]}
_BF16_PIECES = {"bf16x3": 2, "bf16x6": 3}


def _has_f32_operands(op: tt.DotOp) -> bool:
    return op.a.type.element_type == op.b.type.element_type == f32


def _bf16_pieces(rewriter: Rewriter, rest: SSAValue[Any], count: int) -> list[SSAValue]:
    pieces: list[SSAValue] = []
    for _ in range(count):
        if pieces:
            taken = rewriter.add(arith.ExtFOp(pieces[-1], type=rest.type))
            rest = rewriter.add(arith.SubFOp(rest, taken))
        pieces.append(rewriter.add(arith.TruncFOp(rest, type=rest.type.with_element(bf16))))
    return pieces


def _tf32_pieces(rewriter: Rewriter, value: SSAValue) -> list[SSAValue]:
    rounding = tt.ElementwiseInlineAsmOp(
        [value],
        asm_string="cvt.rna.tf32.f32 $0, $1;",
        constraints="=r,r",
        packed_element=1,
        pure=True,
        type=value.type,
    )
    high = rewriter.add(rounding)
    return [high, rewriter.add(arith.SubFOp(value, high))]


def _sum_products(
    op: tt.DotOp, rewriter: Rewriter, a: Sequence[SSAValue], b: Sequence[SSAValue], **properties: Any
) -> None:
    total = zero = rewriter.constant(op.d.type, 0)
    for i, j in _CROSS_TERMS[len(a)]:
        total = rewriter.add(tt.DotOp(a[i], b[j], total, **properties))
    # An infinite input has a NaN for its remainder, which must not spoil the leading product.
    spoiled = rewriter.add(arith.CmpFOp(total, total, predicate="uno"))
    total = rewriter.add(arith.SelectOp(spoiled, zero, total))
    total = rewriter.add(tt.DotOp(a[0], b[0], total, **properties))
    rewriter.replace(op, arith.AddFOp(total, op.c))


@rule
def emulate_with_bf16(op: tt.DotOp, rewriter: Rewriter) -> None:
    if (count := _BF16_PIECES.get(op.inputPrecision)) and _has_f32_operands(op):
        _sum_products(op, rewriter, _bf16_pieces(rewriter, op.a, count), _bf16_pieces(rewriter, op.b, count))


@rule
def emulate_with_tf32(op: tt.DotOp, rewriter: Rewriter) -> None:
    if op.inputPrecision == "tf32x3" and _has_f32_operands(op):
        a, b = _tf32_pieces(rewriter, op.a), _tf32_pieces(rewriter, op.b)
        _sum_products(op, rewriter, a, b, inputPrecision="tf32", maxNumImpreciseAcc=op.maxNumImpreciseAcc)


@dataclass(frozen=True)
class F32DotTC(Pass):
    """Splits f32 dots of precision tf32x3, bf16x3 or bf16x6 into dots that tensor cores can run."""

    name = "tritongpu-F32DotTC"

    emu_tf32: bool = False

    def run(self, module: ModuleOp) -> None:
        apply_patterns(
            module, [emulate_with_bf16, emulate_with_tf32] if self.emu_tf32 else [emulate_with_bf16]
        )

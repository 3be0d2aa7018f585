"""Division of many elements by one scalar, as a multiplication.

With `m = (2^32 - 1) / d`, the high half of `n * m` is `n / d` or one less, for all unsigned 32-bit `n`:
`m` falls short of `2^32 / d` by at most 1, and so the product falls short by less than 1.
"""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, Mode, write_hints
from ttxform.analysis.induction import unspread
from ttxform.analysis.versions import is_rare
from ttxform.cost.work import per_thread, repeats
from ttxform.dialects import arith, tt
from ttxform.ir.types import TensorType, i32
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.kernel_pass import KernelPass


def _repeats(op: arith.DivisionOp) -> int:
    """How often the division runs for one value of its divisor."""
    definition = unspread(op.rhs).owner
    holder = definition if isinstance(definition, Operation) else definition.first_op
    return repeats(op) // repeats(holder or op)


def _multiply_instead(op: arith.DivUIOp | arith.RemUIOp, divisor: SSAValue) -> arith.SelectOp:
    rewriter, tensor = Rewriter(op), op.result.type
    # The reciprocal is taken where the divisor is defined, also if that is 0 and no division runs.
    early = Rewriter(op).after_definition(divisor)
    reciprocal = early.add(
        arith.DivUIOp(early.constant(i32, -1), early.add(arith.MaxUIOp(divisor, early.constant(i32, 1))))
    )
    if isinstance(tensor, TensorType):
        reciprocal = rewriter.add(tt.SplatOp(reciprocal, type=tensor))
    quotient = rewriter.add(tt.MulhiUIOp(op.lhs, reciprocal))
    remainder = rewriter.add(arith.SubIOp(op.lhs, rewriter.add(arith.MulIOp(quotient, op.rhs))))
    short = rewriter.add(arith.CmpIOp(remainder, op.rhs, predicate="uge"))
    if isinstance(op, arith.RemUIOp):
        result = arith.SelectOp(short, rewriter.add(arith.SubIOp(remainder, op.rhs)), remainder)
    else:
        result = arith.SelectOp(
            short, rewriter.add(arith.AddIOp(quotient, rewriter.constant(tensor, 1))), quotient
        )
    rewriter.replace(op, result)
    return result


@dataclass(frozen=True)
class InvariantDivisions(KernelPass):
    """Divides a tensor by a scalar with a multiplication."""

    name = "ttx-invariant-divisions"

    def rewrite(self, function: tt.FuncOp) -> bool:
        found = [
            (
                op,
                choose(
                    "invariant-divisions", op, divisions=per_thread(op.result, self.threads) * _repeats(op)
                ),
            )
            for op in find_all(function, (arith.DivUIOp, arith.RemUIOp))
            if unspread(op.rhs).type == i32 and arith.constant_int(op.rhs) is None and not is_rare(op)
        ]
        if not any(candidate for _, candidate in found):
            return False
        axes = AxisAnalysis(function, Mode.SHARP)
        for op, candidate, info in [(op, candidate, axes[op.result]) for op, candidate in found if candidate]:
            shared = max(info.contiguity + info.constancy)
            if candidate.weigh(
                divisions=max(1, per_thread(op.result, self.threads) // shared) * _repeats(op)
            ):
                result = _multiply_instead(op, unspread(op.rhs))
                if shared > 1 or info.common_divisor > 1:
                    write_hints(result, info)
        return True

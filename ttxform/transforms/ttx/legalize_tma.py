from dataclasses import dataclass

from xdsl.ir import SSAValue

from ttxform.analysis.tma import Condition, Finding, Multiple, Requirement, Verdict, check_tma
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.types import i64
from ttxform.rewrite.canonical import canonicalize
from ttxform.rewrite.cse import eliminate_common_subexpressions
from ttxform.rewrite.descriptors import lower_descriptors
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.tma_fallback import UNMENDABLE, rewritable_families
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose

# Hardly any kernel proves that its sizes are positive, so doubt about those moves no descriptor.
_ALIGNMENT_RULES = (
    Requirement.BASE_ALIGNMENT,
    Requirement.INNER_STRIDE,
    Requirement.STRIDE_ALIGNMENT,
    Requirement.OFFSET_ALIGNMENT,
    Requirement.STORE_OVERRUN,
)


@dataclass(frozen=True)
class LegalizeTMA(Pass):
    """Rewrites the kernel's own descriptors that break a TMA rule to masked pointer accesses."""

    name = "ttx-legalize-tma"
    # In a standard pipeline that is just before `ttx-verify-tma`, where both know the same.
    after = "symbol-dce"

    rewrite_unknown: bool = False
    """Also rewrite those whose alignment is not proven."""
    assert_unknown: bool = False
    """Make the kernel assert what is unknown about the descriptors that stay."""

    def run(self, module: ModuleOp) -> None:
        findings = check_tma(module)
        leaving = self._leaving(module, [finding for finding in findings if _pointers_mend(finding)])
        if self.assert_unknown:
            for finding in findings:
                if finding.condition is not None and finding.descriptor not in leaving:
                    rewriter = Rewriter(finding.op)
                    holds = _evaluate(finding.condition, rewriter)
                    rewriter.insert(tt.AssertOp(holds, message=f"TMA: {finding.message}"))
        if leaving:
            lower_descriptors(leaving)
            canonicalize(module)
            eliminate_common_subexpressions(module)

    def _leaving(self, module: ModuleOp, findings: list[Finding]) -> dict[SSAValue, None]:
        """The descriptors to rewrite. Each finding is a candidate, which takes its whole family along."""
        families = rewritable_families(module) if findings else {}
        leaving: dict[SSAValue, None] = {}
        for finding in findings:
            family = families.get(finding.descriptor, ())
            illegal = "" if family else "the descriptor is not made here, or one of its uses needs the TMA"
            may_be_legal = finding.verdict is Verdict.UNKNOWN and not self.rewrite_unknown
            if choose("legalize-tma", finding.op, illegal=illegal, may_be_legal=may_be_legal):
                leaving |= dict.fromkeys(family)
        return leaving


def _pointers_mend(finding: Finding) -> bool:
    if finding.verdict is Verdict.UNKNOWN:
        return finding.rule in _ALIGNMENT_RULES
    return finding.verdict is Verdict.VIOLATED and finding.rule not in UNMENDABLE


def _evaluate(condition: Condition, rewriter: Rewriter) -> SSAValue:
    add, value = rewriter.add, condition.value
    if tt.is_pointer(value.type):
        value = add(tt.PtrToIntOp(value, type=i64))

    def compare(number: SSAValue, predicate: str, bound: int) -> SSAValue:
        return add(arith.CmpIOp(number, rewriter.constant(value.type, bound), predicate=predicate))

    if isinstance(condition, Multiple):
        return compare(add(arith.AndIOp(value, rewriter.constant(value.type, condition.unit - 1))), "eq", 0)
    return add(arith.AndIOp(compare(value, "sge", condition.low), compare(value, "sle", condition.high)))

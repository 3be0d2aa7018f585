import sys
from dataclasses import dataclass

from ttxform.analysis.tma import Finding, Requirement, Verdict, check_tma
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import IllegalKernel
from ttxform.ir.diagnostics import error_at, position_of
from ttxform.transforms.base import Pass

_MAX_LISTED = 10


@dataclass(frozen=True)
class VerifyTMA(Pass):
    """Stops on a tensor descriptor or access that provably breaks a rule of NVIDIA's TMA."""

    name = "ttx-verify-tma"

    report: bool = False
    """List every verdict on standard error."""

    def run(self, module: ModuleOp) -> None:
        findings = check_tma(module)
        if self.report:
            sys.stderr.writelines(f"{_located(finding)}\n" for finding in findings)
        if violations := [finding for finding in findings if finding.verdict is Verdict.VIOLATED]:
            raise _error(module, violations)


def _located(finding: Finding) -> str:
    position = position_of(finding.op)
    return f"{position}: {finding}" if position else str(finding)


def _error(module: ModuleOp, violations: list[Finding]) -> IllegalKernel:
    from ttxform.rewrite.tma_fallback import UNMENDABLE, rewritable_families

    first, *others = violations
    located = error_at(first.op, str(first))
    error = IllegalKernel(located.message, located.position, located.notes)
    error.notes += map(_located, others[:_MAX_LISTED])
    if len(others) > _MAX_LISTED:
        error.notes.append(f"and {len(others) - _MAX_LISTED} more; report=true lists them all")
    if first.rule in UNMENDABLE:
        return error
    if first.descriptor in rewritable_families(module):
        error.notes.append("--ttx-legalize-tma rewrites this descriptor to masked pointer accesses")
    else:
        error.notes.append(
            "--ttx-legalize-tma cannot help here: it rewrites only descriptors that are made in the kernel, "
            "and whose every access has a form with pointers"
        )
    if any(
        finding.rule in (Requirement.STRIDE_ALIGNMENT, Requirement.STORE_OVERRUN) for finding in violations
    ):
        error.notes.append(
            "`ttxform tma --shape ... --dtype ...` plans a padded allocation that the TMA can use"
        )
    return error

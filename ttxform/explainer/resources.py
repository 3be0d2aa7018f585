"""What each kernel needs of a multiprocessor, and whether that keeps it from launching."""

from contextlib import suppress
from typing import Any

from ttxform.cost.resources import kernel_resources
from ttxform.dialects.builtin import ModuleOp
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.linear import LayoutError
from ttxform.targets import Target


def resource_figures(module: ModuleOp, target: Target | None) -> list[dict[str, Any]]:
    """What each kernel takes of the GPU; empty for a target or layout that Triton does not lower."""
    with suppress(LayoutError):
        return [
            {
                "kernel": resources.kernel.sym_name,
                "shared_bytes": resources.shared_bytes,
                "tensor_memory_columns": resources.tensor_memory_columns,
                "registers": resources.registers,
                "programs_per_multiprocessor": resources.programs_per_multiprocessor,
            }
            for resources in kernel_resources(module, target)
        ]
    return []


def excess_findings(module: ModuleOp, target: Target | None) -> list[Finding]:
    findings: list[Finding] = []
    with suppress(LayoutError):
        for resources in kernel_resources(module, target):
            if reason := resources.excess():
                cause = Cause("too-large", reason, cure="use a smaller block or fewer stages")
                title = "the kernel cannot be launched"
                findings.append(Finding(Kind.RESOURCES, Severity.UNSAFE, resources.kernel, title, [cause]))
    return findings

"""Whether a kernel's tensor descriptors, and the accesses through them, are legal for the TMA."""

from ttxform.analysis.tma.check import check_tma
from ttxform.analysis.tma.findings import Condition, Finding, Multiple, Requirement, Verdict, Within

__all__ = ["Condition", "Finding", "Multiple", "Requirement", "Verdict", "Within", "check_tma"]

"""What can become of a case."""

from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    """The values follow a count of kernels in the summary."""

    AGREES = "agree"
    FAILED = "FAILED"
    TRITON_WRONG = "wrong only under Triton"
    UNEXPLAINED = "wrong only under Triton for an unknown reason"
    TRITON_REFUSES = "not built or launched by Triton"
    RACY = "racy under Triton"
    BOTH_WRONG = "wrong under both"
    CANNOT_TELL = "not judged"


class Ruling(NamedTuple):
    verdict: Verdict
    message: str = ""
    launch: int = 0
    """Which of the kernel's launches shows it."""


AGREEMENT = Ruling(Verdict.AGREES)

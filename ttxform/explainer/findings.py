"""What `explain` has to say, as data."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from xdsl.ir import Attribute, Operation

from ttxform.cost.work import LOOP_TRIPS
from ttxform.dialects import scf, tt
from ttxform.ir.walk import ancestors


class Severity(StrEnum):
    """From worst to best."""

    UNSAFE = "unsafe"
    SLOW = "slow"
    NOTE = "note"
    OK = "ok"


class Kind(StrEnum):
    ACCESS = "access"
    CONVERSION = "conversion"
    BUFFER = "buffer"
    RESOURCES = "resources"
    DOT = "dot"
    TMA = "tma"
    BLOCK_IO = "block-io"
    MISCOMPILE = "miscompile"


@dataclass(frozen=True)
class Cause:
    code: str
    """A name for scripts, which stays when the wording changes."""
    text: str
    location: Attribute | None = None
    cure: str = ""


@dataclass
class Finding:
    kind: Kind
    severity: Severity
    op: Operation
    title: str
    causes: list[Cause] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    waste: float = 0
    """Roughly the instructions or transactions that one warp could save, each time that the op runs."""
    with_optimize: str = ""
    """What `-O` does about it."""
    copies: list[Operation] = field(default_factory=list)
    """Other ops from the same source expression, such as those of a pipelined loop's prologue."""

    def __post_init__(self) -> None:
        # Noted now, as later passes may erase the op.
        parents = list(ancestors(self.op))
        self.loop_depth = sum(isinstance(parent, scf.LoopOp) for parent in parents)
        self.function: str = next((op.sym_name for op in parents if isinstance(op, tt.FuncOp)), "")

    @property
    def weight(self) -> int:
        return round(self.waste * LOOP_TRIPS**self.loop_depth)


def ranked(findings: list[Finding]) -> list[Finding]:
    """The worst first, with those that say the same of one source expression merged."""
    severities = list(Severity)
    merged: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda found: (severities.index(found.severity), -found.weight)):
        texts = tuple(cause.text for cause in finding.causes)
        first = merged.setdefault((finding.kind, finding.op.location, finding.title, texts), finding)
        if first is not finding:
            first.copies.append(finding.op)
    return list(merged.values())

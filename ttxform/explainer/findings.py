"""What `explain` has to say, as data."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from xdsl.ir import Attribute, Operation

from ttxform.cost.demand import Demand
from ttxform.dialects import scf, tt
from ttxform.explainer.edits import Edit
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
    LOOP = "loop"
    SPILLS = "spills"
    WARPS = "warps"
    GRID = "grid"
    ATOMIC = "atomic"
    RACE = "race"
    MASK = "mask"
    OVERFLOW = "overflow"


@dataclass(frozen=True)
class Cause:
    code: str
    """A name for scripts, which stays when the wording changes."""
    text: str
    location: Attribute | None = None
    cure: str = ""
    edit: Edit | None = None
    """The cure, as a change to the IR or the options. Without one it cannot be tried."""
    doubtful: bool = False
    """The cure asks something of the data that the kernel gives no reason to expect."""


class Trial(NamedTuple):
    """What came of compiling the kernel with a finding's cures."""

    works: bool
    gain: float
    """The part of the kernel's estimated time that goes."""
    outcome: str


@dataclass
class Finding:
    kind: Kind
    severity: Severity
    op: Operation
    title: str
    causes: list[Cause] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    saved: Demand = Demand()
    """The work that each program would be spared without this flaw."""
    share: float = 0
    """Of the kernel's time. If a cure was tried, this finding's part of what it gains."""
    trial: Trial | None = None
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
    def cures(self) -> list[Cause]:
        """The causes whose cures go together. An access needs all; in a loop, each load gains by itself."""
        cured = [cause for cause in self.causes if cause.cure]
        sure = [cause for cause in cured if cause.edit and not cause.doubtful]
        return sure if sure and self.kind is Kind.LOOP else cured

    @property
    def edits(self) -> tuple[Edit, ...]:
        """Its cures; none if one of them cannot be tried."""
        edits = dict.fromkeys(cause.edit for cause in self.cures)
        return () if None in edits else tuple(filter(None, edits))


def merged(findings: list[Finding]) -> list[Finding]:
    """Makes one of those that say the same of one source expression. The one in the deepest loop stays."""
    kept: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda found: -found.loop_depth):
        texts = tuple(cause.text for cause in finding.causes)
        first = kept.setdefault((finding.kind, finding.op.location, finding.title, texts), finding)
        if first is not finding:
            first.copies.append(finding.op)
            first.saved = first.saved.plus(finding.saved)
    return list(kept.values())


def ranked(findings: list[Finding]) -> list[Finding]:
    severities = list(Severity)
    return sorted(findings, key=lambda found: (severities.index(found.severity), -found.share))

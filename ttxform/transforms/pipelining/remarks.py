"""Optimization remarks: why each loop and each load was pipelined or not.

Run the passes inside `with collecting() as remarks`, and then read `remarks.values()`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

from xdsl.ir import Operation

from ttxform.dialects import scf
from ttxform.errors import Position
from ttxform.ir.diagnostics import position_of


class Reason(NamedTuple):
    """Why something is not pipelined. Cause and advice are sentences without their full stop."""

    cause: str
    advice: str = ""
    """What the author could write instead."""
    blamed: Operation | None = None


class Remark(NamedTuple):
    subject: Literal["loop", "load"]
    position: Position | None
    stages: int
    """How many iterations are under way at once; 1 if it is not pipelined."""
    reason: str
    """Why it is not pipelined, or else how it is."""
    advice: str = ""
    assumes: tuple[str, ...] = ()
    """What must hold at run time for the result to be right."""
    blamed: Position | None = None
    """Of the op that stands in the way."""


Remarks = dict[object, Remark]
"""The last remark on each op, by a key that copies of the op share."""

_COLLECTED: ContextVar[Remarks | None] = ContextVar("remarks", default=None)


@contextmanager
def collecting() -> Iterator[Remarks]:
    remarks: Remarks = {}
    token = _COLLECTED.set(remarks)
    try:
        yield remarks
    finally:
        _COLLECTED.reset(token)


def are_wanted() -> bool:
    """Whether anyone collects remarks. If not, a pass may skip the loops that it has no work in."""
    return _COLLECTED.get() is not None


def mention(op: Operation) -> str:
    """Names an op in a sentence: "the store on line 12"."""
    position, kind = position_of(op), op.name.partition(".")[2].replace("_", " ") or op.name
    return f"the {kind}" + (f" on line {position.line}" if position else "")


def remark(op: Operation, stages: int, reason: Reason, assumes: tuple[str, ...] = ()) -> None:
    """Replaces what was said of a loop or a load. What it assumes is kept while it stays pipelined."""
    if (remarks := _COLLECTED.get()) is None:
        return
    position = position_of(op)
    subject = "loop" if isinstance(op, scf.LoopOp) else "load"
    key = (subject, position, op.location) if position else op
    if not assumes and stages > 1 and key in remarks:
        assumes = remarks[key].assumes
    blamed = reason.blamed and position_of(reason.blamed)
    remarks[key] = Remark(subject, position, stages, reason.cause, reason.advice, assumes, blamed)


def decline(op: Operation, reason: Reason) -> None:
    remark(op, 1, reason)

"""The accesses since the last barrier, to tell when the next one needs another."""

from typing import NamedTuple

from ttxform.fuzz.parameters import Buffer

COUNTER = "counter"
"""The row that is the number of the trip."""


class Touch(NamedTuple):
    buffer: Buffer
    writes: bool
    lanes: str | None
    """Accesses with the same lanes give an element to the same thread. None for a scalar."""
    row: str | int | None = 0
    """A number, the name of a value that follows the loop's counter, or None for any."""

    def races_with(self, other: "Touch", same_trip: bool = True) -> bool:
        if self.buffer is not other.buffer or not (self.writes or other.writes):
            return False
        if same_trip and type(self.row) is type(other.row) and self.row != other.row:
            return False
        if same_trip and self.row == COUNTER and other.row == 1:
            # That row was accessed before the loop, and the first trip does not reach it.
            return False
        # One thread stores a scalar, and all of them load it.
        return self.lanes != other.lanes or (self.lanes is None and self.writes != other.writes)


class Hazards:
    def __init__(self) -> None:
        self.pending: list[Touch] = []
        self.history: list[Touch | None] = []
        """All so far, with None for a barrier."""

    def threaten(self, access: Touch) -> bool:
        return any(access.races_with(earlier) for earlier in self.pending)

    def add(self, access: Touch) -> None:
        self.pending = [*self.pending, access]
        self.history.append(access)

    def add_barrier(self) -> None:
        self.pending = []
        self.history.append(None)

    def threaten_next_trip(self, start: int) -> bool:
        """Whether the loop body that began at that place in the history races with its next trip."""
        body = [*self.history[start:], None]
        opening = [access for access in body[: body.index(None)] if access]
        return any(late.races_with(early, same_trip=False) for late in self.pending for early in opening)

    def leave_region(self, before: list[Touch]) -> None:
        """Joins the accesses from before a region, which may not have run, and forgets its counter's rows."""
        self.pending = [
            *before,
            *(a._replace(row=None) if isinstance(a.row, str) else a for a in self.pending),
        ]

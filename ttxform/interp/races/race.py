"""A race, and its wording."""

from enum import Enum
from typing import NamedTuple

from xdsl.ir import Operation

from ttxform.errors import TtxformError
from ttxform.ir.diagnostics import error_at, source_position, text_position


class Hazard(Enum):
    WARPS = "two warps access global memory"
    PROGRAMS = "two programs access global memory"
    LANES = "one store has several values for an address"
    EARLY_READ = "a buffer or register is read before it is written"
    EARLY_REUSE = "a buffer is written or freed while it is in use"


class Race(NamedTuple):
    hazard: Hazard
    place: str
    """The name of a global buffer, or the kind of memory."""
    earlier: Operation
    later: Operation
    message: str
    """It continues the name of `later`."""
    program: tuple[int, ...]

    @property
    def is_global(self) -> bool:
        return self.hazard in (Hazard.WARPS, Hazard.PROGRAMS, Hazard.LANES)

    @property
    def subject(self) -> object:
        """What two versions of a kernel have in common if they have the same race."""
        return self.place if self.is_global else (self.place, self.hazard)

    def as_error(self) -> TtxformError:
        error = error_at(self.later, f"'{self.later.name}' {self.message}")
        error.notes += [f"the other op is {located(self.earlier)}", f"in program {self.program}"]
        return error


def located(op: Operation) -> str:
    """The op's name, with its place in the IR text and in the source."""
    places = dict.fromkeys(str(place) for place in (text_position(op), source_position(op)) if place)
    return f"'{op.name}'" + f" at {', from '.join(places)}" * bool(places)

"""Why a run ends early."""

from typing import Self

from xdsl.ir import Operation

from ttxform.errors import TtxformError
from ttxform.ir.diagnostics import error_at


class Stop(TtxformError):
    """A rule raises it with a message that continues the op's name; the machine adds the op."""

    located = False

    def at(self, op: Operation, named: bool = True) -> Self:
        if not self.located:
            error = error_at(op, f"'{op.name}' {self.message}" if named else self.message)
            self.message, self.position, self.located = error.message, error.position, True
            self.notes = error.notes + self.notes
        return self


class Fault(Stop):
    """The kernel did something that is wrong on a GPU too."""


class FalseClaim(Fault):
    """An op is compiled for more contiguity, alignment or constancy than its values have."""


class Unsupported(Stop):
    """The interpreter has no rule for it, or it is past a limit. That says nothing about the kernel."""


class Spinning(Unsupported):
    """A loop polls memory that only another program could change."""

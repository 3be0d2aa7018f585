"""How an optimizing pass decides: it states a candidate with `choose`, and rewrites it if that is taken.

The policy decides, unless the module carries a recorded choice. Neither can take what is illegal.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.ir import Operation

from ttxform.dialects import tt
from ttxform.errors import Position
from ttxform.ir.diagnostics import source_position, text_position
from ttxform.ir.walk import ancestors
from ttxform.transforms.policy import LIMITS

Estimate = float | None | Callable[[], float]
"""A function is called only if the limits before its own hold."""


class Site(NamedTuple):
    """What tells a candidate from all others of a run."""

    rewrite: str
    function: str
    line: int | None
    """In the kernel's source."""
    number: int
    """How many candidates came before with the same three."""


class Recorded(NamedTuple):
    taken: bool
    parameters: Mapping[str, int]
    position: Position | None = None


@dataclass
class Candidate:
    """True if it is to be rewritten."""

    rewrite: str
    guard: str = ""
    """What is tested at run time."""
    parameters: dict[str, int] = field(default_factory=dict)
    allowed: dict[str, Sequence[int]] = field(default_factory=dict)
    """The other values that each parameter may be given."""
    estimates: dict[str, float | None] = field(default_factory=dict)
    illegal: str = ""
    declined: str = ""
    """Why the policy would not take it."""
    tried: bool = False
    """It was taken at first. The pass may have prepared the IR before it had to give up."""
    recorded: Recorded | None = None
    position: Position | None = None

    def __bool__(self) -> bool:
        return not self.illegal and (self.recorded.taken if self.recorded else not self.declined)

    def weigh(self, **estimates: Estimate) -> bool:
        """Holds new or better estimates against the policy's limits, and tells whether it is still taken."""
        self.estimates |= {name: x for name, x in estimates.items() if not callable(x)}
        for name, (least, most) in LIMITS[self.rewrite].items():
            if self.illegal or self.declined:
                break
            if callable(later := estimates.get(name)):
                self.estimates[name] = later()
            if (value := self.estimates[name]) is not None and not least <= value <= most:
                beyond = f"under {least}" if value < least else f"over {most}"
                self.declined = name if value is True else f"{name} is {value:.3g}, {beyond}"
        return bool(self)

    def refuse(self, reason: str) -> None:
        """For what proves illegal only when it is tried."""
        self.illegal = reason


@dataclass
class Choices:
    """As `module.choices`, it puts recorded choices in the policy's place and collects the candidates."""

    recorded: Mapping[Site, Recorded]
    candidates: dict[Site, Candidate] = field(default_factory=dict)
    _seen: Counter[Site] = field(default_factory=Counter)

    def anew(self) -> "Choices":
        return Choices(self.recorded)

    def recorded_for(self, site: Site) -> Recorded | None:
        return self.recorded.get(site)

    def enter(self, candidate: Candidate, op: Operation) -> None:
        source = source_position(op)
        function = next((x.sym_name for x in (op, *ancestors(op)) if isinstance(x, tt.FuncOp)), "")
        first = Site(candidate.rewrite, function, source and source.line, 0)
        site = first._replace(number=self._seen[first])
        self._seen[first] += 1
        self.candidates[site] = candidate
        candidate.position, candidate.recorded = source or text_position(op), self.recorded_for(site)
        if not candidate or not candidate.recorded:
            return
        for name, value in candidate.recorded.parameters.items():
            if name not in candidate.parameters:
                candidate.refuse(f"it has no parameter '{name}'")
            elif value == candidate.parameters[name] or value in candidate.allowed[name]:
                candidate.parameters[name] = value
            else:
                candidate.refuse(f"{name} cannot be {value}, only one of {list(candidate.allowed[name])}")


def choose(
    rewrite: str,
    op: Operation,
    parameters: Mapping[str, tuple[int, Sequence[int]]] = {},
    *,
    illegal: str = "",
    guard: str = "",
    **estimates: Estimate,
) -> Candidate:
    """States a candidate at `op`. `parameters` has, for each, the proposed value and the legal ones."""
    candidate = Candidate(rewrite, guard, illegal=illegal)
    for name, (proposed, allowed) in parameters.items():
        candidate.parameters[name], candidate.allowed[name] = proposed, allowed
    if choices := getattr(op.get_toplevel_object(), "choices", None):
        choices.enter(candidate, op)
    candidate.tried = candidate.weigh(**estimates)
    return candidate

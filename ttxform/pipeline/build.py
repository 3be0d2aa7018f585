"""Runs a standard pipeline so that what compiled and launched with Triton still does.

An optional pass that crashes is skipped, and a choice that makes a kernel too large for the GPU is undone.
Both are rare, so nothing is saved on the way: the input is read again and taken through other steps.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError, TtxformWarning, format_diagnostic
from ttxform.ir.clone import clone
from ttxform.pipeline.retreat import fitting_steps, with_fewer_stages, without_crashed, without_optimizations
from ttxform.pipeline.runner import Delegate, Observer, PassCrash, Runner
from ttxform.pipeline.steps import Step


class Origin(NamedTuple):
    """Where a module came from."""

    read: Callable[[], ModuleOp]
    """Makes a new copy of the input."""
    steps: Sequence[Step] = ()
    """Those of an earlier stage, which led from that input to the module."""


@dataclass
class Build:
    """Takes the place of a `Runner`. It changes nothing for steps that no standard pipeline gave."""

    steps: Sequence[Step]
    delegate: Delegate
    observers: Sequence[Observer] = ()
    verify_each: bool = False
    strict: bool = False
    """Every crash is an error."""
    timings: list[tuple[str, str, float]] = field(default_factory=list)
    ran: Sequence[Step] = ()
    """The steps that made the last result, with those of its origin."""
    crashes: list[PassCrash] = field(default_factory=list)
    """Those that the last run got around."""
    fits: bool = False
    """Whether the last run made final TTGIR that fits its target."""

    def __post_init__(self) -> None:
        self._runner(self.steps)

    def run(self, module: ModuleOp, origin: Origin | None = None) -> None:
        """Changes `module` in place. Without an `origin`, a copy of it is kept meanwhile."""
        self.crashes, self.ran, self.fits = [], self.steps, False
        if not any(step.optional or step.stage == "ttgir" for step in self.steps):
            self._runner(self.steps).run(module)
            return
        origin, steps = origin or origin_of(module), list(self.steps)
        if any(step.optimizing for step in steps):
            from ttxform.analysis.waiting import programs_may_wait

            # Such programs must all be resident, and only ptxas knows what -O would do to the occupancy.
            if programs_may_wait(module):
                steps = without_optimizations(steps)

        def read() -> ModuleOp:
            copy = origin.read()
            copy.release, copy.choices = module.release, module.choices and module.choices.anew()
            return copy

        self.ran = [*origin.steps, *steps]
        try:
            self._runner(steps).run(module)
        except PassCrash as crash:
            self._recover(module, read, crash)
        if any(step.stage == "ttgir" for step in steps):
            self.fits = _fits(module) or self._make_fit(module, read)

    def _runner(self, steps: Sequence[Step], verify_each: bool = False) -> Runner:
        return Runner(steps, self.delegate, self.observers, self.verify_each or verify_each, self.timings)

    def _recover(self, module: ModuleOp, read: Callable[[], ModuleOp], crash: PassCrash) -> None:
        """Builds again in rounds, each of which leaves out a pass or finds the one that left invalid IR."""
        notices: list[str] = []
        while True:
            if crash.step is not None and (self.strict or not crash.step.stage):
                raise crash
            if crash.step is not None and crash.input_verified:
                if (fewer := without_crashed(self.ran, crash.step)) is None:
                    raise crash
                notices.append(_notice(crash, [step for step in self.ran if step not in fewer]))
                self.crashes.append(crash)
                self.ran = fewer
            module.take_contents(read())
            try:
                self._runner(self.ran, verify_each=True).run(module)
                break
            except PassCrash as again:
                if again.step is None:
                    raise
                crash = again
        for notice in notices:
            warnings.warn(notice, TtxformWarning, stacklevel=2)

    def _make_fit(self, module: ModuleOp, read: Callable[[], ModuleOp]) -> bool:
        fitting: list[tuple[Sequence[Step], ModuleOp]] = []

        def fits(steps: Sequence[Step]) -> bool:
            trial = read()
            try:
                with warnings.catch_warnings(action="ignore"):
                    Runner(steps, self.delegate, timings=self.timings).run(trial)
            except TtxformError:
                return False
            if found := _fits(trial):
                fitting.append((steps, trial))
            return found

        steps = fitting_steps(self.ran, fits)
        if steps is None and any(step.optimizing for step in self.ran):
            steps = with_fewer_stages(self.ran, _own_stages(read()), fits)
        if steps is None:
            return False
        self.ran = steps
        if self.observers:
            module.take_contents(read())
            self._runner(steps).run(module)
        else:
            module.take_contents(next(trial for tried, trial in fitting if tried == steps))
        return True


def origin_of(module: ModuleOp) -> Origin:
    """Keeps a copy of the module as it is now."""
    kept = clone(module)
    return Origin(lambda: clone(kept))


def _own_stages(module: ModuleOp) -> int:
    """The most stages that a loop names, at least 1; 0 if there is no loop."""
    from ttxform.analysis.pipelining import stages_of
    from ttxform.dialects import scf
    from ttxform.ir.walk import find_all

    return max((max(1, stages_of(loop, 1)) for loop in find_all(module, scf.LoopOp)), default=0)


def _fits(module: ModuleOp) -> bool:
    from ttxform.cost.resources import excess
    from ttxform.linear import LayoutError

    try:
        return excess(module) is None
    except LayoutError:
        # A user's pass has left a layout that we do not know, so nothing can be said.
        return True


def _notice(crash: PassCrash, lost: Sequence[Step]) -> str:
    others = ", ".join(dict.fromkeys(f"'{step.name}'" for step in lost if step != crash.step))
    what = "-O" if crash.step and not crash.step.optional else f"it and {others}" if others else "it"
    warning = format_diagnostic("warning", f"{crash.message}; going on without {what}", crash.position)
    return "\n".join([warning, *(f"note: {note}" for note in crash.notes)])

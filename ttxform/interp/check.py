"""Decides whether two modules compute the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import Position
from ttxform.interp.arrays import find_kernel
from ttxform.interp.compare import compare, working_precision
from ttxform.interp.execute import Outcome, execute
from ttxform.interp.invent import invent_launches
from ttxform.interp.launch import BadLaunch, Launch, entry_points
from ttxform.interp.machine import Options
from ttxform.interp.stops import FalseClaim, Fault, Stop

# Made-up sizes can make a loop endless, and there are other launches to try.
_MADE_UP_STEPS = 100_000
# A pass may add work, but not this much.
_STEP_GROWTH = 20


class Verdict(IntEnum):
    """The values are the exit statuses of `ttxform check`."""

    SAME = 0
    DIFFERENT = 1
    CANNOT_TELL = 3


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    reason: str
    position: Position | None = None
    notes: Sequence[str] = ()
    compared: int = 0

    def __str__(self) -> str:
        where = f"{self.position}: " if self.position else ""
        head = f"{self.verdict.name.lower().replace('_', ' ')}: {where}{self.reason}"
        return "\n".join([head, *(f"note: {note}" for note in self.notes)])


def _stopped(verdict: Verdict, when: str, stop: Stop) -> Finding:
    return Finding(verdict, f"{when}, {stop.message}", stop.position, stop.notes)


class _Trial(NamedTuple):
    launch: Launch
    options: Options
    outcome: Outcome
    in_order: Outcome | None
    """If the result depends on how elements are reordered: the one with none reordered."""
    notes: Sequence[str]


class Baseline:
    """What a module computes. It is run at once, so the module may then be changed in place.

    Without a launch, each public function is run on several that are made up.
    """

    def __init__(self, module: ModuleOp, launch: Launch | None = None, function: str | None = None) -> None:
        self._precision = working_precision(module)
        self._trials: dict[str, list[_Trial]] = {}
        self.obstacles: list[Finding] = []
        """Why there is nothing to compare with, for each function of which that is so."""
        self.launch = launch
        kernels = [find_kernel(module, function)] if launch or function else entry_points(module)
        if not kernels:
            self.obstacles.append(Finding(Verdict.CANNOT_TELL, "there is no function to run"))
        for kernel in kernels:
            attempts = list(self._attempts(kernel))
            if trials := [attempt for attempt in attempts if isinstance(attempt, _Trial)]:
                self._trials[kernel.sym_name] = trials
            else:
                self.obstacles += [attempt for attempt in attempts if isinstance(attempt, Finding)][:1]

    def _attempts(self, kernel: tt.FuncOp) -> Iterator[_Trial | Finding]:
        options = Options() if self.launch else Options(max_steps=_MADE_UP_STEPS)
        try:
            for launch in [self.launch] if self.launch else invent_launches(kernel):
                yield self._attempt(kernel, launch, options)
        except Stop as stop:
            yield _stopped(Verdict.CANNOT_TELL, "before the change", stop)

    def _attempt(self, kernel: tt.FuncOp, launch: Launch, options: Options) -> _Trial | Finding:
        notes = [f"@{kernel.sym_name} ran on a made-up launch: {launch.summary}"] if launch.summary else []
        try:
            try:
                outcome = execute(kernel, launch, options)
            except FalseClaim as claim:
                notes.append(f"claims about addresses are not checked, as before the change {claim.message}")
                options = replace(options, check_claims=False)
                outcome = execute(kernel, launch, options)
            in_order = None
            if outcome.reordered:
                in_order = execute(kernel, launch, replace(options, reorder=False), outcome.programs)
        except Stop as stop:
            stop.notes += notes
            return _stopped(Verdict.CANNOT_TELL, "before the change", stop)
        if not compare(outcome, outcome, self._precision).compared:
            if not outcome.is_empty and (positive := launch.with_positive_floats()) is not launch:
                note = "the launch gave only NaNs, so its random floats were replaced by positive ones"
                again = self._attempt(kernel, positive, options)
                if isinstance(again, _Trial):
                    return again._replace(notes=[*again.notes, note])
            what = "nothing" if outcome.is_empty else "only NaNs"
            return Finding(Verdict.CANNOT_TELL, f"@{kernel.sym_name} stores and returns {what}", None, notes)
        if in_order and compare(outcome, in_order, self._precision).difference is None:
            in_order = None
        return _Trial(
            launch, replace(options, max_steps=options.max_steps * _STEP_GROWTH), outcome, in_order, notes
        )

    def compare(self, module: ModuleOp) -> Finding:
        functions, findings = tt.functions_of(module), list[Finding]()
        for name, trials in self._trials.items():
            if name not in functions:
                findings.append(Finding(Verdict.CANNOT_TELL, f"after the change, there is no @{name}"))
                continue
            for trial in trials:
                findings.append(finding := self._repeat(trial, functions[name]))
                if finding.verdict is Verdict.DIFFERENT:
                    return replace(finding, notes=[*finding.notes, *trial.notes])
        if open_findings := [f for f in findings if f.verdict is Verdict.CANNOT_TELL] + self.obstacles:
            return open_findings[0]
        trials = [trial for trials in self._trials.values() for trial in trials]
        compared, programs = sum(f.compared for f in findings), sum(len(t.outcome.programs) for t in trials)
        extent = f"{compared:,} elements agree, from {programs} program{'s' * (programs > 1)}"
        if self.launch is not None:
            return Finding(Verdict.SAME, extent, None, trials[0].notes, compared)
        return Finding(Verdict.SAME, f"{extent} of made-up launches", compared=compared)

    def _repeat(self, trial: _Trial, kernel: tt.FuncOp) -> Finding:
        expected, options = trial.outcome, trial.options
        if trial.in_order is not None:
            expected, options = trial.in_order, replace(options, reorder=False)
        try:
            outcome = execute(kernel, trial.launch, options, expected.programs)
        except Stop as stop:
            verdict = Verdict.DIFFERENT if isinstance(stop, Fault) else Verdict.CANNOT_TELL
            return _stopped(verdict, "after the change", stop)
        except BadLaunch as misfit:
            return Finding(Verdict.CANNOT_TELL, f"after the change, {misfit.message}")
        if list(map(len, outcome.returned)) != list(map(len, expected.returned)):
            return Finding(Verdict.DIFFERENT, f"@{kernel.sym_name} returns another number of values")
        compared, difference = compare(expected, outcome, self._precision)
        if difference is None:
            return Finding(Verdict.SAME, "", compared=compared)
        if trial.in_order is not None:
            reason = f"the result depends on an order of elements that the IR leaves open: {difference}"
            return Finding(Verdict.CANNOT_TELL, reason)
        return Finding(Verdict.DIFFERENT, difference)


def check_modules(before: ModuleOp, after: ModuleOp, launch: Launch | None = None) -> Finding:
    return Baseline(before, launch).compare(after)

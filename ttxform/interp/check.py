"""Decides whether two modules compute the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import has_layouts
from ttxform.errors import Position
from ttxform.interp.arrays import find_kernel
from ttxform.interp.compare import compare, noise, working_precision
from ttxform.interp.execute import Outcome, execute
from ttxform.interp.groups import group_size
from ttxform.interp.launch import BadLaunch, Launch, entry_points
from ttxform.interp.precedents import Reference, laid_out, new_race
from ttxform.interp.races.watch import Scope
from ttxform.interp.stops import Fault, Stop
from ttxform.interp.trials import Trial, grouped_trials, record_trials
from ttxform.ir.clone import clone
from ttxform.ir.diagnostics import position_of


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
    is_race: bool = False
    """The difference is a new race. The interpreter's results show none."""

    def __str__(self) -> str:
        where = f"{self.position}: " if self.position else ""
        head = f"{self.verdict.name.lower().replace('_', ' ')}: {where}{self.reason}"
        return "\n".join([head, *(f"note: {note}" for note in self.notes)])


def _stopped(verdict: Verdict, when: str, stop: Stop) -> Finding:
    return Finding(verdict, f"{when}, {stop.message}", stop.position, stop.notes)


def _missed_windows(before: Outcome, after: Outcome) -> list[str]:
    """The likely cause of a difference, if only the second version's buffer ops miss memory."""
    if before.outside_window or not after.outside_window:
        return []
    op, offset = next(iter(after.outside_window.items()))
    place = position_of(op)
    return [
        f"'{op.name}'{f' at {place}' if place else ''} gets the offset {offset:,}, "
        "but reaches only the 2 GiB above its base: elsewhere it reads 0 and stores nothing"
    ]


class Baseline:
    """What a module computes. It is run at once, so the module may then be changed in place.

    Without a launch, each public function is run on several that are made up. With one, `vary` adds
    variants of it. With `programs` too, only those of that grid are run, in place of a sample.
    """

    def __init__(
        self,
        module: ModuleOp,
        launch: Launch | None = None,
        function: str | None = None,
        vary: bool = True,
        programs: Sequence[tuple[int, ...]] | None = None,
    ) -> None:
        self._precision = working_precision(module)
        self._module = clone(module)
        self._module.release = module.release
        self._original = tt.functions_of(self._module)
        self._trials: dict[str, list[Trial]] = {}
        self._grouped: dict[tuple[str, int], list[Trial]] = {}
        self.obstacles: list[Finding] = []
        """Why there is nothing to compare with, for each function of which that is so."""
        self.launch, self._widens = launch, programs is None
        kernels = [find_kernel(module, function)] if launch or function else entry_points(module)
        if not kernels:
            self.obstacles.append(Finding(Verdict.CANNOT_TELL, "there is no function to run"))
        for kernel in kernels:
            try:
                self._trials[kernel.sym_name] = record_trials(kernel, launch, vary, programs)
            except Stop as stop:
                self.obstacles.append(_stopped(Verdict.CANNOT_TELL, "before the change", stop))

    def compare(self, module: ModuleOp, reference: Reference | None = None) -> Finding:
        """`reference` is asked only about a difference that Triton's own build may have too.

        Without it, an original that has no layouts cannot tell which races in global memory are new.
        """
        functions, findings = tt.functions_of(module), list[Finding]()
        trials: list[Trial] = []
        for name in self._trials:
            if name not in functions:
                findings.append(Finding(Verdict.CANNOT_TELL, f"after the change, there is no @{name}"))
                continue
            try:
                trials += (own := self._trials_in_groups(name, group_size(functions[name])))
            except Stop as stop:
                findings.append(_stopped(Verdict.CANNOT_TELL, "before the change", stop))
                continue
            for finding in self._findings(own, functions[name], reference):
                if finding.verdict is Verdict.DIFFERENT and not finding.is_race:
                    return finding
                findings.append(finding)
        if races := [finding for finding in findings if finding.is_race]:
            return races[0]
        if open_findings := [f for f in findings if f.verdict is Verdict.CANNOT_TELL] + self.obstacles:
            return open_findings[0]
        compared, programs = sum(f.compared for f in findings), sum(len(t.expected.programs) for t in trials)
        extent = f"{compared:,} elements agree, from {programs} program{'s' * (programs > 1)}"
        if self.launch is not None:
            return Finding(Verdict.SAME, extent, None, trials[0].notes, compared)
        return Finding(Verdict.SAME, f"{extent} of made-up launches", compared=compared)

    def _trials_in_groups(self, name: str, size: int) -> list[Trial]:
        if size > 1 and (name, size) not in self._grouped:
            self._grouped[name, size] = grouped_trials(
                self._original[name], self._trials[name], size, self._widens
            )
        return self._grouped.get((name, size), self._trials[name])

    def _findings(
        self, trials: list[Trial], kernel: tt.FuncOp, reference: Reference | None
    ) -> Iterator[Finding]:
        for trial in trials:
            finding = self._repeat(trial, kernel, reference)
            # A variant of the user's launch, or an edge case, may add a difference, but no doubt.
            is_extra = trial.launch.is_edge_case or (self.launch and trial.launch.summary)
            if finding.verdict is Verdict.DIFFERENT:
                if not self._fails_with_triton(trial, kernel, reference):
                    yield replace(finding, notes=[*finding.notes, *trial.notes])
            elif finding.verdict is Verdict.SAME or not is_extra:
                yield finding

    def _repeat(self, trial: Trial, kernel: tt.FuncOp, reference: Reference | None) -> Finding:
        expected = trial.expected
        # The sizes of a made-up launch's buffers mean nothing.
        within = expected.memory if trial.launch.summary else None
        options = replace(trial.options, races=Scope.WARPS)
        try:
            outcome = execute(kernel, trial.launch, options, expected.programs, within)
        except Stop as stop:
            verdict = Verdict.DIFFERENT if isinstance(stop, Fault) else Verdict.CANNOT_TELL
            return _stopped(verdict, "after the change", stop)
        except BadLaunch as misfit:
            return Finding(Verdict.CANNOT_TELL, f"after the change, {misfit.message}")
        if list(map(len, outcome.returned)) != list(map(len, expected.returned)):
            return Finding(Verdict.DIFFERENT, f"@{kernel.sym_name} returns another number of values")
        stray = outcome.memory.stray_store()
        compared, difference = compare(expected, outcome, self._precision)
        if difference is None and stray is not None:
            return Finding(Verdict.DIFFERENT, stray)
        doubt = None if difference is None else self._doubt(trial, kernel.sym_name, outcome)
        if difference is not None and doubt is None:
            return Finding(Verdict.DIFFERENT, difference, notes=_missed_windows(expected, outcome))
        originals, merged = laid_out(self._module, kernel, reference), group_size(kernel) > 1
        if outcome.races and (race := new_race(outcome.races, trial, originals, merged)):
            error = race.as_error()
            return Finding(
                Verdict.DIFFERENT, f"a new race: {error.message}", error.position, error.notes, is_race=True
            )
        if doubt is not None:
            return Finding(Verdict.CANNOT_TELL, f"{doubt}: {difference}")
        return Finding(Verdict.SAME, "", compared=compared)

    def _doubt(self, trial: Trial, name: str, outcome: Outcome) -> str | None:
        """Why a difference in the results need not be the change's fault."""
        if trial.depends_on_order:
            return "the result depends on an order of elements that the IR leaves open"
        if self._is_within_noise(trial, name, outcome):
            return "the kernel moves as much when its sums are rounded another way"
        return None

    def _fails_with_triton(self, trial: Trial, like: tt.FuncOp, reference: Reference | None) -> bool:
        """Whether Triton's build fails too. If its pipeliner breaks a call in place, none was meant."""
        if self.launch or not trial.launch.is_in_place or has_layouts(self._module):
            return False
        built = next(laid_out(self._module, like, reference), None)
        return built is not None and self._repeat(trial, built, None).verdict is Verdict.DIFFERENT

    def _is_within_noise(self, trial: Trial, name: str, outcome: Outcome) -> bool:
        """Whether another rounding moves the original as far. On random data a recurrence may blow up."""
        options = replace(trial.options, sum_rounding="toward_zero")
        try:
            perturbed = execute(self._original[name], trial.launch, options, trial.expected.programs)
        except Stop:
            return False
        noisy = noise(trial.expected, perturbed, self._precision)
        return compare(trial.expected, outcome, self._precision, noisy).difference is None


def check_modules(before: ModuleOp, after: ModuleOp, launch: Launch | None = None) -> Finding:
    return Baseline(before, launch).compare(after)

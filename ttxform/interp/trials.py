"""The runs of a kernel that a changed version is then held to."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod
from typing import NamedTuple

from ttxform.dialects import tt
from ttxform.interp.compare import compare, has_numbers, working_precision
from ttxform.interp.execute import Outcome, execute
from ttxform.interp.groups import whole_groups
from ttxform.interp.invent import WIDE_GRID, invent_edge_launches, invent_launches
from ttxform.interp.launch import BadLaunch, Launch, module_of
from ttxform.interp.machine import Options
from ttxform.interp.memory import Random
from ttxform.interp.stops import FalseClaim, Stop, Unsupported
from ttxform.interp.variants import variants
from ttxform.limits import MAX_EDGE_STEPS, MAX_TRIAL_STEPS

# A pass may add work, but not this much.
_STEP_GROWTH = 20
# Roots and logarithms of other random floats are NaN.
_POSITIVE = Random("uniform", 0.25, 2)


class Trial(NamedTuple):
    launch: Launch
    options: Options
    """For the changed version."""
    expected: Outcome
    notes: Sequence[str]

    @property
    def depends_on_order(self) -> bool:
        """Whether the result changes with an order that the IR leaves open. Then nothing is reordered."""
        return not self.options.reorder


def record_trials(
    kernel: tt.FuncOp,
    launch: Launch | None,
    vary: bool = True,
    chosen: Sequence[tuple[int, ...]] | None = None,
) -> list[Trial]:
    """Raises `Stop` if no run gives anything to compare."""
    if launch is None:
        return _made_up_trials(kernel)
    trials = [given := _lenient_trial(kernel, launch, Options(), chosen)]
    options = Options(check_hints=True, max_steps=2 * given.expected.steps + MAX_TRIAL_STEPS)
    for alternatives in variants(kernel, launch) if vary else ():
        for variant, programs in alternatives:
            with suppress(Stop):
                trials.append(_trial(kernel, variant, options, programs))
                break
    return trials


def grouped_trials(kernel: tt.FuncOp, trials: Sequence[Trial], size: int, widen: bool = True) -> list[Trial]:
    """The trials in whole groups of `size` programs, and in a grid large enough for merging to start."""
    grouped: list[Trial] = []
    for launch, options, expected, notes in trials:
        wide = replace(launch, grid=(WIDE_GRID, *launch.grid[1:]), summary=f"a grid of {WIDE_GRID} along x")
        launches = [wide] if launch.is_edge_case else [launch, wide]
        for variant in launches if widen and prod(launch.grid) < WIDE_GRID else [launch]:
            programs = [p for group in whole_groups(expected.programs, size, variant.grid) for p in group]
            try:
                outcome = execute(kernel, variant, options, programs)
                if not variant.summary or not _race(kernel, variant, options, outcome):
                    more = _launch_notes(kernel, wide) if variant is wide else []
                    grouped.append(Trial(variant, options, outcome, [*notes, *more]))
            except Stop:
                if not variant.summary:
                    raise
    if not grouped:
        raise Unsupported(
            f"neighbouring programs of @{kernel.sym_name} fault or race on every made-up launch"
        )
    return grouped


def _race(kernel: tt.FuncOp, launch: Launch, options: Options, together: Outcome) -> bool:
    """Whether programs race, as where a made-up stride is under the tile, or the grid too long."""
    backwards = execute(kernel, launch, options, together.programs[::-1])
    if compare(together, backwards, working_precision(module_of(kernel))).difference is not None:
        return True
    alone = (execute(kernel, launch, options, [program]) for program in together.programs)
    return sum(outcome.memory.stored_bytes() for outcome in alone) > together.memory.stored_bytes()


def _made_up_trials(kernel: tt.FuncOp) -> list[Trial]:
    """Launches on which the kernel faults, or its hints are false, are not ones that it was written for."""
    options, trials = Options(check_hints=True, max_steps=MAX_TRIAL_STEPS), list[Trial]()
    stops: list[tuple[Stop, Launch]] = []
    for launch in invent_launches(kernel):
        try:
            trials.append(_trial(kernel, launch, options))
        except Stop as stop:
            stops.append((stop, launch))
    if trials:
        options = replace(options, max_steps=MAX_EDGE_STEPS)
        for alternatives in invent_edge_launches(kernel):
            for launch in alternatives:
                with suppress(Stop, BadLaunch):
                    trials.append(_trial(kernel, launch, options, launch.sampled_programs(2)))
                    break
        return trials
    stop, launch = stops[0]
    if isinstance(stop, FalseClaim):
        return [_lenient_trial(kernel, launch, replace(options, check_hints=False))]
    stop.notes += _launch_notes(kernel, launch)
    raise stop


def _launch_notes(kernel: tt.FuncOp, launch: Launch) -> list[str]:
    return [f"@{kernel.sym_name} ran on {launch.summary}"] if launch.summary else []


def _lenient_trial(
    kernel: tt.FuncOp, launch: Launch, options: Options, programs: Sequence[tuple[int, ...]] | None = None
) -> Trial:
    try:
        return _trial(kernel, launch, options, programs)
    except FalseClaim as claim:
        trial = _trial(kernel, launch, replace(options, check_claims=False), programs)
        note = f"claims about addresses are not checked, since before the change {claim.message}"
        return trial._replace(notes=[*trial.notes, note])


def _trial(
    kernel: tt.FuncOp, launch: Launch, options: Options, programs: Sequence[tuple[int, ...]] | None = None
) -> Trial:
    outcome = execute(kernel, launch, options, programs)
    if not has_numbers(outcome):
        if not outcome.is_empty and (positive := launch.with_floats(_POSITIVE)) is not launch:
            trial = _trial(kernel, positive, options, programs)
            note = "the launch gave only NaNs, so its random floats were replaced by positive ones"
            return trial._replace(notes=[*trial.notes, note])
        what = "nothing" if outcome.is_empty else "only NaNs"
        raise Unsupported(f"@{kernel.sym_name} stores and returns {what}").at(kernel, named=False)
    if outcome.reordered:
        in_order = execute(kernel, launch, replace(options, reorder=False), outcome.programs)
        if compare(outcome, in_order, working_precision(module_of(kernel))).difference is not None:
            outcome, options = in_order, replace(options, reorder=False)
    # A pass may move a hinted op to where it is false but unused.
    options = replace(options, check_hints=False, max_steps=options.max_steps * _STEP_GROWTH)
    return Trial(launch, options, outcome, _launch_notes(kernel, launch))

"""Which races of a changed kernel its original had too."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import cast

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import has_layouts
from ttxform.interp.execute import execute
from ttxform.interp.launch import BadLaunch, module_of
from ttxform.interp.races.race import Race
from ttxform.interp.races.watch import Scope
from ttxform.interp.stops import Stop
from ttxform.interp.trials import Trial

Reference = Callable[[ModuleOp, ModuleOp], ModuleOp | None]
"""Lays the first module out as Triton would for the GPU of the second. None if that fails."""


def laid_out(original: ModuleOp, changed: tt.FuncOp, reference: Reference | None) -> Iterator[tt.FuncOp]:
    """The original of `changed` with its own layouts, if it has any, and then with Triton's."""
    name = changed.sym_name
    if has_layouts(original):
        yield tt.functions_of(original)[name]
    built = reference and reference(original, cast(ModuleOp, module_of(changed)))
    if built is not None and name in (functions := tt.functions_of(built)):
        yield functions[name]


def _is_between_parts(race: Race) -> bool:
    """Whether it is between the parts of a store that was cut, which may have overlapped itself before."""
    return race.is_global and race.earlier is not race.later and race.earlier.location == race.later.location


def new_race(races: list[Race], trial: Trial, originals: Iterable[tt.FuncOp], merged: bool) -> Race | None:
    """A buffer on which an original races has no defined contents, so no race on it is new.

    Programs that are now `merged` may have raced with each other before. If no original runs, nothing is
    known about global memory.
    """
    options = replace(trial.options, races=Scope.PROGRAMS if merged else Scope.WARPS, check_claims=False)
    any_ran = False
    for original in originals:
        with suppress(Stop, BadLaunch):
            outcome = execute(original, trial.launch, options, trial.expected.programs)
            known, any_ran = {race.subject for race in outcome.races}, True
            races = [race for race in races if race.subject not in known]
            if any(map(_is_between_parts, races)):
                outcome = execute(
                    original, trial.launch, replace(options, races=Scope.STORES), trial.expected.programs
                )
                known = {race.subject for race in outcome.races if race.earlier is race.later}
                races = [race for race in races if not (_is_between_parts(race) and race.subject in known)]
        if not races:
            return None
    return next((race for race in races if any_ran or not race.is_global), None)

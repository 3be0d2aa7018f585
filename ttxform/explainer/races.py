"""Races within a program and missing waits, which the interpreter finds by running final TTGIR."""

from dataclasses import replace
from itertools import count, islice

from xdsl.ir import Operation

from ttxform.analysis.memory import Overlaps, loaded_indices
from ttxform.analysis.programs import deciders, influences
from ttxform.dialects import arith, tt
from ttxform.errors import TtxformError
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.wording import op_word
from ttxform.interp.execute import execute
from ttxform.interp.invent import invent_launches
from ttxform.interp.launch import Launch
from ttxform.interp.machine import Options
from ttxform.interp.races.race import Hazard, Race
from ttxform.interp.races.watch import Scope
from ttxform.interp.roles import roles_of
from ttxform.interp.stops import Stop
from ttxform.ir.concurrency import StartsAsync
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.types import bit_width
from ttxform.ir.walk import find_all, nested_ops

_STEPS = 150_000
"""For one program. About half a second."""
_LAUNCHES = 2
_WAITS = "wait first, as with `wait_group` or `mbarrier.wait`, and leave few enough groups pending"


def _reads_what_it_writes(kernel: tt.FuncOp) -> bool:
    overlaps, accesses = Overlaps(), find_all(kernel, tt.PointerAccessOp)
    stored = [base for op in accesses if isinstance(op, tt.StoreOp) for base in overlaps.bases(op)]
    others = {base for op in accesses if not isinstance(op, tt.StoreOp) for base in overlaps.bases(op)}
    return len(set(stored)) < len(stored) or not others.isdisjoint(stored)


def _with_long_strides(kernel: tt.FuncOp, launch: Launch) -> Launch:
    """Made-up strides could let rows overlap, which is no fault of the kernel."""
    ops, arguments = nested_ops(kernel), list(launch.arguments)
    tested = (x for op in ops for x in (op.operands if isinstance(op, arith.CmpIOp) else deciders(op)))
    sizes = influences(tested, lambda op: not effects_of(op) & Effect.READ_GLOBAL)
    strides = (16 * (32771 + 1021 * n * n) for n in count())
    for index in sorted(roles_of(kernel).offsets):
        argument = kernel.args[index]
        if type(arguments[index]) is int and bit_width(argument.type) >= 32 and argument not in sizes:
            arguments[index] = next(strides)
    return replace(launch, arguments=arguments)


def needs_a_run(kernel: tt.FuncOp) -> bool:
    """Whether it accesses again what it stores, or waits for asynchronous work by hand."""
    return any(op.has_trait(StartsAsync) for op in nested_ops(kernel)) or _reads_what_it_writes(kernel)


def race_findings(kernel: tt.FuncOp, waits_by_hand: bool) -> tuple[list[Finding], str]:
    """The findings, and why the kernel could not be examined, if so. A pipeliner's waits are trusted."""
    options = Options(check_claims=False, races=Scope.WARPS, max_steps=_STEPS)
    runs: list[dict[object, Race]] = []
    failure = ""
    try:
        for launch in islice(invent_launches(kernel), 2 * _LAUNCHES):
            try:
                races = execute(kernel, _with_long_strides(kernel, launch), options, [(0, 0, 0)]).races
            except Stop as stop:
                failure = stop.message
                continue
            runs.append({(race.hazard, race.earlier, race.later): race for race in races})
            if len(runs) == _LAUNCHES:
                break
    except TtxformError as stop:
        failure = stop.message
    if not runs:
        return [], f"the interpreter stopped: {failure}"
    found = {key: race for run in runs for key, race in run.items()}
    return [
        _finding(race)
        for key, race in found.items()
        # Made-up sizes and indices can collide where real ones do not.
        if (waits_by_hand and not race.is_global)
        or (
            race.is_global and all(key in run for run in runs) and not _is_scattered(race.earlier, race.later)
        )
    ], ""


def _is_scattered(*ops: Operation) -> bool:
    return any(isinstance(op, tt.PointerAccessOp) and loaded_indices(op) for op in ops)


def _finding(race: Race) -> Finding:
    text = f"on a made-up launch it {race.message}"
    later, earlier = op_word(race.later), op_word(race.earlier)
    if race.hazard is Hazard.WARPS:
        title = f"a race within a program: this {later} may overtake another warp's {earlier}"
        cure = "put `tl.debug_barrier()` between the two, or keep the value in a variable"
        cause = Cause("unordered-warps", text, race.earlier.location, cure)
    else:
        title = f"a missing wait: the {later} may overtake the {earlier}"
        cause = Cause("missing-wait", text, race.earlier.location, _WAITS)
    return Finding(Kind.RACE, Severity.UNSAFE, race.later, title, [cause])

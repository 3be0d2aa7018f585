"""Which steps to give up when a pass has crashed, or when the result does not fit the GPU or compile."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from ttxform.pipeline.steps import Step
from ttxform.pipeline.table import COSTLY_REPAIRS, PASSES, TRITON_PASSES

Fits = Callable[[Sequence[Step]], bool]
"""Builds the kernel with these steps, and tells whether the result fits."""

_LAYOUT_OPTIMIZER = "tritongpu-remove-layout-conversions"
_STAGE_LIMIT = "ttx-limit-stages"
_MOST_STAGES = 64


def without_optimizations(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if not step.optimizing]


def plainer_builds(steps: Sequence[Step]) -> dict[str, list[Step]]:
    """What to try in turn if the result cannot be lowered, by what each leaves out."""
    plain = without_optimizations(steps)
    needed = [step for step in plain if not step.optional]
    ways = ("-O", plain, steps), ("the passes that only make it faster", needed, plain)
    return {lost: fewer for lost, fewer, more in ways if len(fewer) < len(more)}


def without_crashed(steps: Sequence[Step], crashed: Step) -> list[Step] | None:
    """The steps to try after a crash, or None. A needed pass may yet cope without `-O`."""
    if not crashed.optional:
        plain = without_optimizations(steps)
        return plain if len(plain) < len(steps) else None
    job = PASSES[crashed.name].part_of
    sharing = (name for name, row in PASSES.items() if job and job in (row.part_of, row.builds_on))
    names = {crashed.name, *sharing}
    return [step for step in steps if not (step.optional and step.name in names)]


def fitting_steps(steps: Sequence[Step], fits: Fits) -> list[Step] | None:
    """As much of `steps`, whose result is too large, as fits. None if Triton's build is too large as well.

    That is common in autotuning, and takes one more build to find out, or two with `-O`.
    """
    plain = without_optimizations(steps)
    if len(plain) < len(steps) and fits(plain):
        return _most_optimizations(list(steps), fits)
    modest = [step for step in plain if not step.optional or step.name in TRITON_PASSES]
    as_in_triton = [step for step in modest if step.name not in COSTLY_REPAIRS]
    tritons = _left_to_triton(as_in_triton, lambda name: PASSES[name].in_every_release)
    if tritons == plain or not fits(tritons):
        return None
    their_layouts = _left_to_triton(modest, lambda name: name == _LAYOUT_OPTIMIZER)
    our_pipelining = _left_to_triton(
        modest, lambda name: PASSES[name].in_every_release and PASSES[name].part_of != "pipelining"
    )
    ways = (modest, their_layouts, our_pipelining)
    return next((fewer for fewer in ways if fewer != plain and fits(fewer)), tritons)


def with_fewer_stages(steps: Sequence[Step], own_stages: int, fits: Fits) -> list[Step] | None:
    """For `-O`: the steps with the most stages that fit. `own_stages` is the most that a loop asks for."""
    if not own_stages or not any(step.name == _STAGE_LIMIT for step in steps):
        return None

    def limited(step: Step, most: int) -> Step:
        if step.name != _STAGE_LIMIT and "num-stages" not in step.options:
            return step
        stages = min(most, int(step.options.get("num-stages", most)))
        return step._replace(options={**step.options, "num-stages": str(stages)})

    asked = max(own_stages, *(int(step.options.get("num-stages", 1)) for step in steps))
    fewer = [[limited(step, most) for step in steps] for most in range(min(asked, _MOST_STAGES) - 1, 0, -1)]
    # One or two stages fewer are mostly enough.
    first = next((n for n in range(min(2, len(fewer))) if fits(fewer[n])), None)
    if first is None:
        first = bisect_left(fewer, True, min(2, len(fewer)), key=fits)
    return fewer[first] if first < len(fewer) else None


def _left_to_triton(steps: Sequence[Step], chosen: Callable[[str], bool]) -> list[Step]:
    return [
        step._replace(in_triton=True)
        if step.stage == "ttgir" and step.name in TRITON_PASSES and chosen(step.name)
        else step
        for step in steps
    ]


def _most_optimizations(steps: list[Step], fits: Fits) -> list[Step]:
    """Bisects for the first pass of `-O` with which the kernel stops fitting, and drops it, until it fits."""
    harmless = 0
    while len(places := [n for n, step in enumerate(steps) if step.optimizing and step.optional]) > harmless:

        def too_large_up_to(place: int, steps: list[Step] = steps, places: list[int] = places) -> bool:
            return not fits([step for n, step in enumerate(steps) if n <= place or n not in places])

        harmless = bisect_left(places, True, harmless, len(places) - 1, key=too_large_up_to)
        steps = steps[: places[harmless]] + steps[places[harmless] + 1 :]
        if fits(steps):
            return steps
    return without_optimizations(steps)

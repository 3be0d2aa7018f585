"""The standard pipelines by name, with users' passes in their places."""

from collections.abc import Sequence
from dataclasses import replace

from ttxform.errors import TtxformError, suggest
from ttxform.pipeline.amd import amd_steps
from ttxform.pipeline.catalog import pass_names
from ttxform.pipeline.config import Config
from ttxform.pipeline.gluon import gluon_steps
from ttxform.pipeline.nvidia import nvidia_steps
from ttxform.pipeline.steps import Placed, Step
from ttxform.pipeline.ttir import ttir_steps

STAGES = ("ttir", "ttgir")


def check_anchors(placed: Sequence[Placed]) -> None:
    known = [*pass_names(), *STAGES]
    for new, anchor, _ in placed:
        if anchor not in known:
            raise TtxformError(
                f"'{new.name}' is placed next to the unknown pass '{anchor}'{suggest(anchor, known)}"
            )


def _triton_tables(config: Config) -> dict[str, list[Step]]:
    return {
        "ttir": ttir_steps(config),
        "ttgir": [
            *(amd_steps if config.target.is_amd else nvidia_steps)(config),
            Step("ttx-regroup-fp4"),
            Step("ttx-correct-hints"),
            Step("ttx-fit-release"),
        ],
    }


def stage_steps(config: Config, placed: Sequence[Placed] = ()) -> dict[str, list[Step]]:
    """The steps of each stage."""
    if not (config.target.is_nvidia or config.target.is_amd):
        raise TtxformError(f"there are pipelines for cuda and hip targets, but none for {config.target}")
    if config.launch_cooperative_grid:
        # All its programs must be resident, and only ptxas knows what -O would do to the occupancy.
        config = replace(config, optimize=False)
    tables = {"ttir": [], "ttgir": gluon_steps(config)} if config.gluon else _triton_tables(config)
    stages = {name: [step._replace(stage=name) for step in steps] for name, steps in tables.items()}
    check_anchors(placed)
    if config.gluon:
        placed = [p for p in placed if p.anchor in ("ttgir", *(step.name for step in stages["ttgir"]))]
    # Later ones first, so that those after one anchor keep their order.
    for new, anchor, after in [
        *(p for p in placed if not p.after),
        *(p for p in reversed(placed) if p.after),
    ]:
        if anchor in stages:
            continue
        steps = next((steps for steps in stages.values() if any(step.name == anchor for step in steps)), None)
        if steps is None:
            raise TtxformError(
                f"'{new.name}' is placed next to '{anchor}', which does not run for {config.target}"
            )
        steps.insert([step.name for step in steps].index(anchor) + after, new)
    for name, steps in stages.items():
        steps[:0] = [p.step for p in placed if p.anchor == name and not p.after]
        steps += [p.step for p in placed if p.anchor == name and p.after]
    return stages


def standard_pipeline(name: str, config: Config, placed: Sequence[Placed] = ()) -> list[Step]:
    """All steps from front-end IR to the end of the stage `name`."""
    if name not in STAGES:
        raise TtxformError(f"unknown pipeline '{name}': there are {' and '.join(STAGES)}")
    stages = stage_steps(config, placed)
    return [step for stage in STAGES[: STAGES.index(name) + 1] for step in stages[stage]]

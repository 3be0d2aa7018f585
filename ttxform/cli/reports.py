"""What `explain` and `diff` share: from an input and the flags to a report, and writing a page."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ttxform.cli.output import echo, write_file
from ttxform.cli.pass_flags import reject_unknown_flags
from ttxform.cli.pipeline_flags import config_from, plan_from, together
from ttxform.errors import TtxformError
from ttxform.pipeline.steps import Step

if TYPE_CHECKING:
    from ttxform.explainer.report import Report
    from ttxform.explainer.sources import Sources
    from ttxform.inputs.files import Input

report_options = together(
    click.option(
        "--source-root",
        multiple=True,
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Also look for the Python files here.",
    ),
    click.option("--estimate", is_flag=True, help="Estimate registers and spills, and do not run ptxas."),
    click.option("--launch", metavar="launch.json", help="A launch, which tells the grid and loops' trips."),
)


def reporter(
    passes: list[Step | str], flags: Mapping[str, Any], diagnose: bool = True
) -> Callable[[Input], Report]:
    """Without `diagnose`, a report neither tries cures nor looks for races."""
    from dataclasses import replace

    from ttxform.bridge.lowering import finish_gluon
    from ttxform.cost.workload import Workload
    from ttxform.dialects.threads import has_layouts, target_of
    from ttxform.explainer.report import explain_through_pipeline, explain_ttgir, workload_of
    from ttxform.interp.launch_file import read_launch
    from ttxform.ir.diagnostics import error_at
    from ttxform.ir.walk import nested_ops
    from ttxform.releases import Release
    from ttxform.syntax.parse import parse_module
    from ttxform.targets import parse_target

    plan, effort = (
        plan_from(["ttgir", *passes], flags),
        {"measure": not flags["estimate"], "diagnose": diagnose},
    )
    loaded = plan.load()
    reject_unknown_flags(passes)

    def report_on(given: Input) -> Report:
        module, settings = parse_module(given.load(), locate_all=True), given.settings()
        if not nested_ops(module):
            raise error_at(module, "there is nothing to explain: the module is empty")
        finish_gluon(module, given.is_from_front_end and not given.python)
        path = flags["launch"] or ((recorded := given.recorded) and recorded.path)
        launch = read_launch(path) if path else None
        workload = workload_of(launch, module) if launch else Workload()
        if not has_layouts(module):
            config, compare = config_from(flags, settings), diagnose and not flags["no_compare"]
            if release := flags.get("triton_release"):
                config = replace(config, release=Release.parse(release))
            return explain_through_pipeline(
                module,
                config,
                lambda chosen: plan.steps(lambda: chosen, loaded),
                compare,
                workload,
                **effort,
                launch=launch,
            )
        if flags["optimize"] or passes:
            raise TtxformError(
                f"{given.name} is TTGIR, which is explained as it is: give its TTIR to run passes"
            )
        named = flags["target"] or settings.get("target")
        target = target_of(module) or (parse_target(named) if named else None)
        if flags["target"] and target != parse_target(flags["target"]):
            raise TtxformError(f"{given.name} has layouts for {target}, not for {flags['target']}")
        return explain_ttgir(module, target, workload, **effort, launch=launch)

    return report_on


def write_page(path: Path, page: str, sources: Sequence[Sources]) -> None:
    """Also tells which files went into the page, and which were left out."""
    write_file(path, page)
    embedded = ", ".join(dict.fromkeys(str(file) for each in sources for file in each.files_read))
    echo(f"wrote {path}" + f", with lines of {embedded}" * bool(embedded), err=True)
    for file in dict.fromkeys(file for each in sources for file in each.files_refused):
        echo(f"note: {file} is left out of the page; --source-root with its folder lets it in", err=True)

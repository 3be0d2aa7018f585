"""`ttxform compile`"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ttxform.cli.batch import is_batch, jobs_option, run_batch, signature_option, stage_option
from ttxform.cli.output import echo, is_input, protect, write_file
from ttxform.cli.pass_flags import PassFlagsCommand, reject_unknown_flags
from ttxform.cli.pipeline_flags import (
    apply_choices,
    choices_from,
    config_from,
    pass_options,
    plan_from,
    strict_option,
    target_options,
)
from ttxform.errors import TtxformError
from ttxform.pipeline.steps import Step


@click.command(cls=PassFlagsCommand, options_metavar="[OPTIONS] [--PASS[=OPTIONS]]...")
@click.argument("files", nargs=-1, required=True, metavar="FILE|DIR...")
@click.option("-o", "--output", type=Path, default=".", metavar="DIR", help="The folder for the files.")
@jobs_option
@stage_option
@signature_option
@target_options
@pass_options
@strict_option
@click.option("--choices", type=Path, metavar="FILE", help="Choose as this file says, not by the policy.")
def command(files: tuple[str, ...], output: Path, passes: list[Step | str], **flags: Any) -> int | None:
    """Compile each FILE to a cubin or hsaco. Triton must be installed; a GPU need not be.

    Front-end IR, Gluon's too, and TTIR go through the ttgir pipeline first. TTGIR is lowered as it is.
    """
    from ttxform.bridge.delegate import TritonDelegate
    from ttxform.bridge.lowering import build_and_lower
    from ttxform.bridge.wheel import require_triton
    from ttxform.dialects.threads import has_layouts, target_of
    from ttxform.explainer.phrases import resource_lines
    from ttxform.explainer.profile import Profile
    from ttxform.explainer.resources import resource_figures
    from ttxform.inputs.files import Input, find_inputs
    from ttxform.pipeline.build import Build, Origin
    from ttxform.pipeline.gluon import is_gluon_source
    from ttxform.syntax.parse import parse_module

    release = require_triton("compiling")
    loaded = plan_from(["ttgir", *passes], flags).load()
    reject_unknown_flags(passes)
    choices = choices_from(flags)

    def compile_one(given: Input, folder: Path) -> None:
        source = given.load()
        module = parse_module(source)
        module.release = release
        laid_out, own_target = has_layouts(module), target_of(module)
        config = config_from(flags, given.settings() | ({"target": str(own_target)} if own_target else {}))
        if laid_out and own_target not in (None, config.target):
            raise TtxformError(f"{given.name} has layouts for {own_target}, not for {config.target}")
        config = replace(config, gluon=is_gluon_source(module, given.is_from_front_end))
        plan = plan_from(passes if laid_out and not config.gluon else ["ttgir", *passes], flags)
        if flags["choices"]:
            plan, config = apply_choices(choices, module, plan, config)
        build = Build(plan.steps(lambda: config, loaded), TritonDelegate(), strict=flags["strict"])
        options = (recorded.options if (recorded := given.recorded) else {}) | {"num_stages": config.stages}
        made, usage = build_and_lower(
            module, build, Origin(lambda: parse_module(source)), config.target, options
        )
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / Path(name).name for name in made]
        paths = [path.with_stem(f"{path.stem}.compiled") if is_input(path) else path for path in paths]
        for path, data in zip(paths, made.values()):
            write_file(path, data)
        echo(f"wrote {', '.join(map(str, paths))}", err=True)
        profile = Profile(module, config.target)
        profile.take(usage)
        for figures in resource_figures(profile):
            for label, text in resource_lines(figures):
                echo(f"{label:>6} {text}", err=True)
            if figures["excess"]:
                echo(f"warning: {given.name} cannot be launched", err=True)

    def output_of(label: Path) -> Path:
        return label.with_suffix("")

    inputs = find_inputs(files, flags["stage"] or "earliest", output_of, flags | {"runs_passes": True})
    protect(given.file for given in inputs)
    if is_batch(files):
        return run_batch(
            inputs, lambda given: compile_one(given, output / output_of(given.label)), flags["jobs"]
        )
    return compile_one(inputs[0], output)

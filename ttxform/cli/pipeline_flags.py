"""The flags that choose and configure passes, which several commands share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ttxform.errors import TtxformError
from ttxform.pipeline.steps import Step
from ttxform.releases import NEWEST, Release

if TYPE_CHECKING:
    from ttxform.dialects.builtin import ModuleOp
    from ttxform.pipeline.config import Config
    from ttxform.pipeline.plan import Plan
    from ttxform.pipeline.tuned_file import ChoicesFile

CommandT = TypeVar("CommandT", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[CommandT], CommandT]:
    def decorate(command: CommandT) -> CommandT:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


pass_options = together(
    click.option("-O", "optimize", is_flag=True, help="Add the ttx-* passes, which go beyond Triton."),
    click.option(
        "-p", "--pass-pipeline", multiple=True, expose_value=False, help="Passes, as in 'canonicalize,cse'."
    ),
    click.option("--load", multiple=True, type=Path, metavar="FILE.py", help="Load your own passes."),
    click.option("--disable", multiple=True, metavar="PASS", help="Leave this pass out."),
    click.option(
        "--in-triton",
        multiple=True,
        metavar="PASS",
        help="Run Triton's version of this pass, or of 'all' or 'none'.",
    ),
)

strict_option = click.option(
    "--strict", is_flag=True, help="Fail if an optional pass crashes, instead of skipping it."
)

# Each is a field of Config. Triton has no option for these, so a live compile takes them too.
amd_options = together(
    click.option("--force-buffer-ops", is_flag=True, help="AMD: promise that every tensor is under 2 GiB."),
    click.option("--schedule-hint", "sched_strategy", metavar="iterative-ilp", help="AMD: LLVM's scheduler."),
)

# Each is a field of Config.
target_options = together(
    click.option("--target", metavar="cuda:90", help="The GPU, such as cuda:90 or hip:gfx942."),
    click.option("--num-warps", type=int, help="Warps in a program.  [default: 4]"),
    click.option("--any-warps", is_flag=True, default=None, help="Let -O change the number of warps."),
    click.option("--num-stages", type=int, help="Stages of pipelined loops.  [default: 3; 2 on AMD]"),
    click.option("--num-ctas", type=int, help="CTAs in a cluster.  [default: 1]"),
    click.option(
        "--launch-cooperative-grid", is_flag=True, default=None, help="All programs must be resident at once."
    ),
    click.option("--maxnreg", type=int, help="NVIDIA: the most registers for a thread."),
    click.option("--matrix-instr-nonkdim", type=int, help="AMD: the side of the mfma tile, 16 or 32."),
    click.option("--kpack", type=int, help="AMD: instructions' worth of K that a lane reads at once."),
    amd_options,
)


def plan_from(passes: list[Step | str], flags: Mapping[str, Any]) -> Plan:
    from ttxform.pipeline.plan import Plan

    def names(key: str) -> list[str]:
        return [name.lstrip("-") for given in flags[key] for name in given.split(",")]

    return Plan(passes, flags["load"], names("disable"), names("in_triton"))


def choices_from(flags: Mapping[str, Any]) -> ChoicesFile:
    from ttxform.pipeline.tuned_file import ChoicesFile, read_choices

    return read_choices(flags["choices"]) if flags["choices"] else ChoicesFile()


def apply_choices(choices: ChoicesFile, module: ModuleOp, plan: Plan, config: Config) -> tuple[Plan, Config]:
    """Gives the module its choices, and returns the plan and config of its tuned variant if it has one."""
    from ttxform.cli.output import echo
    from ttxform.devices.cards import installed_cards
    from ttxform.pipeline.tuned_file import find_tuned, ignored
    from ttxform.transforms.choices import Choices

    module.choices = Choices(choices.candidates)
    if choices.kernels is None:
        return plan, config
    entry, why_not = find_tuned(choices.kernels, module, config, installed_cards())
    if entry is None or why_not:
        echo(ignored(entry, why_not) if entry else "note: the choices hold none for this kernel", err=True)
        return plan, config
    module.choices = entry.build.choices()
    return entry.build.plan(plan), entry.build.config(config)


def config_from(flags: Mapping[str, Any], defaults: Mapping[str, Any] = {}) -> Config:
    """`defaults` holds what the input says about itself, under the flags' names."""
    from dataclasses import fields

    from ttxform.bridge.wheel import installed_release
    from ttxform.pipeline.config import Config
    from ttxform.targets import parse_target

    known = {field.name for field in fields(Config)}
    given = {
        key: value
        for source in (defaults, flags)
        for key, value in source.items()
        if key in known and value is not None
    }
    if "target" not in given:
        raise TtxformError(
            "the pipeline needs a target: add --target cuda:90, --target hip:gfx942 or the like"
        )
    asked = flags.get("triton_release")
    release = installed_release() or (Release.parse(asked) if asked else NEWEST)
    return Config(**given | {"target": parse_target(given["target"]), "release": release})

"""`ttxform exec`"""

import os
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import click

from ttxform.cli.pass_flags import PassFlagsCommand, reject_unknown_flags
from ttxform.cli.pipeline_flags import amd_options, pass_options, plan_from
from ttxform.errors import TtxformError
from ttxform.pipeline.steps import Step

_FORWARDED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")


class _ExecCommand(PassFlagsCommand):
    arguments_end_flags = True


def _terminal_signals_the_child() -> bool:
    """Whether the child gets Ctrl-C from the terminal too. Passing it on would then interrupt twice."""
    try:
        with open("/dev/tty") as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _run_forwarding_signals(program: tuple[str, ...], environment: dict[str, str]) -> int:
    child = subprocess.Popen(program, env=os.environ | environment, close_fds=False)

    def forward(number: int, _: object) -> None:
        if number not in (signal.SIGINT, signal.SIGQUIT) or not _terminal_signals_the_child():
            child.send_signal(number)

    for name in _FORWARDED:
        signal.signal(getattr(signal, name), forward)
    return child.wait()


@click.command(cls=_ExecCommand, options_metavar="[OPTIONS] [--PASS[=OPTIONS]]... --")
@click.argument("program", nargs=-1, required=True, metavar="COMMAND...")
@pass_options
@amd_options
@click.option("--keep-triton", is_flag=True, help="Keep Triton's pipeline, and only add the given passes.")
@click.option("--kernel", multiple=True, metavar="PATTERN", help="Handle only kernels with such a name.")
@click.option("--dump-dir", type=Path, metavar="DIR", help="Save each kernel's IR, before and after.")
@click.option("--strict", is_flag=True, help="Raise when a pass fails, instead of falling back to Triton.")
def command(program: tuple[str, ...], passes: list[Step | str], **flags: Any) -> int:
    """Run COMMAND, unchanged, with ttxform inside the Triton of every Python that it starts."""
    from ttxform.jit.children import child_environment
    from ttxform.jit.recipe import Recipe
    from ttxform.jit.report import summary
    from ttxform.jit.settings import AMD_SETTINGS, Settings

    plan = plan_from(passes, flags)
    plan.load()
    reject_unknown_flags(passes)
    with tempfile.NamedTemporaryFile("r", prefix="ttxform-", suffix=".log") as log:
        settings = Settings(
            optimize=flags["optimize"],
            passes=[str(step) for step in passes],
            load=[str(file.resolve()) for file in plan.files],
            disable=list(plan.disabled),
            in_triton=list(plan.in_triton),
            keep_triton=flags["keep_triton"],
            kernels=list(flags["kernel"]),
            strict=flags["strict"],
            amd={name: flags[name] for name in AMD_SETTINGS if flags[name]},
            dump_dir=flags["dump_dir"] and str(flags["dump_dir"].resolve()),
            log=log.name,
        )
        recipe = Recipe(settings)
        environment = child_environment(recipe.settings, recipe.outer.text)
        try:
            status = _run_forwarding_signals(program, environment)
        except OSError as failure:
            click.echo(str(TtxformError(f"cannot run {program[0]}: {failure.strerror}")), err=True)
            return 127 if isinstance(failure, FileNotFoundError) else 126
        click.echo(summary(log.read()), err=True)
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status

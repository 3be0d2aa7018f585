"""`ttxform exec`"""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ttxform.cli.batch import Amount
from ttxform.cli.output import echo
from ttxform.cli.pass_flags import PassFlagsCommand, reject_unknown_flags
from ttxform.cli.pipeline_flags import amd_options, pass_options, plan_from
from ttxform.errors import TtxformError
from ttxform.jit.settings import AMD_SETTINGS, Settings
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

    numbers = [getattr(signal, name) for name in _FORWARDED]
    handlers = [signal.signal(number, forward) for number in numbers]
    try:
        return child.wait()
    finally:
        for number, handler in zip(numbers, handlers):
            signal.signal(number, handler)


def _settings(passes: list[Step | str], flags: Mapping[str, Any], log: Path) -> Settings:
    from ttxform.devices.cards import installed_cards
    from ttxform.targets import parse_target

    if flags["no_gpu"] != bool(flags["target"]):
        raise click.UsageError("--no-gpu and --target go together, as in --no-gpu --target cuda:90")
    if flags["choices"] and flags["choices"].is_fifo():
        raise TtxformError(f"{flags['choices']} is a pipe, but each process of the program reads the choices")
    plan = plan_from(passes, flags)
    plan.load()
    reject_unknown_flags(passes)
    return Settings(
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
        choices=flags["choices"] and str(flags["choices"].absolute()),
        cards=installed_cards() if flags["choices"] and not flags["no_gpu"] else [],
        verify=flags["verify"],
        record_bytes=int(flags["record_size"] * (1 << 20)),
        no_gpu=flags["target"] and str(parse_target(flags["target"])),
        log=str(log),
        logs_choices=True,
    )


def _staging_folder(recording: Path, undo: ExitStack) -> str:
    from ttxform.inputs.recordings import STAGING_PREFIX

    try:
        recording.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(
            prefix=STAGING_PREFIX, dir=recording.absolute(), ignore_cleanup_errors=True
        )
    except OSError as failure:
        raise TtxformError(f"cannot record in {recording}: {failure.strerror}") from None
    return undo.enter_context(staging)


def _finish_recording(
    staging: Path, recording: Path, passes: list[Step | str], flags: Mapping[str, Any]
) -> None:
    from ttxform.jit.gathering import gather

    kernels, launches = gather(staging, recording)
    if flags["explain"] and kernels:
        from ttxform.cli.program_report import explain_program

        explain_program(kernels, passes, flags)
    if flags["record"]:
        counts = (
            f"{launches:,} launch{'es' * (launches != 1)} of {len(kernels)} kernel{'s' * (len(kernels) != 1)}"
        )
        echo(f"ttxform: recorded {counts} in {recording}", err=True)


@click.command(cls=_ExecCommand, options_metavar="[OPTIONS] [--PASS[=OPTIONS]]... --")
@click.argument("program", nargs=-1, required=True, metavar="COMMAND...")
@pass_options
@amd_options
@click.option("--keep-triton", is_flag=True, help="Keep Triton's pipeline, and only add the given passes.")
@click.option("--kernel", multiple=True, metavar="PATTERN", help="Handle only kernels with such a name.")
@click.option("--dump-dir", type=Path, metavar="DIR", help="Save each kernel's IR, before and after.")
@click.option("--strict", is_flag=True, help="Raise when a pass fails, instead of falling back to Triton.")
@click.option("--choices", type=Path, metavar="FILE", help="Build each kernel as `ttxform tune` chose.")
@click.option("--verify", is_flag=True, help="Compare each kernel's first launches with Triton's build.")
@click.option("--record", type=Path, metavar="DIR", help="Save each kernel with its launches, for `tune`.")
@click.option(
    "--record-size",
    type=Amount(0, 1 << 20),
    default=4,
    show_default=True,
    metavar="MB",
    help="The buffer contents to save for each launch.",
)
@click.option("--explain", is_flag=True, help="End with a report on all launched kernels, worst first.")
@click.option("--no-gpu", is_flag=True, help="Compile for --target, and interpret launches on CPU tensors.")
@click.option("--target", metavar="cuda:90", help="For --no-gpu: the GPU to compile for.")
def command(program: tuple[str, ...], passes: list[Step | str], **flags: Any) -> int:
    """Run COMMAND, unchanged, with ttxform inside the Triton of every Python that it starts."""
    from ttxform.jit.children import child_environment
    from ttxform.jit.recipe import Recipe
    from ttxform.jit.report import summary

    with (
        tempfile.TemporaryDirectory(prefix="ttxform-", ignore_cleanup_errors=True) as scratch,
        ExitStack() as undo,
    ):
        (log := Path(scratch, "log")).touch()
        settings = _settings(passes, flags, log)
        recording = flags["record"] or (Path(scratch, "recording") if flags["explain"] else None)
        recipe = Recipe(replace(settings, record=recording and str(recording)))
        staging = recording and _staging_folder(recording, undo)
        environment = child_environment(replace(recipe.settings, record=staging), recipe.outer.text)
        try:
            status = _run_forwarding_signals(program, environment)
        except OSError as failure:
            click.echo(str(TtxformError(f"cannot run {program[0]}: {failure.strerror}")), err=True)
            return 127 if isinstance(failure, FileNotFoundError) else 126
        if recording and staging:
            _finish_recording(Path(staging), recording, passes, flags)
        echo(summary(log.read_text(), settings, recipe.choices_file.kernels), err=True)
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status

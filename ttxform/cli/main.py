"""The `ttxform` command. A subcommand's file is imported only when it runs, so `--help` is quick."""

import gc
import os
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

import click

from ttxform.cli.output import echo
from ttxform.cli.signals import catch_signals, end_as_signalled
from ttxform.errors import TtxformError, TtxformWarning, suggest
from ttxform.version import VERSION

# Each is the click command `command` of the file of that name.
COMMANDS = {
    "opt": "Run passes on Triton IR.",
    "passes": "List every pass and its options.",
    "compile": "Compile IR to a cubin or hsaco, through Triton.",
    "exec": "Run a program with ttxform inside its Triton.",
    "tune": "Find the fastest build of each recorded kernel.",
    "run": "Interpret a kernel on the CPU.",
    "check": "Tell whether two versions of a kernel compute the same.",
    "explain": "Tell what is slow or unsafe in a kernel, and why.",
    "diff": "Show how two builds of a kernel differ.",
    "layout": "Show which thread, register or bank holds each element.",
    "reduce": "Shrink IR while it still shows a fault.",
    "dumps": "List the dumps in an MLIR_ENABLE_DUMP log.",
    "tma": "Plan a padded tensor for NVIDIA's TMA, or check the strides of one.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return import_module(f"ttxform.cli.{cmd_name}").command
        if not ctx.resilient_parsing:
            ctx.fail(f"unknown command '{cmd_name}'{suggest(cmd_name, COMMANDS)}")
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="ttxform")
def main() -> None:
    """Triton's middle end in Python: read, transform, check and explain TTIR and TTGIR."""


def report(failure: TtxformError) -> None:
    if os.environ.get("TTXFORM_TRACEBACK"):
        import traceback

        traceback.print_exception(failure)
    else:
        echo(str(failure), err=True)


def _show_warning(message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
    text = str(message)
    echo(text if "warning: " in text else f"warning: {text}", err=True)


INTERRUPTED = 130


def guarded(work: Callable[[], int | None], failed: int = 1) -> int:
    """The exit status of `work`, with whatever stopped it reported in one message."""
    try:
        status = work()
        sys.stdout.flush()
        return status or 0
    except TtxformError as failure:
        report(failure)
    except click.ClickException as failure:
        failure.show()
        return failure.exit_code
    except SystemExit as stop:
        # Click exits after completing a word, and when a pipe is closed.
        if stop.code or "_TTXFORM_COMPLETE" in os.environ:
            return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        report(TtxformError("`sys.exit` was called before the work was done"))
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except BrokenPipeError:
        return 141
    except MemoryError:
        report(TtxformError("out of memory"))
    except OSError as failure:
        report(TtxformError(f"{failure.filename or 'output'}: {failure.strerror or failure}"))
    except Exception as failure:
        crash = TtxformError(f"ttxform crashed: {failure!r}", notes=["TTXFORM_TRACEBACK=1 shows where"])
        crash.__cause__ = failure
        report(crash)
    return failed


def invoke(arguments: list[str] | None = None) -> int:
    """Runs a command line and returns its exit status."""
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        warnings.simplefilter("default", TtxformWarning)
        return guarded(lambda: main.main(arguments, "ttxform", standalone_mode=False))


def run() -> None:
    catch_signals()
    sys.setrecursionlimit(5_000)
    status = invoke()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python would try again at its exit, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if bridge := sys.modules.get("ttxform.bridge.process"):
        bridge.stop_workers()
    end_as_signalled()
    # The last collection only costs time. But Triton's bindings would report each frozen object as a leak.
    if "triton" not in sys.modules:
        gc.freeze()
    sys.exit(status)

"""`ttxform check`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ttxform.cli.batch import signature_option
from ttxform.cli.main import guarded, report
from ttxform.cli.output import echo
from ttxform.errors import TtxformError

if TYPE_CHECKING:
    from ttxform.inputs.files import Input

DIFFERENT, BAD_INPUT, CANNOT_TELL = 1, 2, 3


@click.command()
@click.argument("before")
@click.argument("after")
@click.option("--launch", metavar="launch.json", help="Run this launch instead of made-up ones.")
@click.option("--function", metavar="NAME", help="Check only this function.")
@click.option(
    "--num-stages", type=click.IntRange(0, 64), help="What AFTER was compiled with, if BEFORE has no layouts."
)
@click.option("--load", multiple=True, type=Path, metavar="FILE.py", help="Load your own dialect.")
@signature_option
@click.option("--target", metavar="cuda:90", help="The GPU that a Python kernel is compiled for.")
def command(
    before: str,
    after: str,
    launch: str | None,
    function: str | None,
    num_stages: int | None,
    load: tuple[Path, ...],
    **flags: Any,
) -> int:
    """Interpret BEFORE and AFTER on the CPU, and compare what they store and return.

    A race in AFTER is a difference, unless BEFORE has it too when Triton lays it out.
    The exit status is 0 for same, 1 for different, 2 for bad input and 3 for cannot tell.
    """

    def check() -> int:
        from ttxform.pipeline.user_passes import load_file

        try:
            for path in load:
                load_file(path)
            pairs = _pairs(before, after, flags)
            verdicts = [_check(old, new, launch, function, num_stages, len(pairs) > 1) for old, new in pairs]
        except TtxformError as failure:
            report(failure)
            return BAD_INPUT
        return DIFFERENT if DIFFERENT in verdicts else max(verdicts)

    # A crash or a lack of memory must not read as "different".
    return guarded(check, failed=CANNOT_TELL)


def _pairs(before: str, after: str, flags: dict[str, Any]) -> "list[list[Input]]":
    """The kernels of a recording go with those in the folder that `opt` made of it."""
    from ttxform.inputs.files import find_each_input, find_inputs

    olds = find_inputs([before]) if Path(before).is_dir() and Path(after).is_dir() else []
    if len(olds) > 1 and all(old.recorded for old in olds):
        return [[old, *find_each_input([str(after / old.label.parent)])] for old in olds]
    return [find_each_input([before, after], flags=flags)]


def _check(
    before: "Input", after: "Input", launch: str | None, function: str | None, stages: int | None, named: bool
) -> int:
    from ttxform.bridge.delegate import TritonDelegate
    from ttxform.dialects.threads import has_layouts
    from ttxform.interp import Baseline
    from ttxform.interp.launch import name_like
    from ttxform.interp.launch_file import read_launch
    from ttxform.pipeline.reference import TritonBuild
    from ttxform.syntax.parse import parse_module

    old, new = (parse_module(given.load(), allow_unregistered=True) for given in (before, after))
    if after.python:
        name_like(new, old)
    if stages is None and (recorded := before.recorded):
        stages = recorded.options.get("num_stages")
    launch = before.launch(launch) or after.launch(None)
    baseline = Baseline(old, read_launch(launch) if launch else None, function)
    triton = TritonBuild(TritonDelegate(save_reproducers=False), stages=stages)
    finding = baseline.compare(new, None if has_layouts(old) else triton)
    echo(f"{before.name}: {finding}" if named else finding)
    return finding.verdict.value

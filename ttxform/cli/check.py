"""`ttxform check`"""

from pathlib import Path
from typing import Any

import click

from ttxform.cli.batch import signature_option
from ttxform.cli.main import guarded, report
from ttxform.cli.output import echo
from ttxform.errors import TtxformError

BAD_INPUT, CANNOT_TELL = 2, 3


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
        from ttxform.bridge.delegate import TritonDelegate
        from ttxform.dialects.threads import has_layouts
        from ttxform.inputs.files import find_each_input
        from ttxform.interp import Baseline
        from ttxform.interp.launch import name_like
        from ttxform.interp.launch_file import read_launch
        from ttxform.pipeline.reference import TritonBuild
        from ttxform.pipeline.user_passes import load_file
        from ttxform.syntax.parse import parse_module

        try:
            for path in load:
                load_file(path)
            inputs = find_each_input([before, after], flags=flags)
            old, new = (parse_module(given.load(), allow_unregistered=True) for given in inputs)
            if inputs[1].python:
                name_like(new, old)
            baseline = Baseline(old, read_launch(launch) if launch else None, function)
            triton = TritonBuild(TritonDelegate(save_reproducers=False), stages=num_stages)
            finding = baseline.compare(new, None if has_layouts(old) else triton)
        except TtxformError as failure:
            report(failure)
            return BAD_INPUT
        echo(finding)
        return finding.verdict.value

    # A crash or a lack of memory must not read as "different".
    return guarded(check, failed=CANNOT_TELL)

"""`ttxform run`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ttxform.cli.batch import run_batch, signature_option
from ttxform.cli.output import echo, protect, write_file
from ttxform.errors import TtxformError, format_diagnostic
from ttxform.limits import MAX_INTERPRETER_STEPS, MAX_MADE_UP_STEPS

if TYPE_CHECKING:
    from ttxform.inputs.files import Input
    from ttxform.interp.races.race import Race

_SHOWN_RACES = 10


def _grid(_: click.Context, __: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(count) for count in text.split(",")]
    except ValueError:
        raise click.BadParameter("expected counts such as 8,4") from None


# Unknown options pass as arguments, for the sake of negative numbers.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("file")
@click.argument("arguments", nargs=-1)
@click.option(
    "--launch", "launch_file", metavar="launch.json", help="The grid, the arguments and the buffers."
)
@click.option(
    "--grid", metavar="X[,Y[,Z]]", callback=_grid, help="The programs to run on ARGUMENTS. [default: 1]"
)
@click.option("--function", metavar="NAME", help="The kernel, if FILE has several.")
@click.option("--all-programs", is_flag=True, help="Run the whole grid of --launch, not a sample.")
@click.option("-o", "--output", type=Path, metavar="DIR", help="Save each output here as NAME.npy.")
@click.option("--load", multiple=True, type=Path, metavar="FILE.py", help="Load your own dialect.")
@signature_option
@click.option("--target", metavar="cuda:90", help="The GPU that a Python kernel is compiled for.")
def command(
    file: str,
    arguments: tuple[str, ...],
    launch_file: str | None,
    grid: list[int] | None,
    function: str | None,
    all_programs: bool,
    output: Path | None,
    load: tuple[Path, ...],
    **flags: Any,
) -> int:
    """Interpret the kernel in FILE on the CPU.

    ARGUMENTS are .npy files and numbers, one for each parameter. With neither those nor
    --launch, a recorded kernel runs on its recorded launch; for others, sizes and buffers are made up.

    A race within a program is an error, after the results are shown. One between programs is a warning.
    """
    from ttxform.inputs.files import find_input, find_inputs
    from ttxform.pipeline.user_passes import load_file

    if launch_file and (arguments or grid):
        raise click.UsageError("--launch already gives the arguments and the grid")
    for path in load:
        load_file(path)
    inputs = find_inputs([file], flags=flags)
    if len(inputs) == 1 or launch_file or arguments or grid or not all(given.recorded for given in inputs):
        return _run(
            find_input(file, flags=flags), arguments, launch_file, grid, function, all_programs, output
        )

    def one_of_many(given: "Input") -> int:
        echo(f"{given.name}:")
        return _run(given, (), None, None, function, all_programs, output and output / given.label.parent)

    return run_batch(inputs, one_of_many, None)


def _run(
    source: "Input",
    arguments: tuple[str, ...],
    launch_file: str | None,
    grid: list[int] | None,
    function: str | None,
    all_programs: bool,
    output: Path | None,
) -> int:
    from ttxform.interp.arrays import find_kernel, launch_from_arrays
    from ttxform.interp.execute import execute
    from ttxform.interp.files import npy_files, read_arguments, summarize
    from ttxform.interp.invent import invent_launches
    from ttxform.interp.launch_file import read_launch
    from ttxform.interp.machine import Options
    from ttxform.interp.races.watch import Scope
    from ttxform.syntax.parse import parse_module

    launch_file = None if arguments or grid else source.launch(launch_file)
    kernel = find_kernel(parse_module(source.load(), allow_unregistered=True), function)
    given, steps = read_arguments(kernel, arguments), MAX_INTERPRETER_STEPS
    if launch_file:
        launch = read_launch(launch_file)
    elif arguments or grid:
        launch, all_programs = launch_from_arrays(kernel, given, grid or [1]), True
    else:
        launch, steps = next(invent_launches(kernel)), MAX_MADE_UP_STEPS
        echo(f"using {launch.summary}")
    programs = launch.all_programs() if all_programs else None
    outcome = execute(kernel, launch, Options(races=Scope.STORES, max_steps=steps, on_print=echo), programs)
    echo(summarize(outcome, launch))
    if output is not None:
        if output.exists() and not output.is_dir():
            raise TtxformError(f"{output} is not a directory")
        protect([source.file, *arguments])
        output.mkdir(parents=True, exist_ok=True)
        for name, content in npy_files(outcome, kernel, given):
            write_file(output / name, content)
            echo(f"saved {output / name}")
    return _report_races(outcome.races, made_up=bool(launch.summary))


def _report_races(races: "list[Race]", made_up: bool) -> int:
    """Returns the exit status. Made-up strides can let tiles overlap, which is no fault of the kernel."""
    from ttxform.interp.races.race import Hazard

    def is_error(race: "Race") -> bool:
        return not race.is_global or (race.hazard is Hazard.WARPS and not made_up)

    for race in sorted(races, key=is_error, reverse=True)[:_SHOWN_RACES]:
        error = race.as_error()
        head = format_diagnostic(
            "error" if is_error(race) else "warning", f"a race: {error.message}", error.position
        )
        echo("\n".join([head, *(f"note: {note}" for note in error.notes)]), err=True)
    if len(races) > _SHOWN_RACES:
        echo(f"note: {len(races) - _SHOWN_RACES} more races are not shown", err=True)
    return int(any(map(is_error, races)))

"""`ttxform run`"""

from pathlib import Path

import click

from ttxform.cli.output import write_file
from ttxform.errors import TtxformError
from ttxform.limits import MAX_INTERPRETER_STEPS, MAX_MADE_UP_STEPS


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
def command(
    file: str,
    arguments: tuple[str, ...],
    launch_file: str | None,
    grid: list[int] | None,
    function: str | None,
    all_programs: bool,
    output: Path | None,
) -> None:
    """Interpret the kernel in FILE on the CPU.

    ARGUMENTS are .npy files and numbers, one for each parameter. With neither those nor
    --launch, sizes and buffers are made up.
    """
    from ttxform.inputs.files import load_input
    from ttxform.interp.arrays import find_kernel, launch_from_arrays
    from ttxform.interp.execute import execute
    from ttxform.interp.files import npy_files, read_arguments, summarize
    from ttxform.interp.invent import invent_launches
    from ttxform.interp.launch_file import read_launch
    from ttxform.interp.machine import Options
    from ttxform.syntax.parse import parse_module

    if launch_file and (arguments or grid):
        raise click.UsageError("--launch already gives the arguments and the grid")
    kernel = find_kernel(parse_module(load_input(file), allow_unregistered=True), function)
    given, steps = read_arguments(kernel, arguments), MAX_INTERPRETER_STEPS
    if launch_file:
        launch = read_launch(launch_file)
    elif arguments or grid:
        launch, all_programs = launch_from_arrays(kernel, given, grid or [1]), True
    else:
        launch, steps = next(invent_launches(kernel)), MAX_MADE_UP_STEPS
        click.echo(f"using {launch.summary}")
    programs = launch.all_programs() if all_programs else None
    outcome = execute(kernel, launch, Options(max_steps=steps, on_print=click.echo), programs)
    click.echo(summarize(outcome, launch))
    if output is not None:
        if output.exists() and not output.is_dir():
            raise TtxformError(f"{output} is not a directory")
        output.mkdir(parents=True, exist_ok=True)
        for name, content in npy_files(outcome, kernel, given):
            write_file(output / name, content)
            click.echo(f"saved {output / name}")

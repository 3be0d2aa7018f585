"""`python -m ttxform.fuzz`"""

import json
import sys
from pathlib import Path

import click

from ttxform.fuzz.kernels import generate
from ttxform.fuzz.trial import config_for, flags_for, try_kernel


@click.command()
@click.option("--first", default=0, help="The first seed.", show_default=True)
@click.option("--count", default=100, help="How many kernels.", show_default=True)
@click.option(
    "--compile-every", default=1, metavar="N", help="Let Triton compile one kernel in N; 0 for none."
)
@click.option("--keep", type=Path, default="fuzz-failures", metavar="DIR", help="Where failing kernels go.")
def main(first: int, count: int, compile_every: int, keep: Path) -> None:
    """Run generated kernels through the pipelines, and report each that fails."""
    failures = compiled = 0
    for done, seed in enumerate(range(first, first + count), 1):
        kernel, config = generate(seed), config_for(seed)
        compiles = compile_every > 0 and seed % compile_every == 0
        if (failure := try_kernel(kernel, config, compiles)) is None:
            compiled += compiles
        else:
            failures += 1
            keep.mkdir(parents=True, exist_ok=True)
            source, launch = keep / f"{seed}.mlir", keep / f"{seed}.json"
            source.write_text(kernel.text)
            launch.write_text(json.dumps(kernel.launches[failure.launch]))
            repeat = f"ttxform opt {source} {flags_for(config)} --check-each --launch {launch}"
            click.echo(f"seed {seed}: {failure.message}\n  {repeat}")
        if done % 100 == 0 or done == count:
            click.echo(f"{done} kernels, {compiled} compiled, {failures} failed")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()

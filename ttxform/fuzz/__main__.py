"""`python -m ttxform.fuzz`"""

import json
import sys
import warnings
from pathlib import Path

import click

from ttxform.errors import TtxformWarning
from ttxform.fuzz.kernels import Kernel, generate
from ttxform.fuzz.trial import Failure, KernelTrial, configs_for, flags_for


def _save(kernel: Kernel, failure: Failure, stem: Path, flags: str) -> str:
    """Returns the command that shows the failure."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    source, launch = Path(f"{stem}.mlir"), Path(f"{stem}-{failure.launch}.json")
    source.write_text(kernel.text)
    launch.write_text(json.dumps(kernel.launches[failure.launch]))
    return f"ttxform opt {source} {flags} --check-each --launch {launch}"


@click.command()
@click.option("--first", default=0, help="The first seed.", show_default=True)
@click.option("--count", default=100, help="How many kernels.", show_default=True)
@click.option(
    "--compile-every", default=1, metavar="N", help="Let Triton compile one output in N; 0 for none."
)
@click.option("--keep", type=Path, default="fuzz-failures", metavar="DIR", help="Where failing kernels go.")
def main(first: int, count: int, compile_every: int, keep: Path) -> None:
    """Run generated kernels through the pipelines, and report each that fails."""
    warnings.simplefilter("ignore", TtxformWarning)
    outputs = failures = compiled = 0
    for done, seed in enumerate(range(first, first + count), 1):
        trial = KernelTrial(kernel := generate(seed))
        for config in configs_for(seed):
            compiles = compile_every > 0 and outputs % compile_every == 0
            outputs += 1
            if (failure := trial.failure(config, compiles)) is None:
                compiled += compiles
            else:
                failures += 1
                repeat = _save(kernel, failure, keep / str(seed), flags_for(config))
                click.echo(f"seed {seed}: {failure.message}\n  {repeat}")
        if done % 100 == 0 or done == count:
            click.echo(f"{done} kernels, {outputs} outputs, {compiled} compiled, {failures} failed")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()

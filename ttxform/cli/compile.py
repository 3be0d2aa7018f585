"""`ttxform compile`"""

from pathlib import Path
from typing import Any

import click

from ttxform.cli.output import write_file
from ttxform.cli.pass_flags import PassFlagsCommand, reject_unknown_flags
from ttxform.cli.pipeline_flags import config_from, pass_options, plan_from, target_options
from ttxform.errors import TtxformError
from ttxform.pipeline.steps import Step


@click.command(cls=PassFlagsCommand, options_metavar="[OPTIONS] [--PASS[=OPTIONS]]...")
@click.argument("file")
@click.option("-o", "--output", type=Path, default=".", metavar="DIR", help="The folder for the files.")
@target_options
@pass_options
def command(file: str, output: Path, passes: list[Step | str], **flags: Any) -> None:
    """Compile FILE to a cubin or hsaco. Triton must be installed; a GPU need not be.

    Front-end IR and TTIR go through the ttgir pipeline first. TTGIR is lowered as it is.
    """
    from ttxform.bridge.delegate import TritonDelegate
    from ttxform.bridge.lowering import lower
    from ttxform.bridge.wheel import require_triton
    from ttxform.pipeline.runner import Runner
    from ttxform.syntax.parse import load_source, parse_module

    require_triton("compiling")
    module = parse_module(load_source(file))
    has_layouts = "ttg.num-warps" in module.attributes
    own_target = getattr(module.attributes.get("ttg.target"), "data", None)
    config = config_from(flags, {"target": own_target})
    if has_layouts and own_target not in (None, str(config.target)):
        raise TtxformError(
            f"{file} has layouts for {own_target}, so it cannot be compiled for {config.target}"
        )
    plan = plan_from(passes if has_layouts else ["ttgir", *passes], flags)
    loaded = plan.load()
    reject_unknown_flags(passes)
    Runner(plan.steps(lambda: config, loaded), TritonDelegate()).run(module)
    files = lower(module, config.target, {"num_stages": config.stages})
    output.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        write_file(output / Path(name).name, data)
        click.echo(output / Path(name).name, err=True)

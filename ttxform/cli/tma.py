"""`ttxform tma`"""

import json
import re
from typing import Any

import click

from ttxform.tma import TmaPlan, plan_tma


def _integers(_context: click.Context, _option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    if not re.fullmatch(r" *-?[0-9]{1,20}( *[,x] *-?[0-9]{1,20})* *", text):
        raise click.BadParameter("expected integers with commas between them, such as 1000,701")
    return [int(number) for number in re.split("[,x]", text)]


@click.command("tma")
@click.option("--shape", required=True, metavar="N,...", callback=_integers, help="The logical shape.")
@click.option("--dtype", required=True, metavar="TYPE", help="The element type: f16, bf16, fp8e4nv, i4, ...")
@click.option(
    "--strides", metavar="N,...", callback=_integers, help="Check a buffer with these strides, in elements."
)
@click.option(
    "--slice", "is_slice", is_flag=True, help="That buffer is stored to, and other data follows each row."
)
@click.option("--block", metavar="N,...", callback=_integers, help="Also check the descriptor's block shape.")
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
def command(
    shape: list[int],
    dtype: str,
    strides: list[int] | None,
    is_slice: bool,
    block: list[int] | None,
    as_json: bool,
) -> None:
    """Plan a padded tensor for NVIDIA's TMA, or check the strides of one that exists.

    \b
    ttxform tma --shape 1000,701 --dtype f16
    ttxform tma --shape 1000,701 --dtype f16 --strides 701,1
    """
    if is_slice and strides is None:
        raise click.UsageError("--slice describes an existing buffer: give its --strides")
    plan = plan_tma(shape, dtype, strides, block, is_slice=is_slice)
    click.echo(json.dumps(_facts(plan)) if as_json else _summary(plan))


def _facts(plan: TmaPlan) -> dict[str, Any]:
    fields = "shape dtype padded_shape strides storage_dtype storage_shape storage_strides nbytes notes"
    ends = [[0, part.stop] for part in plan.slices]
    return {field: getattr(plan, field) for field in fields.split()} | {"slice": ends}


def _summary(plan: TmaPlan) -> str:
    lines = [
        f"shape         {list(plan.shape)} of {plan.dtype}",
        f"padded shape  {list(plan.padded_shape)}",
        f"strides       {list(plan.strides)}",
        f"storage       {list(plan.storage_shape)} of {plan.storage_dtype}, {plan.nbytes} bytes",
        f"slice         [..., :{plan.slices[-1].stop}]",
    ]
    return "\n".join(lines + [f"note: {note}" for note in plan.notes])

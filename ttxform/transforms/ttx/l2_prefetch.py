"""NVIDIA's prefetch into the L2 cache, which takes no register for the data and cannot change a result."""

from typing import Any

from xdsl.ir import SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.axis.info import step_of
from ttxform.cost.accesses import access_of
from ttxform.cost.transactions import LINE_BYTES, SECTOR_BYTES
from ttxform.dialects import arith, tt
from ttxform.ir.types import i32, with_element
from ttxform.rewrite.rewriter import Rewriter


def prefetch_estimates(axes: AxisAnalysis, loads: list[tt.LoadOp]) -> dict[str, Any]:
    """For the policy, of the worst load: a thread's addresses, and how much of a sector is surely used."""
    accesses = [access_of(load) for load in loads]
    return {
        "addresses": max(x.held // x.width(axes) for x in accesses),
        "used_share_of_sector": min(
            1, *(x.run_bytes(axes) / min(SECTOR_BYTES, x.tile_bytes) for x in accesses)
        ),
    }


def prefetch(rewriter: Rewriter, axes: AxisAnalysis, load: tt.LoadOp, operands: list[SSAValue]) -> None:
    """Prefetches for `load`, with `operands` as its pointers and mask. Only a line's first thread asks."""
    pointers, *mask = operands
    pack, words = access_of(load).width(axes), with_element(pointers.type, i32)
    line, size = min(LINE_BYTES, access_of(load).run_bytes(axes)), pack * step_of(pointers.type)
    wanted = rewriter.add(arith.ExtUIOp(mask[0], type=words)) if mask else rewriter.constant(words, 1)
    text = (
        f"{{ .reg .pred p; .reg .b32 t; cvt.u32.u64 t, ${pack}; and.b32 t, t, {max(line - size, 0)}; "
        f"setp.lt.u32 p, t, ${2 * pack}; @p prefetch.global.L2 [${pack}]; }}"
    )
    rewriter.insert(
        tt.ElementwiseInlineAsmOp(
            [pointers, wanted],
            type=[words],
            asm_string=text,
            constraints=",".join(["=r"] * pack + ["l"] * pack + ["r"] * pack),
            packed_element=pack,
            pure=False,
        )
    )

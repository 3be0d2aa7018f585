"""NVIDIA's prefetch into the L2 cache, which takes no register for the data and cannot change a result."""

from xdsl.ir import SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.axis.info import step_of
from ttxform.cost.registers import held_elements
from ttxform.cost.transactions import LINE_BYTES, SECTOR_BYTES
from ttxform.dialects import arith, tt
from ttxform.ir.types import i32, with_element
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.ttx.estimates import load_width, run_bytes, tile_bytes

_MAX_ADDRESSES = 16
"""For each thread and load. More take enough registers to lower the occupancy."""


def is_worth_prefetching(axes: AxisAnalysis, load: tt.LoadOp) -> bool:
    few = held_elements(load.ptr) <= _MAX_ADDRESSES * load_width(axes, load)
    return few and run_bytes(axes, load) >= min(SECTOR_BYTES, tile_bytes(load))


def prefetch(rewriter: Rewriter, axes: AxisAnalysis, load: tt.LoadOp, operands: list[SSAValue]) -> None:
    """`operands` stand for the load's pointers and mask. Of the threads that share a line, the first asks."""
    pointers, *mask = operands
    pack, words = load_width(axes, load), with_element(pointers.type, i32)
    line, size = min(LINE_BYTES, run_bytes(axes, load)), pack * step_of(pointers.type)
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

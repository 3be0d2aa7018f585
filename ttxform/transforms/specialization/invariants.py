"""Moves each A operand that a loop does not change to shared memory.

ptxas 12.8 can give the registers of such an operand to another value once the first trip's `wgmma` has read
them. Holding it in registers gained under 2% where it worked.
"""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.induction import is_invariant
from ttxform.dialects import scf, ttg
from ttxform.dialects.encodings import default_nvmma_encoding
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import producer
from ttxform.ir.walk import enclosing, find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.specialization.waits import Dot
from ttxform.transforms.ttx.reload_operands import hoist_invariant


def share_invariant_operands(root: Operation) -> None:
    buffers: dict[SSAValue, SSAValue] = {}
    for dot in find_all(root, Dot):
        loop = enclosing(dot, scf.ForOp)
        if not (loop and isinstance(dot.a.type, TensorType) and is_invariant(dot.a, loop)):
            continue
        conversion, rewriter = producer(dot.a, ttg.ConvertLayoutOp), Rewriter(dot)
        tile: Any = conversion.src if conversion else dot.a
        hoist_invariant(tile, loop)
        if tile not in buffers:
            element, dims = tile.type.element_type, tile.type.dims
            of = ttg.MemDescType(element, dims, default_nvmma_encoding(dims, (1, 0), bit_width(element)))
            buffers[tile] = rewriter.after_definition(tile).add(ttg.LocalAllocOp(tile, type=of))
        dot.operands[0] = buffers[tile]

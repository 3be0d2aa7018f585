"""Has each trip of a loop load a `wgmma`'s invariant A anew.

ptxas 12.8 can give the registers of such an operand to other values once the first trip has read them.
"""

from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.induction import is_invariant, slice_in
from ttxform.dialects import scf, ttg, ttng
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import default_nvmma_encoding
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import defining_op
from ttxform.ir.walk import enclosing, find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


def hoist_invariant(tile: SSAValue, loop: scf.ForOp) -> None:
    """Moves what the loop computes on the way to `tile` before it."""
    rewriter = Rewriter(loop)
    for value in slice_in(loop, [tile]):
        if loop.is_ancestor(op := defining_op(value)):
            rewriter.move_before(op, loop)


def _stored_before(loop: scf.ForOp, tile: Any) -> SSAValue:
    hoist_invariant(tile, loop)
    element, dims = tile.type.element_type, tile.type.dims
    encoding = default_nvmma_encoding(dims, (1, 0), bit_width(element), tile.type.encoding.cga)
    return Rewriter(loop).add(ttg.LocalAllocOp(tile, type=ttg.MemDescType(element, dims, encoding)))


@dataclass(frozen=True)
class ReloadOperands(Pass):
    """Keeps a `wgmma`'s invariant A in shared memory, since ptxas 12 may overwrite it in registers."""

    name = "ttx-reload-operands"

    def run(self, module: ModuleOp) -> None:
        buffers: dict[tuple[Operation, SSAValue], SSAValue] = {}
        for dot in find_all(module, ttng.WarpGroupDotOp):
            tile, loop = dot.a, enclosing(dot, scf.ForOp)
            if not (loop and isinstance(tile.type, TensorType) and is_invariant(tile, loop)):
                continue
            if any(isinstance(value.owner, ttg.LocalLoadOp) for value in slice_in(loop, [tile])):
                continue
            if (loop, tile) not in buffers:
                buffers[loop, tile] = _stored_before(loop, tile)
            dot.operands[0] = Rewriter(dot).add(ttg.LocalLoadOp(buffers[loop, tile], type=tile.type))

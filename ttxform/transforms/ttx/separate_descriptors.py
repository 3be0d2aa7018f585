"""Has each block compute its own `wgmma` descriptors for a slot of a ring.

If two loops read one slot, LLVM may compute its address once and widen it to a descriptor before each loop.
ptxas 12.8 then lets the second loop use the first one's descriptors, which do not exist if that had no trip.
A copy of the slot's number that LLVM cannot see through keeps the two apart. A constant address needs none:
LLVM computes it in each block.
"""

from dataclasses import dataclass
from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.clone import clone
from ttxform.ir.traits import WarpGroupDot
from ttxform.ir.types import i32
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.dead_code import erase_dead_code
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass

_Read = tuple[Operation, int]
"""A dot, and which of its operands."""


def _views(buffer: SSAValue) -> list[Any]:
    """The ops that lead to `buffer` from a ring, if the slot is chosen at run time."""
    views: list[Any] = []
    while isinstance(view := buffer.owner, ttg.MemDescViewOp):
        views.insert(0, view)
        if isinstance(view, ttg.MemDescIndexOp) and arith.constant_int(view.index) is None:
            return views
        buffer = view.operands[0]
    return []


def _opaque_copy(index: SSAValue, number: int) -> Operation:
    """The comment makes it unlike all others."""
    text = f"mov.b32 $0, $1; /* {number} */"
    return tt.ElementwiseInlineAsmOp(
        [index], type=[i32], asm_string=text, constraints="=r,r", packed_element=1, pure=True
    )


def _view_anew(reads: list[_Read], number: int) -> None:
    copies: dict[SSAValue, SSAValue] = {}
    for dot, position in reads:
        rewriter, views = Rewriter(dot), _views(dot.operands[position])
        if (index := views[0].index) not in copies:
            copies[index] = rewriter.add(_opaque_copy(index, number))
        rewriter.insert([clone(view, copies) for view in views if view.result not in copies])
        dot.operands[position] = copies[views[-1].result]


@dataclass(frozen=True)
class SeparateDescriptors(Pass):
    """Keeps two loops from sharing the `wgmma` descriptors of a slot, which ptxas 12.8 may miscompile."""

    name = "ttx-separate-descriptors"

    def run(self, module: ModuleOp) -> None:
        slots: dict[tuple[SSAValue, SSAValue], dict[Block | None, list[_Read]]] = {}
        for dot in (op for op in nested_ops(module) if op.has_trait(WarpGroupDot)):
            for position in (0, 1):
                if views := _views(dot.operands[position]):
                    blocks = slots.setdefault((views[0].src, views[0].index), {})
                    blocks.setdefault(dot.parent, []).append((dot, position))
        sharing = [reads for blocks in slots.values() if len(blocks) > 1 for reads in blocks.values()]
        for number, reads in enumerate(sharing):
            _view_anew(reads, number)
        if sharing:
            erase_dead_code(module)

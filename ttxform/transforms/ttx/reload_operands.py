"""Has each trip of a loop read a `wgmma`'s A from shared memory, where it would be held in registers.

ptxas 12 can overwrite those: see `nvidia/mma/held_operands.py`. This runs last, so that no pass undoes it.
"""

from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import scf, ttg, ttng
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import enclosing, find_all, follows, holder_in
from ttxform.rewrite.dead_code import erase_dead_code
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.nvidia.mma.held_operands import (
    buffer_type,
    held_operand_dots,
    share_invariant_operands,
)


def _keep_until_complete(dot: Operation, store: ttg.LocalAllocOp) -> None:
    """The last trip's dot may outlive its loop, so the waits behind the loop keep the buffer allocated."""
    buffer: SSAValue = store.result
    loop: Any = enclosing(dot, scf.LoopOp)
    outermost: Any = holder_in(store.parent, dot)
    waits = [x for x in find_all(outermost, ttng.WarpGroupDotWaitOp) if follows(x, loop)]
    behind = outermost.next_op
    while behind and not isinstance(behind, ttng.WarpGroupDotWaitOp):
        behind = behind.next_op
    for wait in (*waits, *filter(None, [behind])):
        if buffer not in wait.inputs:
            rewriter = Rewriter(wait)
            longer = rewriter.insert(ttng.WarpGroupDotWaitOp([*wait.inputs, buffer], pendings=wait.pendings))
            longer.warpGroupLocal = wait.warpGroupLocal
            rewriter.replace_with(wait, *longer.outputs[:-1])


@dataclass(frozen=True)
class ReloadOperands(Pass):
    """Keeps a `wgmma`'s invariant A in shared memory, since ptxas 12 may overwrite it in registers."""

    name = "ttx-reload-operands"

    def run(self, module: ModuleOp) -> None:
        stores = share_invariant_operands(module)
        for store in dict.fromkeys(stores.values()):
            Rewriter(store).after(store).insert(ttng.FenceAsyncSharedOp(bCluster=False))
        for dot, store in stores.items():
            if dot.isAsync:
                _keep_until_complete(dot, store)
        # An A that only some trips change takes the way through shared memory in all of them.
        for dot, _ in held_operand_dots(module):
            tile: Any = dot.a
            add = Rewriter(dot).add
            buffer = add(ttg.LocalAllocOp(tile, type=buffer_type(tile.type)))
            dot.operands[0] = add(ttg.LocalLoadOp(buffer, type=tile.type))
        if stores:
            erase_dead_code(module)

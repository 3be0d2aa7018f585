from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import DotOperandEncoding
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.types import dims_of
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, enclosing, find_all, holder_in
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.sinking import sink_conversions_past_deallocs
from ttxform.transforms.amd.prologue import move_up_prologue_loads
from ttxform.transforms.base import Pass

_LARGE_TILE, _LARGE_K = 128, 64


def _sink_into_loop(op: ttg.ConvertLayoutOp, rewriter: Rewriter) -> None:
    """An operand of a dot takes many registers, so it is made where it is used."""
    using = users(op.result)
    if not isinstance(op.result.type.encoding, DotOperandEncoding) or len(using) != 1:
        return
    if enclosing(using[0], scf.ForOp) is not enclosing(op, scf.ForOp):
        rewriter.move_before(op, using[0])


def _sink_second_load(loop: scf.ForOp, rewriter: Rewriter) -> None:
    """In a large matmul, the second global load goes between the LDS reads and the dot."""
    ops = block_ops(loop.body)
    loads, dots = ([op for op in ops if isinstance(op, kind)] for kind in (tt.LoadOp, tt.DotOp))
    if len(loads) != 2 or len(dots) != 1 or len(find_all(loop, (tt.LoadOp, tt.DotOp))) != 3:
        return
    a, b = (dims_of(load.results[0].type) for load in loads)
    if len(a) != 2 or len(b) != 2 or min(a[0], b[1]) < _LARGE_TILE or a[1] < _LARGE_K:
        return
    passed = ops[ops.index(loads[1]) + 1 : ops.index(dots[0]) + 1]
    is_needed = any(holder_in(loop.body, user) in passed for user in users(loads[1].results[0]))
    writes = any(effects_of(op) & (Effect.WRITE_GLOBAL | Effect.OTHER) for op in passed)
    if passed and not is_needed and not writes:
        rewriter.move_before(loads[1], dots[0])


@dataclass(frozen=True)
class ReorderInstructions(Pass):
    """Triton 3.6's order for AMD: conversions late, transposes and prologue loads early."""

    name = "tritonamdgpu-reorder-instructions"

    def run(self, module: ModuleOp) -> None:
        rewriter, conversions = Rewriter(module), find_all(module, ttg.ConvertLayoutOp)
        for conversion in conversions:
            _sink_into_loop(conversion, rewriter)
        for block in dict.fromkeys(op.parent for op in conversions if op.parent):
            sink_conversions_past_deallocs(block, rewriter)
        for transpose in find_all(module, (tt.TransOp, ttg.MemDescTransOp)):
            if isinstance(source := transpose.operands[0].owner, Operation):
                rewriter.move_after(transpose, source)
        move_up_prologue_loads(module)
        for loop in find_all(module, scf.ForOp):
            _sink_second_load(loop, rewriter)

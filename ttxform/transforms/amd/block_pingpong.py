from dataclasses import dataclass

from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import AMDMfmaEncoding
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import dims_of, encoding_of
from ttxform.ir.walk import find_all, nested_ops
from ttxform.transforms.amd.waits import settle_waits
from ttxform.transforms.base import Pass


def _arrange(loop: scf.ForOp, stages: int) -> None:
    ops = nested_ops(loop)
    dots = [op for op in ops if isinstance(op, tt.AnyDotOp) and len(dims_of(op.results[0].type)) == 2]
    # Only what an earlier trip has put in LDS can be read while the other warp multiplies.
    reads = [op for op in ops if isinstance(op, ttg.LocalLoadOp) and op.src in loop.iter_args]
    if not dots or any(isinstance(op, scf.LoopOp) or op.dialect_name() == "rocdl" for op in ops):
        return
    from ttxform.transforms.amd.pingpong import chained, copies, registers

    dot, eight_warps = dots[0], threads_of(loop).warps == 8
    plain = [op for op in dots if isinstance(op, tt.DotOp)]
    if len(dots) == len(plain) == 2 and stages == 4:
        chained.two_dots(loop, plain)
    elif len(dots) > 1 or len(reads) < 2 or dot.parent is not loop.body:
        return
    elif not any(isinstance(op, ttg.AsyncCopyGlobalToLocalOp) for op in ops):
        if plain:
            registers.through_registers(loop, plain[0], reads, stages)
    elif not eight_warps or not isinstance(encoding_of(dot.results[0].type), AMDMfmaEncoding):
        return
    elif plain and stages == 3:
        copies.three_stages(loop, plain[0], [read for read in reads if read.parent is loop.body])
    elif isinstance(dot, tt.DotScaledOp) and stages == 2:
        copies.scaled(loop, dot)


@dataclass(frozen=True)
class BlockPingpong(Pass):
    """Cuts a pipelined loop into segments, so that one warp multiplies while its neighbour moves data."""

    name = "tritonamdgpu-block-pingpong"
    num_stages: int = 3

    def run(self, module: ModuleOp) -> None:
        for loop in find_all(module, scf.ForOp) if self.num_stages > 1 else ():
            _arrange(loop, self.num_stages)
        settle_waits(module)

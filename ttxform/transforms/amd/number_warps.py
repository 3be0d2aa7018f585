"""Numbers the warps of a Gluon kernel, which AMD's lowering expects to find done."""

from dataclasses import dataclass

from xdsl.ir import Block, Region

from ttxform.dialects import ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import Threads
from ttxform.ir.constants import int_attr
from ttxform.ir.values import types_of
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass


def _add_idle_partitions(op: ttg.WarpSpecializeOp, workers: int) -> None:
    while missing := workers - sum(op.partitionNumWarps):
        idle = Block([ttg.WarpReturnOp()], arg_types=types_of(op.partitions.operands))
        op.partitions.add_region(Region(idle))
        op.partitionNumWarps = (*op.partitionNumWarps, 1 << missing.bit_length() - 1)
        if op.requestedRegisters:
            op.requestedRegisters = (*op.requestedRegisters, min(op.requestedRegisters))


@dataclass(frozen=True)
class NumberWarps(Pass):
    """Records how many warps a kernel has in all, and with which each partition starts, the largest first."""

    name = "ttx-amd-number-warps"

    def run(self, module: ModuleOp) -> None:
        specialized, own = find_all(module, ttg.WarpSpecializeOp), Threads().inside(module, module.body).warps
        workers = max((op.worker_warps for op in specialized), default=0)
        for op in specialized:
            _add_idle_partitions(op, workers)
            counts = list(enumerate(op.partitionNumWarps))
            op.warpGroupStartIds = tuple(
                own + sum(size for other, size in counts if (-size, other) < (-count, index))
                for index, count in counts
            )
        module.attributes["ttg.total-num-warps"] = int_attr(own + workers)

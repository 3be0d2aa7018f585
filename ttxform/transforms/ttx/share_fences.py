"""Orders a whole tensor of atomics with two fences.

`tl.atomic_add` is acquire-release unless told otherwise, and Triton then fences each of a thread's
instructions. The elements have no order among themselves, so a fence before all and one after all make
the same release and acquire patterns in PTX's memory model.
"""

from dataclasses import dataclass

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.divergence import divergent_around
from ttxform.cost.accesses import access_of
from ttxform.cost.registers import held_elements
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of, threads_of
from ttxform.ir.types import i32
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose


def _fence(scope: str) -> tt.ElementwiseInlineAsmOp:
    text = f"fence.acq_rel.{scope};"
    return tt.ElementwiseInlineAsmOp(
        [], type=[i32], asm_string=text, constraints="=r", packed_element=1, pure=False
    )


def _barrier() -> ttg.BarrierOp:
    """A CTA barrier, as Triton orders the whole program's accesses around such an atomic."""
    return ttg.BarrierOp(addrSpace=ttg.BARRIER_SPACE_SETS["all"])


@dataclass(frozen=True)
class ShareFences(Pass):
    """Puts one fence before a tensor of acquire-release atomics and one after it, on NVIDIA."""

    name = "ttx-share-fences"

    def run(self, module: ModuleOp) -> None:
        atomics = [op for op in find_all(module, tt.AtomicRMWOp) if op.sem == "acq_rel"]
        atomics = [op for op in atomics if held_elements(op.ptr) > 1 and not divergent_around(op)]
        if not atomics:
            return
        axes = AxisAnalysis(module, Mode.TRITON)
        for op in atomics:
            count = held_elements(op.ptr) // access_of(op, target_of(op)).width(axes)
            illegal = "" if threads_of(op).ctas == 1 else "a barrier orders only one CTA of the cluster"
            if choose("share-fences", op, illegal=illegal, instructions=count):
                op.sem = "relaxed"
                Rewriter(op).insert([_barrier(), _fence(op.scope)])
                Rewriter(op).after(op).insert([_fence(op.scope), _barrier()])

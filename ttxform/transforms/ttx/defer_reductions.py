"""Moves the communication of a reduction that a loop accumulates to after the loop.

Run it once layouts are final: the axis is cut to suit the operand's encoding.
"""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import DistributedEncoding
from ttxform.rewrite.barriers import order_without
from ttxform.rewrite.loops import known_trips
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.ttgir.accumulation import accumulations
from ttxform.transforms.ttgir.partial_reduction import defer, reduced, regrouped, runs_of


@dataclass(frozen=True)
class DeferReductions(Pass):
    """Accumulates reductions per thread in loops, on any axis, and communicates once afterwards."""

    name = "ttx-defer-reductions"

    def run(self, module: ModuleOp) -> None:
        for found in accumulations(module):
            source, axis = found.source, found.reduce.axis
            if not isinstance(source.type.encoding, DistributedEncoding):
                continue
            runs = runs_of(source.type, axis)
            if all(run.in_registers for run in runs):
                continue
            crosses = found.rescale and found.conversions
            illegal = "the rescaling factor would cross threads in every iteration" if crosses else ""
            if not choose("defer-reductions", found.reduce, illegal=illegal, trips=known_trips(found.loop)):
                continue
            order_without([found.reduce, *found.conversions], found.loop)
            local = source
            if any(run.in_registers for run in runs):
                rewriter = Rewriter(found.reduce)
                local = reduced(
                    rewriter, found.reduce, regrouped(rewriter, source, axis, runs), source.type.rank
                )
            defer(found, local)

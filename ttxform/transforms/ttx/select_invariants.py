"""Takes the carried values that Triton's pipeliners mishandle out of a loop's arguments.

AMD's gives the wrong one of the two values in a loop with fewer trips than stages. Both vendors' can crash if
a load's address depends on one.
"""

from dataclasses import dataclass

from ttxform.analysis.carried_invariants import carried_invariants
from ttxform.dialects import arith, scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.slots import drop_values
from ttxform.transforms.base import Pass


def _select(loop: scf.ForOp, slots: list[int]) -> None:
    before, inside = Rewriter(loop), Rewriter(loop).at_start(loop.body, loop.location)
    less = "ult" if loop.unsignedCmp else "slt"
    for slot in slots:
        initial, later = loop.initArgs[slot], loop.yield_op.operands[slot]
        for rewriter, old, reached in (
            (inside, loop.iter_args[slot], loop.induction_var),
            (before, loop.results[slot], loop.upperBound),
        ):
            if old.first_use is not None:
                has_run = rewriter.add(arith.CmpIOp(loop.lowerBound, reached, predicate=less))
                rewriter.replace_all_uses_with(old, rewriter.add(arith.SelectOp(has_run, later, initial)))
    drop_values(loop.results[slot] for slot in slots)


@dataclass(frozen=True)
class SelectInvariants(Pass):
    """Replaces a flag that a pipelined loop carries by a test of its induction variable."""

    name = "ttx-select-invariants"
    only_for_loads: bool = False

    def run(self, module: ModuleOp) -> None:
        for loop in find_all(module, scf.ForOp):
            if slots := carried_invariants(loop, self.only_for_loads):
                _select(loop, slots)

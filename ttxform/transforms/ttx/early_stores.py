"""Stores a large tensor before the reductions that follow its definition, not after them.

ptxas moves no store across a barrier, so a thread would hold the tensor, its addresses and its
masks through every reduction. With 1,024 threads that spills.
"""

from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.barriers import holds_barrier
from ttxform.analysis.memory import Overlaps
from ttxform.cost.registers import held_words
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import is_effect_free
from ttxform.ir.walk import find_all
from ttxform.rewrite.barriers import order_arrivals
from ttxform.rewrite.hoisting import steps_to
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose

_WINDOW = 256
"""Ops before the store, which keeps the search linear."""


def _ops_since_value(store: tt.StoreOp) -> list[Operation]:
    """Those that the store could pass, in program order."""
    passed: list[Operation] = []
    op = store.prev_op
    while op and op is not store.value.owner and is_effect_free(op) and len(passed) < _WINDOW:
        passed.append(op)
        op = op.prev_op
    return passed[::-1]


def _hoist(store: tt.StoreOp, overlaps: Overlaps) -> None:
    passed = _ops_since_value(store)
    first = next((n for n, op in enumerate(passed) if isinstance(op, tt.ReduceOp)), None)
    if first is None or (steps := steps_to(store.operands, set(passed[first:]))) is None:
        return
    if not choose("early-stores", store, registers=held_words(store.value.type)):
        return
    # A kernel that works in place may count on the reduction's barrier between its loads and the store.
    if any(map(holds_barrier, passed[first:])):
        order_arrivals([store], passed[first], overlaps)
    for op in (*steps, store):
        Rewriter(store).move_before(op, passed[first])


@dataclass(frozen=True)
class EarlyStores(Pass):
    """Moves the store of a tensor that fills many registers above the reductions before it."""

    name = "ttx-early-stores"

    def run(self, module: ModuleOp) -> None:
        overlaps = Overlaps()
        for store in find_all(module, tt.StoreOp):
            _hoist(store, overlaps)

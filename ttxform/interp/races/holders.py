"""Which threads make the access to each element of a tensor.

A thread is numbered by its lane, then its warp, then its CTA. Of the threads that hold copies of one
element the first alone stores it, but all load it. A load counts only in the warps whose copy can reach
an effect: `store(p, load(p) + 1)` on a scalar is no race, as the other warps' sums are thrown away.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue
from xdsl.traits import IsTerminator

from ttxform.analysis.barriers import synchronizes
from ttxform.analysis.flow import receivers_in
from ttxform.dialects.encodings import is_distributed, layout_of
from ttxform.dialects.threads import Threads, threads_of
from ttxform.interp.numbers import Value
from ttxform.ir.control_flow import RegionFlowOp, edges_from
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import IsolatedFromAbove
from ttxform.ir.types import TensorType
from ttxform.ir.walk import nested_ops
from ttxform.linear import log2

_ALL_WARPS = -1


class Holders(NamedTuple):
    first: Value
    """For each element in row-major order, the first thread that holds it."""
    copies: int
    """The bits of a warp's number that may be set as well, for another holder."""
    threads: Threads


def _laid_out(op: Operation) -> Iterator[TensorType]:
    for value in (*op.operands, *op.results):
        if is_distributed(value.type):
            yield value.type


def _copy_bits(tensor: TensorType | None, threads: Threads) -> int:
    if tensor is None:
        return max(threads.warps, 1) * threads.ctas - 1
    layout = layout_of(tensor)
    return layout.replicating_bits("warp") | layout.replicating_bits("block") << len(layout.warp)


@lru_cache(maxsize=64)
def _first_threads(tensor: TensorType) -> Value:
    layout = layout_of(tensor)
    first = np.zeros(1, np.int32)
    for bit in range(log2(tensor.size)):
        thread = (layout.span.solve(1 << bit) or 0) >> len(layout.register)
        first = np.concatenate([first, first ^ thread])
    return first


def holders_of(op: Operation, size: int) -> Holders:
    """For an access to `size` elements. One without a layout is made as a scalar's is."""
    tensor = next((tensor for tensor in _laid_out(op) if tensor.size == size), None)
    threads = threads_of(op)
    first = np.zeros(size, np.int32) if tensor is None else _first_threads(tensor)
    return Holders(first, _copy_bits(tensor, threads), threads)


class Demand:
    """Which warps' copies of a value can reach an effect, as the bits that their numbers may have."""

    def __init__(self, module: Operation) -> None:
        self._receivers = receivers_in(nested_ops(module))

    def of_results(self, op: Operation) -> int:
        bits, seen = 0, set[SSAValue](op.results)
        pending = list[SSAValue](op.results)
        while pending and bits != _ALL_WARPS:
            value = pending.pop()
            reached = list(self._receivers.get(value, ()))
            for user in (user for use in value.uses for user in _affected(use.operation, use.index)):
                bits |= _own_demand(user)
                reached += user.results
            pending += [new for new in reached if new not in seen]
            seen.update(reached)
        return bits


def _affected(user: Operation, index: int) -> list[Operation]:
    """The ops that depend on an operand. A condition or a bound steers all that is under it."""
    holder = user if user.regions else user.parent_op()
    edges = edges_from(user)
    # Successors are not followed, and a partition numbers its warps afresh.
    if not edges or holder is None or user.successors or user.has_trait(IsolatedFromAbove):
        return [user]
    return [] if index >= edges[0].start else [holder, *_steered(holder)]


def _steered(op: Operation) -> list[Operation]:
    return [inner for inner in nested_ops(op) if not inner.has_trait(IsTerminator)]


def _own_demand(op: Operation) -> int:
    if isinstance(op, RegionFlowOp) and not op.has_trait(IsTerminator):
        return 0
    effects = effects_of(op)
    if synchronizes(op) or op.has_trait(IsTerminator) or effects & ~Effect.GLOBAL & ~Effect.READS:
        return _ALL_WARPS
    return ~_copy_bits(next(_laid_out(op), None), threads_of(op)) if effects & Effect.WRITE_GLOBAL else 0

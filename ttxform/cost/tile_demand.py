"""What the code around one tile of TTGIR costs, in its present layouts or with one layout for the tile."""

from collections import Counter
from collections.abc import Collection
from functools import cache
from math import ceil, hypot, prod

from xdsl.ir import Attribute, Operation

from ttxform.analysis.axis import AxisAnalysis
from ttxform.cost.accesses import access_of
from ttxform.cost.demand import (
    SCHEDULERS,
    Demand,
    access_demand,
    combining_demand,
    element_instructions,
    op_demand,
)
from ttxform.cost.transactions import proved_spacing
from ttxform.cost.work import LOOP_TRIPS
from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.encodings import layout_of
from ttxform.dialects.threads import target_of, threads_of
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import TensorType, i1
from ttxform.ir.walk import ancestors
from ttxform.linear import LinearLayout
from ttxform.rewrite.loops import known_trips

ACCESSES = (tt.LoadOp, tt.StoreOp, tt.AtomicRMWOp)


def broadcasts_to(dims: tuple[int, ...], tile: tuple[int, ...]) -> bool:
    return len(dims) == len(tile) and all(a in (1, b) for a, b in zip(dims, tile))


def busy_cycles(demand: Demand) -> float:
    """With enough programs to hide all waiting. The busiest unit sets the pace, but overlap is imperfect."""
    return hypot(demand.issue, demand.l1, demand.l2, demand.dram)


def _runs(op: Operation) -> int:
    loops = (outer for outer in ancestors(op) if isinstance(outer, scf.LoopOp))
    return prod((isinstance(x, scf.ForOp) and known_trips(x)) or LOOP_TRIPS for x in loops)


class TileDemand:
    """`moving` are the accesses that would get the layout. Along `minor`, masks end the tile at `length`."""

    def __init__(
        self,
        ops: list[Operation],
        axes: AxisAnalysis,
        moving: Collection[Operation],
        dims: tuple[int, ...],
        minor: int,
        length: int,
    ) -> None:
        self._dims, self._minor, self._length, self._moving = dims, minor, length, moving
        self._warps, self._work = threads_of(ops[0]).warps, Counter[TensorType]()
        self._reductions = [(op, _runs(op)) for op in ops if isinstance(op, tt.ReduceOp)]
        self._conversions = [
            (op.src.type, op_demand(op, self._warps, 1, True), _runs(op))
            for op in ops
            if isinstance(op, ttg.ConvertLayoutOp)
        ]
        self._accesses = []
        for op in ops:
            if isinstance(op, ACCESSES) and isinstance(op.ptr.type, TensorType):
                access = access_of(op, target_of(op))
                spacings = tuple(proved_spacing(axis, access.element_bytes) for axis in axes[op.ptr].axes)
                self._accesses.append((access, access.widths(axes), spacings, _runs(op)))
            elif (
                op.has_trait(Elementwise)
                and op.results
                and isinstance(tensor := op.results[0].type, TensorType)
            ):
                self._work[tensor.with_element(i1)] += round(element_instructions(op)) * _runs(op)

    def _live(self, layout: LinearLayout) -> float:
        """The share of the registers that are not masked off in all threads."""
        extent, minor = self._dims[self._minor], self._minor
        if self._length == extent or not broadcasts_to(layout.shape, self._dims) or layout.shape[minor] == 1:
            return 1
        span = 2 * max(layout.coordinates(basis)[minor] for basis in (*layout.lane, *layout.warp)) or 1
        return min(1, ceil(self._length / span) * span / extent)

    def total(self, encoding: Attribute | None = None) -> Demand:
        def moves(tensor: TensorType) -> bool:
            return encoding is not None and broadcasts_to(tensor.dims, self._dims)

        @cache
        def layout(tensor: TensorType) -> LinearLayout:
            return layout_of(tensor.with_encoding(encoding) if moves(tensor) else tensor)

        work = sum(n * layout(x).distinct_registers * self._live(layout(x)) for x, n in self._work.items())
        total, used = Demand(work * self._warps / SCHEDULERS), self._length / self._dims[self._minor]
        for access, widths, spacings, count in self._accesses:
            held = layout(access.tensor) if access.op in self._moving else layout_of(access.tensor)
            dim = held.register_order[0]
            width = min(held.contiguity_per_thread[dim], widths[dim])
            found = access_demand(access, width, spacings, access.tensor.dims == self._dims, layout=held)
            total = total.plus(found._replace(issue=found.issue * self._live(held) / used), count * used)
        for op, count in self._reductions:
            total = total.plus(combining_demand(op, layout(op.srcs[0].type), self._warps), count)
        for tensor, found, count in self._conversions:
            total = total.plus(found, count * (not moves(tensor)))
        return total

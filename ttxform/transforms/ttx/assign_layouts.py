"""`--ttx-assign-layouts`: the layout optimizer, with the layouts of memory accesses open as well."""

from dataclasses import dataclass
from functools import cache
from math import prod

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis, AxisInfo
from ttxform.analysis.versions import is_rare
from ttxform.cost.accesses import access_of
from ttxform.cost.transactions import LINE_BYTES, SECTOR_BYTES, Spacing, proved_spacing, traffic
from ttxform.cost.work import INSTRUCTION, SLOW_INSTRUCTION
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import layout_of
from ttxform.dialects.threads import target_of, threads_of
from ttxform.ir.types import TensorType, dims_of
from ttxform.ir.values import producer
from ttxform.ir.walk import find_all, nested_ops
from ttxform.linear import LinearLayout
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.layouts.optimize import functions_with_conversions, optimize_layouts
from ttxform.transforms.layouts.problem import Placement, Table
from ttxform.transforms.ttx.relaying import keeping_order

_PROHIBITIVE = 1 << 60


@dataclass(frozen=True)
class AssignLayouts(Pass):
    """Also lays out loads, stores and atomics anew, where conversions cost more than they save."""

    name = "ttx-assign-layouts"
    only_for_atomics: bool = False
    """Opens only the atomics that need a conversion, and contiguous loads of their shape."""

    def _is_taken(self, function: Operation) -> bool:
        if not self.only_for_atomics:
            return bool(choose("assign-layouts", function))
        atomics, dots = _converting_atomics(function), len(find_all(function, tt.AnyDotOp))
        return bool(atomics and choose("layouts-for-atomics", atomics[0], dots=dots))

    def run(self, module: ModuleOp) -> None:
        if functions := list(filter(self._is_taken, functions_with_conversions(module))):
            axes = AxisAnalysis(module)
            for function in functions:
                opened = _around_atomics(function, axes) if self.only_for_atomics else nested_ops(function)
                with keeping_order(function):
                    optimize_layouts(
                        function, access_prices={op: _access_prices(axes, op) for op in opened}.get
                    )


def _converting_atomics(function: Operation) -> list[tt.AtomicRMWOp]:
    """Those with an element for each thread. A smaller one is cheap to convert for."""
    return [
        op
        for op in find_all(function, tt.AtomicRMWOp)
        if any(producer(x, ttg.ConvertLayoutOp) for x in op.operands)
        and prod(dims_of(op.ptr.type)) >= threads_of(op).per_cta
        and not is_rare(op)
    ]


def _around_atomics(function: Operation, axes: AxisAnalysis) -> list[Operation]:
    """The price of a load whose contiguity is not proved is a guess, which has cost a kernel 3x."""
    atomics = _converting_atomics(function)
    shapes = {dims_of(op.ptr.type) for op in atomics}
    loads = [op for op in find_all(function, tt.LoadOp) if dims_of(op.ptr.type) in shapes]
    return [*atomics, *(op for op in loads if max(axes[op.ptr].contiguity) > 1)]


def _access_prices(axes: AxisAnalysis, op: Operation) -> Table | None:
    if not isinstance(op, tt.PointerAccessOp) or not isinstance(pointers := op.ptr.type, TensorType):
        return None
    access = access_of(op, target_of(op))
    widest = access.widths(axes)
    return _table(layout_of(pointers), axes[op.ptr], widest, access.element_bytes, isinstance(op, tt.LoadOp))


@cache
def _table(coalesced: LinearLayout, info: AxisInfo, widest: tuple[int, ...], size: int, loads: bool) -> Table:
    """Prices an access of elements of `size` bytes by the mean of its proved and its likely traffic.

    Addresses that cannot be proved contiguous often are, as with a stride that is 1 at run time.
    """
    proved, inner = tuple(proved_spacing(axis, size) for axis in info.axes), coalesced.memory_order[0]
    whole = Spacing(coalesced.shape[inner], size)
    likely = tuple(whole if d == inner and x.run < whole.run else x for d, x in enumerate(proved))

    def counts(layout: LinearLayout, spacings: tuple[Spacing, ...]) -> tuple[int, int, int]:
        dim = layout.register_order[0]
        width = min(layout.contiguity_per_thread[dim], widest[dim])
        sectors, lines = (traffic(layout, spacings, width, size, n) for n in (SECTOR_BYTES, LINE_BYTES))
        return sectors.instructions, sectors.transactions, lines.transactions

    _, old_sectors, old_lines = counts(coalesced, likely)

    def price(made: Placement) -> int:
        layout = made.needs[0].layout.linear_layout(coalesced.shape)
        instructions, sectors, lines = counts(layout, likely)
        # Beyond this the prices are too low: matmuls that stored straight from their accumulator's layout,
        # half a sector at a time, ran at 0.55 to 0.99 of their speed on an H200.
        if sectors > old_sectors or lines > 2 * old_lines:
            return _PROHIBITIVE
        touched = sectors + lines + sum(counts(layout, proved)[1:])
        # Writes pass through the L1 cache, so it does not merge the parts of a sector.
        return instructions * SLOW_INSTRUCTION + touched * INSTRUCTION * (1 if loads else 2)

    return Table(price)

"""`--ttx-assign-layouts`: the layout optimizer, with the layouts of memory accesses open as well."""

from dataclasses import dataclass
from functools import cache, partial

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis, pointee_bits
from ttxform.analysis.memory import Earlier, Overlaps, accesses_global, conflicts_before, in_one_thread
from ttxform.cost.transactions import Access, access_price, stays_coalesced, widest_access
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import layout_of
from ttxform.ir.types import TensorType
from ttxform.ir.walk import nested_ops
from ttxform.linear import LinearLayout
from ttxform.rewrite.barriers import separate
from ttxform.transforms.base import Pass
from ttxform.transforms.layouts.optimize import functions_with_conversions, optimize_layouts
from ttxform.transforms.layouts.problem import Placement, Table

_PROHIBITIVE = 1 << 60


@dataclass(frozen=True)
class AssignLayouts(Pass):
    """Also lays out loads, stores and atomics anew, where conversions cost more than they save."""

    name = "ttx-assign-layouts"

    def run(self, module: ModuleOp) -> None:
        if functions := functions_with_conversions(module):
            prices = partial(_access_prices, AxisAnalysis(module))
            for function in functions:
                unordered = _unordered(function)
                optimize_layouts(function, access_prices=prices)
                for access, conflicts in _unordered(function).items():
                    known = {earlier.access for earlier in unordered.get(access, ())}
                    if lost := [earlier for earlier in conflicts if earlier.access not in known]:
                        separate(access, lost)


def _unordered(function: Operation) -> dict[Operation, list[Earlier]]:
    """For each access, those before it that neither a barrier nor a single thread orders."""
    overlaps = Overlaps()
    return {
        access: [
            x
            for x in conflicts_before(access)
            if x.access and not in_one_thread(x.access, access, overlaps.between(x.access, access, x.loop))
        ]
        for access in filter(accesses_global, nested_ops(function))
    }


def _access_prices(axes: AxisAnalysis, op: Operation) -> Table | None:
    if not isinstance(op, tt.PointerAccessOp) or not isinstance(pointers := op.ptr.type, TensorType):
        return None
    most, mask = widest_access(op, pointers), op.access_mask
    widest = tuple(
        min(most, axes.alignment(op.ptr, dim), most if mask is None else axes.mask_alignment(mask, dim))
        for dim in range(pointers.rank)
    )
    access = Access(
        axes[op.ptr],
        max(1, pointee_bits(pointers) // 8),
        widest,
        likely_contiguous=layout_of(pointers).memory_order[0],
        writes=not isinstance(op, tt.LoadOp),
    )
    return _table(access, layout_of(pointers))


@cache
def _table(access: Access, coalesced: LinearLayout) -> Table:
    def price(made: Placement) -> int:
        layout = made.needs[0].layout.linear_layout(coalesced.shape)
        return access_price(access, layout) if stays_coalesced(access, coalesced, layout) else _PROHIBITIVE

    return Table(price)

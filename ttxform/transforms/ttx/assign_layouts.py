"""`--ttx-assign-layouts`: the layout optimizer, with the layouts of memory accesses open as well."""

from dataclasses import dataclass
from functools import cache, partial

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis, pointee_bits
from ttxform.cost.transactions import Access, access_price, stays_coalesced, widest_access
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import layout_of
from ttxform.ir.types import TensorType
from ttxform.linear import LinearLayout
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
                optimize_layouts(function, access_prices=prices)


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

"""Cuts off the part of a tile that no store can reach.

When Triton specializes a size to 1, a kernel that tiles it by 16 still computes 16 columns and masks 15.
"""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.dimensions import DimensionGroup, DimensionGroups
from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.types import dims_of
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass
from ttxform.transforms.ttx.resize import group_ranges, resize
from ttxform.transforms.ttx.tiles import edges


def _limits(store: tt.StoreOp) -> list[int]:
    """The constant bounds in the mask that leave out half of some dimension."""
    bounds = [(arith.constant_int(edge.above), edge.slack) for edge in edges(store)]
    longest = max(dims_of(store.ptr.type), default=1)
    return [
        bound + slack for bound, slack in bounds if bound is not None and 0 < 2 * (bound + slack) <= longest
    ]


def _is_idle_from(start: int, group: DimensionGroup, function: tt.FuncOp, effects: list[Operation]) -> bool:
    beyond: dict[SSAValue, Interval] = {
        op.result: Interval(op.start + start, op.end - 1) for op in group_ranges(group)
    }
    ranges = RangeAnalysis(function, trust_indices=True, given=beyond)
    for op in effects:
        if count := max(len(group.dims_in(operand)) for operand in op.operands):
            mask = op.access_mask if isinstance(op, tt.PointerAccessOp) else None
            if count > 1 or mask is None or ranges.truth(mask, op) is not False:
                return False
    return True


def _shrink(function: tt.FuncOp) -> bool:
    ops = nested_ops(function)
    stores = [(op, limits) for op in ops if isinstance(op, tt.StoreOp) and (limits := _limits(op))]
    if not stores or any(getattr(op.ptr.type, "encoding", None) for op, _ in stores):
        return False
    groups, tried, changed = DimensionGroups(function), set(), False
    effects = [op for op in ops if op.operands and not op.regions and effects_of(op) & Effect.WRITES]
    for store, limits in stores:
        for dim in range(len(dims_of(store.ptr.type))):
            group = groups[store.ptr, dim]
            for extent in sorted({1 << (limit - 1).bit_length() for limit in limits}):
                if group.mixed or extent >= group.extent or (group, extent) in tried:
                    continue
                tried.add((group, extent))
                if _is_idle_from(extent, group, function, effects):
                    resize(group, extent)
                    changed = True
    return changed


@dataclass(frozen=True)
class ShrinkTiles(Pass):
    """Shortens a dimension of a tile if every store masks its end off."""

    name = "ttx-shrink-tiles"

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            if _shrink(function):
                apply_patterns(function)

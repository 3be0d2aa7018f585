"""Keeps the order that Triton's build of a kernel gives to its accesses, where ours might not.

A kernel can count on a thread reading back what it stored itself, or on the barrier inside a reduction or
a layout conversion. Both follow from layouts. So wherever ours may differ, a barrier separates the accesses
that could meet at one address. An access has *moved* if its note from `ttx-note-layouts` no longer holds.
`ttx-drop-barriers` removes those that the final layouts make needless.
"""

from dataclasses import dataclass
from functools import cached_property

from xdsl.ir import Attribute, Operation

from ttxform.analysis.axis import Mode
from ttxform.analysis.barriers import EXCHANGES
from ttxform.analysis.divergence import divergent_around
from ttxform.analysis.flow import backward_slice
from ttxform.analysis.memory import (
    Earlier,
    Overlap,
    Overlaps,
    accesses_global,
    by_first_thread,
    conflicts_before,
    is_write,
)
from ttxform.analysis.pipelining import pipelined_loops
from ttxform.analysis.versions import DISJOINT, version_of
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import is_effect_free
from ttxform.ir.traits import moved_elements
from ttxform.ir.types import dims_of
from ttxform.ir.walk import ancestors, enclosing, find_all, nested_ops
from ttxform.rewrite.barriers import add_barrier, separate
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.ttx.predicted_layouts import NOTED_LAYOUT, PredictingPass, Prediction


def _may_synchronize(op: Operation) -> bool:
    """Whether the layouts decide if `op` holds a barrier."""
    return isinstance(op, (*EXCHANGES, tt.AnyDotOp))


def _takes_barriers(access: Operation) -> bool:
    """Whether all threads reach `access`, which in a combiner or a specialized loop only some do."""
    return not any(
        isinstance(op, tt.CombiningOp | tt.MapElementwiseOp) or "tt.warp_specialize" in op.attributes
        for op in ancestors(access)
    )


def _may_read_back(first: Operation, second: Operation) -> bool:
    """Whether a tile is stored, and then one of its shape and type is loaded."""
    tiles = isinstance(first, tt.StoreOp) and isinstance(second, tt.LoadOp) and dims_of(first.ptr.type)
    return bool(tiles) and first.operands[0].type == second.operands[0].type


def _guarded_apart(first: Operation, second: Operation, loop: Operation | None) -> bool:
    """Whether they are a load and a store in one run of a loop whose guard rules out that they meet."""
    return is_write(first) != is_write(second) and any(
        DISJOINT in op.attributes and op.is_ancestor(first) and op.is_ancestor(loop or first)
        for op in ancestors(second)
    )


class _Orderer:
    def __init__(self, module: ModuleOp, settings: "OrderAccesses") -> None:
        self._module, self._settings, self._overlaps = module, settings, Overlaps()
        self._noted: dict[Operation, Attribute | None] = {
            op: op.attributes.pop(NOTED_LAYOUT, None)
            for op in find_all(module, tt.PointerAccessOp)
            if dims_of(op.ptr.type)
        }
        self._pipelined = pipelined_loops(module)
        compared = self._noted if module.attributes.pop(NOTED_LAYOUT, None) else {}
        self._moved = {op for op, noted in compared.items() if noted != self._prediction.fingerprint(op)}
        if settings.from_one_warp:
            self._moved |= set(find_all(module, tt.PointerAccessOp))
        self._moved_copies = {version_of(op) for op in self._moved}
        self._moved |= {op for op in compared if self._is_small(op) and self._near_moved(op)}

    @cached_property
    def _prediction(self) -> Prediction:
        return Prediction(self._module, self._settings, Mode.SOUND)

    def _near_moved(self, op: Operation) -> bool:
        return version_of(op) in self._moved_copies

    def order(self, function: tt.FuncOp) -> None:
        accesses = [op for op in nested_ops(function) if accesses_global(op) and _takes_barriers(op)]
        moved = not self._moved.isdisjoint(accesses)
        if moved and not function.is_public:
            # Its callers' accesses are not known.
            for end in function.returns():
                add_barrier(Rewriter(end))
        if not moved:
            accesses = self._worth_a_search(accesses)
            if accesses and self._has_one_layout(function):
                # A read-back still gets its barrier, since it may work in Triton by timing alone.
                accesses = [op for op in accesses if not is_write(op)]
        # A barrier within an iteration often serves between iterations too, so those come second.
        for across_iterations in (False, True):
            for op in accesses:
                if not across_iterations or enclosing(op, scf.LoopOp) or len(function.body.blocks) > 1:
                    conflicts = conflicts_before(op, notable=_may_synchronize)
                    needed = [x for x in conflicts if across_iterations or not x.loop]
                    if needed := [x for x in needed if self._needs_barrier(x, op)]:
                        separate(op, needed, _may_synchronize)

    def _has_one_layout(self, function: tt.FuncOp) -> bool:
        """Whether all data stays in the thread that loaded it. Then no build has a barrier to count on."""
        ops = nested_ops(function)
        accesses = list(filter(accesses_global, ops))
        tiles = [op for op in accesses if op in self._noted]
        plain = all(isinstance(op, tt.LoadOp | tt.StoreOp) for op in accesses)
        if not function.is_public or not plain or any(map(self._is_small, tiles)):
            return False
        moving = (x for op in ops for x in moved_elements(op) if dims_of(x.type))
        if any(map(_may_synchronize, ops)) or any(
            x.owner in self._noted for x in backward_slice(moving, is_effect_free)
        ):
            return False
        return len({self._prediction.layouts[op] for op in tiles}) == 1

    def _worth_a_search(self, accesses: list[Operation]) -> list[Operation]:
        """Picks the small stores, the loads shaped like a store, and the accesses to a written base."""
        by_base: dict[object, list[Operation]] = {}
        for op in accesses:
            for base in self._overlaps.bases(op):
                by_base.setdefault(base, []).append(op)
        shared = {op for ops in by_base.values() if len(ops) > 1 and any(map(is_write, ops)) for op in ops}
        stored = {op.ptr.type for op in accesses if isinstance(op, tt.StoreOp) and dims_of(op.ptr.type)}
        shared |= {op for op in accesses if isinstance(op, tt.LoadOp) and op.ptr.type in stored}
        return [op for op in accesses if op in shared or (is_write(op) and self._is_small(op))]

    def _is_small(self, access: Operation) -> bool:
        """Whether it has fewer elements than there are threads. The layout optimizer lays those out."""
        return access in self._noted and access.operands[0].type.size < self._settings.threads  # pyright: ignore

    def _needs_barrier(self, earlier: Earlier, access: Operation) -> bool:
        first = earlier.access
        if first is None:
            return access in self._moved or earlier.passed
        if _guarded_apart(first, access, earlier.loop):
            return False
        moved = first in self._moved or access in self._moved or (earlier.passed and self._near_moved(access))
        if by_first_thread(first, access) or not (
            moved or self._may_race_unmoved(first, access, earlier.loop)
        ):
            return False
        overlap = self._overlaps.between(first, access, earlier.loop)
        races = self._races_once_moved if moved else self._races_unmoved
        return overlap is not Overlap.NONE and races(first, access, overlap, earlier.passed)

    def _one_layout(self, first: Operation, second: Operation) -> bool:
        """Whether the same thread, and no other, will access each place of both."""
        if first is second:
            return isinstance(first, tt.StoreOp)
        if first not in self._noted or second not in self._noted or self._is_small(first):
            return False
        return self._prediction.layouts[first] == self._prediction.layouts[second]

    def _races_once_moved(self, first: Operation, second: Operation, overlap: Overlap, passed: bool) -> bool:
        if overlap is Overlap.ANY or not self._one_layout(first, second):
            return True
        if overlap is Overlap.SAME_PLACES:
            return False
        # Shifted views and rows that overlap work in Triton if a barrier orders them, or the shift suits.
        had_conversion = self._noted.get(first) != self._noted.get(second)
        reads_back = self._overlaps.share_a_base(first, second) and is_write(first) != is_write(second)
        return passed or had_conversion or reads_back

    def _may_race_unmoved(self, first: Operation, second: Operation, loop: Operation | None) -> bool:
        """Whether the pair may count on a conversion, a reduction or a small tensor's layout.

        Only those can still differ. One warp is no exception: ptxas may let its lanes diverge.
        """
        if first is second:
            return False
        # Both builds pass the operands of a dot through barriers, and one more would end the pipelining.
        if any(op in self._pipelined and op.is_ancestor(first) for op in ancestors(second)):
            return False
        if self._overlaps.share_a_base(first, second):
            return True
        return loop is None and _may_read_back(first, second) if is_write(first) else self._is_small(first)

    def _races_unmoved(self, first: Operation, second: Operation, overlap: Overlap, passed: bool) -> bool:
        one_base = self._overlaps.share_a_base(first, second)
        if not one_base and not is_write(first):
            # In place, the store may overtake a copy of the small load that other warps make.
            return overlap is not Overlap.ANY
        if overlap is Overlap.ANY or not self._one_layout(first, second):
            return True
        return one_base and overlap is Overlap.SAME_TILING and passed


@dataclass(frozen=True)
class OrderAccesses(PredictingPass):
    """Puts a barrier between two accesses that Triton's layouts may order and ours may not."""

    name = "ttx-order-accesses"
    from_one_warp: bool = False
    """The kernel was written for one warp, which ordered all its accesses, and now has more."""

    def run(self, module: ModuleOp) -> None:
        orderer = _Orderer(module, self)
        # A barrier in a function that only some threads call would never complete.
        divergent_calls = any(map(divergent_around, find_all(module, tt.CallOp)))
        for function in tt.defined_functions(module):
            if function.is_public or not divergent_calls:
                orderer.order(function)

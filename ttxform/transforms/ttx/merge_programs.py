"""Thread-block coarsening: one program of a large grid works for its neighbours, which end at once.

A program that loads two elements for each thread spends its life waiting for them, and one that reads a
column fetches its neighbours' elements too. Programs may run in any order, and side by side is one.
"""

from dataclasses import dataclass
from math import prod

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.memory import Overlaps, conflicts_before, loaded_indices
from ttxform.analysis.versions import MERGED
from ttxform.cost.transactions import SECTOR_BYTES
from ttxform.cost.work import INSTRUCTION, element_price
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.ir.effects import Effect, MayPoll, effects_of
from ttxform.ir.traits import Dot
from ttxform.ir.types import dims_of, encoding_of
from ttxform.ir.walk import find_all, nested_ops
from ttxform.rewrite.canonical import canonicalize
from ttxform.rewrite.loops import known_trips
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.ttx.estimates import per_thread, run_bytes, tile_bytes
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.program_groups import with_groups
from ttxform.transforms.ttx.versions import can_copy

# Of 102 kernels that were timed on an H200 in groups of 2 to 16, those within these three limits for each
# thread gained up to 1.8x in groups of 4 and lost at most 6%. Most of the others lost.
_SMALL_ELEMENTS, _SMALL_LOAD_BYTES, _SMALL_INSTRUCTIONS = 4, 16, 140
_SMALL_TRIPS, _SMALL_WARPS = 4, 8
_SMALL_GROUP, _LARGEST_GROUP = 4, 8
_MAX_ELEMENTS, _MAX_TILE = 32, 8192
"""For each thread and each program, after merging. Beyond these, registers leave too few programs."""


def _reads_back(ops: list[Operation]) -> bool:
    """Whether a load may follow a store to its buffer. Merged, all the programs would wait there."""
    overlaps = Overlaps()
    return any(
        earlier.access and overlaps.share_a_base(earlier.access, op)
        for op in ops
        if isinstance(op, tt.LoadOp)
        for earlier in conflicts_before(op)
    )


def _ignores_other_programs(op: Operation) -> bool:
    """Not an atomic, a barrier, a loop that may poll, or assembly that may read the program's id."""
    if op.has_trait(MayPoll) and effects_of(op) & Effect.READS:
        return False
    if isinstance(op, tt.ElementwiseInlineAsmOp) and "%" in op.asm_string:
        return False
    harmless = isinstance(op, (tt.StoreOp, tt.AssertOp, AssumeOp))
    return harmless or bool(op.regions) or not effects_of(op) & Effect.WRITES


def _scattered_bytes(function: tt.FuncOp, loads: list[tt.LoadOp]) -> float:
    """What the loads fetch in whole sectors, as far as the analysis can tell."""
    axes = AxisAnalysis(function, Mode.SHARP)
    return sum(tile_bytes(op) * max(1, SECTOR_BYTES / run_bytes(axes, op)) for op in loads)


def _tensor_loads(root: Operation) -> list[tt.LoadOp]:
    return [op for op in find_all(root, tt.LoadOp) if dims_of(op.ptr.type)]


@dataclass(frozen=True)
class MergePrograms(KernelPass):
    """In a large grid of small programs, lets one do the work of several neighbours."""

    name = "ttx-merge-programs"
    min_warps: int = 4096
    """How many must still have work after merging: half of what an H100 runs at once."""

    def run(self, module: ModuleOp) -> None:
        if not find_all(module, tt.CallOp):
            super().run(module)

    def rewrite(self, function: tt.FuncOp) -> bool:
        ops, loads = nested_ops(function), _tensor_loads(function)
        if not loads or encoding_of(loads[0].ptr.type) or MERGED in function.attributes:
            return False
        tile = max(prod(dims_of(result.type)) for op in ops for result in op.results)
        most = min(_LARGEST_GROUP, min(_MAX_ELEMENTS * self.threads, _MAX_TILE) // tile)
        if most < _SMALL_GROUP or not can_copy(ops) or any(op.has_trait(Dot) for op in ops):
            return False
        if not all(map(_ignores_other_programs, ops)) or _reads_back(ops):
            return False
        merged = self._sharing_sectors(function, loads, most)
        if merged is None and self._is_small(ops, loads, tile):
            merged = self._merged(function, _SMALL_GROUP)
        if merged is not None:
            Rewriter(function).replace(function, merged[0])
            canonicalize(merged[0])
        return False

    def _merged(self, function: tt.FuncOp, count: int) -> tuple[tt.FuncOp, scf.IfOp] | None:
        return with_groups(function, count, count * self.min_warps // max(1, self.num_warps))

    def _sharing_sectors(
        self, function: tt.FuncOp, loads: list[tt.LoadOp], count: int
    ) -> tuple[tt.FuncOp, scf.IfOp] | None:
        """Merged, if that at least halves what is fetched."""
        before = _scattered_bytes(function, loads)
        if before < 2 * sum(map(tile_bytes, loads)) or (merged := self._merged(function, count)) is None:
            return None
        return merged if 2 * _scattered_bytes(merged[0], _tensor_loads(merged[1])) <= count * before else None

    def _is_short(self, loop: scf.ForOp) -> bool:
        """Whether the program has few warps or the loop few trips. Otherwise merging only costs registers."""
        trips = known_trips(loop)
        return self.num_warps <= _SMALL_WARPS or (trips is not None and trips <= _SMALL_TRIPS)

    def _is_small(self, ops: list[Operation], loads: list[tt.LoadOp], tile: int) -> bool:
        threads = self.threads
        whole = [op for op in ops if op.results and prod(dims_of(op.results[0].type)) >= min(tile, threads)]
        work = sum(element_price(op) * per_thread(op.results[0], threads) for op in whole if not op.regions)
        return (
            tile <= _SMALL_ELEMENTS * threads
            # In a gather the sectors fetched set the pace, not the wait.
            and not any(map(loaded_indices, loads))
            and all(self._is_short(op) for op in ops if isinstance(op, scf.ForOp))
            and sum(map(tile_bytes, loads)) <= _SMALL_LOAD_BYTES * threads
            and work <= _SMALL_INSTRUCTIONS * INSTRUCTION
        )

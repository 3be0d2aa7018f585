"""Thread-block coarsening: one program of a large grid works for its neighbours, which end at once.

A program that loads two elements for each thread spends its life waiting for them, and one that reads a
column fetches its neighbours' elements too. Programs may run in any order, and side by side is one.
"""

from dataclasses import dataclass
from functools import cache
from math import prod

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.memory import Overlaps, conflicts_before, loaded_indices
from ttxform.analysis.versions import MERGED
from ttxform.cost.accesses import access_of
from ttxform.cost.work import INSTRUCTION, element_price, per_thread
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
from ttxform.targets import parse_target
from ttxform.transforms import policy
from ttxform.transforms.choices import Estimate, choose
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.program_groups import with_groups
from ttxform.transforms.ttx.tiles import most_programs
from ttxform.transforms.ttx.versions import why_not_copied

_GROUPS = (2, 4, 8, 16)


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
    if isinstance(op, tt.ElementwiseInlineAsmOp) and op.may_read_special_registers:
        return False
    harmless = isinstance(op, (tt.StoreOp, tt.AssertOp, AssumeOp))
    return harmless or bool(op.regions) or not effects_of(op) & Effect.WRITES


def _fetched_bytes(function: tt.FuncOp, loads: list[tt.LoadOp]) -> float:
    axes = AxisAnalysis(function, Mode.SHARP)
    return sum(access_of(load).fetched_bytes(axes) for load in loads)


def _tensor_loads(root: Operation) -> list[tt.LoadOp]:
    return [op for op in find_all(root, tt.LoadOp) if dims_of(op.ptr.type)]


def _why_illegal(ops: list[Operation]) -> str:
    if reason := why_not_copied(ops):
        return reason
    if any(op.has_trait(Dot) or not _ignores_other_programs(op) for op in ops):
        return "it has a dot, an atomic, a barrier, a loop that may poll, or assembly that names a register"
    return "it may read back what it stored" if _reads_back(ops) else ""


@dataclass(frozen=True)
class MergePrograms(KernelPass):
    """In a large grid of small programs, lets one do the work of several neighbours."""

    name = "ttx-merge-programs"
    min_warps: int | None = None
    """How many must still have work after merging; by default about half of what the GPU holds."""

    def run(self, module: ModuleOp) -> None:
        if not find_all(module, tt.CallOp):
            super().run(module)

    def rewrite(self, function: tt.FuncOp) -> bool:
        ops, loads = nested_ops(function), _tensor_loads(function)
        if not loads or encoding_of(loads[0].ptr.type) or MERGED in function.attributes:
            return False
        tile, threads = max(prod(dims_of(result.type)) for op in ops for result in op.results), self.threads
        most, loaded = policy.fitting_group(tile, threads), sum(access_of(op).tile_bytes for op in loads)
        busy = policy.busy_warps(parse_target(self.target)) if self.min_warps is None else self.min_warps
        merged = cache(lambda count: with_groups(function, count, count * busy // max(1, self.num_warps)))
        fetched = cache(lambda: _fetched_bytes(function, loads))
        illegal, guard = _why_illegal(ops), f"{busy} warps keep work, and the group lies whole in the grid"

        programs = most_programs(ops)
        share = programs and programs * self.num_warps / (policy.SMALL_GROUP * max(busy, 1))

        def saved_sectors() -> float:
            trial = merged(most)
            return 1 - _fetched_bytes(trial[0], _tensor_loads(trial[1])) / (most * fetched()) if trial else 0

        def rewritten(rewrite: str, count: int, **estimates: Estimate) -> bool:
            group = {"group": (count, _GROUPS)}
            found = choose(
                rewrite,
                function,
                group,
                illegal=illegal,
                guard=guard,
                fitting_group=most,
                grid_share=share,
                **estimates,
            )
            if found and (trial := merged(found.parameters["group"])):
                Rewriter(function).replace(function, trial[0])
                canonicalize(trial[0])
            elif found:
                found.refuse("the programs cannot run in lockstep with accesses as wide")
            return bool(found)

        count = max(most, policy.SMALL_GROUP)
        if not rewritten(
            "merge-for-sectors", count, overfetch=lambda: fetched() / loaded, saved_sectors=saved_sectors
        ):
            whole = [
                op for op in ops if op.results and prod(dims_of(op.results[0].type)) >= min(tile, threads)
            ]
            work = sum(
                element_price(op) * per_thread(op.results[0], threads) for op in whole if not op.regions
            )
            loops = [
                (known_trips(op), bool(find_all(op, tt.StoreOp))) for op in ops if isinstance(op, scf.ForOp)
            ]
            rewritten(
                "merge-small-programs",
                policy.SMALL_GROUP,
                elements=tile / threads,
                load_bytes=loaded / threads,
                instructions=work / INSTRUCTION,
                unpacks=tile > max(prod(dims_of(op.ptr.type)) for op in loads)
                and any(isinstance(op, tt.JoinOp) for op in ops),
                gathers=lambda: any(map(loaded_indices, loads)),
                long_loops=any(policy.is_long_loop(n, self.num_warps, stores) for n, stores in loops),
            )
        return False

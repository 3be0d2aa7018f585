"""Starts a load before the ops that wait for an earlier one.

ptxas moves no load across a barrier or a store, so `load; reduce; store; load` waits for memory
twice. A load moves up while registers allow and no store is in the way. Otherwise only a prefetch does.
"""

from dataclasses import dataclass
from functools import partial
from itertools import dropwhile
from typing import cast

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.barriers import holds_barrier
from ttxform.analysis.memory import Overlaps, grid_axes
from ttxform.analysis.versions import is_rare
from ttxform.cost.accesses import access_of
from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import Dot
from ttxform.ir.types import encoding_of
from ttxform.ir.walk import block_ops, enclosing, find_all, nested_ops
from ttxform.rewrite.barriers import is_added_barrier, order_arrivals
from ttxform.rewrite.hoisting import steps_to
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms import policy
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.l2_prefetch import prefetch, prefetch_estimates

_WINDOW = 2048
"""Ops after the first wait. A later load would be too long in flight, and the search stays linear."""
_MAX_EARLY_LOADS = 32
_LATE_OPERANDS = "its address or mask cannot be computed that early"


def _holds_loads_back(op: Operation) -> bool:
    return bool(op.regions or effects_of(op) & ~Effect.READ_GLOBAL) or isinstance(op, ttg.ConvertLayoutOp)


def _loops(op: Operation) -> bool:
    """Whether `op` is or holds a loop, which may be polling for the data that a later load reads."""
    return isinstance(op, scf.LoopOp) or bool(op.regions and find_all(op, scf.LoopOp))


def _after_first_wait(block: Block) -> list[Operation]:
    """From the first op that holds loads back after a tensor was loaded, up to a loop."""
    ops = block_ops(block)
    loads = (n for n, op in enumerate(ops) if isinstance(op, tt.LoadOp) and encoding_of(op.ptr.type))
    waits = (n for n in range(next(loads, len(ops)), len(ops)) if _holds_loads_back(ops[n]))
    late = ops[next(waits, len(ops)) :][:_WINDOW]
    return late[: next((n for n, op in enumerate(late) if _loops(op)), None)]


def _steps_to(roots: list[SSAValue], late: set[Operation]) -> list[Operation] | None:
    """The late ops that compute `roots`; None if one cannot move, or would bring its own wait along."""
    steps = steps_to(roots, late)
    return None if steps is None or any(map(_holds_loads_back, steps)) else steps


def _is_cached(load: tt.LoadOp, grid: set[str]) -> bool:
    """Whether its author says that the data is reused, or other programs or ops read the same addresses."""
    reused = getattr(load.cachePolicy, "eviction_policy", None) == "evict_last"
    earlier = (use.operation for use in load.ptr.uses if use.operation.parent is load.parent)
    again = any(isinstance(op, tt.PointerAccessOp) and op.is_before_in_block(load) for op in earlier)
    stores = [op for op in block_ops(cast(Block, load.parent)) if isinstance(op, tt.StoreOp)]
    read_back = any(op.is_before_in_block(load) and Overlaps().share_a_base(op, load) for op in stores)
    return reused or again or read_back or grid_axes(load) != grid


def _plain_loads(ops: list[Operation]) -> list[tt.LoadOp]:
    return [op for op in ops if isinstance(op, tt.LoadOp) and not op.isVolatile][:_MAX_EARLY_LOADS]


def _is_scalar(load: tt.LoadOp) -> bool:
    return not encoding_of(load.ptr.type)


def _is_plain_loop(op: Operation | None) -> bool:
    return isinstance(op, scf.ForOp) and not any(inner.has_trait(Dot) for inner in nested_ops(op))


def _prefetch(ops: list[Operation], axes: AxisAnalysis, grid: set[str], atomics: int) -> None:
    late, rewriter = set(ops), Rewriter(ops[0])
    for load in [load for load in _plain_loads(ops) if encoding_of(load.ptr.type)]:
        address, rewriter.location = list(load.operands[:2]), load.location
        cached, estimates = partial(_is_cached, load, grid), prefetch_estimates(axes, [load])
        candidate = choose("early-prefetch", load, atomics=atomics, likely_cached=cached, **estimates)
        if not candidate:
            continue
        if (steps := _steps_to(address, late)) is None:
            candidate.refuse(_LATE_OPERANDS)
            continue
        copies: ValueMap = {}
        rewriter.insert([clone(op, copies) for op in steps])
        prefetch(rewriter, axes, load, [copies.get(x, x) for x in address])


@dataclass(frozen=True)
class EarlyLoads(Pass):
    """Moves loads above the barriers that wait for earlier ones, or prefetches them on NVIDIA."""

    name = "ttx-early-loads"
    registers: int = policy.EARLY_REGISTERS
    """How many each thread may spend on loads that have moved."""
    only_scalars: bool = False
    """Moves only scalar loads in loops without a dot, and prefetches nothing."""

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            loads = (op for op in find_all(function, tt.LoadOp) if not enclosing(op, ttg.WarpSpecializeOp))
            blocks = dict.fromkeys(op.parent for op in loads if not is_rare(op))
            stretches = [_after_first_wait(block) for block in blocks if block is not None]
            stretches = [ops for ops in stretches if any(isinstance(op, tt.LoadOp) for op in ops)]
            if self.only_scalars:
                stretches = [ops for ops in stretches if _is_plain_loop(ops[0].parent_op())]
                stretches = [ops for ops in stretches if any(map(_is_scalar, _plain_loads(ops)))]
            if stretches:
                axes = AxisAnalysis(function, Mode.TRITON)
                grid = {op.axis for op in find_all(function, tt.GetProgramIdOp)}
                atomics = len(find_all(function, tt.AtomicOp))
                for ops in stretches:
                    self._move_up(ops, axes)
                for ops in () if self.only_scalars else stretches:
                    _prefetch(ops, axes, grid, atomics)

    def _stops_loads(self, op: Operation) -> bool:
        """A barrier of ours orders only what `order_arrivals` sees to again."""
        passable = self.only_scalars and is_added_barrier(op)
        return bool(effects_of(op) & (Effect.WRITE_GLOBAL | Effect.OTHER)) and not passable

    def _move_up(self, ops: list[Operation], axes: AxisAnalysis) -> None:
        """Hoists loads above the first of `ops`, and takes what it moves out of the list."""
        late, spare, rewriter, point = set(ops), self.registers, Rewriter(ops[0]), ops[0]
        writes = (n for n, op in enumerate(ops) if self._stops_loads(op))
        in_loop = enclosing(point, scf.LoopOp) is not None
        moved: list[Operation] = []
        loads = _plain_loads(ops[: next(writes, None)])
        for load in filter(_is_scalar, loads) if self.only_scalars else loads:
            left, shared = spare - access_of(load).registers(axes), not in_loop and not grid_axes(load)
            if not (
                candidate := choose("early-loads", load, registers_left=left, same_in_all_programs=shared)
            ):
                continue
            if (steps := _steps_to(list(load.operands), late)) is None:
                candidate.refuse(_LATE_OPERANDS)
            else:
                spare = left
                moved += [*steps, load]
                late.difference_update(moved)
        behind = dropwhile(lambda op: not holds_barrier(op), ops)
        passing = [op for op in behind if isinstance(op, tt.LoadOp) and op not in late]
        order_arrivals(passing, point, Overlaps())
        for op in moved:
            rewriter.move_before(op, point)
        ops[:] = [op for op in ops if op in late]

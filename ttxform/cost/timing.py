"""The time of a kernel in final TTGIR, and the share of it that goes to each op.

Each unit of a multiprocessor has a queue of work, and the longest queue sets the pace. The programs that are
resident together hide each other's waiting, but a program alone takes the sum of its parts.
"""

from collections.abc import Container, Mapping
from math import ceil, prod

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.addresses import AddressAnalysis
from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.barriers import synchronizes
from ttxform.analysis.programs import Influence, influences
from ttxform.cost import demand
from ttxform.cost.accesses import GLOBAL_ACCESSES, GlobalAccess, access_of
from ttxform.cost.demand import MEMORY_LATENCY, Demand
from ttxform.cost.reuse import streaming
from ttxform.cost.transactions import Spacing
from ttxform.cost.workload import Runs, Workload
from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.encodings import layout_of
from ttxform.dialects.threads import threads_of
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import Atomic, BufferAccess, DescriptorAccess
from ttxform.ir.types import bit_width
from ttxform.ir.walk import ancestors, block_ops, enclosing, nested_ops
from ttxform.targets import Target

CYCLES_PER_MICROSECOND = 1750
_LAUNCH_CYCLES = 4 * CYCLES_PER_MICROSECOND
_SHARPNESS = 3
"""Queues of about one length get in each other's way, so their maximum is rounded off by this norm."""
_CYCLES_BETWEEN_ISSUES = 2
"""For a warp that has its scheduler to itself."""
_LIKELY_RUN = 16
_UNITS = {
    "issue": "instructions",
    "l1": "shared memory and the L1 cache",
    "tensor": "tensor cores",
    "l2": "the L2 cache",
    "dram": "memory bandwidth",
    "latency": "latency",
    "dispatch": "starting programs",
}


class Timing:
    """`resident` programs share a multiprocessor, and each thread spills and reloads `spilled_bytes`."""

    def __init__(
        self,
        module: Operation,
        target: Target | None,
        resident: int = 1,
        spilled_bytes: int = 0,
        workload: Workload = Workload(),
    ) -> None:
        ops = nested_ops(module)
        threads = threads_of(ops[-1]) if ops else threads_of(module)
        self._warps, self._resident = max(threads.warps, 1), max(resident, 1)
        self._multiprocessors = target.multiprocessors if target else 128
        self._programs = prod(workload.grid) * threads.ctas if workload.grid else None
        self.runs = Runs(module, workload)
        self.accesses = {
            op: access_of(op, target, max(threads_of(op).per_cta, 1))
            for op in ops
            if isinstance(op, GLOBAL_ACCESSES) or op.has_trait(BufferAccess)
        }
        # The widths are those of Triton's lowering, so they follow from what Triton believes.
        self.axes = AxisAnalysis(module, Mode.TRITON)
        self._grids = AddressAnalysis(module, [access.addresses for access in self.accesses.values()])
        copies = {op: None for op in ops if op.has_trait(DescriptorAccess) and effects_of(op) & Effect.GLOBAL}
        addresses = {op: [x for x in (a.addresses, a.base) if x] for op, a in self.accesses.items()}
        self._influence = Influence(module)
        self._streaming = streaming(addresses | {op: list(op.operands) for op in copies}, self._influence)
        self.waits: dict[Operation, float] = {}
        """For each access, the cycles by which waiting for it makes its block longer."""
        for block in (block for op in ops for region in op.regions for block in region.blocks):
            self._find_waits(block, copies)
        data, prologues = _data(ops), _prologues([*self.accesses, *copies])
        self.demands: dict[Operation, Demand] = {}
        """For one run of each op."""
        for op in filter(self.runs.__getitem__, ops):
            if access := self.accesses.get(op):
                found = self._access_demand(access, access.width(self.axes), self._likely_spacings(access))
            elif op in copies:
                found = demand.bulk_demand(_block_bytes(op), op in self._streaming)
                found = self._awaited(op, found)
            else:
                warps = threads_of(op).warps or 1
                found = demand.op_demand(op, warps, threads.ctas, any(x in data for x in op.results))
            self.demands[op] = found._replace(l2=0, dram=0) if op in prologues else found
        self.total = Demand(dispatch=demand.DISPATCH)
        for op, found in self.demands.items():
            self.total = self.total.plus(found, self.runs[op])
        # Spills lie among the other instructions, and so run as often as those do on average.
        repeats = self.total.issue / max(sum(found.issue for found in self.demands.values()), 1)
        self.spills = Demand().plus(demand.spill_demand(spilled_bytes, threads.per_cta), repeats)
        self.total = self.total.plus(self.spills)
        self.cycles = self._cycles(self.total)

    def spacings(self, access: GlobalAccess) -> tuple[Spacing, ...]:
        return access.spacings(self.axes, self._grids[access.addresses])

    def _likely_spacings(self, access: GlobalAccess) -> tuple[Spacing, ...]:
        """Indices that are divided or looked up mostly keep neighbours close, although nothing proves it."""
        spacings, strides = list(self.spacings(access)), self._grids[access.addresses].strides
        size = access.element_bytes
        longest = max((x.run for x in spacings if abs(x.stride) == size), default=1)
        uneven = [
            dim for dim, x in enumerate(strides) if not x.even and spacings[dim].run == longest < _LIKELY_RUN
        ]
        if uneven:
            spacings[uneven[-1]] = Spacing(_LIKELY_RUN, size)
        return tuple(spacings)

    def _access_demand(self, access: GlobalAccess, width: int, spacings: tuple[Spacing, ...]) -> Demand:
        op, contenders = access.op, 1
        if op.has_trait(Atomic) and not self._influence.axes(
            [x for x in (access.addresses, access.base) if x]
        ):
            contenders = min(self._multiprocessors, self._programs or self._multiprocessors)
        found = demand.access_demand(access, width, spacings, op in self._streaming, contenders)
        return self._awaited(op, found)

    def _awaited(self, op: Operation, found: Demand) -> Demand:
        """A program that waits for a load also waits while its bytes arrive."""
        if op not in self.waits:
            return found
        return found._replace(latency=(self.waits[op] + found.l2) * _exposed_part(op))

    def best_demand(self, access: GlobalAccess, width: int) -> Demand:
        """What the access would ask at this width, if the elements of each warp lay side by side."""
        now, layout = self.demands.get(access.op, Demand()), layout_of(access.tensor)
        instructions = layout.size("warp") * max(layout.distinct_registers // width, 1)
        best = demand.dense_demand(instructions, prod(layout.shape_per_cta) * access.element_bytes)
        size, before = access.element_bytes, access.width(self.axes)
        dram = now.dram * demand.narrowness(width * size) / demand.narrowness(before * size)
        best = best._replace(dram=dram, l2=now.l2 if access.op.has_trait(Atomic) else best.l2)
        return self._awaited(access.op, best)

    def _find_waits(self, block: Block, copies: Container[Operation]) -> None:
        """Loads start together, unless one needs the other, or a store or barrier lies between them."""
        ready: dict[SSAValue, int] = {}
        floor = deepest = 0
        for op in block_ops(block):
            depth = max((ready.get(operand, 0) for operand in op.operands), default=0)
            is_access = op in self.accesses or op in copies
            if is_access and (_fences(op) or (effects_of(op) & Effect.READ_GLOBAL and _is_awaited(op))):
                depth = max(depth, floor) + 1 + _fences(op)
                self.waits[op] = max(depth - deepest, 0) * MEMORY_LATENCY
                deepest = max(deepest, depth)
            if synchronizes(op) or isinstance(op, scf.LoopOp) or effects_of(op) & Effect.WRITE_GLOBAL:
                floor = max(floor, depth)
            ready |= dict.fromkeys(op.results, depth * (op not in self.accesses or not _buffers(op)))

    def _queues(self, total: Demand) -> Demand:
        """In cycles for each program of a multiprocessor; with a grid, for all of them."""
        waves, mean, resident = 1, 1, self._resident
        if self._programs is not None:
            mean = self._programs / self._multiprocessors
            waves, resident = ceil(mean), max(min(resident, ceil(mean)), 1)
        issue = total.issue * max(1, _CYCLES_BETWEEN_ISSUES * demand.SCHEDULERS / self._warps)
        alone = total.latency + max(issue + total.l1 / 2, total.tensor)
        rounds = waves / resident if self._programs is None else max(waves / resident, 1)
        busy = Demand().plus(total, waves)
        return busy._replace(l2=mean * total.l2, dram=mean * total.dram, latency=alone * rounds)

    def _cycles(self, total: Demand) -> float:
        busy = sum(max(queue, 0) ** _SHARPNESS for queue in self._queues(total)) ** (1 / _SHARPNESS)
        return max(busy + (0 if self._programs is None else _LAUNCH_CYCLES), 1)

    @property
    def limit(self) -> str:
        """What sets the pace."""
        queues = self._queues(self.total)
        return _UNITS[Demand._fields[queues.index(max(queues))]]

    @property
    def is_bound_by_dispatch(self) -> bool:
        return self.limit == _UNITS["dispatch"]

    def share(self, saved: Demand) -> float:
        """The part of the time that would go with this much less work in each program."""
        return max(1 - self._cycles(self.total.plus(saved, -1)) / self.cycles, 0)

    def saved_by(self, better: Mapping[Operation, Demand]) -> Demand:
        """The work that a program would be spared if these ops had these demands."""
        saved = Demand()
        for op, wanted in better.items():
            excess = (max(now - then, 0) for now, then in zip(self.demands.get(op, Demand()), wanted))
            saved = saved.plus(Demand(*excess), self.runs[op])
        return saved


def _data(ops: list[Operation]) -> dict[SSAValue, None]:
    """The values that go into what is stored, and not only into addresses and masks."""
    stored = [
        value
        for op in ops
        if not op.regions and (effects_of(op) & Effect.WRITES or isinstance(op, tt.ReturnOp))
        for value in op.operands
        if not tt.is_pointer(value.type) and value is not getattr(op, "mask", None)
    ]
    return influences(stored, lambda op: not effects_of(op) & Effect.READ_GLOBAL)


def _prologues(accesses: list[Operation]) -> set[Operation]:
    """The copies that fill a ring before its loop. As many of the loop's own are masked off at its end."""
    depths = {op: sum(isinstance(x, scf.LoopOp) for x in ancestors(op)) for op in accesses if ring_of(op)}
    deepest = {op.location: depth for op, depth in sorted(depths.items(), key=lambda item: item[1])}
    return {op for op, depth in depths.items() if depth < deepest[op.location]}


def _buffers(op: Operation) -> list[SSAValue]:
    return [x for x in op.operands if isinstance(x.type, ttg.MemDescType)]


def _block_bytes(op: Operation) -> int:
    blocks = (x.type for x in (*op.operands, *op.results) if isinstance(x.type, tt.TensorDescType))
    return max((prod(x.dims) * bit_width(x.element_type) // 8 for x in blocks), default=0)


def _fences(op: Operation) -> bool:
    return getattr(op, "sem", "relaxed") != "relaxed"


def _is_awaited(op: Operation) -> bool:
    return not op.has_trait(Atomic) or any(result.first_use for result in op.results)


def ring_of(op: Operation) -> int:
    """How many buffers there are of the kind that `op` fills; 0 if it fills none of a ring."""
    views = (buffer.owner for buffer in _buffers(op))
    return max((view.src.type.dims[0] for view in views if isinstance(view, ttg.MemDescIndexOp)), default=0)


def _exposed_part(op: Operation) -> float:
    """Of a load's latency. One that is started iterations ahead shares it with those."""
    if enclosing(op, scf.LoopOp) is None:
        return 1
    if ring := ring_of(op):
        return 1 / (2 * ring)
    users = [use.operation for result in op.results for use in result.uses]
    return 1 / 4 if users and all(isinstance(user, (scf.YieldOp, ttg.LocalStoreOp)) for user in users) else 1

"""The shared memory of a kernel: each buffer at the offset that Triton's allocator will give it.

The allocator is a heuristic that can leave holes, so the total is found by taking the same decisions.
"""

from bisect import insort
from dataclasses import dataclass
from math import prod

from xdsl.ir import Attribute, Operation, Region

from ttxform.cost.lifetimes import Interval, Lifetimes
from ttxform.cost.scratch import element_bytes, scratch_bytes
from ttxform.cost.tensor_memory import tensor_memory_columns
from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import SharedEncoding
from ttxform.ir.walk import enclosing
from ttxform.linear.padding import padded_size
from ttxform.releases import Release
from ttxform.targets import Target

_SCRATCH_ALIGNMENT = 128
_MOST_ROUNDS = 1000


@dataclass(eq=False)
class Buffer:
    op: Operation
    """The allocation, or the op whose scratch this is."""
    size: int
    alignment: int
    live: Interval
    offset: int = 0

    @property
    def end(self) -> int:
        return self.offset + self.size

    def place(self, lowest: int) -> None:
        self.offset = -(-lowest // self.alignment) * self.alignment


def buffer_bytes(buffer: ttg.MemDescType) -> int:
    """The size of an allocation in each CTA, with its padding."""
    encoding, elements = buffer.encoding, prod(buffer.alloc_shape)
    if isinstance(encoding, SharedEncoding):
        elements = prod(encoding.shape_per_cta(buffer.alloc_shape)) << getattr(encoding, "fp4_padded", False)
        elements = padded_size(elements, encoding.padding)
    return elements * element_bytes(buffer.element_type)


class SharedMemory:
    """The allocations of the functions of one module."""

    def __init__(self, module: Operation, target: Target, release: Release) -> None:
        self._target, self._release = target, release
        self._functions = {function.sym_name: function for function in tt.defined_functions(module)}
        self._placed: dict[tt.FuncOp, list[Buffer]] = {}

    def bytes(self, function: tt.FuncOp) -> int:
        """Triton's `shared` figure."""
        if buffers := self.buffers(function):
            return max(buffer.end for buffer in buffers)
        # The address of tensor memory comes back through shared memory.
        return 4 * bool(self._target.tensor_memory_columns and tensor_memory_columns(function))

    def buffers(self, function: tt.FuncOp) -> list[Buffer]:
        """The function's buffers with their offsets, from largest to smallest."""
        if function not in self._placed:
            self._placed[function] = []  # what a recursive call finds
            buffers = sorted(self._needs(function), key=lambda buffer: -buffer.size)
            _stack(buffers)
            _separate(buffers)
            self._placed[function] = buffers
        return self._placed[function]

    def _needs(self, function: tt.FuncOp) -> list[Buffer]:
        lifetimes, explicit, scratch, workers = Lifetimes(function), list[Buffer](), list[Buffer](), 0
        for op in lifetimes.ops:
            if isinstance(op, ttg.LocalAllocOp):
                type = op.result.type
                alignment = op.alignment or getattr(type.encoding, "alignment", 16)
                explicit.append(Buffer(op, buffer_bytes(type), alignment, lifetimes.buffers[op.result]))
            elif isinstance(op, ttg.WarpSpecializeOp):
                size = sum(_capture_bytes(value.type) for value in op.partitions.operands)
                scratch.append(Buffer(op, size, 8, lifetimes.at(op)))
                workers = max(workers, op.worker_warps)
            elif size := self._scratch(op):
                scratch.append(Buffer(op, size, _SCRATCH_ALIGNMENT, lifetimes.at(op)))
        # One byte tells each worker warp which partition to run.
        states = Buffer(function, workers, 4, Interval(0, len(lifetimes.ops) + 1))
        return [buffer for buffer in (*explicit, states, *scratch) if buffer.size]

    def _scratch(self, op: Operation) -> int:
        if isinstance(op, tt.CallOp):
            return self.bytes(self._functions[op.callee]) if op.callee in self._functions else 0
        return scratch_bytes(op, self._target, self._release)


def _capture_bytes(type: Attribute) -> int:
    if isinstance(type, ttg.MemDescType):
        return 8 + 4 * type.rank if type.is_shared else 8
    return 8 if isinstance(type, tt.TensorDescType) else element_bytes(type)


def _stack(buffers: list[Buffer]) -> None:
    """First offsets, after Gergov: the lowest ledge gets the largest buffer that suits it."""
    forever = Interval(0, max((buffer.live.end for buffer in buffers), default=0) + 1)
    ledges, waiting = [(0, forever)], list(buffers)
    while waiting and ledges:
        height, span = ledges.pop(0)
        for buffer in waiting:
            live = buffer.live
            if live.meets(span) and not any(live.meets(other) for _, other in ledges):
                buffer.place(height)
                waiting.remove(buffer)
                new = [(buffer.end, Interval(max(span.start, live.start), min(span.end, live.end)))]
                new += [(height, Interval(span.start, live.end))] if span.start < live.start else []
                new += [(height, Interval(live.start, span.end))] if live.end < span.end else []
                for ledge in new:
                    insort(ledges, ledge, key=lambda ledge: ledge[0])
                break


def _separate(buffers: list[Buffer]) -> None:
    """Lifts each buffer that collides with a larger one that stays above all it hits, until none do."""
    partitions = {buffer: _partition(buffer.op) for buffer in buffers}

    def coexist(first: Buffer, second: Buffer) -> bool:
        (ours, our_region), (theirs, their_region) = partitions[first], partitions[second]
        side_by_side = ours is not None and ours is theirs and our_region is not their_region
        return first is not second and (side_by_side or first.live.meets(second.live))

    rivals = {buffer: [other for other in buffers if coexist(buffer, other)] for buffer in buffers}
    for _ in range(_MOST_ROUNDS):
        hits = {
            buffer: [
                other for other in rivals[buffer] if buffer.offset < other.end and other.offset < buffer.end
            ]
            for buffer in buffers
        }
        if not any(hits.values()):
            return
        staying: set[Buffer] = set()
        for buffer in buffers:
            if staying.isdisjoint(hits[buffer]):
                staying.add(buffer)
            else:
                buffer.place(max(other.end for other in hits[buffer]))


def _partition(op: Operation) -> tuple[Operation | None, Region | None]:
    """Once loops and conditionals are branches, these are the op's `warp_specialize` and its region."""
    holder = enclosing(op, ttg.WarpSpecializeOp)
    region = op.parent_region()
    while holder and region and (parent := region.parent) is not holder and parent is not None:
        if isinstance(parent, ttg.WarpSpecializePartitionsOp):
            break
        region = parent.parent_region()
    return holder, region

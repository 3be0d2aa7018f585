"""What one op of final TTGIR asks of each unit of a multiprocessor, in cycles for a whole program.

The rates are an H100's, which stands in for every target.
"""

from __future__ import annotations

from math import log2, prod
from typing import Any, NamedTuple

from xdsl.ir import Operation

from ttxform.analysis.barriers import distributed_layout, synchronizes
from ttxform.cost.accesses import GlobalAccess
from ttxform.cost.conversion import ConversionKind, conversion
from ttxform.cost.registers import held_elements, held_words
from ttxform.cost.transactions import LINE_BYTES, SECTOR_BYTES, Spacing, traffic
from ttxform.cost.work import INSTRUCTION, combining_price, element_price
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.encodings import MmaEncoding, is_distributed, layout_of
from ttxform.ir.traits import Atomic, Dot, Elementwise, SharedMemoryDot
from ttxform.ir.types import bit_width, dims_of
from ttxform.ir.walk import nested_ops
from ttxform.linear import LinearLayout

SCHEDULERS = 4
# Bytes a cycle for each multiprocessor, while all are busy.
DRAM_RATE, L2_RATE = 13, 50
# In cycles.
MEMORY_LATENCY, BARRIER_LATENCY, SHUFFLE_LATENCY, DOT_LATENCY = 700, 50, 30, 100
DISPATCH = 140
"""An H200 starts a million programs in 0.6 ms, however small they are."""
_F16_PRODUCTS = 2048
"""Multiply-adds a cycle."""
_SYNC_EFFICIENCY = 0.6
_AROUND_AN_ACCESS = 4
"""The instructions for its address, its mask and for packing."""
_ATOMIC_CYCLES = 2
"""For one sector, in the L2 slice that has it."""
_DIVISIONS = (arith.DivSIOp, arith.DivUIOp, arith.RemSIOp, arith.RemUIOp, arith.CeilDivSIOp)


class Demand(NamedTuple):
    issue: float = 0
    l1: float = 0
    """The path that shared memory, shuffles and the L1 cache share."""
    tensor: float = 0
    l2: float = 0
    dram: float = 0
    latency: float = 0
    """Cycles in which the program waits, and others may run."""
    dispatch: float = 0
    """Starting the program."""

    def plus(self, other: Demand, factor: float = 1) -> Demand:
        return Demand(*(mine + factor * its for mine, its in zip(self, other)))


def narrowness(vector_bytes: int) -> float:
    """Narrow accesses keep fewer bytes in flight. On an H200, those of 2 bytes lost about a fifth."""
    return 1 + 0.5 / vector_bytes


def _used_of_a_sector(spacings: tuple[Spacing, ...], element_bytes: int) -> int:
    counts = (min(x.run, SECTOR_BYTES // abs(x.stride)) for x in spacings if x.stride)
    return max(1, max(counts, default=1)) * element_bytes


def access_demand(
    access: GlobalAccess,
    width: int,
    spacings: tuple[Spacing, ...],
    streams: bool,
    contenders: int = 1,
    layout: LinearLayout | None = None,
) -> Demand:
    """`contenders` multiprocessors send their atomics to the same addresses. `layout` is one to try."""
    size, warps, layout = access.element_bytes, 1, layout or distributed_layout(access.tensor)
    instructions = lines = sectors = elements = distinct = 1
    if layout is not None:
        warps = layout.size("warp")
        instructions, sectors, _ = traffic(layout, spacings, width, size, SECTOR_BYTES)
        lines = traffic(layout, spacings, width, size, LINE_BYTES).transactions
        shape = layout.shape_per_cta
        elements = prod(shape)
        distinct = prod(n if spacing.stride else n // spacing.run for n, spacing in zip(shape, spacings))
        sectors *= warps >> layout.replicating_bits("warp").bit_count()
    useful = max(distinct, 1) * size
    l2 = sectors * SECTOR_BYTES
    if access.op.has_trait(Atomic):
        # Lanes that go to one address take turns.
        turns = max(sectors, elements // width * (elements > distinct))
        crowding = contenders * L2_RATE / max(useful / SECTOR_BYTES, 1)
        l2 = turns * _ATOMIC_CYCLES * max(SECTOR_BYTES, crowding)
    elif isinstance(access.op, tt.StoreOp):
        # Such a store is seldom aligned: it touches one more sector, and the L2 cache must merge both ends.
        l2 += 3 * SECTOR_BYTES * warps * instructions * (width * size < 4 <= access.best_width * size)
    elif not access.buffer:
        # The L1 cache keeps a sector for the other loads of the tile.
        l2 = min(l2, useful * SECTOR_BYTES / _used_of_a_sector(spacings, size))
    return Demand(
        issue=warps * instructions * (1 + _AROUND_AN_ACCESS) / SCHEDULERS,
        l1=warps * max(lines, instructions) + useful / LINE_BYTES * bool(access.buffer),
        l2=l2 / L2_RATE,
        dram=useful / DRAM_RATE * streams * narrowness(width * size),
    )


def dense_demand(instructions: int, size: int) -> Demand:
    """Of instructions that use every byte of each line that they touch."""
    issue = instructions * (1 + _AROUND_AN_ACCESS) / SCHEDULERS
    return Demand(issue, max(instructions, size / LINE_BYTES), l2=size / L2_RATE)


def bulk_demand(size: int, streams: bool) -> Demand:
    """A copy of a whole block, as by the TMA."""
    return Demand(issue=2, l1=size / LINE_BYTES, l2=size / L2_RATE, dram=size / DRAM_RATE * streams)


def spill_demand(spilled_bytes: int, threads: int) -> Demand:
    """For the bytes that each thread stores and reloads. About half get past the L1 cache."""
    size = spilled_bytes * threads
    lines = size / LINE_BYTES
    return Demand(lines / SCHEDULERS, lines, l2=size / 2 / L2_RATE, latency=spilled_bytes * 2)


def dot_demand(dot: Any, warps: int, ctas: int, on_tensor_cores: bool | None = None) -> Demand:
    """With `on_tensor_cores`, what it would take with the best instruction."""
    products = prod(dot.d.type.dims) * dot.a.type.dims[-1] / ctas
    bits = bit_width(dot.a.type.element_type)
    cycles = products / _F16_PRODUCTS * bits / 16
    if on_tensor_cores or dot.has_trait(SharedMemoryDot):
        return Demand(issue=warps, tensor=cycles, latency=DOT_LATENCY)
    if isinstance(dot.d.type.encoding, MmaEncoding):
        return Demand(issue=cycles / 8, tensor=cycles / _SYNC_EFFICIENCY, latency=DOT_LATENCY)
    return Demand(issue=held_elements(dot.d) * dot.a.type.dims[-1] * warps / SCHEDULERS)


def _conversion_demand(op: ttg.ConvertLayoutOp, warps: int) -> Demand:
    cost = conversion(op.src.type, op.result.type, op.force_warp_shuffle)
    moved = warps * (max(held_words(op.src.type), 1) + max(held_words(op.result.type), 1))
    if cost.kind is ConversionKind.REGISTERS:
        return Demand()
    if cost.kind is ConversionKind.SHUFFLE:
        return Demand(moved / SCHEDULERS, moved / 2, latency=SHUFFLE_LATENCY)
    instructions = warps * (held_elements(op.src) + held_elements(op.result))
    instructions /= max(cost.vector_bytes * 8 // bit_width(op.src.type), 1)
    latency = 2 * BARRIER_LATENCY * max(cost.rounds, 1)
    return Demand(2 * instructions / SCHEDULERS, max(moved, instructions), latency=latency)


def combining_demand(op: tt.CombiningOp, layout: LinearLayout, warps: int) -> Demand:
    price = combining_price(layout, op.axis, isinstance(op, tt.ScanOp)) / INSTRUCTION
    shuffles = (price - layout.distinct_registers) / 3 * len(op.srcs)
    steps = log2(layout.counts("lane")[op.axis] * layout.counts("warp")[op.axis])
    latency = steps * SHUFFLE_LATENCY + 2 * BARRIER_LATENCY * synchronizes(op)
    body = max(len(nested_ops(op)) - 1, 1)
    return Demand(price * body * warps / SCHEDULERS, shuffles * warps, latency=latency)


def element_instructions(op: Operation) -> float:
    """For each element of an elementwise op."""
    bits = bit_width(op.results[0].type)
    if isinstance(op, _DIVISIONS):
        divisor = arith.constant_int(op.operands[1])
        by_constant = 2 if divisor and divisor.bit_count() == 1 else 5
        return (20 if divisor is None else by_constant) * (3 if bits == 64 else 1)
    return element_price(op) / INSTRUCTION * (2 if bits == 64 else 1)


def op_demand(op: Operation, warps: int, ctas: int, is_data: bool) -> Demand:
    """For all but accesses to global memory. Most of what only makes addresses is folded away or shared."""
    if op.has_trait(Dot):
        return dot_demand(op, warps, ctas)
    if isinstance(op, ttg.ConvertLayoutOp) and is_distributed(op.src.type) and is_distributed(op.result.type):
        return _conversion_demand(op, warps)
    if isinstance(op, tt.CombiningOp) and is_distributed(op.srcs[0].type):
        return combining_demand(op, layout_of(op.srcs[0].type), warps)
    if isinstance(op, (ttg.LocalLoadOp, ttg.LocalStoreOp, ttg.LocalAllocOp, tt.GatherOp, tt.HistogramOp)):
        words = warps * sum(held_words(value.type) for value in (*op.operands, *op.results))
        return Demand(words / 2 / SCHEDULERS, words, latency=BARRIER_LATENCY * bool(words))
    if synchronizes(op):
        return Demand(warps / SCHEDULERS, latency=BARRIER_LATENCY)
    if op.has_trait(Elementwise) and op.results:
        kept = (
            1
            if is_data or not dims_of(op.results[0].type)
            else 1 / 2
            if isinstance(op, _DIVISIONS)
            else 1 / 8
        )
        return Demand(element_instructions(op) * held_elements(op.results[0]) * kept * warps / SCHEDULERS)
    return Demand()

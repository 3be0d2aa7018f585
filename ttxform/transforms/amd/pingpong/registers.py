"""Ping-pong for a matmul whose tiles reach LDS through registers."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.memory import may_alias
from ttxform.dialects import arith, scf, tt, ttg
from ttxform.dialects.encodings import AMDMfmaEncoding
from ttxform.dialects.history import release_of
from ttxform.dialects.threads import threads_of
from ttxform.ir.clone import clone
from ttxform.ir.types import bit_width
from ttxform.ir.values import producer, users
from ttxform.ir.walk import block_ops, find_all, nested_ops
from ttxform.releases import Pipeline
from ttxform.transforms.amd.pingpong.markers import barrier, can_stagger, cut, priority, stagger
from ttxform.transforms.amd.pingpong.order import Order
from ttxform.transforms.amd.prologue import producers_beside

# Of M * N * K * the bits of an element. The thresholds are Triton's.
_LEAST, _SMALL, _MEDIUM, _LARGE = 1 << 18, 1 << 24, 1 << 25, 1 << 26
_NARROWEST_SLICE = 16


def _rarely_run(loop: scf.ForOp, dot: tt.DotOp) -> set[Operation]:
    """What a flattened loop does only at the start and at the end of a tile."""
    ops = [op for op in block_ops(loop.body) if isinstance(op, scf.IfOp) or op is dot]
    if len(ops) != 3 or ops[1] is not dot:
        return set()
    tests = [producer(branch.operands[0], arith.CmpIOp) for branch in ops[::2]]
    if not all(test and test.predicate == "eq" for test in tests):
        return set()
    return {op for branch in ops[::2] for op in nested_ops(branch.regions[0])}


def _varies(value: SSAValue | None, loop: scf.ForOp) -> bool:
    if value is None or getattr(value.owner, "parent", None) is not loop.body:
        return value is not None and value.owner is loop.body
    inputs = (x for op in reachable([value.owner], producers_beside) for x in op.operands)  # pyright: ignore
    return any(x.owner is loop.body for x in inputs)


def _operand_accesses(loop: scf.ForOp, dot: tt.DotOp, reads: list[Any]) -> tuple[list[Any], list[Any]] | None:
    """The global loads and the LDS writes behind `reads`. None if the loop has others, or no two of each."""
    feeding = reachable([dot], producers_beside)
    writes = [
        op
        for op in block_ops(loop.body)
        if isinstance(op, ttg.LocalStoreOp)
        and any(read in feeding and may_alias(op.dst, read.src) for read in reads)
    ]
    behind = reachable(writes, producers_beside)
    loads = [op for op in block_ops(loop.body) if isinstance(op, tt.LoadOp) and op in behind]
    known = {*loads, *writes, *filter(feeding.__contains__, reads), *_rarely_run(loop, dot)}
    if not known.issuperset((*reads, *find_all(loop, (tt.LoadOp, ttg.LocalStoreOp)))):
        return None
    if not release_of(loop).has(Pipeline.PINGPONG_UNDER_VARYING_MASKS) and any(
        _varies(x.mask, loop) for x in loads
    ):
        return None
    return (loads, writes) if len(loads) == 2 else None


def _slice_read(read: Any, k_dim: int, start: int, width: int) -> list[Operation]:
    dims, offsets = list(read.src.type.dims), [0, 0]
    dims[k_dim], offsets[k_dim] = width, start
    view = ttg.MemDescSubsliceOp(read.src, offsets=offsets, type=read.src.type.replace(dims=tuple(dims)))
    part = ttg.LocalLoadOp(view.result, read.token, type=read.result.type.with_dims(dims))
    view.location = part.location = read.location
    return [view, part]


def _slice(order: Order, dot: tt.DotOp, count: int) -> tuple[list[list[Operation]], list[list[Operation]]]:
    """For each slice of K, the reads of both operands, and the dot at high priority."""
    a, b = (operand.owner for operand in dot.operands[:2])
    width, total = dot.a.type.dims[1] // count, dot.operands[2]
    reads, dots = list[list[Operation]](), list[Operation]()
    for start in range(0, count * width, width):
        reads.append(pair := _slice_read(a, 1, start, width) + _slice_read(b, 0, start, width))
        dots.append(part := clone(dot))
        part.operands = [pair[1].results[0], pair[3].results[0], total]
        total = part.d
    for old, parts in (a, [x[1] for x in reads]), (b, [x[3] for x in reads]), (dot, dots):
        order.replace(old, parts)  # pyright: ignore[reportArgumentType]
    return reads, [[priority(1), part, priority(0)] for part in dots]


def _can_slice(dot: tt.DotOp, reads: list[Any], count: int) -> bool:
    direct = {operand.owner for operand in dot.operands[:2]} == set(reads)
    alone = all(users(read.result) == [dot] for read in reads)
    return direct and alone and dot.a.type.dims[1] >= count * _NARROWEST_SLICE


def _one_segment(order: Order, dot: tt.DotOp, loads: list[Any], reads: list[Any]) -> None:
    """The two warps of a SIMD belong to different programs, so priorities alone keep them apart."""
    order.put_before(dot, before_dot := cut("non_mem_non_sideeffect"))
    order.go_after(reads[0])
    for marker, access in (priority(1), loads[0]), (cut(), reads[1]), (priority(0), loads[1]):
        order.put(marker)
        order.pull(access)
    order.go_after(before_dot)
    order.put(priority(1), dot, priority(0))


def _sliced(order: Order, dot: tt.DotOp, loads: list[Any], writes: list[Any], count: int) -> None:
    def end() -> list[Operation]:
        return [barrier(order.loop), cut()]

    reads, dots = _slice(order, dot, count)
    order.go_after(loads[1])
    if count == 2:
        order.put(*reads[0], cut(), loads[0], cut(), *reads[1], cut(), loads[1], *end(), *dots[0], *end())
    else:
        order.put(*reads[0], *end(), *dots[0], *end(), loads[1], *reads[1], *end(), *dots[1], *end())
        order.put(*reads[2], *reads[3], *end(), *dots[2], *end())
    for write in writes:
        order.pull(write)
    order.put(*end(), *dots[-1])
    order.put_before(order.loop.yield_op, *end())


def through_registers(loop: scf.ForOp, dot: tt.DotOp, reads: list[Any], stages: int) -> None:
    mfma, warps = dot.d.type.encoding, threads_of(loop).warps
    if not isinstance(mfma, AMDMfmaEncoding) or not (accesses := _operand_accesses(loop, dot, reads)):
        return
    (loads, writes), order = accesses, Order(loop)
    reads = [read for read in reads if read.parent is loop.body]
    size = dot.d.type.size * dot.a.type.dims[1] * bit_width(dot.a.type)
    if len(reads) == 2 and warps == 4 and _LEAST <= size <= _SMALL:
        _one_segment(order, dot, loads, reads)
        order.commit()
        return
    spills = mfma.instr_shape[:2] == (16, 16) and dot.a.type.encoding.k_width == 8  # pyright: ignore
    count = 2 if size == _MEDIUM else 4 if size >= _LARGE and not spills else 0
    if (
        count
        and (warps, stages, len(writes)) == (8, 2, 2)
        and _can_slice(dot, reads, count)
        and can_stagger(loop)
    ):
        _sliced(order, dot, loads, writes, count)
        if order.commit():
            stagger(loop)

"""How many stages after a load or a `tcgen05` dot its users run, on NVIDIA."""

from collections.abc import Callable
from functools import partial
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.dialects import scf, tt
from ttxform.ir.constants import int_attr
from ttxform.ir.traits import TensorMemoryDot
from ttxform.ir.walk import ancestors
from ttxform.transforms.pipelining.candidates import Level
from ttxform.transforms.pipelining.schedule import IN_REGISTERS, LATENCY, SELF_LATENCY, body_ops, producers_in


def load_latencies(loads: dict[Operation, Level], stages: int) -> dict[Operation, int]:
    """Shares the stages out evenly among the levels."""
    levels = 1 + max((level.depth for level in loads.values()), default=0)
    return dict.fromkeys(loads, (stages - 1) // levels)


def assign(loop: scf.ForOp, latencies: dict[Operation, int]) -> None:
    """Marks the loads with these latencies, and the dots in tensor memory with those that follow."""
    ops = body_ops(loop)
    dots = [op for op in ops if op.get_trait(TensorMemoryDot) is not None]
    if dots and not any(isinstance(op, tt.DotOp) for op in ops):
        copied = {load for load in latencies if IN_REGISTERS not in load.attributes}
        latencies = latencies | {dot: _dot_latency(dot, dots, loop, copied.__contains__) for dot in dots}
    for op, latency in latencies.items():
        if latency:
            op.attributes[LATENCY] = int_attr(latency)


def _is_specialized(loop: scf.ForOp) -> bool:
    return any("tt.warp_specialize" in op.attributes for op in (loop, *ancestors(loop)))


def _feeds_itself_through_another(dot: Any, dots: list[Operation], loop: scf.ForOp) -> bool:
    producers = partial(producers_in, loop)
    token: SSAValue | None = dot.acc_dep
    if token is None or len(dots) < 2:
        return False
    start = loop.next_value(token) if token in loop.iter_args else token  # pyright: ignore[reportArgumentType]
    if not isinstance(start.owner, Operation) or start.owner.parent is not loop.body:
        return False
    earlier = reachable([start.owner], lambda op: () if op is dot else producers(op))
    return any(
        other is not dot and other in earlier and dot in reachable([other], producers) for other in dots
    )


def _dot_latency(dot: Any, dots: list[Operation], loop: scf.ForOp, early: Callable[[Operation], bool]) -> int:
    """Also marks the dot with the stages until its own wait."""
    from ttxform.transforms.pipelining.accumulators import Accumulator, late_operands

    accumulator, late = Accumulator(dot, loop), late_operands(dot, loop, early)
    if late is None or (late and accumulator.is_read_after(dot)):
        return 0
    dot.attributes[SELF_LATENCY] = int_attr(1)
    may_rotate = accumulator.restarts() and "tt.disallow_acc_multi_buffer" not in loop.attributes
    latency = int(may_rotate or not accumulator.is_read())
    if _is_specialized(loop):
        # Its users get warps of their own, and so do the loads, unless they go through pointers.
        latency = 0 if accumulator.is_modified() else latency + 1
        late = late_operands(dot, loop, lambda load: early(load) and not isinstance(load, tt.LoadOp))
        if late is not None and not any(isinstance(op, tt.LoadOp) for op in late):
            dot.attributes[SELF_LATENCY] = int_attr(0)
    return 0 if _feeds_itself_through_another(dot, dots, loop) else latency

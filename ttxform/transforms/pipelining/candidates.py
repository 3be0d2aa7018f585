"""The loads of a loop that are worth fetching ahead, and how many other loads lie between each and a dot."""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple, TypeGuard

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis, pointee_bits
from ttxform.analysis.pipelining import LEAST_COPY_BITS
from ttxform.dialects import scf, tt
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import Dot
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.walk import find_all
from ttxform.transforms.pipelining.legality import Legality, unsuitable
from ttxform.transforms.pipelining.remarks import Reason, are_wanted, decline, remark
from ttxform.transforms.pipelining.schedule import NUM_STAGES, body_ops, inputs_of, made_in
from ttxform.transforms.pipelining.shared_encodings import (
    allocations_of,
    copy_bits,
    users_disagree,
)

_BULK_ALIGNMENT = 128
"""In bytes, of each buffer that TMA fills."""
_ALIGN = "align its rows: pad the stride to a multiple of 16, or state it with `tl.multiple_of`"

Unfit = Callable[[Operation], Reason | None]


class Level(NamedTuple):
    depth: int
    """0 for a load that feeds `user` directly, 1 for the load of its addresses, and so on."""
    user: Operation
    """The op whose search found the load, or the load that it feeds."""


def load_bits(load: tt.LoadOp, axes: AxisAnalysis) -> int:
    """The bits that one instruction fetches."""
    return axes.vector_width(load.ptr, load.mask) * pointee_bits(load.ptr.type)


def unfit_for_copy(load: Any, axes: AxisAnalysis | None) -> Reason | None:
    """Why a load cannot go through a ring. Without `axes`, its width does not matter."""
    data = load.result.type
    if not isinstance(load, tt.LoadOp):
        encoding = load.desc.type.encoding
        dims = encoding.shape_per_cta(data.dims) if encoding and encoding.rank == data.rank else data.dims
        if prod(dims) * bit_width(data) * (1 + getattr(encoding, "fp4_padded", 0)) % (8 * _BULK_ALIGNMENT):
            return Reason(f"its block is no multiple of {_BULK_ALIGNMENT} bytes", "load a larger block")
        return None
    if axes and (bits := load_bits(load, axes)) < LEAST_COPY_BITS:
        advice = _ALIGN if isinstance(data, TensorType) else "keep it in a type of 32 bits"
        return Reason(f"a thread fetches {bits} bits at once, and a copy needs {LEAST_COPY_BITS}", advice)
    if not isinstance(data, TensorType):
        return None
    encodings = {allocation.result.type.encoding for allocation in allocations_of(load.result)}
    if len(encodings) > 1 or users_disagree(load.result):
        return Reason("its users need different layouts in shared memory", "load the tile once for each use")
    if axes and any(copy_bits(data, encoding) < LEAST_COPY_BITS for encoding in encodings):
        return Reason("the dot needs it transposed in shared memory", "store it with K contiguous")
    return None


def takes_loop(loop: scf.LoopOp, stages: int) -> TypeGuard[scf.ForOp]:
    """Whether the loop has the shape and the stages for pipelining. If not, it gets a remark."""
    if not isinstance(loop, scf.ForOp):
        reason = Reason("it is a `while` loop", "count its trips with `for`")
    elif stages < 2:
        reason = Reason("it has one stage", "set `num_stages` to 2 or more")
    elif (reason := unsuitable(loop)) is None:
        decline(loop, Reason("none of its loads can be fetched ahead"))
        return True
    decline(loop, reason)
    return False


def _roots(loop: scf.ForOp, every_load: bool) -> list[tuple[Operation, bool]]:
    """Where searches start, and whether each visits anew what the others have."""
    ops = body_ops(loop)
    dots = [(op, True) for op in ops if op.get_trait(Dot) is not None or effects_of(op) == Effect.WRITE_TMEM]
    return dots + [(op, False) for op in ops if every_load and not isinstance(op, tt.LOADS)]


def find_loads(
    loop: scf.ForOp, stages: int, unfit: Unfit, every_load: bool | None = None
) -> dict[Operation, Level]:
    """The loads that are fit, may run `stages - 1` iterations early, and have a stage left for their level.

    Only those that feed a dot count, unless `every_load`, or by default unless the loop names its stages.
    The others get a remark.
    """
    every_load = NUM_STAGES in loop.attributes if every_load is None else every_load
    legality, found = Legality(loop), dict[Operation, Level]()
    declined: dict[Operation, Reason] = {}
    assumed: dict[Operation, tuple[str, ...]] = {}
    seen: set[Operation] = set()

    def admit(load: Operation, level: Level) -> bool:
        if load not in found and load not in declined:
            verdict = legality.running_ahead(load, stages - 1)
            if reason := unfit(load) or verdict.obstacle:
                declined[load] = reason
            else:
                found[load], assumed[load] = level, verdict.assumes
        elif load in found and found[load].depth != level.depth:
            del found[load]
            declined[load] = Reason("it is both an operand and part of an address", "load it once for each")
        return load in found

    for root, anew in _roots(loop, every_load):
        if anew:
            seen.clear()
        pending = [(root, Level(0, root))]
        while pending:
            op, level = pending.pop()
            if op in seen:
                continue
            seen.add(op)
            if isinstance(op, tt.LOADS):
                if not admit(op, level):
                    continue
                level = Level(level.depth + 1, op)
            accumulator = op.operands[2] if op.get_trait(Dot) is not None else None
            producers = [made_in(loop, x) for x in inputs_of(op) if x is not accumulator]
            pending += [(producer, level) for producer in reversed(producers) if producer]
    for load, level in list(found.items()):
        if level.depth >= stages - 1:
            del found[load]
            declined[load] = Reason("it feeds the address of another load", f"use {level.depth + 2} stages")
    for load in find_all(loop, tt.LOADS) if are_wanted() else ():
        if load in found:
            remark(load, stages, Reason("it is fetched ahead"), assumed[load])
        else:
            decline(load, declined.get(load) or _unreached(loop, load))
    return found


def _unreached(loop: scf.ForOp, load: Operation) -> Reason:
    if load.parent is not loop.body:
        return Reason("it stands under a branch", "put the condition in its mask", load.parent_op())
    if NUM_STAGES in loop.attributes:
        return Reason("only a load that stays in place uses it")
    return Reason("it feeds no operand of a dot", "loop over `tl.range(..., num_stages=3)`")

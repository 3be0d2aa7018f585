"""Overlaps a loop's reads of shared memory with its `mma.sync`, by cutting the dot into slices of K.

for k:                                       a0, b0 = slice 0 of the first tile
    wait; a, b = tile k                      for k:
    acc = dot(a, b, acc)             ->          a1, b1 = slice 1 of tile k
    copy a later tile                            acc = dot(a0, b0, acc)
                                                 copy a later tile
                                                 wait; a0, b0 = slice 0 of tile k + 1
                                                 acc = dot(a1, b1, acc)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple, cast

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.memory import may_alias
from ttxform.dialects import arith, scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import AMDMfmaEncoding, DotOperandEncoding, NvidiaMmaEncoding
from ttxform.dialects.history import release_of
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.effects import Effect, effects_of, is_hoistable, is_pointwise, operands_written
from ttxform.ir.traits import ConstantLike, DescriptorAccess, Elementwise
from ttxform.ir.types import TensorType
from ttxform.ir.values import set_type
from ttxform.ir.walk import find_all, nested_ops
from ttxform.releases import Pipeline
from ttxform.rewrite.canonical import layouts
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.pipelining.buffer_slices import can_slice, slice_of
from ttxform.transforms.pipelining.schedule import body_ops, is_carried, made_in


@dataclass(frozen=True)
class Prefetch(Pass):
    """Reads each slice of a dot's operands from shared memory while the slice before it is multiplied."""

    name = "tritongpu-prefetch"

    def run(self, module: ModuleOp) -> None:
        if not any(isinstance(dot.parent_op(), scf.ForOp) for dot in find_all(module, tt.DotOp)):
            return
        apply_patterns(module, layouts.RULES)
        for loop in find_all(module, scf.ForOp):
            if plan := _plan(loop):
                _rewrite(loop, *plan)


class _Operand(NamedTuple):
    load: ttg.LocalLoadOp
    steps: list[Operation]
    """The ops that lead from the load to the dot, each with one operand."""
    axis: int
    """That of K."""
    width: int
    """Of a slice."""

    def shape(self) -> tuple[int, ...]:
        dims = self.load.result.type.dims
        return (*dims[: self.axis], self.width, *dims[self.axis + 1 :])

    def read(self, buffer: SSAValue, token: SSAValue | None, number: int, rewriter: Rewriter) -> SSAValue:
        """Inserts the ops that give one slice."""
        rewriter.location = self.load.location
        value = rewriter.add(slice_of(buffer, self.axis, number, self.width))
        for op in (self.load, *self.steps):
            copy = clone(op, {op.operands[0]: value})
            if op is self.load:
                copy.operands = [value, token] if token else [value]
            whole = cast(TensorType, op.results[0].type)
            value = rewriter.add(copy)
            set_type(value, TensorType(whole.element_type, self.shape(), whole.encoding))
        return value


# What can be prefetched


def _plan(loop: scf.ForOp) -> tuple[tt.DotOp, list[_Operand]] | None:
    dots = [op for op in body_ops(loop) if isinstance(op, tt.DotOp)]
    if len(dots) != 1 or any(op.get_trait(DescriptorAccess) for op in nested_ops(loop)):
        return None
    dot, mma = dots[0], dots[0].d.type.encoding
    if not (isinstance(mma, AMDMfmaEncoding) or (isinstance(mma, NvidiaMmaEncoding) and not mma.is_hopper)):
        return None
    width, rank = 8 * cast(DotOperandEncoding, dot.a.type.encoding).k_width, dot.a.type.rank
    if not 0 < width <= dot.a.type.dims[-1]:
        return None
    a, b = _operand(loop, dot.a, rank - 1, width), _operand(loop, dot.b, rank - 2, width)
    if a is None or b is None or not all(_is_settled(operand, loop, dot) for operand in (a, b)):
        return None
    loads = a.load, b.load
    if any(load.token for load in loads):
        known = release_of(loop).has(Pipeline.PREFETCH_PAST_WAITS)
        fits = known and all(_follows_from_carried(x, loop) for load in loads for x in load.operands)
    else:
        fits = all(is_carried(loop, load.src) for load in loads)
    return (dot, [a, b]) if fits else None


def _operand(loop: scf.ForOp, value: SSAValue, axis: int, width: int) -> _Operand | None:
    steps: list[Operation] = []
    while (op := made_in(loop, value)) and value.has_one_use() and not isinstance(op, ttg.LocalLoadOp):
        if len(op.operands) != 1 or len(op.results) != 1:
            return None
        if not is_pointwise(op) and not isinstance(op, ttg.ConvertLayoutOp):
            return None
        steps.insert(0, op)
        value = op.operands[0]
    if not isinstance(op, ttg.LocalLoadOp) or not isinstance(op.result.type.encoding, DotOperandEncoding):
        return None
    fits = value.has_one_use() and all(map(any, op.src.type.encoding.cga)) and can_slice(op.src, axis, width)
    return _Operand(op, steps, axis, width) if fits else None


def _is_settled(operand: _Operand, loop: scf.ForOp, dot: tt.DotOp) -> bool:
    """Whether the buffer holds the same from the end of the trip before, up to the dot."""
    earlier = takewhile(lambda op: op is not dot, nested_ops(loop))
    return not any(
        isinstance(op, ttg.AsyncCommitGroupOp)
        or any(
            isinstance(x.type, ttg.MemDescType) and may_alias(x, operand.load.src)
            for x in operands_written(op)
        )
        for op in earlier
    ) and (operand.load.token is not None or not _waits_before(operand.load))


def _waits_before(load: ttg.LocalLoadOp) -> bool:
    """Whether the trip waits for something first, though the load names no token."""
    earlier = takewhile(lambda op: op is not load, nested_ops(cast(Operation, load.parent_op())))
    return load.src.type.mutable and any(effects_of(op) & Effect.OTHER for op in earlier)


def _computation(value: SSAValue, loop: scf.ForOp) -> list[Operation]:
    """The ops of the body that lead to `value`, in order."""
    parts = inputs_first([value], lambda x: op.operands if (op := made_in(loop, x)) else ())
    return list(dict.fromkeys(op for part in parts if (op := made_in(loop, part))))


def _follows_from_carried(value: SSAValue, loop: scf.ForOp) -> bool:
    def may_run_early(op: Operation) -> bool:
        simple = op.has_trait(Elementwise) or op.has_trait(ConstantLike) or isinstance(op, ttg.MemDescIndexOp)
        return isinstance(op, ttg.AsyncWaitOp) or (simple and is_hoistable(op))

    return all(map(may_run_early, _computation(value, loop)))


# The rewrite


def _recompute(value: SSAValue, loop: scf.ForOp, values: ValueMap, rewriter: Rewriter) -> SSAValue:
    """Computes `value` for the trip whose arguments are in `values`."""
    rewriter.insert([clone(op, values) for op in _computation(value, loop) if op.results[0] not in values])
    return values.get(value, value)


def _for_next_trip(value: SSAValue, loop: scf.ForOp, rewriter: Rewriter) -> SSAValue:
    values: ValueMap = dict(zip(loop.iter_args, loop.yield_op.operands))
    if any(loop.induction_var in op.operands for op in _computation(value, loop)):
        values[loop.induction_var] = rewriter.add(arith.AddIOp(loop.induction_var, loop.step))
    return _recompute(value, loop, values, rewriter)


def _rewrite(loop: scf.ForOp, dot: tt.DotOp, operands: Sequence[_Operand]) -> None:
    """The old loads and dot are left without users, as in Triton. So is the old wait, which stays."""
    before, at_end = Rewriter(loop), Rewriter(loop.yield_op)
    first: ValueMap = dict(zip(loop.body.args, (loop.lowerBound, *loop.initArgs)))
    # The buffers of A and B, then their tokens, which may be None.
    sources: list[Any] = [x.load.src for x in operands] + [x.load.token for x in operands]

    def read(inputs: list[Any], number: int, rewriter: Rewriter) -> list[Any]:
        return [x.read(inputs[n], inputs[2 + n], number, rewriter) for n, x in enumerate(operands)]

    def carry(initial: SSAValue, yielded: SSAValue) -> BlockArgument:
        argument, _ = add_carried(loop, initial)
        loop.set_next(argument, yielded)
        return argument

    heads = read([x and _recompute(x, loop, first, before) for x in sources], 0, before)
    following: list[Any] = [x and _for_next_trip(x, loop, at_end) for x in sources]
    next_heads = read(following, 0, at_end)
    current = [
        carry(first[x], later) if x and made_in(loop, x) else x for x, later in zip(sources, following)
    ]
    ready: list[Any] = [carry(*pair) for pair in zip(heads, next_heads)]

    rewriter, total = Rewriter(dot).after(dot), dot.c
    slices = dot.a.type.dims[-1] // operands[0].width
    for number in range(1, slices + 1):
        part = clone(dot)
        part.a, part.b, part.c = *ready, total
        if number < slices:
            ready = read(current, number, rewriter)
        total = rewriter.add(part)
    rewriter.replace_all_uses_with(dot.d, total)
    _sink(cast(Operation, total.owner))
    loop.attributes = {name: x for name, x in loop.attributes.items() if not name.startswith("tt.")}


def _sink(dot: Operation) -> None:
    """Moves the last dot below the reads for the next trip, unless something needs it earlier."""
    op = cast(Operation, dot.next_op)
    while op.next_op and not op.regions and dot.results[0] not in op.operands:
        op = op.next_op
    Rewriter(dot).move_before(dot, op)

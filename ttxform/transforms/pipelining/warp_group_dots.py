"""Makes the `wgmma` of a loop asynchronous, and waits for each as late as its users and buffers allow.

A matmul's dot stays in flight while the next trip starts:

    %d = ttng.warp_group_dot %a, %b, %acc {isAsync = true}
    %w:3 = ttng.warp_group_dot_wait %d, %a, %b {pendings = 1}    // the dot of the trip before is done

So each ring that such a dot reads must have one slot more than its stages alone would need.
"""

from collections.abc import Iterable, Set
from itertools import takewhile
from typing import cast

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.memory import bases
from ttxform.analysis.pipelining import stages_of
from ttxform.cost.conversion import ConversionKind, conversion_kind
from ttxform.dialects import scf, tt, ttg, ttng
from ttxform.dialects.encodings import NvidiaMmaEncoding, layout_of
from ttxform.dialects.history import release_of
from ttxform.ir.effects import operands_written
from ttxform.ir.types import TensorType, f32
from ttxform.ir.values import append_result, producer
from ttxform.ir.walk import ancestors, block_ops, find_all, follows, is_defined_inside, nested_ops
from ttxform.releases import Lowering
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.pipelining.dot_halves import split_in_halves

Dot = ttng.WarpGroupDotOp
Wait = ttng.WarpGroupDotWaitOp
_ACCUMULATOR = 2


def make_dots_asynchronous(root: Operation, num_stages: int, tight: Set[SSAValue] = frozenset()) -> None:
    """Treats each `scf.for` under `root` that has a stage. One that is already asynchronous is left alone.

    The `tight` rings lack that slot, so no dot on them stays in flight.
    """
    for loop in dict.fromkeys(dot.parent_op() for dot in find_all(root, Dot)):
        if isinstance(loop, scf.ForOp) and stages_of(loop, num_stages) >= 1:
            dots = [op for op in block_ops(loop.body) if isinstance(op, Dot)]
            if not any(dot.isAsync for dot in dots):
                _launch(loop, dots, tight)


def _launch(loop: scf.ForOp, dots: list[Dot], tight: Set[SSAValue]) -> None:
    in_flight: list[Dot] = []
    results: list[SSAValue] = []
    first_wait: Wait | None = None
    for dot in dots:
        dot.isAsync = True
        roomy = all(tight.isdisjoint(bases(buffer)) for buffer in _buffers(dot))
        carried = _carried_as(dot, loop) if roomy and _may_outlive_its_trip(dot, loop) else None
        if carried and (_only_accumulates(carried) or _passes_through(first_wait, carried)):
            in_flight.append(dot)
            results.append(loop.final_value(carried))
        else:
            wait = _wait(Rewriter(dot).after(dot), [dot.d], [dot], pendings=0)
            first_wait = first_wait or wait
    if not in_flight:
        return
    if first_wait is None:
        halves = [split_in_halves(dot) for dot in in_flight]
        _wait_before_uses([parts[-1] for parts in halves], loop)
        _wait_for_the_trip_before([dot for parts in halves for dot in parts], loop)
    else:
        _wait_before_uses(in_flight, loop)
    _wait(Rewriter(loop).after(loop), results, [], pendings=0)


# Which dots may stay in flight


def _buffers(dot: Dot) -> list[SSAValue]:
    return [operand for operand in (dot.a, dot.b) if isinstance(operand.type, ttg.MemDescType)]


def _writers(buffer: SSAValue, ops: Iterable[Operation]) -> list[Operation]:
    """Those of `ops` that write to the allocation of `buffer`, or hold an op that does."""
    memory = set(bases(buffer))

    def writes(op: Operation) -> bool:
        return any(not memory.isdisjoint(bases(handle)) for handle in operands_written(op))

    return [op for op in ops if any(map(writes, (op, *nested_ops(op))))]


def _survives_the_next_trip(buffer: SSAValue, loop: scf.ForOp) -> bool:
    """Whether `buffer` is a slot of a ring, or is made before the loop and never written in it."""

    def viewed(value: SSAValue) -> list[SSAValue]:
        if value in loop.iter_args:
            return [loop.next_value(cast(BlockArgument, value))]
        view = producer(value, ttg.MemDescViewOp)
        return [view.src] if view else []

    chain = list(reachable([buffer], viewed))
    if is_defined_inside(chain[-1], loop):
        return False
    slots = (producer(value, ttg.MemDescIndexOp) for value in chain if is_defined_inside(value, loop))
    rotates = any(slot and slot.src.type.dims[0] > 1 for slot in slots)
    return rotates or not _writers(buffer, block_ops(loop.body))


def _may_outlive_its_trip(dot: Dot, loop: scf.ForOp) -> bool:
    return dot.d.type.element_type == f32 and all(_survives_the_next_trip(x, loop) for x in _buffers(dot))


def _renames_registers(op: Operation) -> bool:
    if isinstance(op, ttg.ConvertLayoutOp):
        return conversion_kind(layout_of(op.src.type), layout_of(op.result.type)) is ConversionKind.REGISTERS
    return isinstance(op, tt.ReshapeOp | tt.TransOp)


def _aliases(value: SSAValue, body: Block) -> dict[SSAValue, None]:
    """`value`, and the other names of its registers: views in `body`, and the results of branches."""

    def renamed(alias: SSAValue) -> Iterable[SSAValue]:
        for use in alias.uses:
            user = use.operation
            if user.parent is body and _renames_registers(user):
                yield user.results[0]
            elif isinstance(user, scf.YieldOp) and isinstance(branch := user.parent_op(), scf.IfOp):
                yield branch.results[use.index]

    return reachable([value], renamed)


def _carried_as(dot: Dot, loop: scf.ForOp) -> BlockArgument | None:
    """The argument that takes the dot's result to the next trip, if only branches use it otherwise."""
    carried: list[BlockArgument] = []
    for use in (use for alias in _aliases(dot.d, loop.body) for use in alias.uses):
        user = use.operation
        if user is loop.yield_op:
            carried.append(loop.iter_args[use.index])
        elif user.parent is loop.body:
            if not _renames_registers(user):
                return None
        elif not all(
            isinstance(op, scf.IfOp) for op in takewhile(lambda op: op is not loop, ancestors(user))
        ):
            return None
    return carried[0] if len(carried) == 1 else None


def _only_accumulates(carried: BlockArgument) -> bool:
    """Whether just a `wgmma` takes the value, as its accumulator, which the hardware orders by itself."""
    value: SSAValue = carried
    while (use := value.get_unique_use()) and _renames_registers(use.operation):
        value = use.operation.results[0]
    if use is None:
        return value.first_use is None
    return isinstance(use.operation, Dot) and use.index == _ACCUMULATOR


def _passes_through(wait: Wait | None, carried: BlockArgument) -> bool:
    """If all uses of `carried` follow `wait`, makes them take it from there."""
    if wait is None or not all(follows(use.operation, wait) for use in carried.uses):
        return False
    _cover(wait, carried)
    return True


# Waits


def _cover(wait: Wait, value: SSAValue) -> None:
    """Adds an operand. Later users take registers from the wait, so that none moves above it."""
    wait.operands = [*wait.operands, value]
    done = append_result(wait, value.type)
    if isinstance(value.type, TensorType):
        for use in [use for use in value.uses if follows(use.operation, wait)]:
            use.operation.operands[use.index] = done


def _wait(rewriter: Rewriter, values: Iterable[SSAValue], dots: Iterable[Dot], pendings: int) -> Wait:
    """Inserts a wait that gives `values`, and keeps the buffers of `dots` allocated until then."""
    wait = rewriter.insert(Wait([], type=[], pendings=pendings))
    for value in dict.fromkeys([*values, *(buffer for dot in dots for buffer in _buffers(dot))]):
        _cover(wait, value)
    return wait


def _wait_before_uses(dots: list[Dot], loop: scf.ForOp) -> None:
    """Waits before the first use of each of `dots` in each arm of a branch, or in a view.

    A view moves no register now, but a later pass may give it another layout. Left in flight past one, the
    transposed product of a scaled dot also held two trips' A, spilled, and ran at 0.74x on an H100.
    """
    for dot in dots:
        aliases = _aliases(dot.d, loop.body)
        for op in nested_ops(loop):
            if (op.parent is loop.body and not _renames_registers(op)) or isinstance(op, scf.YieldOp | Wait):
                continue
            for value in dict.fromkeys(operand for operand in op.operands if operand in aliases):
                wait = _wait(Rewriter(op), [value], [dot], pendings=0)
                wait.warpGroupLocal = release_of(loop).has(Lowering.WARP_GROUP_LOCAL_WAITS)


def _refills_a_in_registers(dot: Dot, loop: scf.ForOp) -> bool:
    """Whether each trip computes A anew. A converted result of another dot does not count."""
    if not isinstance(dot.a.type, TensorType) or not is_defined_inside(dot.a, loop):
        return False
    convert = producer(dot.a, ttg.ConvertLayoutOp)
    return not (convert and isinstance(convert.src.type.encoding, NvidiaMmaEncoding))


def _is_refilled_before(dot: Dot, end: Operation) -> bool:
    """Whether a copy between the two may go to the slot that `dot` read on the trip before."""
    ops = block_ops(cast(Block, dot.parent))
    between = ops[ops.index(dot) : ops.index(end)]
    return any(_writers(buffer, between) for buffer in _buffers(dot))


def _wait_for_the_trip_before(dots: list[Dot], loop: scf.ForOp) -> None:
    """For a body in which all of `dots` stay in flight, and there are no others."""
    count, last = len(dots), dots[-1]
    uncovered = [dot for dot in dots if not _refills_a_in_registers(dot, loop)]
    for dot in dots:
        if dot not in uncovered:
            _wait(Rewriter(dot).after(dot), [dot.d], [dot], pendings=count - 1)
        elif dot is last:
            _wait(Rewriter(dot).after(dot), [other.d for other in uncovered], uncovered, pendings=count)
        elif _is_refilled_before(dot, last):
            _wait(Rewriter(dot).after(dot), [dot.d], [dot], pendings=count)

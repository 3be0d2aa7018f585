"""Replaces a marked loop by a `ttg.warp_specialize`.

| Partition | Runs |
| --- | --- |
| default | All that no other does: the softmax, the epilogue, the stores |
| corrector | The rescaling of an accumulator, if there is any |
| issuer | The `tcgen05` dots, if there are any |
| loader | The descriptor loads that lead to a dot |
"""

from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.dialects import arith, scf, tt, ttg, ttng
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.dialects.threads import threads_of
from ttxform.ir.clone import clone
from ttxform.ir.effects import is_effect_free, only_reads
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import append_result, defining_op
from ttxform.ir.walk import enclosing, find_all, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.nvidia.tmem.tokens import remove_tokens
from ttxform.transforms.pipelining.schedule import SELF_LATENCY, erase_marks
from ttxform.transforms.specialization.blackwell import signals
from ttxform.transforms.specialization.blackwell.corrections import plain_buffer, plan_corrections
from ttxform.transforms.specialization.blackwell.legality import check_reads
from ttxform.transforms.specialization.blackwell.loans import Loan, lent_after, plan_loans
from ttxform.transforms.specialization.blackwell.lookahead import can_run_ahead, run_ahead
from ttxform.transforms.specialization.blackwell.roles import Role
from ttxform.transforms.specialization.blackwell.tiles import plan_tiles
from ttxform.transforms.specialization.partitions import isolate, new_partitions, region_ends
from ttxform.transforms.specialization.rings import Ring
from ttxform.transforms.specialization.scopes import Unsuitable

_REGISTERS = 88
"""What a worker asks for, until `tritongpu-optimize-partition-warps` has looked at it."""


def _drop_tokens_and_stages(loop: scf.ForOp) -> None:
    """Barriers order the accesses from here on, and rings take the place of stages."""
    function: Any = enclosing(loop, tt.FuncOp)
    poison = Rewriter(loop).at_start(function.body.first_block).add(PoisonOp(type=ttg.ASYNC_TOKEN))
    remove_tokens(loop, poison)
    for result in loop.results:
        if result.type == ttg.ASYNC_TOKEN:
            result.replace_all_uses_with(poison)
    erase_marks(loop)
    for dot in find_all(loop, ttng.MMAv5Op):
        dot.is_async = True
        dot.attributes.pop(SELF_LATENCY, None)


def _storage(loan: Loan, rewriter: Rewriter) -> SSAValue | None:
    of, dims = loan.buffer.type, (loan.ring.depth, *loan.buffer.type.dims)
    return (
        rewriter.add(ttng.TMEMAllocOp(type=[of.replace(dims=dims, alloc_shape=dims)]))
        if dims[0] > 1
        else None
    )


def _localize(end: Operation, op: ttg.WarpSpecializeOp) -> None:
    """A worker cannot capture a tensor. It repeats outer arithmetic, and gets the rest in shared memory."""
    block: Any = end.parent
    inside, rewriter = dict.fromkeys(nested_ops(block.parent)), Rewriter(end).at_start(block)

    def foreign(user: Operation) -> list[SSAValue]:
        outer = (
            x for x in user.operands if defining_op(x) is not op.partitions and defining_op(x) not in inside
        )
        return [x for x in outer if isinstance(x.type, TensorType) or isinstance(x.owner, arith.ConstantOp)]

    def is_repeated(source: object) -> bool:
        return isinstance(source, Operation) and is_effect_free(source) and not source.regions

    def inputs(value: SSAValue[Any]) -> list[SSAValue]:
        return foreign(defining_op(value)) if is_repeated(value.owner) else []

    own: dict[SSAValue, SSAValue] = {}
    for value in inputs_first([x for user in inside for x in foreign(user)], inputs):
        of: Any = value.type
        if is_repeated(value.owner):
            rewriter.insert(clone(defining_op(value), own))
        elif tt.is_pointer(of.element_type) or bit_width(of) < 8:
            raise Unsuitable("a worker needs pointers or a mask that are loaded before the loop")
        else:
            buffer = Rewriter(op).add(ttg.LocalAllocOp(value, type=plain_buffer(of)))
            own[value] = rewriter.add(ttg.LocalLoadOp(buffer, type=of))
    for user in inside:
        user.operands = [own.get(x, x) for x in user.operands]


class _Plan:
    """What passes between the partitions. Making it prepares the loop."""

    def __init__(self, loop: scf.ForOp, slots: int, doubles: bool) -> None:
        _drop_tokens_and_stages(loop)
        self.slots, self.groups = slots, plan_tiles(loop, slots)
        if not self.groups:
            raise Unsuitable("no descriptor load leads to a dot")
        tiles = [tile for group in self.groups for tile in group.tiles]
        self.loads, self.in_slots = [tile.load for tile in tiles], {x for tile in tiles for x in tile.buffers}
        self.dots, self.loans = find_all(loop, ttng.MMAv5Op), plan_loans(loop, self.in_slots, doubles)
        corrections = plan_corrections(loop, self.loans)
        self.corrected = [access for found in corrections for access in found.loan.accesses]
        self.factors = {x: Ring([plain_buffer(x.type)], 1, 1) for found in corrections for x in found.factors}
        self.done = Ring([], 1, 0)
        self.rings = [*(x.ring for x in (*self.groups, *self.loans)), *self.factors.values()]
        self.rings += [self.done] * bool(self.dots)
        self.first_stages: list[Operation] = []
        """Once the issuer is written, the last op of what runs ahead in each of its loops."""


class _Roles(NamedTuple):
    """One that has no work gets no partition, and writes nothing."""

    default: Role
    corrector: Role
    issuer: Role
    loader: Role


def _divide(loop: scf.ForOp, plan: _Plan, ends: list[Operation]) -> _Roles:
    """Gives each op with an effect to one partition. The loader's follow with their rings."""
    moved = {*plan.loads, *plan.dots, *plan.corrected, *(buffer.owner for buffer in plan.in_slots)}
    remaining = [x for x in nested_ops(loop) if x not in moved and not isinstance(x, scf.ForOp | scf.IfOp)]
    roles = _Roles(
        Role(loop, ends[0], {load.result for load in plan.loads}, remaining),
        Role(loop, ends[1], plan.factors, plan.corrected),
        Role(loop, ends[1 + bool(plan.corrected)], plan.in_slots, plan.dots),
        Role(loop, ends[-1], (), plan.loads),
    )
    for role, work in zip(roles, (remaining, plan.corrected, plan.dots)):
        for op in work:
            if not only_reads(op) and not isinstance(op, tt.MakeTensorDescOp):
                role.slice.run(op)
    return roles


def _connect(plan: _Plan, roles: _Roles, storages: list[SSAValue | None]) -> None:
    default, corrector, issuer, loader = roles
    for group in plan.groups:
        signals.fill_tiles(group, loader)
        if group.tiles[0].dots:
            signals.multiply_tiles(group, issuer)
        if readers := group.tiles[0].readers:
            signals.receive(group.ring, [tile.load.result for tile in group.tiles], readers[0], default)
    if any(load.result in loader.slice.values for load in plan.loads):
        raise Unsuitable("an address or a condition depends on a tile")
    signals.protect_tensor_maps(plan.groups, loader)
    for value, ring in plan.factors.items():
        signals.send(ring, value, default, corrector)
    for loan, storage in zip(plan.loans, storages):
        borrower = corrector if loan.accesses[0] in plan.corrected else default
        signals.lend(loan, lent_after(loan, plan.loans), storage, issuer, borrower)
        # Noted here, since the next loan may be offered behind the same op, and belongs to the second stage.
        if plan.slots > 1 and can_run_ahead(loan, plan.loans):
            issuer.after[loan.accesses[-1]].append(lambda: plan.first_stages.append(issuer.last_op()))


def assemble(loop: scf.ForOp, slots: int, doubles: bool) -> None:
    """The tiles get rings of `slots`. With `doubles`, an accumulator gets two buffers where that helps."""
    plan, outside = _Plan(loop, slots, doubles), Rewriter(loop)
    storages = [_storage(loan, outside) for loan in plan.loans]
    for ring in plan.rings:
        ring.allocate(outside)
    workers = bool(plan.corrected) + bool(plan.dots) + 1
    ends = region_ends(op := new_partitions(outside, [(threads_of(loop).warps, _REGISTERS)] * workers))
    default, _, issuer, _ = roles = _divide(loop, plan, ends)
    results = [result for result in loop.results if result.first_use]
    default.slice.reach(loop, [(result, None) for result in results])
    _connect(plan, roles, storages)
    reads = [x for role in roles[1:] for x in role.slice.ops if isinstance(x, tt.LOADS)]
    borrowed = [loan.accesses[0] for loan in plan.loans if loan.accesses[0] not in plan.corrected]
    check_reads(loop, reads, [tile for group in plan.groups for tile in group.tiles], borrowed)

    for role in roles:
        role.copy_all()
    if plan.dots:
        signals.finish(plan.done, issuer, default)
    ends[0].operands = [default[result, None] for result in results]
    for result in results:
        result.replace_all_uses_with(append_result(op, result.type))
    for ring in plan.rings:
        ring.free(outside)
    outside.erase(loop)
    for end in ends[1:]:
        _localize(end, op)
    isolate(op)
    for last in plan.first_stages:
        run_ahead(last)

"""Common subexpression elimination: one walk in dominance order that moves nothing."""

from collections.abc import Hashable

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.analysis.dominance import dominator_tree
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.traits import Commutative, IsolatedFromAbove, IsTerminator
from ttxform.ir.values import is_unused, types_of
from ttxform.ir.walk import block_ops

# Ops by class and operands. The rest of an op is compared, which is far cheaper than hashing it.
_Known = dict[Hashable, list[Operation]]

# A volatile access or a wait may be what makes another program's write visible.
_STALE_AFTER = {
    Effect.READ_GLOBAL: Effect.WRITE_GLOBAL | Effect.OTHER,
    Effect.READ_SHARED: Effect.WRITE_SHARED | Effect.FREE | Effect.OTHER,
    Effect.READ_TMEM: Effect.WRITE_TMEM | Effect.FREE | Effect.OTHER,
}


def eliminate_common_subexpressions(root: Operation) -> None:
    """Merges equal ops inside `root`, and erases those that are dead when the walk meets them."""
    for region in root.regions:
        _visit_region(region, {})


def same_but_for_operands(first: Operation, second: Operation) -> bool:
    """Whether two ops agree in name, attributes and result types."""
    return (
        type(first) is type(second)
        and first.properties == second.properties
        and first.attributes == second.attributes
        and types_of(first.results) == types_of(second.results)
    )


def _visit_region(region: Region, known: _Known) -> None:
    entry = region.first_block
    if entry is None:
        return
    children = {entry: []} if entry is region.last_block else dominator_tree(region)
    # A block to enter, or the entries that go out of scope once the blocks it dominates are done.
    pending: list[Block | list[list[Operation]]] = [entry]
    while pending:
        step = pending.pop()
        if isinstance(step, list):
            for bucket in step:
                bucket.pop()
        else:
            pending += [_visit_block(step, known), *children[step]]


def _visit_block(block: Block, known: _Known) -> list[list[Operation]]:
    """Returns the buckets of `known` that it appended to."""
    added: list[list[Operation]] = []
    reads: dict[int, _Known] = {}
    for op in block_ops(block):
        for region in op.regions:
            _visit_region(region, {} if op.has_trait(IsolatedFromAbove) else known)
        effects = effects_of(op)
        if effects & Effect.WRITES:
            reads = {kind: ops for kind, ops in reads.items() if not effects & _STALE_AFTER[kind]}
        elif is_unused(op):
            if not op.has_trait(IsTerminator):
                block.erase_op(op, safe_erase=False)
        elif not effects:
            bucket = known.setdefault(_key(op), [])
            if not (bucket and _merge(op, bucket, block)):
                bucket.append(op)
                added.append(bucket)
        elif effects in _STALE_AFTER and not op.regions:
            bucket = reads.setdefault(effects, {}).setdefault(_key(op), [])
            if not _merge(op, bucket, block):
                bucket.append(op)
    return added


def _key(op: Operation) -> Hashable:
    operands = op.operands
    if not operands:
        return type(op), frozenset(op.properties.values())
    if op.has_trait(Commutative):
        return type(op), *sorted(map(id, operands))
    return type(op), *map(id, operands)


def _merge(op: Operation, candidates: list[Operation], block: Block) -> bool:
    for earlier in candidates:
        if same_but_for_operands(earlier, op) and _same_regions(earlier, op, {}):
            for old, new in zip(op.results, earlier.results):
                while (use := old.first_use) is not None:
                    use.operation.operands[use.index] = new
            if earlier.location is UNKNOWN:
                earlier.location = op.location
            block.erase_op(op, safe_erase=False)
            return True
    return False


def _same_regions(first: Operation, second: Operation, twins: dict[SSAValue, SSAValue]) -> bool:
    """`twins` maps the values defined inside `first` to those in the same place of `second`."""
    if len(first.regions) != len(second.regions):
        return False
    for left, right in zip(first.regions, second.regions):
        one, other = left.first_block, right.first_block
        if one is not left.last_block or other is not right.last_block:
            return False
        if one is not other and (one is None or other is None or not _same_blocks(one, other, twins)):
            return False
    return True


def _same_blocks(first: Block, second: Block, twins: dict[SSAValue, SSAValue]) -> bool:
    ops, others = block_ops(first), block_ops(second)
    if len(ops) != len(others) or types_of(first.args) != types_of(second.args):
        return False
    twins.update(zip(first.args, second.args))
    for op, other in zip(ops, others):
        operands, wanted = [twins.get(value, value) for value in op.operands], list(other.operands)
        if operands != wanted and not (op.has_trait(Commutative) and operands[::-1] == wanted):
            return False
        if not same_but_for_operands(op, other) or not _same_regions(op, other, twins):
            return False
        twins.update(zip(op.results, other.results))
    return True

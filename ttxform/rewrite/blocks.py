"""Simplifies the graph of blocks that early returns leave in a function."""

from collections.abc import Collection, Hashable, Sequence
from typing import cast

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.analysis.dominance import reverse_post_order
from ttxform.dialects.cf import BranchingOp, BranchOp
from ttxform.ir.values import types_of, users
from ttxform.ir.walk import block_ops
from ttxform.rewrite.rewriter import Rewriter

Edge = tuple[BranchingOp, int]
"""A branch, and which of its successors it is about."""


def incoming_edges(block: Block) -> list[Edge] | None:
    """None for an entry block, and for one that an op of unknown meaning leads to."""
    edges = [(use.operation, use.index) for use in block.uses]
    known = block.prev_block is not None and all(isinstance(op, BranchingOp) for op, _ in edges)
    return cast(list[Edge], edges) if known else None


def edge_values(edge: Edge) -> Sequence[SSAValue]:
    branch, index = edge
    return branch.edges()[index][1]


def drop_block_arguments(block: Block, indices: Collection[int]) -> None:
    """Drops arguments that are unused, and what the branches pass for them."""
    for branch, index in incoming_edges(block) or ():
        passed = edge_values((branch, index))
        branch.set_edge(index, block, [value for at, value in enumerate(passed) if at not in indices])
    for at in sorted(indices, reverse=True):
        block.erase_arg(block.args[at])


def splice_region(region: Region, op: Operation, exit_kind: type[Operation], rewriter: Rewriter) -> None:
    """Replaces `op` by the blocks of `region`, whose exits then jump to what followed it."""
    block, entry = cast(Block, op.parent), cast(Block, region.first_block)
    rest = block.split_before(cast(Operation, op.next_op))
    results = [rest.insert_arg(result.type, result.index, op.location) for result in op.results]
    exits = [end for part in region.blocks if isinstance(end := part.last_op, exit_kind)]
    region.move_blocks_before(rest)
    for end in exits:
        rewriter.replace(end, BranchOp(list(end.operands), successors=[rest]))
    rewriter.before(op).insert(BranchOp(list(op.operands), successors=[entry]))
    rewriter.replace_with(op, *results)


def erase_unreachable_blocks(region: Region) -> bool:
    reachable = set(reverse_post_order(region))
    unreachable = [block for block in region.blocks if block not in reachable]
    for block in unreachable:
        region.detach_block(block).drop_all_references()
    return bool(unreachable)


def simplify_block_arguments(region: Region) -> bool:
    """Drops arguments that are unused, or that get the same value on every edge."""
    changed = False
    for block in region.blocks:
        if not block.args or not (edges := incoming_edges(block)):
            continue
        for argument, *passed in zip(block.args, *map(edge_values, edges)):
            others = [value for value in passed if value is not argument]
            if others and all(value is others[0] for value in others):
                argument.replace_all_uses_with(others[0])
        if unused := [argument.index for argument in block.args if argument.first_use is None]:
            drop_block_arguments(block, unused)
            changed = True
    return changed


def _outline(block: Block) -> tuple[Hashable, list[tuple[Operation, int]]] | None:
    """What a block does, apart from the values that it takes from elsewhere; and where it takes them."""
    ops = block_ops(block)
    own = [*block.args, *(result for op in ops for result in op.results)]
    if any(op.regions for op in ops) or any(user.parent is not block for v in own for user in users(v)):
        return None
    numbers = {value: number for number, value in enumerate(own)}
    steps = tuple(
        (
            type(op),
            frozenset(op.properties.items()),
            frozenset(op.attributes.items()),
            tuple(numbers.get(operand, operand.type) for operand in op.operands),
            tuple(op.successors),
        )
        for op in ops
    )
    inputs = [(op, at) for op in ops for at, operand in enumerate(op.operands) if operand not in numbers]
    return (len(block.args), tuple(types_of(own)), steps), inputs


def merge_identical_blocks(region: Region) -> bool:
    """Keeps one of the blocks that differ only in their operands, which become its arguments."""
    groups: dict[Hashable, dict[Block, list[tuple[Operation, int]]]] = {}
    for block in region.blocks:
        if incoming_edges(block) and (outline := _outline(block)):
            groups.setdefault(outline[0], {})[block] = outline[1]
    # Merging edits the branches into the blocks, so the other outlines may no longer hold.
    group = next((group for group in groups.values() if len(group) > 1), None)
    if group is None:
        return False
    leader = next(iter(group))
    added: dict[tuple[SSAValue, ...], SSAValue] = {}
    for places in zip(*group.values()):
        values = tuple(op.operands[at] for op, at in places)
        if any(value is not values[0] for value in values):
            op, at = places[0]
            if values not in added:
                added[values] = leader.insert_arg(values[0].type, len(leader.args), op.location)
            op.operands[at] = added[values]
    for member, edges in enumerate([incoming_edges(block) or [] for block in group]):
        for branch, index in edges:
            extra = [values[member] for values in added]
            branch.set_edge(index, leader, [*edge_values((branch, index)), *extra])
    for block in list(group)[1:]:
        region.detach_block(block).drop_all_references()
    return True

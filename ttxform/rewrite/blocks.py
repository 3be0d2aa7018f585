"""Simplifies the graph of blocks that early returns leave in a function."""

from collections.abc import Hashable
from typing import cast

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.analysis.dominance import reverse_post_order
from ttxform.dialects.cf import BranchingOp, BranchOp
from ttxform.ir.control_flow import edges_to
from ttxform.ir.values import types_of, users
from ttxform.ir.walk import block_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.slots import drop_values


def _has_plain_jumps(block: Block) -> bool:
    """Whether some jump leads to a block, and no op of unknown meaning does."""
    return bool(block.first_use) and all(isinstance(use.operation, BranchingOp) for use in block.uses)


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
        if not block.args or not _has_plain_jumps(block):
            continue
        for argument, *passed in zip(block.args, *(edge.values for edge in edges_to(block))):
            others = [value for value in passed if value is not argument]
            if others and all(value is others[0] for value in others):
                argument.replace_all_uses_with(others[0])
        if unused := [argument for argument in block.args if argument.first_use is None]:
            drop_values(unused)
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
        if _has_plain_jumps(block) and (outline := _outline(block)):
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
    for member, block in enumerate(group):
        extra = [values[member] for values in added]
        for use in list(block.uses):
            jump = cast(BranchingOp, use.operation)
            jump.set_edge(use.index, leader, [*jump.edges()[use.index].values, *extra])
    for block in list(group)[1:]:
        region.detach_block(block).drop_all_references()
    return True

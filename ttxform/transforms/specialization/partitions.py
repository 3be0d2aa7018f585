"""Builds a `ttg.warp_specialize`. Its partitions may use outer values until they are isolated."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Block, Operation, Region

from ttxform.dialects import ttg
from ttxform.ir.values import defining_op
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.rewriter import Rewriter

WARP_GROUP = 4
_MOST_REGISTERS, _REGISTER_STEP = 256, 8

Worker = tuple[int, int]
"""The warps of a partition, and the registers that it asks for."""


def _rounded(registers: int) -> int:
    return min(_MOST_REGISTERS, registers - registers % _REGISTER_STEP)


def share_registers(available: int, warps: int, others: Sequence[Worker]) -> tuple[int, int]:
    """What all threads start with, and what those of `warps` can have beside the other partitions.

    `available` counts one lane of each warp. Whole warp groups trade registers, so small partitions share
    a count, and they trade only what the program starts with.

    >>> share_registers(2048, 8, [(1, 24), (1, 24)])
    (168, 240)
    """
    taken = [registers for count, registers in others for _ in range(count // WARP_GROUP)]
    taken += sorted(registers for count, registers in others if count < WARP_GROUP)[-1:]
    groups = warps // WARP_GROUP + len(taken)
    start = _rounded(available // (groups * WARP_GROUP))
    return start, _rounded((start * groups - sum(taken)) // (warps // WARP_GROUP))


def new_partitions(rewriter: Rewriter, workers: Sequence[Worker]) -> ttg.WarpSpecializeOp:
    """Inserts an op whose default region and partitions are empty."""
    regions = [Region(Block([ttg.WarpReturnOp()])) for _ in workers]
    holder = ttg.WarpSpecializePartitionsOp.create(operands=[], regions=regions)
    return rewriter.insert(
        ttg.WarpSpecializeOp(
            type=[],
            regions=[Region(Block([ttg.WarpYieldOp([])])), Region(Block([holder]))],
            partitionNumWarps=[warps for warps, _ in workers],
            requestedRegisters=[registers for _, registers in workers],
        )
    )


def region_ends(op: ttg.WarpSpecializeOp) -> list[Operation]:
    """The terminators of the default region and of each partition."""
    return [cast(Operation, region.block.last_op) for region in (op.defaultRegion, *op.partitions.regions)]


def isolate(op: ttg.WarpSpecializeOp) -> None:
    """Turns the outer values that partitions use into captures."""
    holder = op.partitions
    inner = dict.fromkeys(nested_ops(holder))
    captures = dict.fromkeys(x for user in inner for x in user.operands if defining_op(x) not in inner)
    holder.operands = list(captures)
    for region in holder.regions:
        block = region.block
        arguments = {x: block.insert_arg(x.type, len(block.args), op.location) for x in captures}
        for user in nested_ops(region):
            if any(x in arguments for x in user.operands):
                user.operands = [arguments.get(x, x) for x in user.operands]

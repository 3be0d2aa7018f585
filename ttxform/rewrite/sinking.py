"""Moves conversions down, to where more shared memory is free."""

from xdsl.ir import Block, Operation

from ttxform.dialects import ttg
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.rewrite.rewriter import Rewriter


def sink_conversions_past_deallocs(block: Block, rewriter: Rewriter) -> None:
    """Moves conversions below deallocations, so that their scratch memory can reuse the freed buffer."""
    last_dealloc: Operation | None = None
    waiting: dict[Operation, Operation | None] = {}
    moves: list[tuple[Operation, Operation]] = []
    for op in block_ops(block):
        for inner in (op, *nested_ops(op)) if waiting else ():
            for source in (operand.owner for operand in inner.operands):
                if source in waiting and waiting.pop(source) is not last_dealloc and last_dealloc:  # pyright: ignore[reportArgumentType]
                    moves.append((source, last_dealloc))  # pyright: ignore[reportArgumentType]
        if isinstance(op, ttg.LocalDeallocOp):
            last_dealloc = op
        elif isinstance(op, ttg.ConvertLayoutOp):
            waiting[op] = last_dealloc
    position = {op: index for index, op in enumerate(block_ops(block))}
    for conversion, dealloc in sorted(moves, key=lambda move: position[move[0]]):
        rewriter.move_after(conversion, dealloc)

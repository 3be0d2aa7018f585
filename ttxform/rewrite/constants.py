"""Leaves one of each constant, at the top of its function."""

from collections.abc import Hashable
from typing import Any

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute, Block, Operation, Region
from xdsl.pattern_rewriter import PatternRewriterListener

from ttxform.dialects.arith import ConstantOp
from ttxform.dialects.builtin import UnregisteredOp
from ttxform.dialects.encodings.markers import PendingEncoding
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.links import link, move_uses, unlink
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.traits import IsolatedFromAbove
from ttxform.ir.types import encoding_of


def constant_key(constant: Any, of: Attribute) -> Hashable:
    """A key that is equal for equal constants, and quicker to hash than xDSL's integers and types."""
    if type(constant) is IntegerAttr:
        return constant.value.data, getattr(of, "bitwidth", None)
    return constant if hasattr(constant, "type") else of


def keeps_its_constants(op: Operation) -> bool:
    """Whether the op's regions cannot see the values around it, for all that we know."""
    return op.has_trait(IsolatedFromAbove) or isinstance(op, UnregisteredOp)


class ConstantGatherer:
    """The run of constants at the top of an entry block stays; any other moves to the very front.

    As it sees every op, it also lists them, and the regions that have several blocks.
    """

    def __init__(self, root: Operation, parents_first: bool, listener: PatternRewriterListener) -> None:
        self.parents_first, self.listener = parents_first, listener
        self.constants: list[Operation] = []
        self.other_ops: list[Operation] = []
        self.branching_regions: list[Region] = []
        self._gather_regions(root, None, {})

    def _gather_regions(self, op: Operation, entry: Block | None, known: dict[Hashable, Operation]) -> None:
        isolated = entry is None or keeps_its_constants(op)
        for region in op.regions:
            block = region.first_block
            if block is not region.last_block:
                self.branching_regions.append(region)
            top, seen = (block, {}) if isolated else (entry, known)
            while block is not None and top is not None:
                self._gather(block, top, seen)
                block = block.next_block

    def _gather(self, block: Block, entry: Block, known: dict[Hashable, Operation]) -> None:
        at_top, following, others = block is entry, block.first_op, self.other_ops
        while (op := following) is not None:
            following, kind = op.next_op, type(op)
            if kind is ConstantOp or kind is PoisonOp:
                self._place(op, entry, known, at_top)
                continue
            at_top = False
            if op.regions and not self.parents_first:
                self._gather_regions(op, entry, known)
            others.append(op)
            if op.regions and self.parents_first:
                self._gather_regions(op, entry, known)

    def _place(self, op: Operation, entry: Block, known: dict[Hashable, Operation], at_top: bool) -> None:
        first = known.setdefault(constant_key(op.properties.get("value"), op.results[0].type), op)
        # Two equal constants that wait for their layouts may come to need different ones.
        if first is not op and not isinstance(encoding_of(op.results[0].type), PendingEncoding):
            first.location = first.location if first.location is op.location else UNKNOWN
            self.listener.handle_operation_replacement(op, first.results)
            move_uses(op.results[0], first.results[0])
            self.listener.handle_operation_removal(op)
            return unlink(op)
        self.constants.append(op)
        if not at_top:
            op.location = op.location if op.parent is entry else UNKNOWN
            unlink(op)
            link(op, entry, entry.first_op)

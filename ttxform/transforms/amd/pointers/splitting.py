"""Builds a base and an offset beside each tracked pointer, and lets the accesses use those.

The old pointers stay for whoever else needs them, so no user of a pointer has to be understood.
"""

from collections import Counter
from typing import Any, NamedTuple, cast

from xdsl.ir import Attribute, Block, Operation, SSAValue

from ttxform.analysis.axis import HINTS
from ttxform.analysis.dominance import reverse_post_order
from ttxform.analysis.graphs import reachable
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.clone import clone
from ttxform.ir.constants import DenseAttr, dense, splat_raw
from ttxform.ir.control_flow import Slot, slot_of
from ttxform.ir.types import TensorType, bit_width, element_type, i32, i64, with_element
from ttxform.ir.values import set_type, users
from ttxform.ir.walk import block_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.slots import add_receivers
from ttxform.transforms.amd.pointers.tracking import Origin, made_from


class Pair(NamedTuple):
    base: SSAValue
    offset: SSAValue | None
    """In elements, with the pointer's shape; None is zero."""


def is_access(op: Operation) -> bool:
    """Whether `op` accesses memory at the addresses in its first operand."""
    return isinstance(op, (tt.PointerAccessOp, ttg.AsyncCopyGlobalToLocalOp))


def resized(rewriter: Rewriter, value: SSAValue, scalar: Attribute) -> SSAValue:
    old, new = bit_width(value.type), bit_width(scalar)
    cast_op = arith.ExtSIOp if old < new else arith.TruncIOp
    return value if old == new else rewriter.add(cast_op(value, type=with_element(value.type, scalar)))


class Splitter:
    """Offsets of small pointers are i32: exact modulo 2^32, and so right wherever the address is valid."""

    def __init__(self, function: tt.FuncOp, origins: dict[SSAValue, Origin]) -> None:
        self.function, self.origins = function, origins
        self.pairs: dict[SSAValue, Pair] = {a: Pair(a, None) for a in function.args if a in origins}
        self.slots: list[tuple[Slot, Origin]] = []
        self._alignments = [
            splat_raw(entries.get("tt.divisibility")) or 1 for entries in function.argument_attributes()
        ]

    def run(self) -> None:
        for block in reverse_post_order(self.function.body):
            self._block(block)
        for slot, origin in self.slots:
            for edge, value in zip(slot.edges, slot.sources):
                base = [] if self._keeps_base(origin) else [self.pairs[value].base]
                edge.send([*edge.values, *base, self._offset(Rewriter(edge.op), value)])
        self._release_old_pointers()

    @staticmethod
    def _keeps_base(origin: Origin) -> bool:
        return origin.small and origin.argument is not None

    def _offset_type(self, pointer: SSAValue) -> Attribute:
        return with_element(pointer.type, i32 if self.origins[pointer].small else i64)

    def _offset(self, rewriter: Rewriter, pointer: SSAValue) -> SSAValue:
        offset, wanted = self.pairs[pointer].offset, self._offset_type(pointer)
        return (
            rewriter.constant(wanted, 0)
            if offset is None
            else resized(rewriter, offset, element_type(wanted))
        )

    def _block(self, block: Block) -> None:
        for argument in block.args:
            self._receive(argument)
        for op in block_ops(block):
            if op.regions:
                for result in op.results:
                    self._receive(result)
                for region in op.regions:
                    for nested in reverse_post_order(region):
                        self._block(nested)
            elif is_access(op) and op.operands[0] in self.pairs:
                op.operands[0] = self._rebuilt(Rewriter(op), op.operands[0])
            elif op.results and op.results[0] in self.origins:
                self.pairs[op.results[0]] = self._derive(op, Rewriter(op))

    def _receive(self, value: SSAValue) -> None:
        if value not in self.origins or value in self.pairs or (slot := slot_of(value)) is None:
            return
        origin = self.origins[value]
        if self._keeps_base(origin):
            bases = [cast(SSAValue, origin.argument)] * len(slot.receivers)
        else:
            bases = add_receivers(slot, element_type(value.type))
        self.pairs.update(
            zip(slot.receivers, map(Pair, bases, add_receivers(slot, self._offset_type(value))))
        )
        self.slots.append((slot, origin))

    def _derive(self, op: Operation, rewriter: Rewriter) -> Pair:
        if isinstance(op, arith.SelectOp):
            first, second = (self.pairs[arm].base for arm in op.operands[1:])
            base = first if first is second else rewriter.add(arith.SelectOp(op.condition, first, second))
            offsets = [self._offset(rewriter, arm) for arm in op.operands[1:]]
            return Pair(base, rewriter.add(arith.SelectOp(op.condition, *offsets)))
        base, offset = pair = self.pairs[op.operands[0]]
        if isinstance(op, tt.AddPtrOp):
            return self._advance(op, pair, rewriter)
        if offset is None:
            return pair
        moved = clone(op, {op.operands[0]: offset})
        set_type(moved.results[0], with_element(op.results[0].type, element_type(offset.type)))
        moved.attributes = {name: value for name, value in moved.attributes.items() if name not in HINTS}
        return Pair(base, rewriter.add(moved))

    def _advance(self, op: tt.AddPtrOp, pair: Pair, rewriter: Rewriter) -> Pair:
        origin, step = self.origins[op.result], op.offset
        if not origin.small:
            # A large pointer's base takes all that is uniform, which keeps the offsets short.
            uniform = step.owner.src if isinstance(step.owner, tt.SplatOp) else step
            if (number := arith.constant_int(step)) is not None:
                uniform = rewriter.constant(element_type(step.type), number)
            if not isinstance(uniform.type, TensorType):
                hints = op.attributes if uniform is step and pair.offset is None else {}
                return pair._replace(base=rewriter.add(tt.AddPtrOp(pair.base, uniform, attributes=hints)))
            if pair.offset is None:
                return pair._replace(offset=step)
        step = resized(rewriter, step, element_type(self._offset_type(op.result)))
        if pair.offset is None:
            return pair._replace(offset=step)
        hints = self._offset_hints(op, origin)
        return pair._replace(
            offset=rewriter.add(arith.AddIOp(self._offset(rewriter, op.ptr), step, attributes=hints))
        )

    def _offset_hints(self, op: tt.AddPtrOp, origin: Origin) -> dict[str, Attribute]:
        """The hints on an address, as they hold for its distance in elements from the argument."""
        hints = {name: value for name, value in op.attributes.items() if name in HINTS}
        aligned: Any = hints.pop("tt.divisibility", None)
        if isinstance(aligned, DenseAttr) and self._keeps_base(origin):
            base = self._alignments[self.function.args.index(origin.argument)]
            size = max(1, bit_width(tt.pointee_type(op.result.type)) // 8)
            hints["tt.divisibility"] = dense(
                aligned.type, [max(1, min(bytes_, base) // size) for bytes_ in aligned.raw]
            )
        return hints

    def _rebuilt(self, rewriter: Rewriter, pointer: SSAValue) -> SSAValue:
        base, offset = self.pairs[pointer]
        if isinstance(pointer.type, TensorType):
            base = rewriter.add(tt.SplatOp(base, type=pointer.type))
        if offset is None:
            return base
        owner = pointer.owner
        hints = (
            {name: value for name, value in owner.attributes.items() if name in HINTS}
            if isinstance(owner, Operation) and not owner.regions
            else {}
        )
        return rewriter.add(tt.AddPtrOp(base, offset, attributes=hints))

    def _release_old_pointers(self) -> None:
        """Replaces the old carried pointers that only feed each other by poison, so that they look dead."""
        handed_over = Counter((op, op.operands[index]) for slot, _ in self.slots for op, index in slot.sites)

        def is_needed(value: SSAValue) -> bool:
            uses = Counter(op for op in users(value) if not _passes_on(op, self.origins))
            return any(count > handed_over[op, value] for op, count in uses.items())

        needed = reachable(filter(is_needed, self.origins) if self.slots else (), made_from)
        start = Rewriter(self.function).at_start(cast(Block, self.function.body.first_block))
        for slot, _ in self.slots:
            for value in slot.receivers:
                if value not in needed and value.first_use:
                    value.replace_all_uses_with(start.add(PoisonOp(type=value.type)))


def _passes_on(op: Operation, origins: dict[SSAValue, Origin]) -> bool:
    return not op.regions and bool(op.results) and op.results[0] in origins

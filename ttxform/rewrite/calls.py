"""Replaces one call by the body of its callee."""

from typing import cast

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ttxform.dialects import tt
from ttxform.dialects.builtin import UnregisteredOp
from ttxform.ir.clone import clone_region
from ttxform.ir.locations import UNKNOWN, CallSiteLoc
from ttxform.ir.traits import ConstantLike, SingleBlock
from ttxform.ir.values import producer
from ttxform.ir.walk import nested_ops
from ttxform.limits import MAX_CALL_FRAMES
from ttxform.rewrite.blocks import splice_region
from ttxform.rewrite.rewriter import Rewriter


def _is_straight(body: Region) -> bool:
    return body.first_block is body.last_block and isinstance(body.block.last_op, tt.ReturnOp)


def fits_at(callee: tt.FuncOp, call: tt.CallOp) -> bool:
    """Whether the callee's blocks can stand at the call. Loops and branches hold only one."""
    holder = cast(Operation, call.parent_op())
    if _is_straight(callee.body):
        return True
    return not holder.has_trait(SingleBlock) and not isinstance(holder, UnregisteredOp) and bool(call.next_op)


def inline_call(call: tt.CallOp, callee: tt.FuncOp, consume: bool = False) -> None:
    """Puts the callee's body in place of the call. With `consume` it is moved, not copied."""
    body = Region() if consume else clone_region(callee.body, {})
    if consume:
        callee.body.move_blocks(body)
    _locate_at(body, call.location)
    rewriter = Rewriter(call)
    if not _is_straight(body):
        return splice_region(body, call, tt.ReturnOp, rewriter)
    values = rewriter.inline_body(body.block, call, call.args)
    if hints := {name: call.attributes[name] for name in tt.HINTS if name in call.attributes}:
        for op in filter(None, (_hint_holder(value, call) for value in values)):
            op.attributes.update(hints)
    rewriter.replace_with(call, *values)


def _hint_holder(value: SSAValue, call: tt.CallOp) -> Operation | None:
    """The op on which a hint about `value` claims no more than it did on the call.

    It must give nothing else and run only when the call does. Constants move up to the entry block.
    """
    op, block = producer(value, Operation), cast(Block, call.parent)
    if op is None or op.parent is not block or len(op.results) > 1:
        return None
    in_entry = isinstance(block.parent_op(), tt.FuncOp) and block.prev_block is None
    return op if in_entry or not op.has_trait(ConstantLike) else None


def _locate_at(body: Region, caller: Attribute) -> None:
    stacked: dict[int, LocationAttr] = {}

    def relocate(location: Attribute) -> LocationAttr:
        if (found := stacked.get(id(location))) is None:
            found = stacked[id(location)] = _called_from(location, caller)
        return found

    blocks = list(body.blocks)
    for op in nested_ops(body):
        op.location = relocate(op.location)
        for region in op.regions:
            blocks += region.blocks
    for block in blocks:
        for argument in block.args:
            argument.location = relocate(argument.location)


def _called_from(location: Attribute, caller: Attribute) -> LocationAttr:
    """callsite(inner at callsite(middle at caller)). Past the limit, the frames next to the caller go."""
    if location is UNKNOWN and caller is UNKNOWN:
        return UNKNOWN
    frames: list[Attribute] = []
    while isinstance(location, CallSiteLoc):
        frames.append(location.callee)
        location = location.caller
    for frame in reversed([*frames, location][:MAX_CALL_FRAMES]):
        caller = CallSiteLoc(frame, caller)
    return cast(LocationAttr, caller)

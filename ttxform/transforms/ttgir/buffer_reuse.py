"""Replaces a buffer by one with the same contents whose type differs, and retypes the views of it."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import ttg
from ttxform.ir.concurrency import ForwardsOperands
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import IsTerminator
from ttxform.rewrite.rewriter import Rewriter


def _view_type(view: ttg.MemDescViewOp, source: ttg.MemDescType) -> ttg.MemDescType:
    if isinstance(view, ttg.MemDescTransOp):
        return ttg.transposed_memdesc(source, view.order)
    if isinstance(view, ttg.MemDescReshapeOp):
        return ttg.reshaped_memdesc(source, view.result.type.dims)
    own = view.result.type.replace(mutable=source.mutable)
    return own if isinstance(view, ttg.MemDescReinterpretOp) else own.with_encoding(source.encoding)


def _new_types(buffer: SSAValue, new: ttg.MemDescType) -> dict[SSAValue, ttg.MemDescType] | None:
    """For all values that follow the type of `buffer`; None if a user holds on to the old type."""
    types: dict[SSAValue, ttg.MemDescType] = {}
    pending = [(buffer, new)]
    while pending:
        value, of = pending.pop()
        if value.type == of:
            continue
        types[value] = of
        for use in value.uses:
            user: Any = use.operation
            if isinstance(user, ttg.MemDescViewOp):
                pending.append((user.result, _view_type(user, of)))
            elif user.has_trait(ForwardsOperands):
                pending.append((user.results[use.index], of))
            elif _hands_on(user):
                return None
    return types


def _hands_on(op: Operation) -> bool:
    gives_buffer = any(isinstance(result.type, ttg.MemDescType) for result in op.results)
    return gives_buffer or op.has_trait(IsTerminator) or effects_of(op) == Effect.UNKNOWN


def can_substitute(buffer: SSAValue, new: ttg.MemDescType) -> bool:
    return _new_types(buffer, new) is not None


def substitute(allocation: Operation, buffer: SSAValue[Any], rewriter: Rewriter) -> None:
    for value, of in (_new_types(allocation.results[0], buffer.type) or {}).items():
        rewriter.replace_value_with_new_type(value, of)
    rewriter.replace_with(allocation, buffer)

"""Turns views of a dot's operand in registers into views of shared memory, which cost nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from xdsl.ir import SSAValue

from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    DotOperandEncoding,
    NVMMASharedEncoding,
    SharedLinearEncoding,
    distributed_encoding,
    layout_of,
    operand_swizzle,
)
from ttxform.dialects.encodings.inference import inverse_permutation
from ttxform.ir.traits import SharedMemoryDot
from ttxform.ir.types import bit_width
from ttxform.ir.values import users
from ttxform.ir.walk import nested_ops
from ttxform.linear import LayoutError
from ttxform.rewrite.canonical import canonicalize
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import RuleSet, rule
from ttxform.transforms.base import Pass

View = tt.TransOp | tt.ReshapeOp
_SWAP = (1, 0)


@rule
def load_transposed_operand(op: ttg.ConvertLayoutOp, rewriter: Rewriter) -> None:
    """cvt(trans x) -> local_load(memdesc_trans(local_alloc x)), as `ldmatrix` transposes for free."""
    trans, encoding = op.src.owner, op.result.type.encoding
    if (
        not isinstance(encoding, DotOperandEncoding)
        or not isinstance(trans, tt.TransOp)
        or trans.order != _SWAP
    ):
        return
    if not op.result.has_one_use() or not isinstance(users(op.result)[0], tt.DotOp):
        return
    earlier = trans.src.owner
    source = (earlier.src if isinstance(earlier, ttg.ConvertLayoutOp) else trans.src).type
    order, cga = layout_of(source).memory_order, distributed_encoding(source).cga
    shared = operand_swizzle(encoding, source.dims, order, bit_width(source), cga, transposed=True)
    of = ttg.MemDescType(source.element_type, source.dims, shared)
    buffer = rewriter.before(trans).add(ttg.LocalAllocOp(trans.src, type=of))
    transposed = rewriter.add(ttg.MemDescTransOp(buffer, order=_SWAP))
    rewriter.replace_with(op, rewriter.add(ttg.LocalLoadOp(transposed, type=op.result.type)))


def _view_of(value: SSAValue | None) -> View | None:
    """A reordering reshape that others read too has its order fixed by them, and is not known here."""
    op = value and value.owner
    if isinstance(op, tt.ReshapeOp) and op.allow_reorder and not op.result.has_one_use():
        return None
    return op if isinstance(op, View) else None


def _types_before(views: Sequence[View], buffer: ttg.MemDescType) -> list[ttg.MemDescType] | None:
    """The buffer's type before each of the views, which are given last first."""
    types = [buffer]
    try:
        for view in views:
            if isinstance(view, tt.TransOp):
                types.append(ttg.transposed_memdesc(types[-1], inverse_permutation(view.order)))
            else:
                types.append(ttg.reshaped_memdesc(types[-1], view.src.type.dims))
    except LayoutError:
        return None
    return types


def _allocate_before(
    op: ttg.LocalAllocOp, views: Sequence[View], types: Sequence[Any], rewriter: Rewriter
) -> None:
    buffer = rewriter.add(ttg.LocalAllocOp(views[-1].src, alignment=op.alignment, type=types[-1]))
    for view, of in reversed(list(zip(views, types))):
        if isinstance(view, tt.TransOp):
            buffer = rewriter.add(ttg.MemDescTransOp(buffer, order=view.order, type=of))
        else:
            buffer = rewriter.add(ttg.MemDescReshapeOp(buffer, type=of))
    rewriter.replace_with(op, buffer)


def _only_user_is_a_dot(op: ttg.LocalAllocOp) -> bool:
    return op.result.has_one_use() and users(op.result)[0].has_trait(SharedMemoryDot)


@rule
def view_swizzled_buffer(op: ttg.LocalAllocOp, rewriter: Rewriter) -> None:
    """local_alloc(view x) -> view(local_alloc x), where the new buffer is still one that TMA can write."""
    view = _view_of(op.src)
    if view is None or not isinstance(op.result.type.encoding, NVMMASharedEncoding):
        return
    if isinstance(view, tt.TransOp) and (view.order != _SWAP or not _only_user_is_a_dot(op)):
        return
    types = _types_before([view], op.result.type)
    if types and isinstance(types[-1].encoding, NVMMASharedEncoding) and not _is_freed(op):
        _allocate_before(op, [view], types, rewriter)


@rule
def view_linear_buffer(op: ttg.LocalAllocOp, rewriter: Rewriter) -> None:
    """Moves a whole chain of views onto a `shared_linear` buffer, which can describe any of them."""
    if not isinstance(op.result.type.encoding, SharedLinearEncoding) or _is_freed(op):
        return
    if not any(user.has_trait(SharedMemoryDot) for user in users(op.result)):
        return
    views: list[View] = []
    while view := _view_of(views[-1].src if views else op.src):
        views.append(view)
    if views and (types := _types_before(views, op.result.type)):
        _allocate_before(op, views, types, rewriter)


def _is_freed(op: ttg.LocalAllocOp) -> bool:
    """Whether the buffer is deallocated. A view cannot stand in for the allocation there."""
    return any(isinstance(user, ttg.LocalDeallocOp) for user in users(op.result))


@cache
def _rules() -> RuleSet:
    return RuleSet([load_transposed_operand, view_swizzled_buffer, view_linear_buffer])


@dataclass(frozen=True)
class OptimizeDotOperands(Pass):
    """Folds transposes and reshapes of dot operands into their shared-memory buffers."""

    name = "tritongpu-optimize-dot-operands"

    hoist_layout_conversion: bool = True
    """Accepted as in Triton, where it has no effect either."""

    def run(self, module: ModuleOp) -> None:
        canonicalize(module)
        if any(isinstance(op, View) for op in nested_ops(module)):
            apply_patterns(module, _rules())

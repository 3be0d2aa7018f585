"""The CGA layouts that dots and reductions want, and moving one op to another CGA layout.

Any such layout gives the same values. A poor one costs conversions between CTAs.
"""

from typing import Any, cast

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import tt
from ttxform.dialects.encodings import BlockedEncoding, DotOperandEncoding, SliceEncoding, spread
from ttxform.dialects.encodings.cga import CGA, default_cga, split_cga
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import TensorType, encoding_of
from ttxform.rewrite.relayout import convert_operand, convert_result

_LARGE_TILE, _SMALL_TILE = 128, 64


def is_blocked(value: SSAValue) -> bool:
    return isinstance(encoding_of(value.type), BlockedEncoding)


def with_cga(value: SSAValue, cga: CGA) -> BlockedEncoding:
    """The value's blocked layout, with its threads spread anew over what one CTA now holds."""
    tensor = cast(TensorType, value.type)
    old = cast(BlockedEncoding, tensor.encoding)
    return spread(tensor.dims, old.size_per_thread, old.order, old.num_warps, old.num_lanes, cga)


def dot_cga(dot: tt.DotOp) -> CGA:
    """Rows are cut first, into tiles that keep the tensor cores busy. Batches are never cut."""
    *batches, rows, columns = dot.d.type.dims
    ctas = threads_of(dot).ctas
    down = min(max(rows // _LARGE_TILE, 1), ctas)
    if columns // (ctas // down) < _SMALL_TILE:
        down = min(max(rows // _SMALL_TILE, 1), ctas)
    counts = (*[1] * len(batches), down, ctas // down)
    return split_cga(counts, counts, range(len(counts))[::-1])


def unsplit_cga(op: tt.CombiningOp) -> CGA:
    """It leaves the axis of a reduction or scan whole. CTAs that find no other share repeat the work."""
    tensor = cast(TensorType, op.operands[0].type)
    old, shape = cast(BlockedEncoding, tensor.encoding), list(tensor.dims)
    shape[op.axis] = 1
    return default_cga(shape, old.size_per_thread, old.order, threads_of(op).ctas)


def move_dot(dot: tt.DotOp, cga: CGA) -> None:
    if cast(BlockedEncoding, dot.d.type.encoding).cga != cga:
        parent = with_cga(dot.d, cga)
        for index in range(2):
            operand = cast(DotOperandEncoding, encoding_of(dot.operands[index].type))
            convert_operand(dot, index, operand.replace(parent=parent))
        convert_operand(dot, 2, parent)
        convert_result(dot, 0, parent)


def move(op: Operation, like: SSAValue, cga: CGA) -> None:
    """For an access, a reduction or a scan. `like` is one of its tensors, of the full shape."""
    old = cast(TensorType, like.type)
    if cast(BlockedEncoding, old.encoding).cga == cga:
        return
    new = with_cga(like, cga)
    for index, operand in enumerate(op.operands):
        if encoding_of(operand.type) is old.encoding:
            convert_operand(op, index, new)
    for result in op.results:
        if encoding_of(result.type) is not None:
            convert_result(
                op, result.index, SliceEncoding(op.axis, new) if isinstance(op, tt.ReduceOp) else new
            )


def moved_tensor(op: Operation) -> SSAValue[Any] | None:
    """A tensor that stands for the layout of an access to global memory, if that is blocked."""
    if isinstance(op, tt.PointerAccessOp):
        return op.ptr if is_blocked(op.ptr) else None
    return op.data if isinstance(op, tt.DescriptorAccessOp) and is_blocked(op.data) else None

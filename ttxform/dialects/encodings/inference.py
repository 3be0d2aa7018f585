"""How a tensor's encoding changes across the ops that change its shape, such that no data moves.

`X_result` goes from the operand to the result and `X_source` goes back. Each takes the encoding
and the shape of the side that it starts from. None means that no encoding will do.
"""

from collections.abc import Sequence
from functools import cache

from ttxform.dialects.encodings.base import DistributedEncoding
from ttxform.dialects.encodings.blocked import BlockedEncoding
from ttxform.dialects.encodings.blocked_reshape import reshaped_blocked
from ttxform.dialects.encodings.cga import cga_with_dim, cga_without_dim, permute_cga
from ttxform.dialects.encodings.derived import DotOperandEncoding, SliceEncoding
from ttxform.dialects.encodings.linear import ExplicitEncoding, explicit_encoding
from ttxform.linear import LinearLayout, Shape


def _with(values: tuple[int, ...], dim: int, value: int) -> tuple[int, ...]:
    return (*values[:dim], value, *values[dim + 1 :])


def inverse_permutation(order: Sequence[int]) -> tuple[int, ...]:
    return tuple(map(order.index, range(len(order))))


# expand_dims and reduce


def expand_dims_result(source: DistributedEncoding, axis: int) -> DistributedEncoding | None:
    return source.parent if isinstance(source, SliceEncoding) and source.dim == axis else None


def expand_dims_source(result: DistributedEncoding, axis: int) -> DistributedEncoding:
    return SliceEncoding(axis, result)


def reduce_result(source: DistributedEncoding, axis: int) -> DistributedEncoding | None:
    """The encoding of a reduction's result; None for rank 1, where that is a scalar."""
    return SliceEncoding(axis, source) if source.rank > 1 else None


def reduce_source(result: DistributedEncoding, axis: int) -> DistributedEncoding | None:
    return expand_dims_result(result, axis)


# trans


@cache
def trans_result(source: DistributedEncoding, shape: Shape, order: tuple[int, ...]) -> DistributedEncoding:
    if order == tuple(range(len(order))):
        return source
    if not isinstance(source, BlockedEncoding):
        return explicit_encoding(source.linear_layout(shape).transpose(order), source)
    return BlockedEncoding(
        tuple(source.size_per_thread[d] for d in order),
        tuple(source.threads_per_warp[d] for d in order),
        tuple(source.warps_per_cta[d] for d in order),
        tuple(map(order.index, source.order)),
        permute_cga(source.cga, order),
    )


def trans_source(result: DistributedEncoding, shape: Shape, order: tuple[int, ...]) -> DistributedEncoding:
    return trans_result(result, shape, inverse_permutation(order))


# reshape


@cache
def reshape_result(source: DistributedEncoding, shape: Shape, new_shape: Shape) -> DistributedEncoding:
    """The encoding in which each element keeps its row-major index. To go back, exchange the shapes."""
    layout = source.linear_layout(shape).reshape(new_shape)
    named = [] if isinstance(source, ExplicitEncoding) else _unit_dim_encodings(source, shape, new_shape)
    if isinstance(source, BlockedEncoding) and (blocked := reshaped_blocked(source, shape, new_shape)):
        named.append(blocked)
    return next((e for e in named if e.linear_layout(new_shape) == layout), None) or explicit_encoding(
        layout, source
    )


def _unit_dim_encodings(
    source: DistributedEncoding, shape: Shape, new_shape: Shape
) -> list[DistributedEncoding]:
    """For a reshape that only removes or inserts one dimension of size 1."""
    if isinstance(source, SliceEncoding) and new_shape == (*shape[: source.dim], 1, *shape[source.dim :]):
        return [source.parent]
    removed = [d for d in range(len(shape)) if shape[d] == 1 and shape[:d] + shape[d + 1 :] == new_shape]
    return [SliceEncoding(dim, source) for dim in removed if new_shape]


def relabel_compatible(a: LinearLayout, b: LinearLayout) -> bool:
    """Whether a reshape with `allow_reorder` can go from one to the other and leave registers alone."""
    return a.size("register") == b.size("register") and all(
        a.replicating_bits(name) == b.replicating_bits(name) for name in a.columns
    )


# join and split


@cache
def join_result(source: DistributedEncoding, shape: Shape) -> DistributedEncoding:
    """The encoding of a join's result, and of a split's source."""
    rank = len(shape)
    parent = expand_dims_result(source, rank)
    if parent and splits_into(parent.linear_layout((*shape, 2)), source.linear_layout(shape)):
        return parent
    if isinstance(source, BlockedEncoding):
        return BlockedEncoding(
            (*source.size_per_thread, 2),
            (*source.threads_per_warp, 1),
            (*source.warps_per_cta, 1),
            (rank, *source.order),
            cga_with_dim(source.cga, rank),
        )
    return explicit_encoding(_doubled(source.linear_layout(shape).reshape((*shape, 1)), rank), source)


@cache
def split_result(source: DistributedEncoding, shape: Shape) -> DistributedEncoding | None:
    """The encoding of a split's results or a join's sources; `shape` ends in 2, held in registers."""
    last = len(shape) - 1
    if isinstance(source, BlockedEncoding):
        held = source.size_per_thread[last], source.threads_per_warp[last], source.warps_per_cta[last]
        if held == (2, 1, 1) and not any(basis[last] for basis in source.cga):
            return BlockedEncoding(
                source.size_per_thread[:last],
                source.threads_per_warp[:last],
                source.warps_per_cta[:last],
                tuple(dim for dim in source.order if dim != last),
                cga_without_dim(source.cga, last),
            )
    halves = _halved(source.linear_layout(shape), last)
    return None if halves is None else explicit_encoding(halves.reshape(shape[:last]), source)


def splits_into(joined: LinearLayout, half: LinearLayout) -> bool:
    """Whether a split, or a join the other way, leaves every element in its thread and in order."""
    halves = _halved(joined.without_zero_registers(), joined.rank - 1)
    return halves is not None and halves.reshape(half.shape) == half.without_zero_registers()


def _doubled(layout: LinearLayout, axis: int) -> LinearLayout:
    """Each element becomes two neighbours along `axis`, in consecutive registers."""
    grown = layout.map(
        _with(layout.shape, axis, 2 * layout.shape[axis]), lambda b: _with(b, axis, 2 * b[axis])
    )
    return grown.with_columns(register=(grown.stride(axis), *grown.register))


def _halved(layout: LinearLayout, axis: int) -> LinearLayout | None:
    """Neighbours along `axis` become one element, if one thread holds both."""
    step = layout.stride(axis)
    touching = [basis for bases in layout.columns.values() for basis in bases if basis & step]
    if layout.shape[axis] < 2 or touching != [step] or step not in layout.register:
        return None
    rest = layout.with_columns(register=(basis for basis in layout.register if basis != step))
    return rest.map(
        _with(layout.shape, axis, layout.shape[axis] // 2), lambda b: _with(b, axis, b[axis] // 2)
    )


# fp4_to_fp


@cache
def fp4_to_fp_result(source: DistributedEncoding, shape: Shape, axis: int) -> DistributedEncoding:
    layout = _doubled(source.linear_layout(shape), axis)
    return _repacked(source, shape, layout, axis)


@cache
def fp4_to_fp_source(result: DistributedEncoding, shape: Shape, axis: int) -> DistributedEncoding | None:
    layout = result.linear_layout(shape)
    if layout.register[:1] != (layout.stride(axis),) or (packed := _halved(layout, axis)) is None:
        return None
    return _repacked(result, shape, packed, axis)


UNPACKED_AT_ONCE = 4
"""Bytes of fp4. Every release stops on an assertion if a thread holds fewer."""


def can_unpack(source: DistributedEncoding, shape: Shape) -> bool:
    return source.linear_layout(shape).distinct_registers >= UNPACKED_AT_ONCE


def _repacked(
    encoding: DistributedEncoding, shape: Shape, layout: LinearLayout, axis: int
) -> DistributedEncoding:
    """The named encoding with twice or half the elements per thread, if that gives `layout`."""
    named, grows = None, layout.shape[axis] > shape[axis]
    if isinstance(encoding, BlockedEncoding) and encoding.linear_layout(shape).register_order[0] == axis:
        size = encoding.size_per_thread[axis]
        if size := size * 2 if grows else size // 2:
            named = encoding.replace(size_per_thread=_with(encoding.size_per_thread, axis, size))
    elif isinstance(encoding, DotOperandEncoding) and encoding.k_dim == axis:
        width = encoding.k_width * 2 if grows else encoding.k_width // 2
        if width and encoding.parent.allows_k_width(encoding.op_idx, width):
            named = encoding.replace(k_width=width)
    if named and named.linear_layout(layout.shape) == layout:
        return named
    return explicit_encoding(layout, encoding)


# Ops that keep or free the encoding, under a condition


def broadcast_compatible(source: LinearLayout, result: DistributedEncoding) -> bool:
    """Whether each thread already holds the elements that it needs in the result."""
    return source.without_zero_registers() == result.linear_layout(source.shape).without_zero_registers()


def cat_compatible(operand: LinearLayout, result: LinearLayout) -> bool:
    return result.distinct_registers == 2 * operand.distinct_registers


def gather_is_warp_local(source: LinearLayout, indices: LinearLayout, axis: int) -> bool:
    """Whether shuffles can do the gather, with no shared memory."""
    for layout in (source, indices):
        if any(basis & layout.mask(axis) for basis in layout.warp + layout.block):
            return False
    a, b = source.without_dim(axis), indices.without_dim(axis)
    return a.lane == b.lane and a.warp == b.warp and a.block == b.block

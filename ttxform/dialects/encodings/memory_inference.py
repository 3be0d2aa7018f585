"""The encoding of a view of shared memory: the same bytes under other coordinates."""

from contextlib import suppress
from functools import cache

from ttxform.dialects.encodings.base import SharedEncoding
from ttxform.dialects.encodings.cga import permute_cga
from ttxform.dialects.encodings.nvmma_shared import NVMMASharedEncoding
from ttxform.dialects.encodings.partitioned import PartitionedSharedEncoding
from ttxform.dialects.encodings.shared_linear import PaddedSharedEncoding, SharedLinearEncoding
from ttxform.dialects.encodings.swizzled import SwizzledSharedEncoding
from ttxform.linear import LayoutError, LinearLayout, Shape


@cache
def memdesc_trans_result(source: SharedEncoding, shape: Shape, order: tuple[int, ...]) -> SharedEncoding:
    """`shape` is the allocation's. To go back, pass the inverse permutation."""
    if order == tuple(range(len(order))):
        return source
    if len(order) != source.rank:
        raise LayoutError(
            f"a permutation of {len(order)} dimensions does not fit an encoding of rank {source.rank}"
        )
    cga = permute_cga(source.cga, order)
    if isinstance(source, SwizzledSharedEncoding):
        return source.replace(order=tuple(map(order.index, source.order)), cga=cga)
    if isinstance(source, NVMMASharedEncoding) and order == (1, 0):
        return source.replace(transposed=not source.transposed, cga=cga)
    if isinstance(source, PartitionedSharedEncoding):
        dim, pieces = source.partition_dim, source.num_partitions * source.num_groups
        piece = tuple(
            extent // pieces if d == dim else extent for d, extent in enumerate(shape[-source.rank :])
        )
        inner = memdesc_trans_result(source.partition_layout, piece, order)
        return source.replace(partition_dim=order.index(dim), partition_layout=inner)
    return _with_layout(source, source.linear_layout(shape).transpose(order))


@cache
def memdesc_reshape_result(source: SharedEncoding, shape: Shape, new_shape: Shape) -> SharedEncoding:
    """The encoding of a reshaped buffer. To go back, exchange the shapes."""
    if isinstance(source, PartitionedSharedEncoding):
        raise LayoutError("a partitioned buffer cannot be reshaped")
    layout = source.linear_layout(shape).reshape(new_shape)
    if isinstance(source, NVMMASharedEncoding) and not source.cga:
        inner = 0 if source.transposed else -1
        named = source.replace(rank=len(new_shape))
        with suppress(LayoutError):
            if shape[inner] == new_shape[inner] and named.linear_layout(new_shape) == layout:
                return named
    return _with_layout(source, layout)


def _with_layout(source: SharedEncoding, layout: LinearLayout) -> SharedEncoding:
    if source.padding:
        return PaddedSharedEncoding(layout, source.padding)
    return SharedLinearEncoding(layout, source.alignment)

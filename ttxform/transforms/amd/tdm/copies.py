"""Builds the data mover's copies for loads, stores, gathers and scatters through a descriptor."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import amdg, tt, ttg
from ttxform.dialects.encodings import (
    BlockedEncoding,
    SliceEncoding,
    distributed_encoding,
)
from ttxform.dialects.history import release_of
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import bit_width, i32
from ttxform.releases import Lowering
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.lds.operands import row_by_row

_INDEX_BITS = 256
"""The row indices that one instruction takes."""


def has_data_mover(access: Operation) -> bool:
    """Whether the release can start this access under a predicate, and wait for it by a token."""
    return release_of(access).has(Lowering.POSITIONED_DESCRIPTORS)


def buffer_type(access: Any) -> ttg.MemDescType:
    data, described = access.data.type, access.desc.type.encoding
    cga = (described or distributed_encoding(data)).cga
    if isinstance(access, tt.DescriptorRowsOp):
        cga = distributed_encoding(data).cga
    encoding = row_by_row(data.dims, described.padding if described else (), cga)
    return ttg.MemDescType(data.element_type, data.dims, encoding, mutable=True)


def row_indices(access: Any, rewriter: Rewriter) -> SSAValue:
    """The row indices, with the same ones in all lanes of a warp."""
    threads, rows = threads_of(access), access.x_offsets
    cga = tuple((0, basis[0]) for basis in buffer_type(access).encoding.cga)
    sizes = (1, _INDEX_BITS // bit_width(rows.type))
    wanted = SliceEncoding(0, BlockedEncoding(sizes, (threads.lanes, 1), (1, threads.warps), (0, 1), cga))
    return rows if rows.type.encoding == wanted else converted(rewriter, rows, wanted)


def _positioned(access: Any, rewriter: Rewriter) -> SSAValue:
    by_rows = isinstance(access, tt.DescriptorRowsOp)
    offsets = [rewriter.constant(i32, 0), access.y_offset] if by_rows else list(access.indices)
    on = rewriter.constant(i32, 1) if access.results else None
    return rewriter.add(
        amdg.UpdateTensorDescriptorOp(
            access.desc, add_offsets=offsets, pred=on, clamp_bounds=True, type=access.desc.type
        )
    )


def start_load(load: Any, buffer: SSAValue, rewriter: Rewriter) -> SSAValue:
    """Returns the token."""
    if isinstance(load, tt.DescriptorGatherOp):
        rows = row_indices(load, rewriter)
        return rewriter.add(
            amdg.AsyncTDMGatherOp(_positioned(load, rewriter), src_row_indices=rows, dst=buffer)
        )
    if has_data_mover(load):
        return rewriter.add(amdg.AsyncTDMCopyGlobalToLocalOp(_positioned(load, rewriter), result=buffer))
    on = rewriter.constant(i32, 1)
    return rewriter.add(
        amdg.AsyncTDMCopyGlobalToLocalOp(load.desc, list(load.indices), result=buffer, pred=on)
    )


def start_store(store: Any, buffer: SSAValue, rewriter: Rewriter) -> SSAValue:
    """Returns the token."""
    if isinstance(store, tt.DescriptorScatterOp):
        rows = row_indices(store, rewriter)
        return rewriter.add(
            amdg.AsyncTDMScatterOp(_positioned(store, rewriter), dst_row_indices=rows, src=buffer)
        )
    if has_data_mover(store):
        return rewriter.add(amdg.AsyncTDMCopyLocalToGlobalOp(_positioned(store, rewriter), src=buffer))
    return rewriter.add(amdg.AsyncTDMCopyLocalToGlobalOp(store.desc, list(store.indices), src=buffer))

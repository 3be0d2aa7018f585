"""Other descriptors of the same bytes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.encodings import SharedEncoding, equivalent
from ttxform.dialects.encodings.memory_inference import memdesc_reshape_result, memdesc_trans_result
from ttxform.dialects.ttg.memdesc_checks import allocation_layout
from ttxform.dialects.ttg.reinterpretation import verify_reinterpretation
from ttxform.dialects.ttg.types import MemDescType
from ttxform.ir.constants import IntArray, to_signed
from ttxform.ir.constraints import I32
from ttxform.ir.fields import operand_def, typed_operand, typed_result
from ttxform.ir.op import Op, require
from ttxform.ir.properties import ints_prop
from ttxform.ir.traits import Pure
from ttxform.linear import LayoutError, bits_of

if TYPE_CHECKING:
    from ttxform.ir.op_text import Parts, Reader, Writer

_TYPES = "attr-dict `:` qualified(type($src)) `->` qualified(type($result))"


def _require_alike(source: MemDescType, result: MemDescType, *fields: str) -> None:
    for field in fields:
        if getattr(source, field) != getattr(result, field):
            require(False, f"cannot change the {field.replace('_', ' ')}, as from {source} to {result}")


def _require_inferred(inferred: MemDescType, result: MemDescType) -> None:
    same_bytes = (
        inferred.replace(encoding=result.encoding) is result if inferred.rank == result.rank else False
    )
    if not (
        same_bytes and equivalent(inferred.encoding, result.encoding, result.alloc_shape[-result.rank :])
    ):
        require(False, f"gives {inferred}, not {result}")


def verify_slice(source: MemDescType, result: MemDescType, offsets: Sequence[int]) -> None:
    """Checks what holds for slices of both shared and tensor memory."""
    _require_alike(source, result, "element_type", "encoding", "rank", "alloc_shape")
    require(len(offsets) == source.rank, f"needs {source.rank} offsets")
    for dim, (offset, old, new) in enumerate(zip(offsets, source.dims, result.dims)):
        require(0 <= offset <= old - new, f"reaches outside its source in dimension {dim}")


class MemDescViewOp(Op):
    """The result aliases `src`."""

    src = typed_operand(MemDescType)
    result = typed_result(MemDescType)
    traits = traits_def(Pure())
    syntax = f"$src {_TYPES}"


class MemDescIndexOp(MemDescViewOp):
    """One buffer of a ring."""

    name = "ttg.memdesc_index"
    index = operand_def(I32)
    syntax = f"$src `[` $index `]` {_TYPES}"

    def infer_types(self) -> Sequence[Attribute]:
        ring = self.src.type
        require(ring.rank > 1, "needs a source of rank 2 or more")
        return [ring.replace(dims=ring.dims[1:], alloc_shape=ring.dims[1:])]

    def verify_(self) -> None:
        ring, buffer = self.src.type, self.result.type
        _require_alike(ring, buffer, "element_type", "encoding")
        require(
            buffer.dims == ring.dims[1:], f"gives the shape {list(ring.dims[1:])}, not {list(buffer.dims)}"
        )
        require(ring.alloc_shape[1:] == buffer.dims, "needs a ring of whole buffers")
        require(
            buffer.alloc_shape == buffer.dims, "gives a whole buffer, with no allocation shape of its own"
        )


class MemDescSubsliceOp(MemDescViewOp):
    name = "ttg.memdesc_subslice"
    offsets = ints_prop()
    syntax = f"$src custom<offsets>($offsets) {_TYPES}"

    @staticmethod
    def read_offsets(reader: Reader, parts: Parts) -> None:
        parts.attributes["offsets"] = IntArray(tuple(to_signed(offset, 32) for offset in reader.integers()))

    def write_offsets(self, writer: Writer) -> str:
        return str(list(self.offsets))

    def verify_(self) -> None:
        source, result = self.src.type, self.result.type
        require(source.is_shared, "slices shared memory only")
        verify_slice(source, result, self.offsets)
        rank = source.encoding.rank
        for dim, offset, old, new in zip(
            range(rank), self.offsets[-rank:], source.dims[-rank:], result.dims[-rank:]
        ):
            require(offset % new == 0, f"needs an offset that is a multiple of {new}, not {offset}")
            for step in bits_of(old)[len(bits_of(new)) :]:
                layout = allocation_layout(source)
                moved = layout.preimage(step * layout.stride(dim))["offset"]
                require(moved.bit_count() <= 1, "cannot cut through the pattern of a swizzle")


def _shared_encoding(of: MemDescType) -> SharedEncoding:
    if not isinstance(of.encoding, SharedEncoding):
        raise LayoutError(f"{of} has no shared encoding")
    return of.encoding


def transposed_memdesc(source: MemDescType, order: Sequence[int]) -> MemDescType:
    """Raises LayoutError if no encoding describes the result."""
    ring, allocated = source.alloc_shape[: -source.rank], source.alloc_shape[-source.rank :]
    return source.replace(
        dims=tuple(source.dims[axis] for axis in order),
        alloc_shape=(*ring, *(allocated[axis] for axis in order)),
        encoding=memdesc_trans_result(_shared_encoding(source), allocated, tuple(order)),
    )


def reshaped_memdesc(source: MemDescType, dims: Sequence[int]) -> MemDescType:
    """Raises LayoutError if no encoding describes the result."""
    return source.replace(
        dims=tuple(dims),
        alloc_shape=(*source.alloc_shape[: -source.rank], *dims),
        encoding=memdesc_reshape_result(_shared_encoding(source), source.dims, tuple(dims)),
    )


class MemDescTransOp(MemDescViewOp):
    name = "ttg.memdesc_trans"
    order = ints_prop()

    def infer_types(self) -> Sequence[MemDescType]:
        rank = self.src.type.rank
        require(sorted(self.order) == list(range(rank)), f"needs an order that permutes {rank} dimensions")
        return [transposed_memdesc(self.src.type, self.order)]

    def verify_(self) -> None:
        _require_inferred(self.infer_types()[0], self.result.type)


class MemDescReshapeOp(MemDescViewOp):
    name = "ttg.memdesc_reshape"

    def verify_(self) -> None:
        source, result = self.src.type, self.result.type
        require(source.size == result.size, f"cannot reshape {source.size} elements to {result.size}")
        require(not source.is_subview, "cannot reshape part of a buffer")
        _require_inferred(reshaped_memdesc(source, result.dims), result)


class MemDescReinterpretOp(MemDescViewOp):
    name = "ttg.memdesc_reinterpret"

    def verify_(self) -> None:
        verify_reinterpretation(self.src.type, self.result.type)

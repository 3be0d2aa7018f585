"""Other descriptors of the same bytes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.encodings import SharedEncoding
from ttxform.dialects.encodings.memory_inference import memdesc_reshape_result, memdesc_trans_result
from ttxform.dialects.ttg.types import MemDescType
from ttxform.ir.constants import IntArray, to_signed
from ttxform.ir.constraints import I32
from ttxform.ir.fields import operand_def, typed_operand, typed_result
from ttxform.ir.op import Op, require
from ttxform.ir.properties import ints_prop
from ttxform.ir.traits import Pure
from ttxform.linear import LayoutError

if TYPE_CHECKING:
    from ttxform.syntax.format_reader import Parts
    from ttxform.syntax.reader import Reader
    from ttxform.syntax.writer import Writer

_TYPES = "attr-dict `:` qualified(type($src)) `->` qualified(type($result))"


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
        return [ring.replace(dims=ring.dims[1:], alloc_shape=ring.alloc_shape[1 - ring.rank :])]


class MemDescSubsliceOp(MemDescViewOp):
    name = "ttg.memdesc_subslice"
    offsets = ints_prop()
    syntax = f"$src custom<offsets>($offsets) {_TYPES}"

    @staticmethod
    def read_offsets(reader: Reader, parts: Parts) -> None:
        parts.attributes["offsets"] = IntArray(tuple(to_signed(offset, 32) for offset in reader.integers()))

    def write_offsets(self, writer: Writer) -> str:
        return str(list(self.offsets))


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

    def infer_types(self) -> Sequence[Attribute]:
        rank = self.src.type.rank
        require(sorted(self.order) == list(range(rank)), f"needs an order that permutes {rank} dimensions")
        return [transposed_memdesc(self.src.type, self.order)]


class MemDescReshapeOp(MemDescViewOp):
    name = "ttg.memdesc_reshape"


class MemDescReinterpretOp(MemDescViewOp):
    name = "ttg.memdesc_reinterpret"

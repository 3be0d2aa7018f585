"""Descriptors of buffers in shared or tensor memory, and the tokens of asynchronous work."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, Any, Self, cast

from xdsl.ir import Attribute, Operation, TypeAttribute

from ttxform.dialects.encodings import SHARED_MEMORY, MemoryEncoding
from ttxform.dialects.history import may_lack
from ttxform.dialects.ttg.memdesc_checks import verify_memdesc
from ttxform.ir.attribute import Interned
from ttxform.ir.constraints import TENSOR, any_of, exactly, instance_of
from ttxform.ir.op import require
from ttxform.ir.types import i64
from ttxform.releases import Lowering

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter


class AsyncTokenType(Interned, TypeAttribute):
    name = "ttg.async.token"


class MemDescType(Interned, TypeAttribute):
    """A view of `dims` into an allocation of `alloc_shape`, which is `dims` unless given.

    An immutable buffer is written once, by the op that allocates it.
    """

    name = "ttg.memdesc"
    element_type: Attribute
    dims: tuple[int, ...]
    encoding: MemoryEncoding
    memory_space: Attribute = SHARED_MEMORY
    mutable: bool = False
    alloc_shape: tuple[int, ...] = ()

    @classmethod
    def _make(cls, values: tuple[Any, ...]) -> Self:
        dims, alloc_shape = values[1], values[-1]
        completed: tuple[Any, ...] = (*values[:-1], dims)
        return cls(*completed) if dims and not alloc_shape else super()._make(values)

    @property
    def rank(self) -> int:
        return len(self.dims)

    @property
    def size(self) -> int:
        return prod(self.dims)

    @property
    def is_shared(self) -> bool:
        return self.memory_space is SHARED_MEMORY

    @property
    def is_subview(self) -> bool:
        """Whether it shows only part of a buffer. Some of a ring's whole buffers are no subview."""
        rank = self.encoding.rank
        return self.dims[-rank:] != self.alloc_shape[-rank:]

    def verify(self) -> None:
        verify_memdesc(self)

    def verify_ctas(self, op: Operation, ctas: int) -> None:
        found = self.encoding.num_ctas
        if found == 1 != ctas and self.element_type == i64 and may_lack(Lowering.BARRIER_PER_CTA, op):
            return
        require(found == ctas, f"has a layout for {found} CTAs in {self}, but the module has {ctas}")

    def with_encoding(self, encoding: Attribute) -> MemDescType:
        return self.replace(encoding=encoding)

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        reader.expect("<")
        dims, element = reader.extents(), reader.type()
        reader.expect(",")
        encoding = reader.attribute()
        reader.expect(",")
        space, mutable, alloc_shape = reader.attribute(), False, ()
        if reader.accept(","):
            mutable = reader.accept_keyword("mutable")
            if not mutable or reader.accept(","):
                alloc_shape = (*reader.extents(), reader.integer())
        reader.expect(">")
        return cls(element, dims, cast(MemoryEncoding, encoding), space, mutable, alloc_shape)

    def write(self, writer: AttributeWriter) -> str:
        body = "".join([f"{extent}x" for extent in self.dims]) + writer.attribute(self.element_type)
        parts = [body, writer.attribute(self.encoding), writer.attribute(self.memory_space)]
        if self.mutable:
            parts.append("mutable")
        if self.alloc_shape != self.dims:
            parts.append("x".join(map(str, self.alloc_shape)))
        return f"<{', '.join(parts)}>"


ASYNC_TOKEN = AsyncTokenType()
TOKEN = exactly(ASYNC_TOKEN)
MEMDESC = instance_of(MemDescType)
TENSOR_OR_MEMDESC = any_of(TENSOR, MEMDESC)

"""Pointers, tensor descriptors and cache policies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.ir import Attribute, TypeAttribute
from xdsl.utils.exceptions import VerifyException

from ttxform.ir.attribute import Interned
from ttxform.ir.constraints import FLOAT, INT, Constraint, any_of, like, tensor_of
from ttxform.ir.op import require
from ttxform.ir.properties import numbered
from ttxform.ir.types import TensorType, bit_width, element_type, int_type, is_float, is_int, with_element
from ttxform.releases import Spelling

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter

HINTS = ("tt.contiguity", "tt.divisibility", "tt.constancy")
"""The attributes that promise something about the values of an op, in the order of the fields of `Axis`."""
ADDRESS_SPACES = {"descriptor": 0, "global": 1, "constant": 4}
CACHE_MODIFIERS = numbered("none ca cg wb cs wt cv", start=1)
EVICTION_POLICIES = numbered("evict_normal evict_first evict_last", start=1)


class PointerType(Interned, TypeAttribute):
    name = "tt.ptr"
    pointee: Attribute
    address_space: int = 1

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        reader.expect("<")
        pointee, space = reader.type(), 1
        if isinstance(pointee, TensorType):
            reader.saw_spelling(Spelling.BLOCK_POINTERS)
        if reader.accept(","):
            if reader.at('"'):
                reader.saw_spelling(Spelling.NAMED_ADDRESS_SPACES)
                word = reader.string()
                require(word in ADDRESS_SPACES, f"the address space is one of {', '.join(ADDRESS_SPACES)}")
                space = ADDRESS_SPACES[word]
            else:
                reader.saw_spelling(Spelling.NAMED_ADDRESS_SPACES.earlier)
                space = reader.integer()
        reader.expect(">")
        return cls(pointee, space)

    def write(self, writer: AttributeWriter) -> str:
        pointee = writer.attribute(self.pointee)
        if isinstance(self.pointee, TensorType) and not writer.release.has(Spelling.BLOCK_POINTERS):
            writer.refuse("block pointers; --triton-rewrite-tensor-pointer replaces them")
        if self.address_space == 1:
            return f"<{pointee}>"
        if writer.release.has(Spelling.NAMED_ADDRESS_SPACES):
            for word, number in ADDRESS_SPACES.items():
                if number == self.address_space:
                    return f'<{pointee}, "{word}">'
            writer.refuse(f"the address space {self.address_space}")
        return f"<{pointee}, {self.address_space}>"

    def verify(self) -> None:
        scalar = element_type(self.pointee)
        if not (is_int(scalar) or is_float(scalar)):
            require(False, f"pointers point to integers or floats, not to {scalar}")


class BlockDescriptorType(Interned, TypeAttribute):
    """Describes a tensor in global memory that is accessed in blocks of `dims`."""

    name = "tensordesc"
    element_type: Attribute
    dims: tuple[int, ...]
    encoding: Attribute | None = None

    @property
    def signless_element_type(self) -> Attribute:
        return int_type(bit_width(self.element_type)) if is_int(self.element_type) else self.element_type

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        reader.expect("<")
        if reader.at("tensor") and isinstance(block := reader.type(), TensorType):
            reader.saw_spelling(Spelling.BLOCK_POINTERS)
            read = cls(block.element_type, block.dims, block.encoding)
        else:
            reader.saw_spelling(Spelling.BARE_DESCRIPTOR_SHAPE)
            dims, element = reader.extents(), reader.type()
            read = cls(element, dims, reader.attribute() if reader.accept(",") else None)
        reader.expect(">")
        return read

    def write(self, writer: AttributeWriter) -> str:
        block = writer.attribute(TensorType(self.element_type, self.dims, self.encoding))
        return (
            block.removeprefix("tensor")
            if writer.release.has(Spelling.BARE_DESCRIPTOR_SHAPE)
            else f"<{block}>"
        )

    def verify(self) -> None:
        require(not isinstance(self.element_type, TensorType), "the elements of a block cannot be tensors")


class TensorDescType(BlockDescriptorType):
    name = "tt.tensordesc"


class CachePolicy(Interned):
    name = "tt.cache_policy"
    cache_modifier: str = "none"
    eviction_policy: str = "evict_normal"

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        return cls(**reader.fields("<>", dict.fromkeys(cls.field_names, reader.identifier)))

    def write(self, writer: AttributeWriter) -> str:
        return f"<cache_modifier = {self.cache_modifier}, eviction_policy = {self.eviction_policy}>"

    def verify(self) -> None:
        require(self.cache_modifier in CACHE_MODIFIERS, f"unknown cache modifier '{self.cache_modifier}'")
        require(
            self.eviction_policy in EVICTION_POLICIES, f"unknown eviction policy '{self.eviction_policy}'"
        )


PTR = Constraint("pointer", lambda given: isinstance(given, PointerType))
PTR_LIKE = like(PTR)
TRITON_TYPE = like(any_of(INT, FLOAT, PTR))
TRITON_TENSOR = tensor_of(any_of(INT, FLOAT, PTR))
NUMBER_TENSOR = tensor_of(any_of(INT, FLOAT))
INT_TENSOR = tensor_of(INT)


def pointee_type(pointers: Attribute) -> Attribute:
    """What a load through a pointer, or a tensor of them, gives."""
    pointer = element_type(pointers)
    if not isinstance(pointer, PointerType):
        raise VerifyException(f"needs pointers, not {pointers}")
    return with_element(pointers, pointer.pointee)


def is_pointer(of: Attribute) -> bool:
    """Whether `of` is a pointer or a tensor of pointers."""
    return isinstance(element_type(of), PointerType)


def block_type(of: Attribute) -> TensorType | None:
    """The block that a block pointer points to; None for any other type."""
    return of.pointee if isinstance(of, PointerType) and isinstance(of.pointee, TensorType) else None

"""Builtin types, and questions that apply to scalars and tensors alike.

Scalar types are xDSL's own objects: compare them with `==`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar, TypeGuard

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    IndexType,
    IntegerType,
    Signedness,
    bf16,
    f16,
    f32,
    f64,
    i1,
    i8,
    i16,
    i32,
    i64,
)
from xdsl.ir import Attribute, TypeAttribute

from ttxform.ir.attribute import Interned
from ttxform.ir.floats import FLOAT_FORMATS

if TYPE_CHECKING:
    from ttxform.ir.attribute_writer import AttributeWriter

__all__ = ["IndexType", "IntegerType", "bf16", "f16", "f32", "f64", "i1", "i8", "i16", "i32", "i64"]

index = IndexType()
FLOAT_TYPES: dict[str, Attribute] = {name: getattr(builtin, name) for name in FLOAT_FORMATS}
_FLOAT_CLASSES = frozenset(map(type, FLOAT_TYPES.values()))
_INTEGER_TYPES: dict[tuple[int, Signedness], IntegerType] = {
    (known.bitwidth, Signedness.SIGNLESS): known for known in (i1, i8, i16, i32, i64)
}


def int_type(width: int, signedness: Signedness = Signedness.SIGNLESS) -> IntegerType:
    key = width, signedness
    return _INTEGER_TYPES.get(key) or _INTEGER_TYPES.setdefault(key, IntegerType(width, signedness))


if TYPE_CHECKING:
    _XdslTensor = TypeAttribute
else:
    _XdslTensor = builtin.TensorType


class TensorType(Interned, _XdslTensor):
    """`tensor<64x32xf16, #blocked>`. `dims` is a tuple; `encoding` is None in TTIR.

    It is an instance of xDSL's tensor type, which is not interned, and equals the one with its parameters.
    """

    name = "tensor"
    element_type: Attribute
    dims: tuple[int, ...]
    encoding: Attribute | None = None

    @cached_property
    def rank(self) -> int:
        return len(self.dims)

    @cached_property
    def size(self) -> int:
        return prod(self.dims)

    def with_element(self, element: Attribute) -> TensorType:
        return TensorType(element, self.dims, self.encoding)

    def with_dims(self, dims: Iterable[int]) -> TensorType:
        return TensorType(self.element_type, tuple(dims), self.encoding)

    def with_encoding(self, encoding: Attribute | None) -> TensorType:
        return TensorType(self.element_type, self.dims, encoding)

    def spell(self, writer: AttributeWriter) -> str:
        body = "".join([f"{extent}x" for extent in self.dims]) + writer.attribute(self.element_type)
        if self.encoding is None:
            return f"tensor<{body}>"
        return f"tensor<{body}, {writer.attribute(self.encoding)}>"

    # The rest is the interface of xDSL's class. A union of IRDL constraints picks its case by `__class__`.
    __class__: ClassVar[Any] = builtin.TensorType

    @cached_property
    def parameters(self) -> tuple[Any, ...]:
        encoding = builtin.NoneAttr() if self.encoding is None else self.encoding
        return builtin.TensorType(self.element_type, self.dims, encoding).parameters

    @classmethod
    def new(cls, params: Sequence[Any]) -> TensorType:
        shape, element, encoding = params
        dims = tuple(extent.data for extent in shape)
        return cls(element, dims, None if isinstance(encoding, builtin.NoneAttr) else encoding)

    @property
    def shape(self) -> builtin.ArrayAttr[builtin.IntAttr]:
        return self.parameters[0]

    def __eq__(self, other: Any) -> bool:
        return self is other or (type(other) is builtin.TensorType and self.parameters == other.parameters)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """That of `parameters`, without building them: xDSL's attributes hash as tuples of their fields."""
        return hash(
            ((tuple(zip(self.dims)),), self.element_type, () if self.encoding is None else self.encoding)
        )

    def get_shape(self) -> tuple[int, ...]:
        return self.dims

    def get_num_dims(self) -> int:
        return self.rank

    def get_element_type(self) -> Attribute:
        return self.element_type

    def element_count(self) -> int:
        return self.size


class FunctionType(Interned, TypeAttribute):
    name = "function"
    inputs: tuple[Attribute, ...]
    outputs: tuple[Attribute, ...]

    def spell(self, writer: AttributeWriter) -> str:
        return writer.function_type(self.inputs, self.outputs)


def element_type(of: Attribute) -> Attribute:
    """The element type of a tensor; any other type is its own."""
    return of.element_type if isinstance(of, TensorType) else of


def dims_of(of: Attribute) -> tuple[int, ...]:
    """A tensor's extents; () for a scalar."""
    return of.dims if isinstance(of, TensorType) else ()


def encoding_of(of: Attribute) -> Attribute | None:
    return of.encoding if isinstance(of, TensorType) else None


def with_element(like: Attribute, element: Attribute) -> Attribute:
    """A tensor of `element` with the shape and encoding of `like`, or `element` if that is a scalar."""
    return like.with_element(element) if isinstance(like, TensorType) else element


def is_int(scalar: Attribute) -> TypeGuard[IntegerType]:
    return type(scalar) is IntegerType


def is_float(scalar: Attribute) -> bool:
    return type(scalar) in _FLOAT_CLASSES


def bit_width(of: Attribute) -> int:
    """Bits in a scalar, or in one element of a tensor. Pointers and `index` have 64."""
    return getattr(element_type(of), "bitwidth", 64)

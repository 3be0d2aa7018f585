"""The base of ttxform's types and attributes: immutable records that exist once per value."""

from __future__ import annotations

from abc import ABCMeta
from inspect import Parameter, Signature, get_annotations
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

from xdsl.ir import BuiltinAttribute, TypeAttribute
from xdsl.utils.exceptions import VerifyException

if TYPE_CHECKING:
    from xdsl.printer import Printer

    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter

ATTRIBUTE_CLASSES: dict[str, type[Interned]] = {}
"""Every dialect type and attribute defined so far, by its spelling: `!tt.ptr`, `#ttg.blocked`."""


class PlainChecks(ABCMeta):
    """Takes `isinstance` off ABCMeta's slow path, which only serves virtual subclasses."""

    __instancecheck__ = type.__instancecheck__  # pyright: ignore[reportAssignmentType]
    __subclasscheck__ = type.__subclasscheck__  # pyright: ignore[reportAssignmentType]


class _Interning(PlainChecks):
    # Hides the mark that our tensor type would inherit, with which IRDL tests for the exact class.
    __final__ = property()

    if not TYPE_CHECKING:

        def __call__(cls, *values: Any, **named: Any) -> Any:
            if named or len(values) != len(cls.field_names):
                values = cls._bind(values, named)
            try:
                found = cls._instances.get(values)
            except TypeError:
                if not any(isinstance(value, list) for value in values):
                    raise
                return cls(*[tuple(value) if isinstance(value, list) else value for value in values])
            return cls._make(values) if found is None else found

        @property
        def __signature__(cls) -> Signature:
            types = {name: of for base in reversed(cls.__mro__) for name, of in get_annotations(base).items()}
            how, defaults = Parameter.POSITIONAL_OR_KEYWORD, cls._defaults
            fields = [
                Parameter(name, how, default=defaults.get(name, Parameter.empty), annotation=types[name])
                for name in cls.field_names
            ]
            return Signature(fields)


@dataclass_transform(frozen_default=True, eq_default=False)
class Interned(BuiltinAttribute, metaclass=_Interning):
    """Declare fields as on a dataclass; they hold hashable Python values or other attributes.

    Equal fields give the very same object, so `==` and `hash` cost no more than `is`, and
    `functools.cache` and `cached_property` are cheap. `verify` runs once per value.
    A class with a `name` such as `ttg.blocked` is found by the reader; add xDSL's
    `TypeAttribute` as a base to make it a type.
    """

    alias: ClassVar[str | None] = None
    """The writer defines the attribute once, above the module, under this name."""

    field_names: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _instances: ClassVar[dict[tuple[Any, ...], Any]]

    __eq__ = object.__eq__  # pyright: ignore[reportAssignmentType]
    __hash__ = object.__hash__

    def __init_subclass__(cls) -> None:
        declared = cls.__dict__.get("__annotations__", {})
        own = [field for field, kind in declared.items() if "ClassVar" not in str(kind)]
        cls.field_names = (*cls.field_names, *(field for field in own if field not in cls.field_names))
        cls._defaults = cls._defaults | {field: cls.__dict__[field] for field in own if field in cls.__dict__}
        cls._instances = {}
        if "." in cls.__dict__.get("name", ""):
            ATTRIBUTE_CLASSES[cls.spelling()] = cls

    @classmethod
    def spelling(cls) -> str:
        return ("!" if TypeAttribute in cls.__mro__ else "#") + cls.name

    @classmethod
    def _bind(cls, values: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        given = cls._defaults | dict(zip(cls.field_names, values)) | named
        if given.keys() != set(cls.field_names) or len(values) > len(cls.field_names):
            raise TypeError(f"{cls.__name__} takes the fields {', '.join(cls.field_names)}")
        return tuple([given[field] for field in cls.field_names])

    @classmethod
    def _make(cls, values: tuple[Any, ...]) -> Self:
        made = object.__new__(cls)
        vars(made).update(zip(cls.field_names, values))
        made.verify()
        return cls._instances.setdefault(values, made)

    def field_values(self) -> tuple[Any, ...]:
        return tuple([self.__dict__[field] for field in self.field_names])

    def replace(self, **changes: Any) -> Self:
        """The same attribute with some fields changed."""
        return type(self)(**dict(zip(self.field_names, self.field_values())) | changes)

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        """Reads what follows the name, angle brackets included."""
        return cls()

    def write(self, writer: AttributeWriter) -> str:
        """What follows the name, angle brackets included. Nested attributes go through `writer`."""
        return ""

    def spell(self, writer: AttributeWriter) -> str:
        """The whole text. Only builtin attributes and those with older names override this."""
        return self.spelling() + self.write(writer)

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(str(self))

    def __str__(self) -> str:
        from ttxform.ir.attribute_writer import show

        return show(self)

    __repr__ = __str__

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable; use replace({name}=...)")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.field_values()


class KeywordAttr(Interned):
    """One of `keywords`, in angle brackets."""

    keyword: str
    keywords: ClassVar[tuple[str, ...]]

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        reader.expect("<")
        keyword = reader.identifier(" or ".join(cls.keywords))
        reader.expect(">")
        return cls(keyword)

    def write(self, writer: AttributeWriter) -> str:
        return f"<{self.keyword}>"

    def verify(self) -> None:
        if self.keyword not in self.keywords:
            raise VerifyException(f"expected {' or '.join(self.keywords)}, not '{self.keyword}'")

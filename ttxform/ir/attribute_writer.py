"""Types and attributes as text, fully spelled out. The module writer adds aliases on top."""

from collections.abc import Iterable, Mapping, Sequence

from xdsl.dialects import builtin
from xdsl.ir import Attribute

from ttxform.ir.attribute import Interned
from ttxform.ir.constants import FloatBits, spell_raw
from ttxform.ir.locations import Location
from ttxform.ir.strings import bare_or_quoted, quote
from ttxform.ir.types import FunctionType, f64, i1, i64, is_float
from ttxform.releases import NEWEST, Release

_SIGN_PREFIXES = {"SIGNLESS": "i", "SIGNED": "si", "UNSIGNED": "ui"}


class AttributeWriter:
    def __init__(self, release: Release = NEWEST) -> None:
        self.release = release

    def attribute(self, attribute: Attribute) -> str:
        """A type or attribute. Call in the order of the text: aliases are numbered by first use."""
        return self.spell(attribute)

    def refuse(self, what: str) -> None:
        """Rejects what `release` has no spelling for. Messages show it all the same."""

    def nested_location(self, location: Attribute) -> str:
        return location.write(self) if isinstance(location, Location) else "unknown"

    def stripped(self, attribute: Attribute) -> str:
        """Spells an attribute without its dialect and name, for places where the syntax implies them."""
        text = self.attribute(attribute)
        return text[text.index("<") :] if "<" in text else text

    def types(self, types: Iterable[Attribute]) -> str:
        return ", ".join(map(self.attribute, types))

    def result_types(self, types: Sequence[Attribute]) -> str:
        """What follows an arrow: one type bare, none or several in parentheses."""
        if len(types) == 1 and not isinstance(types[0], FunctionType):
            return self.attribute(types[0])
        return f"({self.types(types)})"

    def function_type(self, inputs: Iterable[Attribute], outputs: Sequence[Attribute]) -> str:
        return f"({self.types(inputs)}) -> {self.result_types(outputs)}"

    def dictionary(self, entries: Mapping[str, Attribute]) -> str:
        parts = [
            bare_or_quoted(key) + ("" if type(value) is builtin.UnitAttr else f" = {self.attribute(value)}")
            for key, value in sorted(entries.items())
        ]
        return f"{{{', '.join(parts)}}}"

    def spell(self, attribute: Attribute) -> str:
        match attribute:
            case Interned():
                return attribute.spell(self)
            case builtin.IntegerType():
                return f"{_SIGN_PREFIXES[attribute.signedness.data.name]}{attribute.bitwidth}"
            case builtin.IndexType():
                return "index"
            case builtin.IntegerAttr():
                value = spell_raw(attribute.value.data, attribute.type)
                return value if attribute.type == i1 else f"{value} : {self.attribute(attribute.type)}"
            case builtin.StringAttr():
                return quote(attribute.data)
            case builtin.ArrayAttr():
                return f"[{', '.join(map(self._array_element, attribute.data))}]"
            case builtin.DictionaryAttr():
                return self.dictionary(attribute.data)
            case builtin.SymbolRefAttr():
                path = (attribute.root_reference, *attribute.nested_references.data)
                return "::".join(f"@{bare_or_quoted(part.data)}" for part in path)
            case builtin.UnknownLoc():
                return "loc(unknown)"
            case _:
                return attribute.name if is_float(attribute) else str(attribute)

    def _array_element(self, element: Attribute) -> str:
        """Spells an element of an array, where numbers of the default types go without their type."""
        if isinstance(element, builtin.IntegerAttr) and element.type == i64:
            return str(element.value.data)
        if isinstance(element, FloatBits) and element.type == f64:
            text = spell_raw(element.bits, f64)
            return text if "." in text else f"{text} : f64"
        return self.attribute(element)


def show(attribute: Attribute) -> str:
    """The text of a type or attribute, for messages."""
    return AttributeWriter().attribute(attribute)


def int_list(values: Iterable[int]) -> str:
    return f"[{', '.join(map(str, values))}]"

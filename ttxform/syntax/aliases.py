"""Writes encodings and locations once, under aliases such as `#blocked1`, numbered as MLIR does.

The numbers depend on the whole module, so the text first holds a mark for each use.
"""

from dataclasses import dataclass
from functools import cache

from xdsl.ir import Attribute

from ttxform.dialects.history import NAME_SPANS
from ttxform.ir.attribute import Interned
from ttxform.ir.attribute_writer import AttributeWriter
from ttxform.ir.locations import UNKNOWN
from ttxform.releases import Inexpressible, Release

# String literals escape it, so it cannot occur in the text.
_MARK = "\0"


@dataclass(slots=True)
class _Written:
    text: str
    """What a use of the attribute is written as."""
    attribute: Attribute
    alias: str | None
    definition: str = ""
    depth: int = 0
    """How many levels of aliases it holds, its own included."""
    needed_early: bool = False
    children: tuple["_Written", ...] = ()


@cache
def _dated_name(kind: type[Attribute]) -> str | None:
    """The class's spelling, if only some releases have it."""
    return kind.spelling() if issubclass(kind, Interned) and kind.spelling() in NAME_SPANS else None


class AliasingWriter(AttributeWriter):
    def __init__(self, release: Release, use_aliases: bool) -> None:
        super().__init__(release)
        self._use_aliases = use_aliases
        self._written: dict[int, _Written] = {}
        """By id, as xDSL's attributes hash slowly. Those that get an alias are interned."""
        self._aliased: list[_Written] = []
        self._children: list[_Written] | None = None

    def attribute(self, attribute: Attribute) -> str:
        written = self._written.get(id(attribute)) or self._write(attribute)
        if self._children is not None:
            self._children.append(written)
        elif not written.needed_early:
            self._need_early(written)
        return written.text

    def refuse(self, what: str) -> None:
        raise Inexpressible(what)

    def nested_location(self, location: Attribute) -> str:
        return self.attribute(location) if self._use_aliases else super().nested_location(location)

    def trailing_location(self, location: Attribute) -> str:
        """An op's location, whose alias may be defined below the module."""
        text = (self._written.get(id(location)) or self._write(location)).text
        return f" loc({text})" if self._use_aliases else f" {text}"

    def inline_location(self, location: Attribute) -> str:
        """An argument's location, which is spelled out, with its aliases defined above the module."""
        self.attribute(location)
        return self._written[id(location)].definition

    def _write(self, attribute: Attribute) -> _Written:
        if (name := _dated_name(type(attribute))) and not self.release.has(NAME_SPANS[name]):
            self.refuse(name)
        alias = "loc" if attribute is UNKNOWN else getattr(attribute, "alias", None)
        alias = alias if self._use_aliases else None
        mark = f"{_MARK}{len(self._aliased)}{_MARK}"
        written = self._written[id(attribute)] = _Written(mark, attribute, alias)
        if alias:
            self._aliased.append(written)
        outer, children = self._children, []
        self._children = children
        written.definition = self.spell(attribute)
        self._children = outer
        deepest = max([child.depth for child in children]) if children else 0
        written.children, written.depth = tuple(children), deepest + 1 if deepest or alias else 0
        if not alias:
            written.text = written.definition
        return written

    def _need_early(self, written: _Written) -> None:
        written.needed_early = True
        for child in written.children:
            if not child.needed_early:
                self._need_early(child)

    def with_aliases(self, body: str) -> str:
        """The finished text: `body` with real names, between the definitions of its aliases."""
        order = sorted(
            range(len(self._aliased)), key=lambda n: (self._aliased[n].depth, self._aliased[n].alias)
        )
        names: dict[str, str] = {}
        counts: dict[str | None, int] = {}
        above, below = [], []
        for number in order:
            written = self._aliased[number]
            count = counts[written.alias] = counts.get(written.alias, -1) + 1
            name = names[str(number)] = f"#{written.alias}{count or ''}"
            (above if written.needed_early else below).append(f"{name} = {written.definition}\n")
        pieces = "".join([*above, body, *below]).split(_MARK)
        pieces[1::2] = map(names.__getitem__, pieces[1::2])
        return "".join(pieces)

"""What an op's `read` and `write` may ask of the module's reader and writer, which are in `syntax/`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue

from ttxform.ir.attribute_reader import AttributeReader
from ttxform.ir.attribute_writer import AttributeWriter

if TYPE_CHECKING:
    from ttxform.ir.op import Op


class Name(NamedTuple):
    text: str
    offset: int


class Argument(NamedTuple):
    """A block argument that the op's syntax declares outside the region."""

    name: Name
    type: Attribute
    location: Attribute | None


class Parts:
    """What has been read of one op. `operands` and `result_types` have a list for each field, by index."""

    __slots__ = ("attributes", "operands", "regions", "result_types", "successors")

    def __init__(self, kind: type[Op]) -> None:
        self.operands: list[Sequence[SSAValue]] = [()] * len(kind.operand_fields)
        self.result_types: list[Sequence[Attribute] | None] = [None] * len(kind.result_fields)
        self.attributes: dict[str, Attribute] = {}
        """Properties too."""
        self.regions: tuple[Region, ...] = ()
        self.successors: tuple[Block, ...] = ()


class Reader(AttributeReader):
    op_name = ""
    """The name that the op being read is written with, up to its first region."""

    @abstractmethod
    def by_format(self, kind: type[Op]) -> Op: ...
    @abstractmethod
    def value(self) -> SSAValue: ...
    @abstractmethod
    def successor(self) -> Block: ...
    @abstractmethod
    def new_name(self) -> Name: ...
    @abstractmethod
    def optional_location(self) -> Attribute | None: ...
    @abstractmethod
    def region(self, arguments: Sequence[Argument] = ()) -> Region: ...
    @abstractmethod
    def check_types(self, values: Sequence[SSAValue], types: Sequence[Attribute], offset: int) -> None:
        """Holds the types that the text states at `offset` against those that the values have."""

    def values(self) -> list[SSAValue]:
        """Any number of values with commas between them. A comma before anything else is left."""
        values: list[SSAValue] = []
        end = self.pos
        while self.at("%"):
            values.append(self.value())
            end = self.pos
            if not self.accept(","):
                break
        self.pos = end
        return values

    def argument(self) -> Argument:
        """`%name: type`, perhaps with a location."""
        name = self.new_name()
        self.expect(":")
        return Argument(name, self.type(), self.optional_location())

    def arguments(
        self,
        names: Iterable[Name],
        types: Iterable[Attribute],
        locations: Iterable[Attribute | None] | None = None,
    ) -> list[Argument]:
        return list(map(Argument, names, types, repeat(None) if locations is None else locations))


class Writer(AttributeWriter, ABC):
    indent = ""

    @abstractmethod
    def by_format(self, op: Op) -> str | None: ...
    @abstractmethod
    def value(self, value: SSAValue) -> str: ...
    @abstractmethod
    def block_name(self, block: Block) -> str: ...
    @abstractmethod
    def values(self, values: Iterable[SSAValue]) -> str: ...
    @abstractmethod
    def argument(self, argument: BlockArgument, attributes: Mapping[str, Attribute] = {}) -> str: ...
    @abstractmethod
    def region(self, region: Region, entry_arguments: bool = True, terminators: bool = True) -> str: ...
    @abstractmethod
    def attribute_dictionary(self, op: Operation, elide: Container[str] = (), keyword: bool = False) -> str:
        """The op's attributes and the properties not in `elide`, after a space; "" if there are none."""

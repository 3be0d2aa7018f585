"""The module, conversion casts, and ops of unknown dialects."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, Self

from xdsl.dialects import builtin
from xdsl.ir import Attribute, Block, Operation, Region
from xdsl.irdl import traits_def
from xdsl.traits import SymbolTable

from ttxform.dialects.declaration import OwnDialect
from ttxform.dialects.history import restore_groups
from ttxform.errors import Source
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.constants import splat_raw
from ttxform.ir.diagnostics import error_at
from ttxform.ir.fields import region_def, var_operand_def, var_region_def, var_result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import opt_str_prop
from ttxform.ir.strings import bare_or_quoted
from ttxform.ir.traits import IsolatedFromAbove, NoTerminator, Pure, SingleBlock
from ttxform.ir.walk import ancestors, block_ops, nested_ops
from ttxform.releases import NEWEST, OLDEST, Release

if TYPE_CHECKING:
    from xdsl.parser import Parser

    from ttxform.ir.op_text import Reader, Writer


class ModuleOp(Op, builtin.ModuleOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "builtin.module"
    sym_name: Any = opt_str_prop()
    sym_visibility = opt_str_prop()
    body = region_def()
    traits = traits_def(IsolatedFromAbove(), NoTerminator(), SingleBlock(), SymbolTable())

    # What the reader knows about the text, for errors and for the writer's defaults.
    source: Source | None = None
    release: Release = NEWEST
    oldest_release: Release = OLDEST
    """Every release from this one to `release` could have written the text."""
    has_locations: bool = False
    choices: Any = None
    """The `Choices` through which the optimizing passes decide, if someone watches or replays them."""

    def __post_init__(self) -> None:
        """xDSL's parser ends here, and knows nothing of releases."""
        for op in nested_ops(self):
            if isinstance(op, Op):
                for name in (op.properties.keys() & op.older_properties) - op.property_fields.keys():
                    raise error_at(op, f"'{op.name}' has '{name}' of an older release: write it for {NEWEST}")
                restore_groups(op)
        super().__post_init__()

    def take_contents(self, other: ModuleOp) -> None:
        """Becomes `other`, which is left empty."""
        self.detach_region(0)
        self.add_region(other.detach_region(0))
        self.attributes, self.properties, self.location = other.attributes, other.properties, other.location
        self.source, self.choices = other.source, other.choices or self.choices

    def clone(self, value_mapper: ValueMap | None = None, *_: Any, **__: Any) -> Self:
        """A copy that is written as the original would be."""
        copy = clone(self, value_mapper)
        copy.source, copy.has_locations = self.source, self.has_locations
        copy.release, copy.oldest_release = self.release, self.oldest_release
        return copy

    @classmethod
    def parse(cls, parser: Parser) -> ModuleOp:
        """For xDSL's parser, which its printer gives `builtin.module` in custom form."""
        read = super().parse(parser)
        return cls.create(
            regions=[read.detach_region(0)], properties=read.properties, attributes=read.attributes
        )

    @classmethod
    def read(cls, reader: Reader) -> Op:
        name = reader.symbol() if reader.at("@") else None
        attributes = reader.dictionary() if reader.accept_keyword("attributes") else {}
        body = reader.region()
        module = cls(regions=[body if body.first_block else Region(Block())], sym_name=name)
        module.add_attributes(attributes)
        return module

    def write(self, writer: Writer) -> str:
        name = "" if self.sym_name is None else f" @{bare_or_quoted(self.sym_name)}"
        attributes = writer.attribute_dictionary(self, elide=("sym_name",), keyword=True)
        return f"{name}{attributes} {writer.region(self.body)}"

    def verify_(self) -> None:
        require(self.body.first_block and not self.body.block.args, "needs one block, without arguments")
        for name in self.attributes:
            require("." in name, f"allows only attributes with a dialect prefix, unlike '{name}'")
        definitions: dict[Attribute, Operation] = {}
        for op in block_ops(self.body.block):
            if (symbol := op.properties.get("sym_name")) is not None and definitions.setdefault(
                symbol, op
            ) is not op:
                raise error_at(op, f"the module defines the symbol {symbol} twice")


class UnrealizedConversionCastOp(Op):
    name = "builtin.unrealized_conversion_cast"
    inputs = var_operand_def()
    outputs = var_result_def()
    traits = traits_def(Pure())
    syntax = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict"


class UnregisteredOp(Op):
    """An op of an unknown dialect. It has no traits, so passes treat it as a barrier."""

    inputs = var_operand_def()
    outputs = var_result_def()
    bodies = var_region_def()


@cache
def unregistered_op(name: str) -> type[Op]:
    kind: Any = type("UnregisteredOp", (UnregisteredOp,), {})
    kind.name = name
    return kind


def inherited_attribute(op: Operation, name: str) -> Attribute | None:
    """The attribute `name` of `op` or of the nearest op around it, such as `ttg.target`."""
    return next(
        (holder.attributes[name] for holder in (op, *ancestors(op)) if name in holder.attributes), None
    )


def inherited_int(op: Operation, name: str) -> int | None:
    return splat_raw(inherited_attribute(op, name))


Builtin = OwnDialect("builtin")

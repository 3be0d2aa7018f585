"""Writes ops and modules as Triton does, byte for byte."""

from collections.abc import Container, Iterable, Mapping

from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue

from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.registry import USER_CLASSES
from ttxform.ir import op_text
from ttxform.ir.diagnostics import error_at
from ttxform.ir.op import Op
from ttxform.ir.strings import quote
from ttxform.ir.traits import IsTerminator
from ttxform.ir.values import types_of
from ttxform.ir.walk import block_ops
from ttxform.releases import NEWEST, Inexpressible, Release
from ttxform.syntax.aliases import AliasingWriter
from ttxform.syntax.format_writer import compile_writer, join_pieces
from ttxform.syntax.naming import Names
from ttxform.syntax.spellings import (
    check_expressible,
    generic_properties,
    has_history,
    has_results_in,
    written_properties,
)


class Writer(AliasingWriter, op_text.Writer):
    def __init__(
        self, root: Operation, release: Release, generic: bool, locations: bool, aliases: bool = True
    ) -> None:
        super().__init__(release, aliases)
        self.generic, self.locations = generic, locations
        self._naming = Names(root, locations, generic, release)
        self.names = self._naming.values
        self.oldest = release
        """The oldest release that may have to read the text."""

    def value(self, value: SSAValue) -> str:
        return self.names[value]

    def values(self, values: Iterable[SSAValue]) -> str:
        return ", ".join(map(self.names.__getitem__, values))

    def block_name(self, block: Block) -> str:
        return f"^bb{self._naming.blocks[block]}"

    def argument(self, argument: BlockArgument, attributes: Mapping[str, Attribute] = {}) -> str:
        text = f"{self.names[argument]}: {self.attribute(argument.type)}"
        if attributes:
            text += f" {self.dictionary(attributes)}"
        return f"{text} {self.inline_location(argument.location)}" if self.locations else text

    def attribute_dictionary(self, op: Operation, elide: Container[str] = (), keyword: bool = False) -> str:
        entries = op.attributes
        properties = written_properties(op, self.release) if isinstance(op, Op) else op.properties
        for name in properties:
            if name not in elide:
                entries = entries | {name: properties[name]}
        return f"{' attributes' * keyword} {self.dictionary(entries)}" if entries else ""

    def by_format(self, op: Op) -> str | None:
        return None if op.syntax is None else join_pieces(compile_writer(type(op)), op, self)

    def op(self, op: Operation) -> str:
        location = self.trailing_location(op.location) if self.locations else ""
        name, results = op.name, op.results
        custom = None
        try:
            if isinstance(op, Op):
                if has_history(type(op)):
                    check_expressible(op, self.release)
                    name = op.name_in(self.release)
                    results = results if has_results_in(op, self.release) else ()
                custom = None if self.generic else op.write(self)
            elif name in USER_CLASSES and not self.generic:
                from ttxform.ecosystem.user_syntax import write_op

                custom = write_op(op, self)
            if custom is None:
                text = self._generic_op(op, name, results)
            else:
                text = ("module" if isinstance(op, ModuleOp) else name) + custom
        except Inexpressible as what:
            raise error_at(op, f"'{op.name}': Triton {self.release} cannot express {what}") from None
        if not results:
            return f"{self.indent}{text}{location}\n"
        names = self.names[results[0]] if len(results) == 1 else self._naming.result_lists[op]
        return f"{self.indent}{names} = {text}{location}\n"

    def region(self, region: Region, entry_arguments: bool = True, terminators: bool = True) -> str:
        lines = ["{\n"]
        outer = self.indent
        for block in region.blocks:
            ops = block_ops(block)
            if (
                block is not region.first_block
                or (entry_arguments and block.args)
                or (self.generic and not ops)
            ):
                lines.append(f"{outer}{self._block_header(block)}\n")
            if not terminators and ops and ops[-1].has_trait(IsTerminator):
                ops.pop()
            self.indent = outer + "  "
            lines += map(self.op, ops)
            self.indent = outer
        return "".join(lines) + outer + "}"

    def _block_header(self, block: Block) -> str:
        arguments = f"({', '.join(map(self.argument, block.args))})" if block.args else ""
        header = f"{self.block_name(block)}{arguments}:"
        numbers = sorted(
            self._naming.blocks[use.operation.parent] for use in block.uses if use.operation.parent
        )
        if not numbers:
            return header + ("  // no predecessors" if self._naming.blocks[block] else "")
        count = "pred" if len(numbers) == 1 else f"{len(numbers)} preds"
        return f"{header}  // {count}: {', '.join(f'^bb{number}' for number in numbers)}"

    def _generic_op(self, op: Operation, name: str, results: Iterable[SSAValue]) -> str:
        # Aliases are numbered by MLIR's visiting order, which here differs from that of the text.
        regions = ", ".join([self.region(region) for region in op.regions])
        operands = op.operands_in(self.release) if isinstance(op, Op) else op.operands
        signature = self.function_type(types_of(operands), types_of(results))
        text = f"{quote(name)}({self.values(operands)})"
        if op.successors:
            text += f"[{', '.join(map(self.block_name, op.successors))}]"
        if (
            properties := generic_properties(op, self.release, self.oldest)
            if isinstance(op, Op)
            else op.properties
        ):
            text += f" <{self.dictionary(properties)}>"
        if op.regions:
            text += f" ({regions})"
        if op.attributes:
            text += f" {self.dictionary(op.attributes)}"
        return f"{text} : {signature}"


def write_module(
    module: Operation, *, generic: bool = False, locations: bool | None = None, release: Release | None = None
) -> str:
    """The module's text. By default it has locations if the input had, and the input's release."""
    if locations is None:
        locations = getattr(module, "has_locations", False)
    top = module.get_toplevel_object()
    writer = Writer(module, release or getattr(top, "release", NEWEST), generic, bool(locations))
    if release is None:
        writer.oldest = min(writer.release, getattr(top, "oldest_release", NEWEST))
    return writer.with_aliases(writer.op(module))

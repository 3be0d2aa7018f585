"""Functions, calls and returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr
from xdsl.ir import Attribute, BlockArgument, Operation, Region
from xdsl.irdl import traits_def
from xdsl.traits import SymbolOpInterface

from ttxform.ir.fields import region_def, var_operand_def, var_result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import attr_prop, opt_str_prop, str_prop, symbol_prop
from ttxform.ir.strings import bare_or_quoted
from ttxform.ir.traits import IsolatedFromAbove, IsTerminator, Pure, Within
from ttxform.ir.types import FunctionType
from ttxform.ir.values import types_of
from ttxform.ir.walk import block_ops

if TYPE_CHECKING:
    from ttxform.ir.op_text import Reader, Writer

_WRITTEN_IN_SIGNATURE = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")
Attributes = dict[str, Attribute]


def _pack(dictionaries: Sequence[Attributes]) -> Attribute | None:
    return ArrayAttr(map(DictionaryAttr, dictionaries)) if any(dictionaries) else None


def _unpack(packed: Any, count: int) -> list[Attributes]:
    return [{} for _ in range(count)] if packed is None else [dict(entry.data) for entry in packed.data]


class FuncOp(Op):
    name = "tt.func"
    sym_name = str_prop()
    function_type: FunctionType = attr_prop(FunctionType)
    sym_visibility = opt_str_prop()
    arg_attrs: ArrayAttr[DictionaryAttr] | None = attr_prop(ArrayAttr, None)
    res_attrs: ArrayAttr[DictionaryAttr] | None = attr_prop(ArrayAttr, None)
    body = region_def()
    traits = traits_def(IsolatedFromAbove(), Within("builtin.module"), SymbolOpInterface())

    @property
    def is_public(self) -> bool:
        return self.sym_visibility in (None, "public")

    @property
    def args(self) -> tuple[BlockArgument, ...]:
        """The entry block's arguments; none for a declaration."""
        return self.body.first_block.args if self.body.first_block else ()

    def argument_attributes(self) -> list[Attributes]:
        """A copy of each argument's attributes, such as `tt.divisibility`."""
        return _unpack(self.arg_attrs, len(self.function_type.inputs))

    def set_argument_attributes(self, dictionaries: Sequence[Attributes]) -> None:
        self.arg_attrs = cast(Any, _pack(dictionaries))

    def returns(self) -> list[ReturnOp]:
        return [block.last_op for block in self.body.blocks if isinstance(block.last_op, ReturnOp)]

    def update_function_type(self) -> None:
        """Brings the signature up to date with the body's arguments and returns."""
        if self.body.first_block:
            returns = self.returns()
            outputs = types_of(returns[0].operands) if returns else self.function_type.outputs
            self.function_type = FunctionType(tuple(types_of(self.args)), tuple(outputs))

    @classmethod
    def read(cls, reader: Reader) -> Op:
        visibility = next(
            (word for word in ("public", "private", "nested") if reader.accept_keyword(word)), None
        )
        name = reader.symbol()

        def argument() -> tuple[Any, Attribute, Attributes, Attribute | None]:
            label = reader.new_name() if reader.at("%") else None
            if label:
                reader.expect(":")
            return label, reader.type(), reader.optional_dictionary(), reader.optional_location()

        def result() -> tuple[Attribute, Attributes]:
            return reader.type(), reader.optional_dictionary()

        arguments, results = reader.delimited("()", argument), []
        if reader.accept("->"):
            results = reader.delimited("()", result) if reader.at("(") else [(reader.type(), {})]
        attributes = reader.dictionary() if reader.accept_keyword("attributes") else {}
        labels, inputs, dictionaries, locations = zip(*arguments) if arguments else ((),) * 4
        if reader.at("{") and any(labels) and not all(labels):
            reader.fail("a function with a body needs a name for each argument")
        named = reader.arguments(labels, inputs, locations) if any(labels) else ()
        op = cls(
            regions=[reader.region(named) if reader.at("{") else Region()],
            sym_name=name,
            sym_visibility=visibility,
            function_type=FunctionType(tuple(inputs), tuple(of for of, _ in results)),
            arg_attrs=_pack(dictionaries),
            res_attrs=_pack([entries for _, entries in results]),
        )
        op.add_attributes(attributes)
        return op

    def write(self, writer: Writer) -> str:
        def typed(of: Attribute, entries: Attributes) -> str:
            return writer.attribute(of) + (f" {writer.dictionary(entries)}" if entries else "")

        if self.body.first_block:
            arguments = map(writer.argument, self.args, self.argument_attributes())
        else:
            arguments = map(typed, self.function_type.inputs, self.argument_attributes())
        visibility = f" {self.sym_visibility}" if self.sym_visibility else ""
        text = f"{visibility} @{bare_or_quoted(self.sym_name)}({', '.join(arguments)})"
        outputs = self.function_type.outputs
        if self.res_attrs is not None:
            text += f" -> ({', '.join(map(typed, outputs, _unpack(self.res_attrs, len(outputs))))})"
        elif outputs:
            text += f" -> {writer.result_types(outputs)}"
        text += writer.attribute_dictionary(self, elide=_WRITTEN_IN_SIGNATURE, keyword=True)
        return text + (f" {writer.region(self.body, entry_arguments=False)}" if self.body.first_block else "")

    def verify_(self) -> None:
        signature = self.function_type
        for packed, types in ((self.arg_attrs, signature.inputs), (self.res_attrs, signature.outputs)):
            if packed is not None:
                fits = len(packed.data) == len(types) and all(
                    isinstance(e, DictionaryAttr) for e in packed.data
                )
                require(fits, "needs one attribute dictionary for each argument and result")
        require(self.sym_visibility in (None, "public", "private", "nested"), "is public, private or nested")
        require(self.body.first_block or not self.is_public, "must be private, as it has no body")
        if self.body.first_block:
            require(
                tuple(types_of(self.args)) == signature.inputs, f"has arguments that differ from {signature}"
            )


class ReturnOp(Op):
    name = "tt.return"
    srcs = var_operand_def()
    traits = traits_def(IsTerminator(), Pure(), Within("tt.func"))
    syntax = "attr-dict ($srcs^ `:` type($srcs))?"

    def verify_(self) -> None:
        signature = cast(FuncOp, self.parent_op()).function_type
        if (returned := tuple(types_of(self.srcs))) != signature.outputs:
            require(False, f"returns ({', '.join(map(str, returned))}) from a function of type {signature}")


class CallOp(Op):
    name = "tt.call"
    callee = symbol_prop()
    args = var_operand_def()
    arg_attrs: Attribute | None = attr_prop(default=None)
    res_attrs: Attribute | None = attr_prop(default=None)
    outputs = var_result_def()
    syntax = "$callee `(` $args `)` attr-dict `:` functional-type(operands, results)"

    def verify_callee(self, functions: dict[str, FuncOp]) -> None:
        require(self.callee in functions, f"calls @{self.callee}, which the module does not define")
        used = FunctionType(tuple(types_of(self.args)), tuple(types_of(self.results)))
        if (defined := functions[self.callee].function_type) != used:
            require(False, f"calls @{self.callee} as {used}, but its type is {defined}")


def functions_of(module: Operation) -> dict[str, FuncOp]:
    """The functions directly in a module, by name."""
    return {op.sym_name: op for op in block_ops(module.regions[0].block) if isinstance(op, FuncOp)}


def defined_functions(module: Operation) -> list[FuncOp]:
    """Those of `functions_of` that have a body."""
    return [function for function in functions_of(module).values() if function.body.first_block]

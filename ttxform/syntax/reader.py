"""Reads ops, regions and modules, in custom and in generic form."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from ttxform.dialects.builtin import ModuleOp, UnregisteredOp, unregistered_op
from ttxform.dialects.history import restore_groups
from ttxform.dialects.reader import DialectReader
from ttxform.dialects.registry import (
    USER_CLASSES,
    explain_unknown_op,
    find_attribute,
    find_op,
    is_known_dialect,
)
from ttxform.errors import Source
from ttxform.ir import op_text
from ttxform.ir.foreign import settle
from ttxform.ir.links import link
from ttxform.ir.locations import UNKNOWN, FileLoc
from ttxform.ir.op import OP_CLASSES, Op
from ttxform.ir.op_text import Argument, Name
from ttxform.ir.recursion import FRAMES_PER_REGION, make_room
from ttxform.ir.values import ForwardValue, set_arguments, set_name, set_type
from ttxform.ir.walk import successors_of
from ttxform.limits import MAX_REGION_DEPTH
from ttxform.linear import LayoutError
from ttxform.syntax.format_reader import compile_reader
from ttxform.syntax.repeats import LINE, Repeats
from ttxform.syntax.spellings import has_history, note_release

_USE = re.compile(r"(%[\w$.-]++)(?:#([0-9]{1,9}))?", re.ASCII)
_DEFINITION = re.compile(r"(%[\w$.-]++)(?: *+: *+([0-9]{1,9}))?", re.ASCII)
_VALUE_NAME = re.compile(r"%[\w$.-]++", re.ASCII)
_BLOCK_NAME = re.compile(r"\^[\w$.-]++", re.ASCII)
_ONE_RESULT = re.compile(r"(%[\w$.-]++) = (?=[a-z])", re.ASCII)
_ALIASED_LOCATION = re.compile(r"loc\(#\w++\)")
_ANY_LOCATION = re.compile(r"^(?:[^/\n]|/(?!/))*?\bloc\(", re.MULTILINE)
_METADATA = re.compile(r"\{-#.*?#-\}", re.DOTALL)


@dataclass
class _Scope:
    values: list[str] = field(default_factory=list)
    blocks: dict[str, Block] = field(default_factory=dict)
    undefined_blocks: dict[str, int] = field(default_factory=dict)


class Reader(DialectReader, op_text.Reader):
    def __init__(self, source: Source, allow_unregistered: bool = False, locate_all: bool = False) -> None:
        super().__init__(source, allow_unregistered)
        self.has_locations = "loc(" in source.text and _ANY_LOCATION.search(source.text) is not None
        # An op without a location is placed in the IR file, unless that would be written out unasked.
        self._locate_in_text = locate_all or not self.has_locations
        self._counted_offset, self._counted_line = 0, source.first_line
        self._values: dict[str, SSAValue] = {}
        self._repeats = Repeats(self._values)
        self._forward: dict[str, ForwardValue] = {}
        self._locations: dict[str, Attribute] = {}
        self._scopes = [_Scope()]

    def module(self) -> ModuleOp:
        """The whole text. Ops outside any module are wrapped in one."""
        ops: list[Op] = []
        while not self.at_end:
            if self.at(("#", "!")):
                self.alias_definition()
            elif not self.match(_METADATA):
                ops.append(self.op())
        for name, forward in self._forward.items():
            self.fail(f"the value '{name}' is not defined, or not visible here", forward.offset)
        self._close_scope()
        module = (
            ops[0]
            if len(ops) == 1 and isinstance(ops[0], ModuleOp)
            else ModuleOp(regions=[Region(Block(ops))])
        )
        module.source, module.release, module.has_locations = self.source, self.release, self.has_locations
        module.oldest_release = self.oldest
        return module

    def op(self) -> Op:
        start = self.pos
        if head := _ONE_RESULT.match(self.text, start):
            names, self.pos = [(head[1], 1)], head.end()
        else:
            names = self._result_names() if self.at("%") else []
        name_offset = self.pos
        line = LINE.match(self.text, name_offset) if names else None
        if line and (op := self._repeats.read(line[0])):
            self.move_to(line.end())
        else:
            op = self._op_in_full(bool(names))
            whole = line and self.text[name_offset : self.pos].rstrip() == line[0]
            if line and whole and isinstance(op, Op) and not (op.regions or successors_of(op)):
                self._repeats.note(line[0], op)
        op.text_offset = name_offset
        op.location = self.optional_location() or self._default_location(name_offset)  # pyright: ignore
        if names:
            self._name_results(op, names, start)
        return op

    def _op_in_full(self, has_names: bool) -> Op:
        name_offset = self.pos
        self.op_name = written_name = self.identifier_or_string("an op")
        kind = OP_CLASSES.get(written_name) or self._op_class(name_offset)
        try:
            if not issubclass(kind, Op):
                op = self._user_op(kind, name_offset)
            else:
                op = self._generic_op(kind, name_offset) if self.text[name_offset] == '"' else kind.read(self)
            if has_history(kind):
                op.modernize(self)
                note_release(self, op, written_name, has_names)
        except VerifyException as failure:
            self.fail(f"'{kind.name}' {failure}", name_offset)
        except LayoutError as failure:
            self.fail(f"'{kind.name}' has an invalid layout: {failure.message}", name_offset)
        return op

    def _user_op(self, kind: Any, start: int) -> Any:
        from ttxform.ecosystem.user_syntax import read_op

        op = self._generic_op(kind, start) if self.text[start] == '"' else read_op(kind, self)
        settle(op)
        return op

    def _read_dialect_attribute(self, name: str, start: int) -> Attribute:
        if name not in USER_CLASSES or find_attribute(name):
            return super()._read_dialect_attribute(name, start)
        from ttxform.ecosystem.user_syntax import read_attribute

        self.pos = start
        try:
            with self.nesting():
                return read_attribute(self)
        except VerifyException as failure:
            self.fail(f"invalid {name}: {failure}", start)

    def by_format(self, kind: type[Op]) -> Op:
        if kind.syntax is None:
            self.fail(f"'{kind.name}' has only the generic form, with its name in quotes")
        return compile_reader(kind)(self)

    def value(self) -> SSAValue:
        start = self.pos
        use = _USE.match(self.text, start) or self.fail_expecting("a value such as '%x'")
        self.move_to(use.end())
        name = use[1] if use[2] in (None, "0") else use[0]
        return self._values.get(name) or self._forward.setdefault(name, ForwardValue(name, start))

    def check_types(self, values: Sequence[SSAValue], types: Sequence[Attribute], offset: int) -> None:
        if len(values) != len(types):
            self.fail(f"there are {len(values)} values, but {len(types)} types", offset)
        for value, stated in zip(values, types):
            if (known := value.type) is None:
                set_type(value, stated)
            elif known is not stated and known != stated:
                self.fail(
                    f"'{self._name_of(value)}' is used as {stated}, but its type is {value.type}", offset
                )

    def _name_of(self, value: SSAValue) -> str:
        if isinstance(value, ForwardValue):
            return value.label
        return next(name for name, known in self._values.items() if known is value)

    def new_name(self) -> Name:
        start = self.pos
        return Name((self.match(_VALUE_NAME) or self.fail_expecting("a name such as '%x'"))[0], start)

    def optional_location(self) -> Attribute | None:
        if aliased := _ALIASED_LOCATION.match(self.text, self.pos):
            if (known := self._locations.get(aliased[0])) is not None:
                self.move_to(aliased.end())
                return known
            return self._locations.setdefault(aliased[0], self.location())
        return self.location() if self.at("loc") and self.peek_identifier() == "loc" else None

    def successor(self) -> Block:
        start, scope = self.pos, self._scopes[-1]
        name = (self.match(_BLOCK_NAME) or self.fail_expecting("a block such as '^bb1'"))[0]
        if name not in scope.blocks:
            scope.blocks[name], scope.undefined_blocks[name] = Block(), start
        return scope.blocks[name]

    def region(self, arguments: Sequence[Argument] = ()) -> Region:
        if len(self._scopes) > MAX_REGION_DEPTH:
            self.fail(f"regions nest at most {MAX_REGION_DEPTH} deep")
        make_room(len(self._scopes) * FRAMES_PER_REGION)
        self.expect("{")
        self._scopes.append(_Scope())
        blocks: list[Block] = []
        if arguments or not self.at(("^", "}")):
            blocks.append(Block())
            self._fill_block(blocks[0], arguments)
        while self.at("^"):
            blocks.append(self._labelled_block())
        self.expect("}")
        self._close_scope()
        return Region(blocks)

    def _close_scope(self) -> None:
        scope = self._scopes.pop()
        for name, offset in scope.undefined_blocks.items():
            self.fail(f"the block '{name}' is not defined in this region", offset)
        for name in scope.values:
            del self._values[name]

    def _labelled_block(self) -> Block:
        start, scope = self.pos, self._scopes[-1]
        label = _BLOCK_NAME.match(self.text, start)
        block = self.successor()
        if label and scope.undefined_blocks.pop(label[0], None) is None:
            self.fail(f"the block '{label[0]}' is defined twice", start)
        arguments = self.delimited("()", self.argument) if self.at("(") else []
        self.expect(":")
        self._fill_block(block, arguments)
        return block

    def _fill_block(self, block: Block, arguments: Sequence[Argument]) -> None:
        set_arguments(block, [argument.type for argument in arguments])
        for value, (name, _, location) in zip(block.args, arguments):
            value.location = location or self._default_location(name.offset)  # pyright: ignore
            if location is None and self.has_locations:
                # Loops write no locations for their arguments, so only the text holds those names.
                set_name(value, name.text[1:])
            self._define_value(name.text, value, name.offset)
        while self.text[self.pos] not in "^}":
            link(self.op(), block, None)

    def _default_location(self, offset: int) -> Attribute:
        if not self._locate_in_text:
            return UNKNOWN
        low, high = sorted((self._counted_offset, offset))
        lines = self.text.count("\n", low, high)
        self._counted_line += lines if offset == high else -lines
        self._counted_offset = offset
        return FileLoc(self.source.name, self._counted_line, offset - self.text.rfind("\n", 0, offset), None)

    def _result_names(self) -> list[tuple[str, int]]:
        def group() -> tuple[str, int]:
            found = self.match(_DEFINITION) or self.fail_expecting("a result name such as '%x'")
            return found[1], int(found[2] or 1)

        names = self.separated(group)
        self.expect("=")
        return names

    def _name_results(self, op: Op, names: list[tuple[str, int]], offset: int) -> None:
        results = op.results
        if len(results) == 1 == len(names) == names[0][1]:
            self._define_value(names[0][0], results[0], offset)
            return
        if (count := sum(size for _, size in names)) != len(results):
            self.fail(f"'{op.name}' has {len(results)} results, but {count} are named", offset)
        labels = [f"{name}#{index}" if index else name for name, size in names for index in range(size)]
        for label, result in zip(labels, results):
            self._define_value(label, result, offset)

    def _define_value(self, name: str, value: SSAValue, offset: int) -> None:
        if name in self._values:
            self.fail(f"the value '{name}' is defined twice", offset)
        self._values[name] = value
        self._scopes[-1].values.append(name)
        if self._forward and (forward := self._forward.get(name)):
            if forward.type not in (None, value.type):
                self.fail(f"'{name}' is used as {forward.type}, but its type is {value.type}", forward.offset)
            # An op that is still being read may hold the stand-in unlinked: the verifier reports that.
            set_type(forward, value.type)
            forward.replace_all_uses_with(value)
            del self._forward[name]

    def _op_class(self, start: int) -> type[Op]:
        name, quoted = self.op_name, self.text[start] == '"'
        if kind := find_op(name if quoted or "." in name else f"builtin.{name}") or USER_CLASSES.get(name):
            return kind
        if not (quoted and self.allow_unregistered) or is_known_dialect(name):
            self.fail(explain_unknown_op(name), start)
        return unregistered_op(name)

    def _generic_op(self, kind: type[Op], start: int) -> Op:
        operands = self.delimited("()", self.value)
        successors = self.delimited("[]", self.successor) if self.at("[") else []
        properties: dict[str, Attribute] = {}
        if self.accept("<"):
            properties = self.dictionary()
            self.expect(">")
        regions = self.delimited("()", self.region) if self.at("(") else []
        attributes = self.optional_dictionary()
        self.expect(":")
        types_start = self.pos
        inputs, outputs = self.function_type()
        self.check_types(operands, inputs, types_start)
        op = kind.create(operands=operands, result_types=outputs, successors=successors, regions=regions)
        if isinstance(op, UnregisteredOp) or not isinstance(op, Op):
            op.properties, op.attributes = op.properties | properties, op.attributes | attributes
            return op
        op.properties = {name: properties.pop(name) for name in kind.older_properties if name in properties}
        op.add_attributes(properties)
        if has_history(kind):
            restore_groups(op)
        for name in op.attributes:
            self.fail(f"'{kind.name}' has no property '{name}'", start)
        op.add_attributes(attributes)
        return op

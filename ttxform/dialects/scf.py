"""MLIR's `scf`: structured loops and branches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.irdl import traits_def

from ttxform.dialects.arith import constant_int
from ttxform.dialects.declaration import OwnDialect
from ttxform.ir.attribute_writer import AttributeWriter
from ttxform.ir.constraints import I1, INDEX, INT, any_of
from ttxform.ir.control_flow import Edge, RegionFlowOp
from ttxform.ir.effects import MaybeSpeculatable, MayPoll, is_hoistable
from ttxform.ir.fields import operand_def, region_def, var_operand_def, var_result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import unit_prop
from ttxform.ir.traits import (
    IsTerminator,
    Pure,
    RecursivelySpeculatable,
    RecursiveMemoryEffect,
    SingleBlock,
    Within,
)
from ttxform.ir.types import index
from ttxform.ir.values import types_of

if TYPE_CHECKING:
    from ttxform.ir.op_text import Reader, Writer

_BOUND = any_of(INT, INDEX)


class YieldOp(Op):
    name = "scf.yield"
    values = var_operand_def()
    traits = traits_def(
        IsTerminator(), Pure(), Within("scf.for", "scf.if", "scf.while", "scf.execute_region")
    )
    syntax = "attr-dict ($values^ `:` type($values))?"


class ConditionOp(Op):
    name = "scf.condition"
    condition = operand_def(I1)
    args = var_operand_def()
    traits = traits_def(IsTerminator(), Pure(), Within("scf.while"))
    syntax = "`(` $condition `)` attr-dict ($args^ `:` type($args))?"


def require_same_types(given: Sequence[SSAValue], what: str, wanted: Sequence[SSAValue], other: str) -> None:
    if types_of(given) != types_of(wanted):
        first, second = (AttributeWriter().types(types_of(values)) for values in (given, wanted))
        require(False, f"has {what} of types ({first}), but {other} of types ({second})")


def _terminator(region: Region, kind: type[Op]) -> Any:
    last = region.last_block and region.last_block.last_op
    require(isinstance(last, kind), f"needs a region that ends in {kind.name}")
    return last


def _with_yield(region: Region) -> Region:
    """Restores the empty `scf.yield` that custom syntax leaves out."""
    if region.last_block is None:
        region.add_block(Block())
    block = cast(Block, region.last_block)
    if block.last_op is None or not block.last_op.has_trait(IsTerminator):
        block.add_op(YieldOp.create())
    return region


def _read_assignments(reader: Reader) -> tuple[list[Any], list[SSAValue]]:
    """`(%argument = %initial, ...)`"""

    def assignment() -> tuple[Any, SSAValue]:
        name = reader.new_name()
        reader.expect("=")
        return name, reader.value()

    pairs = reader.delimited("()", assignment)
    return [name for name, _ in pairs], [value for _, value in pairs]


def _write_assignments(writer: Writer, arguments: Sequence[SSAValue], initial: Sequence[SSAValue]) -> str:
    return f"({', '.join(f'{writer.value(a)} = {writer.value(b)}' for a, b in zip(arguments, initial))})"


def exits(op: Op, kind: type[Op]) -> list[Edge]:
    """The edges along which the terminators of one kind give `op` its results."""
    ends = [block.last_op for region in op.regions for block in region.blocks]
    return [Edge(end, 0, None, op.results) for end in ends if isinstance(end, kind)]


class LoopOp(RegionFlowOp):
    traits = traits_def(RecursiveMemoryEffect(), SingleBlock())


class ForOp(LoopOp):
    name = "scf.for"
    lowerBound = operand_def(_BOUND)
    upperBound = operand_def(_BOUND)
    step = operand_def(_BOUND)
    initArgs = var_operand_def()
    unsignedCmp = unit_prop()
    outputs = var_result_def()
    region = region_def()
    traits = traits_def(MaybeSpeculatable())

    @property
    def body(self) -> Block:
        return self.region.block

    @property
    def bounds(self) -> Sequence[SSAValue]:
        """The lower bound, the upper bound and the step."""
        return self.operands[:3]

    @property
    def induction_var(self) -> BlockArgument:
        return self.body.args[0]

    @property
    def iter_args(self) -> tuple[BlockArgument, ...]:
        return self.body.args[1:]

    @property
    def yield_op(self) -> YieldOp:
        return cast(YieldOp, self.body.last_op)

    def initial_value(self, argument: BlockArgument) -> SSAValue:
        """What a carried argument is in the first iteration."""
        return self.initArgs[argument.index - 1]

    def next_value(self, argument: BlockArgument) -> SSAValue:
        """What a carried argument is in the next iteration."""
        return self.yield_op.operands[argument.index - 1]

    def set_next(self, argument: BlockArgument, value: SSAValue) -> None:
        self.yield_op.operands[argument.index - 1] = value

    def final_value(self, argument: BlockArgument) -> SSAValue:
        """The result that a carried argument becomes."""
        return self.results[argument.index - 1]

    def set_initial(self, slot: int, value: SSAValue) -> None:
        self.operands[3 + slot] = value

    def edges(self) -> list[Edge]:
        body, end, carried = self.body, self.yield_op, self.iter_args
        return [
            Edge(self, 3, None, self.results),
            Edge(self, 3, body, carried),
            Edge(end, 0, None, self.results),
            Edge(end, 0, body, carried, repeats=True),
        ]

    def infer_types(self) -> Sequence[Attribute]:
        return types_of(self.initArgs)

    def speculatable(self) -> bool:
        # Only a step of 1 cannot jump over the bound and wrap around.
        return constant_int(self.step) == 1 and all(map(is_hoistable, self.body.ops))

    @classmethod
    def read(cls, reader: Reader) -> Op:
        unsigned = reader.accept_keyword("unsigned")
        start = reader.pos
        names = [reader.new_name()]
        reader.expect("=")
        bounds = [reader.value()]
        for keyword in ("to", "step"):
            reader.expect_keyword(keyword)
            bounds.append(reader.value())
        initial, types = [], []
        if reader.accept_keyword("iter_args"):
            carried, initial = _read_assignments(reader)
            names += carried
            reader.expect("->")
            types = reader.result_types()
        counter = reader.type() if reader.accept(":") else index
        reader.check_types(bounds + initial, [counter] * 3 + types, start)
        body = _with_yield(reader.region(reader.arguments(names, [counter, *types])))
        op = cls(*bounds, initial, regions=[body], unsignedCmp=unsigned)
        op.add_attributes(reader.optional_dictionary())
        return op

    def write(self, writer: Writer) -> str:
        counter, lower, upper, step = map(writer.value, (self.induction_var, *self.bounds))
        text = f"{' unsigned' * self.unsignedCmp} {counter} = {lower} to {upper} step {step}"
        if self.results:
            text += f" iter_args{_write_assignments(writer, self.iter_args, self.initArgs)}"
            text += f" -> ({writer.types(types_of(self.results))})"
        if self.step.type != index:
            text += f"  : {writer.attribute(self.step.type)}"
        text += " " + writer.region(self.region, entry_arguments=False, terminators=bool(self.results))
        return text + writer.attribute_dictionary(self, elide=("unsignedCmp",))

    def verify_(self) -> None:
        yielded = _terminator(self.region, YieldOp).operands
        require_same_types(self.bounds, "bounds and a step", self.body.args[:1] * 3, "needs them")
        require_same_types(self.initArgs, "initial values", self.results, "results")
        require_same_types(self.iter_args, "carried arguments", self.results, "results")
        require_same_types(yielded, "yielded values", self.results, "results")


def loop_counted_by(value: SSAValue) -> ForOp | None:
    """The loop whose induction variable `value` is."""
    loop = value.block.parent_op() if isinstance(value, BlockArgument) and value.index == 0 else None
    return loop if isinstance(loop, ForOp) else None


class WhileOp(LoopOp):
    name = "scf.while"
    inits = var_operand_def()
    outputs = var_result_def()
    before = region_def()
    after = region_def()
    traits = traits_def(MayPoll())

    @property
    def condition_op(self) -> ConditionOp:
        return cast(ConditionOp, self.before.block.last_op)

    @property
    def yield_op(self) -> YieldOp:
        return cast(YieldOp, self.after.block.last_op)

    def edges(self) -> list[Edge]:
        before, after, test = self.before.block, self.after.block, self.condition_op
        return [
            Edge(self, 0, before, before.args),
            Edge(test, 1, None, self.results, when=False),
            Edge(test, 1, after, after.args, when=True),
            Edge(self.yield_op, 0, before, before.args, repeats=True),
        ]

    @classmethod
    def read(cls, reader: Reader) -> Op:
        names, initial = _read_assignments(reader) if reader.at("(") else ([], [])
        reader.expect(":")
        start = reader.pos
        inputs, outputs = reader.function_type()
        reader.check_types(initial, inputs, start)
        before = reader.region(reader.arguments(names, inputs))
        reader.expect_keyword("do")
        op = cls(initial, type=outputs, regions=[before, reader.region()])
        op.add_attributes(reader.dictionary() if reader.accept_keyword("attributes") else {})
        return op

    def write(self, writer: Writer) -> str:
        text = f" {_write_assignments(writer, self.before.block.args, self.inits)}" if self.inits else ""
        text += f" : {writer.function_type(types_of(self.inits), types_of(self.results))}"
        text += f" {writer.region(self.before, entry_arguments=False)} do {writer.region(self.after)}"
        return text + writer.attribute_dictionary(self, keyword=True)

    def verify_(self) -> None:
        forwarded = _terminator(self.before, ConditionOp).operands[1:]
        yielded = _terminator(self.after, YieldOp).operands
        require_same_types(self.before.block.args, "arguments", self.inits, "initial values")
        require_same_types(yielded, "yielded values", self.inits, "initial values")
        require_same_types(forwarded, "forwarded values", self.results, "results")
        require_same_types(self.after.block.args, "body arguments", self.results, "results")


class IfOp(RegionFlowOp):
    name = "scf.if"
    condition = operand_def(I1)
    outputs = var_result_def()
    thenRegion = region_def()
    elseRegion = region_def()
    traits = traits_def(RecursiveMemoryEffect(), RecursivelySpeculatable(), SingleBlock())

    @property
    def yields(self) -> list[Operation]:
        """The terminator of the then block, and of the else block if there is one."""
        return [block.last_op for region in self.regions for block in region.blocks if block.last_op]

    def edges(self) -> list[Edge]:
        arms = [Edge(self, 1, arm.first_block, (), when) for arm, when in zip(self.regions, (True, False))]
        return arms + exits(self, YieldOp)

    @classmethod
    def read(cls, reader: Reader) -> Op:
        condition = reader.value()
        types = reader.result_types() if reader.accept("->") else []
        then = _with_yield(reader.region())
        otherwise = _with_yield(reader.region()) if reader.accept_keyword("else") else Region()
        return cls(condition, type=types, regions=[then, otherwise], attributes=reader.optional_dictionary())

    def write(self, writer: Writer) -> str:
        text = f" {writer.value(self.condition)}"
        if self.results:
            text += f" -> ({writer.types(types_of(self.results))})"
        arms = [writer.region(arm, terminators=bool(self.results)) for arm in self.regions if arm.first_block]
        return f"{text} {' else '.join(arms)}{writer.attribute_dictionary(self)}"

    def verify_(self) -> None:
        require(self.elseRegion.first_block or not self.results, "needs an else region to give results")
        for arm in self.regions if self.elseRegion.first_block else [self.thenRegion]:
            require_same_types(_terminator(arm, YieldOp).operands, "yielded values", self.results, "results")
            require(not arm.block.args, "takes no block arguments")


class ExecuteRegionOp(RegionFlowOp):
    name = "scf.execute_region"
    no_inline = unit_prop()
    outputs = var_result_def()
    region = region_def()
    traits = traits_def(RecursiveMemoryEffect())

    def edges(self) -> list[Edge]:
        return [Edge(self, 0, self.region.first_block, ()), *exits(self, YieldOp)]

    @classmethod
    def read(cls, reader: Reader) -> Op:
        types = reader.result_types() if reader.accept("->") else []
        no_inline = reader.accept_keyword("no_inline")
        op = cls(type=types, regions=[reader.region()], no_inline=no_inline)
        op.add_attributes(reader.optional_dictionary())
        return op

    def write(self, writer: Writer) -> str:
        text = f" -> {writer.result_types(types_of(self.results))}" if self.results else ""
        text += f"{' no_inline' * self.no_inline} {writer.region(self.region)}"
        return text + writer.attribute_dictionary(self, elide=("no_inline",))

    def verify_(self) -> None:
        entry = self.region.first_block
        require(entry and not entry.args, "needs an entry block without arguments")
        for block in self.region.blocks:
            if isinstance(block.last_op, YieldOp):
                require_same_types(block.last_op.operands, "yielded values", self.results, "results")


Scf = OwnDialect("scf")

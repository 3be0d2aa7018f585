"""Replacing each of some values by several, wherever control flow and calls carry it.

A pass calls `split_merge` on the values that are handed over, works out the parts of the others,
rewrites the ops that consume them, and ends with `hand_over_parts`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr
from xdsl.ir import Attribute, BlockArgument, Operation, OpResult, SSAValue

from ttxform.dialects import arith, tt
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.control_flow import RegionFlowOp
from ttxform.ir.diagnostics import error_at
from ttxform.ir.locations import NameLoc
from ttxform.ir.op import Op
from ttxform.ir.traits import IsTerminator
from ttxform.ir.values import Result, Results, defining_op, erase_results, users
from ttxform.rewrite.loops import new_if
from ttxform.rewrite.rewriter import Rewriter

Parts = dict[SSAValue, list[SSAValue]]
Fields = Mapping[str, Attribute]
"""The type of each part, by the suffix that the name of a split argument gets."""


def hands_over(op: Operation) -> bool:
    """Whether the values that `op` takes and gives, its conditions and bounds aside, only pass through it."""
    passing = (RegionFlowOp, tt.FuncOp, tt.CallOp, arith.SelectOp, PoisonOp)
    return isinstance(op, passing) or op.has_trait(IsTerminator)


def select_as_branch(value: SSAValue) -> SSAValue:
    """If a select gives `value`, replaces it by an `scf.if`, which can choose many values at once."""
    if not isinstance(select := value.owner, arith.SelectOp):
        return value
    branch = new_if(select.condition, [value.type])
    for end, chosen in zip(branch.yields, select.operands[1:]):
        end.operands = [chosen]
    Rewriter(select).replace(select, branch)
    return branch.results[0]


def split_merge(value: SSAValue, fields: Fields) -> list[SSAValue]:
    """Adds the parts beside a block argument, or beside the result of an op that hands values over."""
    op = defining_op(value)
    if not hands_over(op):
        raise error_at(op, f"cannot take apart the {value.type} that '{op.name}' gives")
    if isinstance(op, PoisonOp):
        return [Rewriter(op).add(PoisonOp(type=of)) for of in fields.values()]
    if isinstance(value, BlockArgument):
        return _split_argument(value, op, fields)
    assert isinstance(value, OpResult)
    parts: list[SSAValue] = [Result(of, op, 0) for of in fields.values()]
    op.results = Results((*op.results[: value.index], *parts, *op.results[value.index :]))
    erase_results(op, ())
    return parts


def _split_argument(argument: BlockArgument, parent: Operation, fields: Fields) -> list[SSAValue]:
    block, place = argument.block, argument.location
    if isinstance(parent, tt.FuncOp) and block is parent.body.first_block:
        parent.arg_attrs = spread_attributes(parent.arg_attrs, {argument.index: len(fields) + 1})
    parts: list[SSAValue] = []
    for suffix, of in fields.items():
        named = place.replace(label=place.label + suffix).as_xdsl() if isinstance(place, NameLoc) else place
        parts.append(block.insert_arg(of, argument.index, named))
    return parts


def spread_attributes(dictionaries: Any, counts: Mapping[int, int]) -> Any:
    """For `arg_attrs` and `res_attrs`: entry i becomes `counts[i]` entries, of which the first keeps all."""
    if dictionaries is None:
        return None
    spread: list[Attribute] = []
    for index, entries in enumerate(dictionaries.data):
        count = counts.get(index, 1)
        spread += [entries, *[DictionaryAttr({})] * count][:count]
    return ArrayAttr(spread)


def hand_over_parts(parts: Parts) -> None:
    """Passes the parts on wherever their value was, and erases the values."""
    functions: dict[tt.FuncOp, None] = {}
    for op in dict.fromkeys(user for value in parts for user in users(value)):
        if not hands_over(op) or not isinstance(op, Op):
            raise error_at(op, f"cannot take apart an operand of '{op.name}'")
        function = op.parent_op()
        if isinstance(op, tt.ReturnOp) and isinstance(function, tt.FuncOp) and function not in functions:
            counts = {index: len(parts[value]) for index, value in enumerate(op.operands) if value in parts}
            function.res_attrs = spread_attributes(function.res_attrs, counts)
            functions[function] = None
        elif isinstance(op, tt.CallOp):
            op.arg_attrs = op.res_attrs = None
        op.set_operand_groups([_flatten(group, parts) for group in op.operand_groups()])
    for value in parts:
        op = defining_op(value)
        if isinstance(value, BlockArgument):
            if isinstance(op, tt.FuncOp) and value.block is op.body.first_block:
                op.arg_attrs = spread_attributes(op.arg_attrs, {value.index: 0})
                functions[op] = None
            value.block.erase_arg(value)
        elif isinstance(value, OpResult) and (op.regions or isinstance(op, tt.CallOp)):
            erase_results(op, [value.index])
        else:
            Rewriter(op).erase(op)
    for function in functions:
        function.update_function_type()


def _flatten(values: Sequence[SSAValue], parts: Parts) -> list[SSAValue]:
    return [part for value in values for part in parts.get(value, (value,))]

"""Copies of ops and regions. xDSL's are quadratic in the nesting depth and corrupt non-empty regions."""

from collections.abc import Iterable
from typing import Any, TypeVar, cast

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.ir.op import Op
from ttxform.ir.walk import block_ops, nested_ops

OpT = TypeVar("OpT", bound=Operation)
ValueMap = dict[SSAValue, SSAValue]


def clone(op: OpT, values: ValueMap | None = None, successors: Iterable[Block] | None = None) -> OpT:
    """A detached copy. Operands are looked up in `values`, which gains all that the copy defines."""
    values = {} if values is None else values
    copy = object.__new__(type(op))
    (Op._set_up if isinstance(op, Op) else Operation.__init__)(
        cast(Any, copy),
        operands=[values.get(operand, operand) for operand in op._operands],
        result_types=[result._type for result in op.results],
        properties=op.properties.copy(),
        attributes=op.attributes.copy(),
        location=op.location,
        successors=op._successors if successors is None else tuple(successors),
        regions=[clone_region(region, values) for region in op.regions],
    )
    values.update(zip(op.results, copy.results))
    return copy


def clone_region(region: Region, values: ValueMap) -> Region:
    blocks = {block: Block(arg_types=block.arg_types) for block in region.blocks}
    for old, new in blocks.items():
        for old_arg, new_arg in zip(old.args, new.args):
            new_arg.location, new_arg._name = old_arg.location, old_arg._name
            values[old_arg] = new_arg
    for old, new in blocks.items():
        for op in block_ops(old):
            new.add_op(clone(op, values, [blocks[target] for target in op._successors]))
    copy = Region(blocks.values())
    if len(blocks) > 1:
        # A block may stand before the one that defines its operands.
        for old_op, new_op in zip(nested_ops(region), nested_ops(copy)):
            new_op.operands = [values.get(operand, operand) for operand in old_op._operands]
    return copy

"""xDSL has its own `arith.muli`, `scf.for` and so on. Their twins here have other classes and fields."""

import sys
from functools import cache
from typing import Any

from xdsl.dialects import builtin
from xdsl.ir import Attribute, Block, Dialect, Operation

from ttxform.dialects.builtin import unregistered_op
from ttxform.dialects.reader import DialectReader
from ttxform.dialects.registry import XDSL_HAS_TOO, find_op
from ttxform.errors import Source
from ttxform.ir.attribute import Interned
from ttxform.ir.foreign import own_attribute, settle
from ttxform.ir.links import link, move_uses, unlink
from ttxform.ir.op import Op
from ttxform.ir.walk import nested_ops


class _Tripwire(type):
    """As a virtual subclass of an op of xDSL's, it is asked whenever `isinstance` is about to say no."""

    theirs: type[Operation]

    def __subclasscheck__(cls, kind: type) -> bool:
        if issubclass(kind, Op) and getattr(kind, "name", None) == cls.theirs.name:
            dialect = kind.dialect_name()
            home = f"ttxform.{dialect}" if dialect in ("arith", "math", "scf", "cf") else kind.__module__
            raise TypeError(
                f"{cls.theirs.__module__}.{cls.theirs.__name__} never matches an op of ttxform's: "
                f"use {home}.{kind.__name__}"
            )
        return False


@cache
def _guard(module: str) -> list[type]:
    """The tripwires, which the cache keeps alive: `register` holds them weakly."""
    dialects = [item for item in vars(sys.modules[module]).values() if isinstance(item, Dialect)]
    ops: list[Any] = [op for dialect in dialects for op in dialect.operations if op.__module__ == module]
    return [op.register(_Tripwire("Tripwire", (), {"theirs": op})) for op in ops]


def guard_twins() -> None:
    """Makes it an error to test our op against xDSL's class of that name, which would silently fail."""
    for module in (f"xdsl.dialects.{name}" for name in XDSL_HAS_TOO if name != "builtin"):
        if module in sys.modules:
            _guard(module)


def _converted(given: Attribute) -> Attribute:
    given = own_attribute(given)
    if isinstance(given, Interned) or given.name.partition(".")[0] not in XDSL_HAS_TOO[1:]:
        return given
    return DialectReader(Source("<attribute>", str(given))).attribute()


def _replace(op: Operation, kind: type[Op], block: Block) -> None:
    regions = [op.detach_region(region) for region in op.regions]
    ours = kind.create(
        operands=op.operands,
        result_types=op.result_types,
        location=op.location,
        successors=list(op.successors),
        regions=regions,
    )
    if isinstance(op, builtin.UnregisteredOp):
        del op.attributes["op_name__"]
        ours.properties, op.properties = op.properties, {}
    ours.add_attributes({name: _converted(given) for name, given in (op.attributes | op.properties).items()})
    link(ours, block, op)
    for old, new in zip(op.results, ours.results):
        move_uses(old, new)
    unlink(op)
    op.drop_all_references()


def adopt_module(module: Operation) -> None:
    """Converts what was built with xDSL's classes: twins, tensor types, constants and locations."""
    for op in nested_ops(module):
        if isinstance(op, Op):
            op.adopt()
        elif op.parent and isinstance(op, builtin.UnregisteredOp):
            _replace(op, find_op(op.op_name.data) or unregistered_op(op.op_name.data), op.parent)
        elif op.parent and (kind := find_op(op.name)):
            _replace(op, kind, op.parent)
        else:
            settle(op)

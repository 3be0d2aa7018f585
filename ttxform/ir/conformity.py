"""Checks an op against the fields and traits that its class declares."""

from functools import cache

from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException

from ttxform.ir.constants import IntArray
from ttxform.ir.fields import OPERAND_SEGMENTS, RESULT_SEGMENTS, Arity, ValueField
from ttxform.ir.op import Op
from ttxform.ir.properties import REQUIRED
from ttxform.ir.traits import Checked


@cache
def checked_traits(kind: type[Operation]) -> list[Checked]:
    return [trait for trait in kind.traits.gen_traits() if isinstance(trait, Checked)]


@cache
def _counts_fit(fields: tuple[ValueField, ...], count: int, sizes: tuple[int, ...] | None) -> bool:
    if sizes is None:
        singles = sum(field.arity is Arity.ONE for field in fields)
        sizes = tuple(
            1 if f.arity is Arity.ONE else (count - singles) // (len(fields) - singles) for f in fields
        )
    allowed = {Arity.ONE: (1,), Arity.OPTIONAL: (0, 1), Arity.MANY: range(count + 1)}
    return sum(sizes) == count and all(size in allowed[f.arity] for f, size in zip(fields, sizes))


def _check_counts(op: Op, fields: tuple[ValueField, ...], count: int, key: str | None, what: str) -> None:
    sizes = None
    if key:
        stored = op.properties.get(key)
        if not isinstance(stored, IntArray) or len(stored.values) != len(fields):
            raise VerifyException(f"needs '{key}' with {len(fields)} sizes")
        sizes = stored.values
    if not _counts_fit(fields, count, sizes):
        raise VerifyException(f"has {count} {what}, but takes ({', '.join(field.name for field in fields)})")


def check_fields(op: Op) -> None:
    _check_counts(op, op.operand_fields, len(op.operands), OPERAND_SEGMENTS * op.sized_operands, "operands")
    _check_counts(op, op.result_fields, len(op.results), RESULT_SEGMENTS * op.sized_results, "results")
    if len(op.regions) != len(op.region_fields) and not any(field.many for field in op.region_fields):
        raise VerifyException(f"takes {len(op.region_fields)} regions")
    if len(op._successors) != len(op.successor_fields):
        raise VerifyException(f"takes {len(op.successor_fields)} successors")
    for field, group in zip(op.operand_fields + op.result_fields, op.operand_groups() + op.result_groups()):
        for value in group:
            if not field.constraint.allows(value._type):
                raise VerifyException(
                    f"needs {field.constraint.description} as '{field.name}', not {value._type}"
                )
    for name, field in op.property_fields.items():
        stored = op.properties.get(name)
        if field.default is REQUIRED if stored is None else not field.allows(stored):
            raise VerifyException(f"needs '{name}' to be {field.description}")

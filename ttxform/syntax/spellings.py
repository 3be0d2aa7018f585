"""Between ops as they are held and ops as each Triton release spells them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from xdsl.ir import Attribute, Operation

from ttxform.dialects.history import (
    DISPENSABLE_PROPERTIES,
    FIELD_SPANS,
    NAME_SPANS,
    ONCE_REQUIRED_OPERANDS,
    REMEDIES,
)
from ttxform.ir.constants import IntArray
from ttxform.ir.fields import Arity, ValueField
from ttxform.ir.op import OPERAND_SEGMENTS, RESULT_SEGMENTS, Op
from ttxform.releases import ALWAYS, Inexpressible, Release

if TYPE_CHECKING:
    from ttxform.syntax.reader import Reader


@cache
def has_history(kind: type[Operation]) -> bool:
    """Whether the releases differ about this kind of op."""
    if not issubclass(kind, Op):
        return False
    return kind.name in NAME_SPANS or kind.name in FIELD_SPANS or kind.modernize is not Op.modernize


def _is_given(op: Op, field: str) -> bool:
    return field in op.properties if field in op.property_fields else bool(getattr(op, field))


def has_results_in(op: Operation, release: Release) -> bool:
    """Whether the op has its results in a release. Some only later came to give a token."""
    spans = FIELD_SPANS.get(op.name)
    return not spans or release.has(spans.get("token", ALWAYS))


def note_release(reader: Reader, op: Op, written_name: str, has_named_results: bool) -> None:
    """Narrows the releases that may have written the text by what `op` holds."""
    if span := NAME_SPANS.get(written_name):
        reader.saw_spelling(span)
    for field, span in FIELD_SPANS.get(op.name, {}).items():
        if field == "token" and not has_named_results:
            reader.saw_spelling(span.earlier)
        elif _is_given(op, field):
            reader.saw_spelling(span)


def check_expressible(op: Op, release: Release) -> None:
    if not release.has(NAME_SPANS.get(op.name_in(release), ALWAYS)):
        raise Inexpressible(f"this op; {REMEDIES[op.name]}" if op.name in REMEDIES else "this op")
    for field, span in FIELD_SPANS.get(op.name, {}).items():
        given = op.results[0].first_use is not None if field == "token" else _is_given(op, field)
        if given and not release.has(span) and field not in DISPENSABLE_PROPERTIES:
            raise Inexpressible(f"its '{field}'")
        if not given and release.has(span) and field in ONCE_REQUIRED_OPERANDS:
            raise Inexpressible(f"it without '{field}'")


def written_properties(op: Op, release: Release) -> dict[str, Attribute]:
    properties = op.properties_in(release)
    if spans := FIELD_SPANS.get(op.name):
        return {name: value for name, value in properties.items() if release.has(spans.get(name, ALWAYS))}
    return properties


def generic_properties(op: Op, release: Release, oldest: Release) -> dict[str, Attribute]:
    """Those that `release` has, with defaults filled in unless a release back to `oldest` would balk."""
    spans = FIELD_SPANS.get(op.name, {})
    defaults = {
        name: field.default_attribute
        for name, field in op.property_fields.items()
        if field.default_attribute is not None and oldest.has(spans.get(name, ALWAYS))
    }
    shown = defaults | op.properties_in(release)
    if not spans:
        return shown
    absent = {field for field, span in spans.items() if not release.has(span)}
    for key, fields in ((OPERAND_SEGMENTS, op.operand_fields), (RESULT_SEGMENTS, op.result_fields)):
        if isinstance(stated := shown.pop(key, None), IntArray):
            kept = [(field, size) for field, size in zip(fields, stated.values) if field.name not in absent]
            if sum(_varies(field, field.name in spans) for field, _ in kept) > 1:
                shown[key] = IntArray(tuple(size for _, size in kept))
    return {name: value for name, value in shown.items() if name not in absent}


def _varies(field: ValueField, dated: bool) -> bool:
    required = dated and field.name in ONCE_REQUIRED_OPERANDS
    return field.arity is Arity.MANY or (field.arity is Arity.OPTIONAL and not required)

"""How one of our ops describes itself to tools: its IRDL definition and its Python signature."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any, Self

from xdsl import irdl
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from ttxform.ir.constraints import ANY, Constraint
from ttxform.ir.fields import Arity
from ttxform.ir.foreign import own_attribute
from ttxform.ir.properties import REQUIRED, Property, TypedProperty

if TYPE_CHECKING:
    from ttxform.ir.op import Op

_OPERANDS = {Arity.ONE: irdl.OperandDef, Arity.OPTIONAL: irdl.OptOperandDef, Arity.MANY: irdl.VarOperandDef}
_RESULTS = {Arity.ONE: irdl.ResultDef, Arity.OPTIONAL: irdl.OptResultDef, Arity.MANY: irdl.VarResultDef}
_GIVEN_AS = {Arity.ONE: SSAValue, Arity.OPTIONAL: SSAValue | None, Arity.MANY: Sequence[SSAValue]}


@dataclass(frozen=True)
class Satisfies(irdl.AttrConstraint):
    """A constraint that is a predicate, such as "integer (scalar or tensor)"."""

    description: str
    allows: Callable[[Attribute], bool] = field(repr=False)

    def verify(self, attr: Attribute, constraint_context: Any) -> None:
        if not self.allows(own_attribute(attr)):
            raise VerifyException(f"expected {self.description}, not {attr}")

    def mapping_type_vars(self, type_var_mapping: Any) -> Self:
        return self


def _type_constraint(given: Constraint) -> irdl.AttrConstraint:
    if given.only is not None:
        return irdl.EqAttrConstraint(given.only)
    if given.kind is not None:
        return irdl.BaseAttr(given.kind)
    return irdl.AnyAttr() if given is ANY else Satisfies(given.description, given.allows)


def _property(given: Property) -> irdl.PropertyDef:
    constraint = irdl.AnyAttr() if type(given) is Property else Satisfies(given.description, given.allows)
    if isinstance(given, TypedProperty):
        constraint = irdl.BaseAttr(given.kind)
    kind = irdl.PropertyDef if given.default is REQUIRED else irdl.OptPropertyDef
    return kind(constraint, given.default_attribute)


@cache
def irdl_definition(kind: type[Op]) -> irdl.OpDef:
    definition = irdl.OpDef(kind.name, traits=kind.traits)
    definition.operands = [
        (f.name, _OPERANDS[f.arity](_type_constraint(f.constraint))) for f in kind.operand_fields
    ]
    definition.results = [
        (f.name, _RESULTS[f.arity](_type_constraint(f.constraint))) for f in kind.result_fields
    ]
    definition.regions = [
        (f.name, irdl.VarRegionDef() if f.many else irdl.RegionDef()) for f in kind.region_fields
    ]
    definition.successors = [(f.name, irdl.SuccessorDef()) for f in kind.successor_fields]
    definition.properties = {name: _property(given) for name, given in kind.property_fields.items()}
    if kind.sized_operands:
        definition.options.append(irdl.AttrSizedOperandSegments(as_property=True))
    if kind.sized_results:
        definition.options.append(irdl.AttrSizedResultSegments(as_property=True))
    if kind.equal_operand_groups:
        definition.options.append(irdl.SameVariadicOperandSize())
    return definition


def signature(kind: type[Op], infers_types: bool) -> Signature:
    """The constructor's parameters: operands in order, then properties and the other parts by name."""
    operands: list[Parameter] = []
    omissible = True
    for operand in reversed(kind.operand_fields):
        omissible &= operand.arity is not Arity.ONE
        default = (() if operand.arity is Arity.MANY else None) if omissible else Parameter.empty
        how = Parameter.POSITIONAL_OR_KEYWORD
        operands.insert(0, Parameter(operand.name, how, default=default, annotation=_GIVEN_AS[operand.arity]))
    named = [(name, given.python_type, given.default) for name, given in kind.property_fields.items()]
    if kind.result_fields:
        named.append(("type", Attribute | Sequence[Attribute], None if infers_types else REQUIRED))
    if kind.region_fields:
        named.append(("regions", Sequence[Region], REQUIRED))
    if kind.successor_fields:
        named.append(("successors", Sequence[Block], REQUIRED))
    named.append(("attributes", dict[str, Attribute], {}))
    keywords = [
        Parameter(
            name, Parameter.KEYWORD_ONLY, annotation=of, default=Parameter.empty if d is REQUIRED else d
        )
        for name, of, d in named
    ]
    return Signature(operands + keywords)

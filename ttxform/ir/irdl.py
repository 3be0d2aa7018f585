"""xDSL's IRDL definition of one of our ops, for `build` and for tools that inspect ops."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from xdsl import irdl

from ttxform.ir.fields import Arity
from ttxform.ir.properties import REQUIRED

if TYPE_CHECKING:
    from ttxform.ir.op import Op

_OPERANDS = {Arity.ONE: irdl.OperandDef, Arity.OPTIONAL: irdl.OptOperandDef, Arity.MANY: irdl.VarOperandDef}
_RESULTS = {Arity.ONE: irdl.ResultDef, Arity.OPTIONAL: irdl.OptResultDef, Arity.MANY: irdl.VarResultDef}


@cache
def irdl_definition(kind: type[Op]) -> irdl.OpDef:
    anything = irdl.AnyAttr()
    definition = irdl.OpDef(kind.name, traits=kind.traits)
    definition.operands = [(f.name, _OPERANDS[f.arity](anything)) for f in kind.operand_fields]
    definition.results = [(f.name, _RESULTS[f.arity](anything)) for f in kind.result_fields]
    definition.regions = [
        (f.name, irdl.VarRegionDef() if f.many else irdl.RegionDef()) for f in kind.region_fields
    ]
    definition.successors = [(f.name, irdl.SuccessorDef()) for f in kind.successor_fields]
    for name, field in kind.property_fields.items():
        required = field.default is REQUIRED
        definition.properties[name] = (irdl.PropertyDef if required else irdl.OptPropertyDef)(anything)
    if kind.sized_operands:
        definition.options.append(irdl.AttrSizedOperandSegments(as_property=True))
    if kind.sized_results:
        definition.options.append(irdl.AttrSizedResultSegments(as_property=True))
    return definition

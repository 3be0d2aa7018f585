"""The base class of every op."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from inspect import Signature
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Self

from xdsl.ir import Attribute, Block, Operation, OpTraits, Region, SSAValue, Use
from xdsl.irdl import IRDLOperation, OpDef, traits_def
from xdsl.traits import OpTrait
from xdsl.utils.exceptions import VerifyException

from ttxform.ir.attribute import PlainChecks
from ttxform.ir.constants import IntArray
from ttxform.ir.fields import (
    OPERAND_SEGMENTS,
    RESULT_SEGMENTS,
    Arity,
    OperandField,
    RegionField,
    ResultField,
    SuccessorField,
    ValueField,
)
from ttxform.ir.foreign import adopt_parts, own_attribute
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.properties import Property
from ttxform.ir.types import i32
from ttxform.ir.values import Operands, Result, Results
from ttxform.ir.walk import block_ops

if TYPE_CHECKING:
    from xdsl.dialects.builtin import LocationAttr

    from ttxform.ir.op_text import Reader, Writer
    from ttxform.releases import Release

OP_CLASSES: dict[str, type[Op]] = {}
"""Every op defined so far, by name."""


class _OpClass(PlainChecks):
    @property
    def __signature__(cls: Any) -> Signature:
        from ttxform.ir.irdl import signature

        fixed = all(field.constraint.only for field in cls.result_fields)
        return signature(cls, infers_types=fixed or cls.infer_types is not Op.infer_types)


class Op(IRDLOperation, metaclass=_OpClass):
    """Declare `name`, fields, `traits` and `syntax`; override `infer_types` and `verify_` as needed.

    Fields and traits are inherited, so a family of like ops is a base class. Build an op from its
    operands in order, or by name, and its properties as Python values:

        tt.LoadOp(pointers, mask, isVolatile=True)
        tt.SplatOp(scalar, type=tensor)

    `type` gives the result type, or a sequence of them, where they cannot be inferred.
    """

    traits = traits_def()
    syntax: ClassVar[str | None] = None
    """The custom form, in the notation of `syntax/format.py`. Or override `read` and `write`."""
    equal_operand_groups: ClassVar[bool] = False
    """All variadic operands have one length, so no sizes are stored."""
    sized_operands: ClassVar[bool] = False
    """Group sizes are stored. Set for any op with several optional or variadic operands."""
    sized_results: ClassVar[bool] = False
    older_properties: ClassVar[tuple[str, ...]] = ()
    """Names under which older releases kept properties, for `modernize`."""

    operand_fields: ClassVar[tuple[OperandField, ...]] = ()
    result_fields: ClassVar[tuple[ResultField, ...]] = ()
    region_fields: ClassVar[tuple[RegionField, ...]] = ()
    successor_fields: ClassVar[tuple[SuccessorField, ...]] = ()
    property_fields: ClassVar[dict[str, Property]] = {}
    _fields: ClassVar[dict[str, Any]] = {}
    _found_traits: ClassVar[dict[Any, Any]]

    text_offset: int | None = None
    """Where the op starts in the text that it was read from."""

    __eq__ = object.__eq__  # pyright: ignore[reportAssignmentType]
    __hash__ = object.__hash__

    def __init_subclass__(cls) -> None:
        kinds = (ValueField, RegionField, SuccessorField, Property)
        own = {name: field for name, field in cls.__dict__.items() if isinstance(field, kinds)}
        bases = [base for base in cls.__bases__ if issubclass(base, Op)]
        if own or len(bases) > 1:
            cls._declare({name: field for base in bases for name, field in base._fields.items()} | own)
        inherited = [base.traits for base in bases]
        every = [*inherited, cls.__dict__.get("traits", ())]
        cls.traits = OpTraits(lambda: tuple(dict.fromkeys(t for ts in every if ts for t in ts.gen_traits())))
        cls._found_traits = {}
        if "name" in cls.__dict__:
            OP_CLASSES[cls.name] = cls

    @classmethod
    def _declare(cls, fields: dict[str, Any]) -> None:
        cls._fields = {name: copy.copy(field) for name, field in fields.items()}

        def collect(kind: type) -> tuple[Any, ...]:
            found = tuple(field for field in cls._fields.values() if isinstance(field, kind))
            for index, field in enumerate(found):
                field.index = index
                field.fixed = all(getattr(f, "arity", None) is Arity.ONE for f in found[: index + 1])
            return found

        for name, field in cls._fields.items():
            field.name = name
            setattr(cls, name, field)
        cls.operand_fields, cls.result_fields = collect(OperandField), collect(ResultField)
        cls.region_fields, cls.successor_fields = collect(RegionField), collect(SuccessorField)
        cls.property_fields = {name: f for name, f in cls._fields.items() if isinstance(f, Property)}
        if sum(f.arity is not Arity.ONE for f in cls.operand_fields) > 1 and not cls.equal_operand_groups:
            cls.sized_operands = True
        if sum(f.arity is not Arity.ONE for f in cls.result_fields) > 1:
            cls.sized_results = True

    def __init__(
        self,
        *operands: Any,
        type: Attribute | Sequence[Any] | None = None,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        attributes: Mapping[str, Attribute] = {},
        **named: Any,
    ) -> None:
        given = [*operands, *(named.pop(f.name, None) for f in self.operand_fields[len(operands) :])]
        groups = [_as_group(value) for value in given]
        sizes_fit = (f.arity is not Arity.ONE or len(g) == 1 for f, g in zip(self.operand_fields, groups))
        if len(groups) != len(self.operand_fields) or not all(sizes_fit):
            raise TypeError(f"{self.name} takes the operands {[f.name for f in self.operand_fields]}")
        self._set_up((), (), {}, dict(attributes), UNKNOWN, successors, regions)
        self.set_operand_groups(groups)
        for name, value in named.items():
            if name not in self.property_fields:
                raise TypeError(f"{self.name} has no property '{name}'")
            setattr(self, name, value)
        if type is None and (type := self.infer_types()) is None:
            raise TypeError(f"the result type of {self.name} cannot be inferred: pass type=")
        self.set_result_types([type] if isinstance(type, Attribute) else type)
        if regions or attributes:
            self.adopt()
        Operation.__post_init__(self)

    def __post_init__(self) -> None:
        """Ends `create` and `build`. xDSL's `ImplicitBuilder` learns of new ops through `Operation`'s."""
        self.adopt()
        Operation.__post_init__(self)

    def adopt(self) -> None:
        """Converts the parts that were made with xDSL's classes, and drops properties at their default."""
        adopt_parts(self)
        for name, given in self.attributes.items():
            self.attributes[name] = own_attribute(given)
        for name, given in list(self.properties.items()):
            if (field := self.property_fields.get(name)) is None:
                self.properties[name] = own_attribute(given)
            else:
                field.store(self.properties, own_attribute(given))
        for region in self.regions:
            for inner in (op for block in region.blocks for op in block_ops(block) if not isinstance(op, Op)):
                adopt_parts(inner)

    def _set_up(
        self,
        operands: Sequence[SSAValue],
        result_types: Sequence[Attribute],
        properties: dict[str, Attribute],
        attributes: dict[str, Attribute],
        location: LocationAttr,
        successors: Sequence[Block],
        regions: Sequence[Region],
    ) -> None:
        self._link_operands(operands)
        if len(result_types) == 1:
            self.results = Results((Result(result_types[0], self, 0),))
        else:
            self.results = Results([Result(of, self, index) for index, of in enumerate(result_types)])
        self.properties, self.attributes, self.location = properties, attributes, location
        self.parent = self._next_op = self._prev_op = self.text_offset = None
        self.regions = ()
        if successors:
            self.successors = successors
        for region in regions:
            self.add_region(region)

    @classmethod
    def create(
        cls,
        *,
        operands: Sequence[SSAValue] = (),
        result_types: Sequence[Attribute] = (),
        properties: Mapping[str, Attribute] = {},
        attributes: Mapping[str, Attribute] = {},
        location: LocationAttr | None = None,
        successors: Sequence[Block] = (),
        regions: Sequence[Region] = (),
    ) -> Self:
        """Builds the op from flat parts. Nothing is inferred or checked."""
        op = object.__new__(cls)
        location = UNKNOWN if location is None else location
        op._set_up(operands, result_types, dict(properties), dict(attributes), location, successors, regions)
        op.__post_init__()
        return op

    def _link_operands(self, values: Sequence[SSAValue]) -> None:
        operands: Any = Operands(values)
        uses: Any = []
        for value in operands:
            # As `value.add_use`, which is a call too many here.
            following = value.first_use
            use = value.first_use = Use(self, len(uses), None, following)
            if following is not None:
                following._prev_use = use
            uses.append(use)
        self._operands = operands
        self._operand_uses = operands.uses = uses

    def _set_operands(self, values: Sequence[SSAValue]) -> None:
        values = list(values)
        for value, use in zip(self._operands, self._operand_uses):
            value.remove_use(use)
        self._link_operands(values)

    if not TYPE_CHECKING:
        operands = property(attrgetter("_operands"), _set_operands)
        next_op = property(attrgetter("_next_op"))

    def operand_groups(self) -> list[Sequence[SSAValue]]:
        """The values of each operand field."""
        return self._split(self._operands, self.operand_fields, OPERAND_SEGMENTS)

    def result_groups(self) -> list[Sequence[SSAValue]]:
        return self._split(self.results, self.result_fields, RESULT_SEGMENTS)

    def _split(self, values: Sequence[SSAValue], fields: Sequence[ValueField], key: str) -> list[Any]:
        if isinstance(stored := self.properties.get(key), IntArray):
            sizes = stored.values
        elif len(values) == len(fields):
            return list(zip(values))
        else:
            varying = sum([field.arity is not Arity.ONE for field in fields])
            size = (len(values) - len(fields) + varying) // varying if varying else 0
            sizes = [1 if field.arity is Arity.ONE else size for field in fields]
        groups, start = [], 0
        for size in sizes:
            groups.append(values[start : start + size])
            start += size
        return groups

    def set_operand_groups(self, groups: Sequence[Sequence[SSAValue]]) -> None:
        self._set_operands([value for group in groups for value in group])
        if self.sized_operands:
            self.properties[OPERAND_SEGMENTS] = IntArray(tuple(map(len, groups)), i32)

    def set_result_types(self, types: Sequence[Any]) -> None:
        """Gives a new op its results. With `sized_results`, pass a type, None or a list per field."""
        if self.sized_results:
            groups = [[] if of is None else [of] if isinstance(of, Attribute) else of for of in types]
            self.properties[RESULT_SEGMENTS] = IntArray(tuple(map(len, groups)), i32)
            types = [of for group in groups for of in group]
        self.results = Results([Result(own_attribute(of), self, index) for index, of in enumerate(types)])

    def add_attributes(self, entries: Mapping[str, Attribute]) -> None:
        """Files each entry under the op's properties if it is one of them, else under its attributes."""
        for name, attribute in entries.items():
            if (field := self.property_fields.get(name)) is not None:
                field.store(self.properties, attribute)
            elif (name == OPERAND_SEGMENTS and self.sized_operands) or (
                name == RESULT_SEGMENTS and self.sized_results
            ):
                self.properties[name] = attribute
            else:
                self.attributes[name] = attribute

    def infer_types(self) -> Sequence[Any] | None:
        """The result types that follow from operands and properties; None where they are a free choice.

        Raises VerifyException if there are none.
        """
        types = [field.constraint.only for field in self.result_fields]
        return None if None in types else types

    def result_name(self, index: int) -> str | None:
        """The SSA name that MLIR gives a result whose location has none."""
        if len(self.result_fields) < 2:
            return None
        starts = zip(self.result_fields, self.result_groups())
        return next(
            (field.name for field, group in starts if group and group[0] is self.results[index]), None
        )

    @classmethod
    def read(cls, reader: Reader) -> Op:
        """Reads what follows the op's name, up to its location."""
        return reader.by_format(cls)

    def write(self, writer: Writer) -> str | None:
        """What follows the op's name, with its leading space; None for the generic form."""
        return writer.by_format(self)

    def modernize(self, reader: Reader) -> None:
        """Converts an op that was just read from an older release's spelling, if it has one.

        The generic form's `older_properties` are among its `properties`, and must not stay.
        """

    def name_in(self, release: Release) -> str:
        return self.name

    def properties_in(self, release: Release) -> dict[str, Attribute]:
        return self.properties

    def operands_in(self, release: Release) -> Sequence[SSAValue]:
        return self._operands

    @classmethod
    def get_trait(cls, trait: Any) -> Any:
        try:
            return cls._found_traits[trait]
        except KeyError:
            # The last one wins, so that a subclass can refine a trait of its base.
            matches = (lambda t: isinstance(t, trait)) if isinstance(trait, type) else trait.__eq__
            found = [candidate for candidate in cls.traits.gen_traits() if matches(candidate) is True]
            return cls._found_traits.setdefault(trait, found[-1] if found else None)

    @classmethod
    def has_trait(cls, trait: type[OpTrait] | OpTrait, *, value_if_unregistered: bool = True) -> bool:
        try:
            return cls._found_traits[trait] is not None
        except KeyError:
            return cls.get_trait(trait) is not None

    def verify(self, verify_nested_ops: bool = True) -> None:
        """xDSL's checks, which know nothing of our fields. `syntax/verify.py` checks more, and is quicker."""
        from ttxform.ir.conformity import check_fields, checked_traits

        try:
            check_fields(self)
            for trait in checked_traits(type(self)):
                trait.verify(self)
        except VerifyException as failure:
            self.emit_error(f"'{self.name}' {failure}", failure)
        super().verify(verify_nested_ops)

    def is_structurally_equivalent(self, other: Any, context: Any = None) -> bool:
        """Also compares result types, without which xDSL's CSE would merge different branches."""
        alike = isinstance(other, Operation) and self.result_types == other.result_types
        return alike and super().is_structurally_equivalent(other, context)

    @classmethod
    def get_irdl_definition(cls) -> OpDef:
        from ttxform.ir.irdl import irdl_definition

        return irdl_definition(cls)


def _as_group(given: Any) -> list[SSAValue]:
    if given is None:
        return []
    if isinstance(given, (list, tuple)):
        return [value for part in given for value in _as_group(part)]
    if not isinstance(given, (SSAValue, Operation)):
        raise TypeError(f"an operand is a value or an op, not {given!r}: see `Rewriter.constant`")
    return [SSAValue.get(given) if isinstance(given, Operation) else given]


def require(condition: object, message: str) -> None:
    """Fails a verifier with a message that continues the op's name: "needs a tensor of rank 2"."""
    if not condition:
        raise VerifyException(message)

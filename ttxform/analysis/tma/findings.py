"""The verdicts of the TMA check, as data."""

from enum import StrEnum
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith
from ttxform.ir.locations import variable_name


class Verdict(StrEnum):
    PROVEN = "proven"
    VIOLATED = "violated"
    """On every run that reaches the op."""
    UNKNOWN = "unknown"


class Requirement(StrEnum):
    RANK = "rank"
    BASE_ALIGNMENT = "base-alignment"
    INNER_STRIDE = "inner-stride"
    STRIDE_ALIGNMENT = "stride-alignment"
    STRIDE_RANGE = "stride-range"
    EXTENT_RANGE = "extent-range"
    BLOCK_SIDES = "block-sides"
    BLOCK_ROW = "block-row"
    OFFSET_ALIGNMENT = "offset-alignment"
    STORE_OVERRUN = "store-overrun"
    NAN_PADDING = "nan-padding"
    PADDED_FP4 = "padded-fp4"
    REDUCTION_TYPE = "reduction-type"


class Multiple(NamedTuple):
    """`value` is a multiple of `unit`: of so many bytes, if it is a pointer."""

    value: SSAValue
    unit: int


class Within(NamedTuple):
    """`low <= value <= high`, signed."""

    value: SSAValue
    low: int
    high: int


Condition = Multiple | Within


class Finding(NamedTuple):
    op: Operation
    """The access, the op that makes the descriptor, or the kernel that takes it from the host."""
    descriptor: SSAValue
    rule: Requirement
    verdict: Verdict
    message: str
    """What holds, what is wrong and what is needed instead, or what must hold at run time."""
    dim: int | None = None
    condition: Condition | None = None
    """For an unknown verdict that the kernel could test before `op`."""

    def __str__(self) -> str:
        return f"TMA rule '{self.rule}' is {self.verdict}: {self.message}"


def verdict_of(holds: bool | None) -> Verdict:
    return Verdict.UNKNOWN if holds is None else Verdict.PROVEN if holds else Verdict.VIOLATED


def before_widening(value: SSAValue) -> SSAValue:
    return value.owner.src if isinstance(value.owner, (arith.ExtSIOp, arith.ExtUIOp)) else value


def named(what: str, value: SSAValue) -> str:
    """Adds the name of the Python variable, where the locations have kept it."""
    source: Any = before_widening(value)
    if isinstance(source.owner, arith.ConstantOp):
        return what
    name = variable_name((source.owner if isinstance(source.owner, Operation) else source).location)
    return f"{what} ('{name}')" if name else what

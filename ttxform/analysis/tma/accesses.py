"""The rules for an access through a descriptor."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from xdsl.dialects.builtin import Signedness
from xdsl.ir import Attribute, SSAValue

from ttxform.analysis.tma.descriptors import aligned_count, judge, round_up
from ttxform.analysis.tma.facts import Facts
from ttxform.analysis.tma.findings import Finding, Multiple, Requirement, before_widening, named, verdict_of
from ttxform.dialects import tt
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import DescriptorAccess
from ttxform.ir.types import bf16, f16, f32, is_int
from ttxform.targets import tma


class BlockAccess(NamedTuple):
    op: Any
    descriptor: SSAValue[tt.TensorDescType]
    column: SSAValue
    """The index along the innermost dimension."""


def as_access(op: Any) -> BlockAccess | None:
    """Describes a descriptor access, or the asynchronous copy that one is lowered to; None for other ops."""
    if not op.has_trait(DescriptorAccess) or not isinstance(op.desc.type, tt.TensorDescType):
        return None
    if hasattr(op, "y_offset"):
        return BlockAccess(op, op.desc, op.y_offset)
    indices = op.indices if hasattr(op, "indices") else op.coord
    return BlockAccess(op, op.desc, indices[-1]) if indices else None


def check_access(access: BlockAccess, facts: Facts) -> Iterator[Finding]:
    op, descriptor, column = access
    block = descriptor.type
    inner, aligned = len(block.dims) - 1, Multiple(column, aligned_count(block))
    yield judge(
        op,
        descriptor,
        Requirement.OFFSET_ALIGNMENT,
        f"the offset in dimension {inner}",
        aligned,
        inner,
        facts,
    )
    if effects_of(op) & Effect.WRITE_GLOBAL:
        for origin in facts.origins.of(descriptor):
            holds, message = _stays_in_row(access, origin.owner, facts)
            yield Finding(op, descriptor, Requirement.STORE_OVERRUN, verdict_of(holds), message, inner)
    if (kind := getattr(op, "kind", None)) is not None:
        able = _can_reduce(kind, block.element_type)
        message = f"the TMA {'can' if able else 'cannot'} reduce {block.element_type} with '{kind}'"
        yield Finding(op, descriptor, Requirement.REDUCTION_TYPE, verdict_of(able), message)


def _stays_in_row(access: BlockAccess, maker: object, facts: Facts) -> tuple[bool | None, str]:
    """Judges whether a store stays in its row, to which it is clipped only in units of 16 bytes."""
    block = access.descriptor.type
    unit, what = aligned_count(block), f"the extent of dimension {len(block.dims) - 1}"
    whole = f"a multiple of {unit} elements ({tma.ALIGNMENT} bytes)"
    needed = f"must be {whole}, or each row must be followed by padding up to the next such multiple"
    if not isinstance(maker, tt.MakeTensorDescOp) or not maker.shape:
        return None, f"{what} {needed}"
    what, bits = named(what, maker.shape[-1]), facts.low_bits(maker.shape[-1])
    if (is_whole := bits.is_multiple_of(unit)) is not False:
        return is_whole, f"{what} is {whole}" if is_whole else f"{what} {needed}"
    extra, column, extent = -bits.residue % unit, facts.constant(access.column), bits.constant
    if column is not None and extent is not None and column + block.dims[-1] <= extent:
        return True, "the store does not reach past the end of a row"
    overrun = f"{what} is {bits}, so a store at the end of a row also writes the {extra} elements after it"
    if (dim := _dimension_without_gaps(maker, unit, facts)) is None:
        return None, f"{overrun}; they must be padding"
    stride = f"of {round_up(extent, unit)}" if extent is not None else f"longer by {extra}"
    return False, f"{overrun}, which begin the next row; dimension {dim} needs a stride {stride}"


def _dimension_without_gaps(maker: tt.MakeTensorDescOp, unit: int, facts: Facts) -> int | None:
    """An outer dimension along which the next row starts before the padded end of this one."""
    width = facts.constant(maker.shape[-1])
    for dim, (extent, stride) in enumerate(zip(maker.shape[:-1], maker.strides)):
        pitch = facts.constant(stride)
        too_close = width is not None and pitch is not None and width <= pitch < round_up(width, unit)
        if facts.constant(extent) != 1 and (too_close or before_widening(stride) is maker.shape[-1]):
            return dim
    return None


def _can_reduce(kind: str, scalar: Attribute) -> bool:
    if not is_int(scalar):
        return (
            scalar in (f16, bf16, f32) if kind == "add" else kind in ("min", "max") and scalar in (f16, bf16)
        )
    signed = scalar.signedness.data is Signedness.SIGNED
    if kind in ("inc", "dec"):
        return scalar.bitwidth == 32 and not signed
    return scalar.bitwidth == 32 or (scalar.bitwidth == 64 and not (signed and kind == "add"))

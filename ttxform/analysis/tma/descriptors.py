"""The rules for a descriptor itself."""

from collections.abc import Iterator
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.tma.facts import Facts
from ttxform.analysis.tma.findings import (
    Condition,
    Finding,
    Multiple,
    Requirement,
    Verdict,
    Within,
    named,
    verdict_of,
)
from ttxform.dialects import tt
from ttxform.ir.types import bit_width, is_float
from ttxform.targets import tma

_RULES_ON_FIELDS = (
    Requirement.BASE_ALIGNMENT,
    Requirement.INNER_STRIDE,
    Requirement.STRIDE_ALIGNMENT,
    Requirement.STRIDE_RANGE,
    Requirement.EXTENT_RANGE,
    Requirement.NAN_PADDING,
)
_LARGEST_I32 = (1 << 31) - 1


def element_bytes(block: Any) -> int:
    return max(1, bit_width(block.element_type) // 8)


def aligned_count(block: Any, alignment: int = tma.ALIGNMENT) -> int:
    """How many elements span one unit of alignment."""
    return max(1, alignment // element_bytes(block))


def round_up(number: int, unit: int) -> int:
    return number + -number % unit


def check_block(op: Operation, descriptor: SSAValue[Any]) -> Iterator[Finding]:
    """The rules that the type alone decides."""
    block, unit = descriptor.type, aligned_count(descriptor.type)
    dims, rank = block.dims, len(block.dims)

    def finding(rule: Requirement, holds: bool, fact: str, needed: str, dim: int | None = None) -> Finding:
        return Finding(
            op, descriptor, rule, verdict_of(holds), fact if holds else f"{fact}, but {needed}", dim
        )

    yield finding(
        Requirement.RANK,
        1 <= rank <= tma.MAX_RANK,
        f"the rank is {rank}",
        f"must be from 1 to {tma.MAX_RANK}",
    )
    for dim, side in enumerate(dims):
        fact = f"the block has {side} elements along dimension {dim}"
        yield finding(Requirement.BLOCK_SIDES, side.bit_count() == 1, fact, "needs a power of two", dim)
    if dims:
        fact = f"the block spans {dims[-1] * element_bytes(block)} bytes along dimension {rank - 1}"
        needed = f"needs a multiple of {tma.ALIGNMENT} ({unit} elements)"
        yield finding(Requirement.BLOCK_ROW, dims[-1] % unit == 0, fact, needed, rank - 1)
    if _is_padded_fp4(block):
        swizzle, needed = block.encoding.swizzling_byte_width, tma.PADDED_FP4_SWIZZLE
        fact = f"padded fp4 data is swizzled by {swizzle} bytes"
        yield finding(Requirement.PADDED_FP4, swizzle == needed, fact, f"needs {needed}")


def _is_padded_fp4(block: Any) -> bool:
    return getattr(block.encoding, "fp4_padded", False)


def check_host_fields(kernel: Operation, descriptor: SSAValue) -> Iterator[Finding]:
    for rule in _RULES_ON_FIELDS:
        yield Finding(kernel, descriptor, rule, Verdict.PROVEN, "the host checks it before the launch")


def check_fields(op: tt.MakeTensorDescOp, facts: Facts) -> Iterator[Finding]:
    block = op.result.type
    if not op.shape or len(op.shape) != len(block.dims):
        message = f"the descriptor has {len(op.shape)} extents for a block of rank {len(block.dims)}"
        yield Finding(op, op.result, Requirement.RANK, Verdict.VIOLATED, message)
        return

    def finding(rule: Requirement, what: str, condition: Condition, dim: int | None = None) -> Finding:
        return judge(op, op.result, rule, what, condition, dim, facts)

    inner = len(op.shape) - 1
    alignment = tma.PADDED_FP4_ALIGNMENT if _is_padded_fp4(block) else tma.ALIGNMENT
    yield finding(Requirement.BASE_ALIGNMENT, "the base address", Multiple(op.base, alignment))
    for dim, (extent, stride) in enumerate(zip(op.shape, op.strides)):
        what = f"the stride of dimension {dim}"
        if dim == inner:
            yield finding(Requirement.INNER_STRIDE, what, Within(stride, 1, 1), dim)
        elif facts.constant(extent) == 1:
            unused = f"{what} is never used: its extent is 1"
            for rule in (Requirement.STRIDE_ALIGNMENT, Requirement.STRIDE_RANGE):
                yield Finding(op, op.result, rule, Verdict.PROVEN, unused, dim)
        else:
            yield finding(
                Requirement.STRIDE_ALIGNMENT, what, Multiple(stride, aligned_count(block, alignment)), dim
            )
            largest = (tma.STRIDE_LIMIT - 1) // element_bytes(block)
            yield finding(Requirement.STRIDE_RANGE, what, Within(stride, 0, largest), dim)
        yield finding(
            Requirement.EXTENT_RANGE, f"the extent of dimension {dim}", Within(extent, 1, _LARGEST_I32), dim
        )
    if _is_padded_fp4(block):
        whole_rows = Multiple(op.shape[-1], tma.PADDED_FP4_ROW_BYTES)
        yield finding(Requirement.PADDED_FP4, f"the extent of dimension {inner}", whole_rows, inner)
    allowed = op.padding != "nan" or is_float(block.element_type)
    message = f"{block.element_type} is padded with {op.padding}" + ", but has no such value" * (not allowed)
    yield Finding(op, op.result, Requirement.NAN_PADDING, verdict_of(allowed), message)


def judge(
    op: Operation,
    descriptor: SSAValue,
    rule: Requirement,
    what: str,
    condition: Condition,
    dim: int | None,
    facts: Facts,
) -> Finding:
    """Decides a condition on the value that `what` names, and puts the outcome in words."""
    holds, bits = facts.holds(condition, op), facts.low_bits(condition.value)
    subject, needed = named(what, condition.value), _spell(condition, descriptor)
    if holds is None:
        return Finding(op, descriptor, rule, Verdict.UNKNOWN, f"{subject} must be {needed}", dim, condition)
    if holds:
        message = f"{subject} is {needed}"
    elif bits.constant is None and isinstance(condition, Within):
        message = f"{subject} must be {needed}, but never is"
    else:
        message = f"{subject} is {bits}, but must be {needed}"
        if isinstance(condition, Multiple) and bits.constant is not None:
            message += f", such as {round_up(bits.constant, condition.unit)}"
    return Finding(op, descriptor, rule, verdict_of(holds), message, dim)


def _spell(condition: Condition, descriptor: SSAValue) -> str:
    if isinstance(condition, Within):
        _, low, high = condition
        if low == high:
            return str(low)
        return f"at least {low}" if high == _LARGEST_I32 else f"from {low} to {high}"
    if tt.is_pointer(condition.value.type):
        return f"a multiple of {condition.unit} bytes"
    return (
        f"a multiple of {condition.unit} elements ({condition.unit * element_bytes(descriptor.type)} bytes)"
    )

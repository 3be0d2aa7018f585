"""Brings the operands of a dot to where a matrix instruction reads them."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import (
    SHARED_MEMORY,
    SharedEncoding,
    default_nvmma_encoding,
    distributed_encoding,
    layout_of,
)
from ttxform.dialects.encodings.base import k_dim
from ttxform.dialects.encodings.cga import cga_replicated_along
from ttxform.ir.types import bit_width
from ttxform.rewrite.rewriter import Rewriter

Tensor = SSAValue[Any]
K_CONTIGUOUS = ((1, 0), (0, 1))
"""The memory order of A and of B in which neighbours along K are neighbours in memory."""


def behind(value: Tensor, *kinds: type[Operation]) -> Tensor:
    """The input of the chain of one-operand ops of these kinds that ends in `value`."""
    while isinstance(value.owner, kinds):
        value = value.owner.operands[0]
    return value


def shared_operand(
    rewriter: Rewriter,
    dot: tt.AnyDotOp,
    index: int,
    order: tuple[int, ...] | None = None,
    fp4_padded: bool = False,
) -> Tensor:
    """Stores A (0) or B (1) as soon as it exists, in its own memory order unless `order` is given."""
    value = behind(dot.operands[index], ttg.ConvertLayoutOp)
    tensor = value.type
    order = order or layout_of(tensor).memory_order
    cga = distributed_encoding(tensor).cga
    if any(basis[k_dim(index, 2)] for basis in cga):
        cga = cga_replicated_along(distributed_encoding(dot.d.type).cga, k_dim(index, 2))
    encoding = default_nvmma_encoding(tensor.dims, order, bit_width(tensor), cga, fp4_padded)
    return store_at_definition(rewriter, dot, value, encoding)


def store_at_definition(
    rewriter: Rewriter, user: Operation, value: Tensor, encoding: SharedEncoding
) -> Tensor:
    buffer = ttg.MemDescType(value.type.element_type, value.type.dims, encoding, SHARED_MEMORY)
    rewriter.after_definition(value).location = (
        value.owner.location if isinstance(value.owner, Operation) else user.location
    )
    stored = rewriter.add(ttg.LocalAllocOp(value, type=buffer))
    rewriter.before(user)
    return stored

"""One view of all ops that reach global memory through addresses, and the width that Triton gives them."""

from dataclasses import dataclass
from math import prod
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.axis.analysis import thread_run
from ttxform.cost.banks import consecutive_registers, offsets_of
from ttxform.cost.conversion import WIDEST_ACCESS_BITS
from ttxform.cost.transactions import widest_access
from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import DistributedEncoding, SharedEncoding, layout_of
from ttxform.dialects.threads import threads_of
from ttxform.ir.traits import Atomic, BufferAccess
from ttxform.ir.types import TensorType, bit_width, element_type, encoding_of
from ttxform.targets import Target


@dataclass(frozen=True)
class TensorAccess:
    op: Any
    addresses: SSAValue[Any]
    """A tensor of pointers, or of offsets in elements from `base`."""
    base: SSAValue | None
    mask: SSAValue | None
    element: Attribute
    buffer: ttg.MemDescType | None = None
    """The shared memory that an asynchronous copy fills."""

    @property
    def tensor(self) -> TensorType:
        return self.addresses.type

    @property
    def element_bytes(self) -> int:
        return max(bit_width(self.element) // 8, 1)

    @property
    def unit(self) -> int:
        """What one element adds to an address."""
        return self.element_bytes if self.base is None else 1


def access_of(op: Any) -> TensorAccess | None:
    """Describes an access to a tensor of addresses; None for other ops, and for one scalar."""
    if isinstance(op, tt.PointerAccessOp):
        addresses, base, buffer = op.ptr, None, None
    elif isinstance(op, ttg.AsyncCopyGlobalToLocalOp):
        addresses, base, buffer = op.src, None, op.result.type
    elif op.has_trait(BufferAccess):
        addresses, base, buffer = op.offsets, op.ptr, op.dest.type if hasattr(op, "dest") else None
    else:
        return None
    if not isinstance(encoding_of(addresses.type), DistributedEncoding):
        return None
    element = tt.pointee_type(element_type((base or addresses).type))
    return TensorAccess(op, addresses, base, getattr(op, "mask", None), element, buffer)


def is_atomic(op: Operation) -> bool:
    return op.has_trait(Atomic)


def instruction_limit(access: TensorAccess, target: Target | None) -> int:
    """The most elements that the op's instruction can take."""
    widest = WIDEST_ACCESS_BITS // 8 // access.element_bytes
    if not is_atomic(access.op):
        direct = access.buffer and target and target.direct_to_lds_bits
        return max(max(direct) // 8 // access.element_bytes, 1) if direct else widest
    if isinstance(access.op, tt.AtomicRMWOp) and access.op.atomic_rmw_op == "fadd":
        return widest_access(access.op, access.tensor)
    return 2 if access.base and access.element_bytes == 2 else 1


def buffer_run(access: TensorAccess) -> int | None:
    """How many of a thread's elements stay neighbours in the buffer that a copy fills."""
    if access.buffer is None or not isinstance(encoding := access.buffer.encoding, SharedEncoding):
        return None
    memory = encoding.linear_layout(access.buffer.alloc_shape[-encoding.rank :])
    return consecutive_registers(offsets_of(layout_of(access.tensor), memory))


def width_of(access: TensorAccess, axes: AxisAnalysis, target: Target | None) -> int:
    """The elements that one instruction moves for each thread."""
    dim, held = thread_run(access.tensor)
    width = min(axes.alignment(access.addresses, dim), held)
    if access.base is not None:
        width = min(width, max(axes[access.base].axes[0].divisibility // access.element_bytes, 1))
    if access.mask is not None:
        width = min(width, axes.mask_alignment(access.mask))
    width = max(width, getattr(access.op, "contiguity", 1))
    limit = instruction_limit(access, target)
    if target and target.capability >= 100 and isinstance(access.op, (tt.LoadOp, tt.StoreOp)):
        limit *= 2
    return min(width, limit, buffer_run(access) or width)


def memory_dim(access: TensorAccess, axes: AxisAnalysis) -> int:
    """The dimension along which addresses are consecutive, or else where they most likely would be."""
    facts, dims = axes[access.addresses].axes, access.tensor.dims
    return max(
        range(len(dims)), key=lambda d: (facts[d].contiguity, facts[d].constancy < dims[d], dims[d] > 1, d)
    )


def best_width(access: TensorAccess, dim: int, target: Target | None) -> int:
    """What the tile would allow if all were known: a wider vector would leave threads idle."""
    shape = layout_of(access.tensor).shape_per_cta
    share = max(prod(shape) // max(threads_of(access.op).per_cta, 1), 1)
    return min(instruction_limit(access, target), share, shape[dim])

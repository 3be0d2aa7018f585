"""The vector width of an access to global memory, and the instructions and registers that follow from it."""

from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

from xdsl.ir import Attribute, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.cost.banks import consecutive_registers, offsets_of
from ttxform.cost.conversion import WIDEST_ACCESS_BITS
from ttxform.cost.registers import held_elements
from ttxform.cost.transactions import SECTOR_BYTES, Spacing, proved_spacing
from ttxform.cost.work import per_thread, repeats
from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import SharedEncoding, layout_of
from ttxform.ir.traits import Atomic, BufferAccess
from ttxform.ir.types import TensorType, bit_width, dims_of, element_type, encoding_of, f16, is_float
from ttxform.targets import Target

if TYPE_CHECKING:
    from ttxform.analysis.addresses import Grid


class GlobalAccess(NamedTuple):
    """One view of loads, stores, atomics and asynchronous copies, in TTIR or TTGIR."""

    op: Any
    addresses: SSAValue[Any]
    """Pointers, or offsets in elements from `base`."""
    base: SSAValue | None
    mask: SSAValue | None
    element: Attribute
    buffer: ttg.MemDescType | None
    """The shared memory that an asynchronous copy fills."""
    target: Target | None
    """Without one, vectors have 16 bytes and atomics are Hopper's."""
    threads: int
    """Of a program. It counts only where no layout tells them."""

    @property
    def tensor(self) -> TensorType:
        return self.addresses.type

    @property
    def element_bytes(self) -> int:
        return max(bit_width(self.element) // 8, 1)

    @property
    def tile_bytes(self) -> int:
        return prod(dims_of(self.tensor)) * self.element_bytes

    @property
    def held(self) -> int:
        """The elements of each thread."""
        laid_out = encoding_of(self.tensor)
        return held_elements(self.addresses) if laid_out else per_thread(self.addresses, self.threads)

    @property
    def unit(self) -> int:
        """What one element adds to an address."""
        return self.element_bytes if self.base is None else 1

    def spacings(self, axes: AxisAnalysis, grid: "Grid") -> tuple[Spacing, ...]:
        """A stride that is not known counts as long."""
        return tuple(
            proved_spacing(axis, self.element_bytes)
            if stride.constant is None
            else Spacing(extent, stride.constant * self.element_bytes // self.unit)
            for extent, axis, stride in zip(dims_of(self.tensor), axes[self.addresses].axes, grid.strides)
        )

    def instruction_limit(self, as_coalesced: bool = False) -> int:
        """The most elements that the op's instruction takes. Most atomics have no vector form.

        Triton's coalescing overrates two cases: it takes i1 for packed, and any float atomic for an addition.
        """
        op, target = self.op, self.target
        bits = bit_width(self.element) if as_coalesced else 8 * self.element_bytes
        if not op.has_trait(Atomic):
            direct = self.buffer and not as_coalesced and target and target.direct_to_lds_bits
            return max(1, (max(direct) if direct else WIDEST_ACCESS_BITS) // bits)
        if not isinstance(op, tt.AtomicRMWOp):
            return 2 if self.base and bits == 16 else 1
        adds = op.atomic_rmw_op == "fadd"
        if not is_float(self.element) or bits == 64 or not (adds or as_coalesced):
            return 1
        if target and target.is_amd:
            return max(1, 32 // bits)
        if adds and target and target.is_nvidia and target.capability < 90:
            return 2 if self.element == f16 else 1
        return WIDEST_ACCESS_BITS // bits

    @property
    def best_width(self) -> int:
        """The width if all were known of addresses and mask. A wider vector would leave threads idle."""
        shape = layout_of(self.tensor).shape_per_cta if encoding_of(self.tensor) else dims_of(self.tensor)
        return min(self.instruction_limit(), max(1, prod(shape) // self.threads))

    def buffer_run(self) -> int | None:
        """How many of a thread's elements stay neighbours in the buffer that a copy fills."""
        if self.buffer is None or not isinstance(encoding := self.buffer.encoding, SharedEncoding):
            return None
        memory = encoding.linear_layout(self.buffer.alloc_shape[-encoding.rank :])
        return consecutive_registers(offsets_of(layout_of(self.tensor), memory))

    def width(self, axes: AxisAnalysis, masked: bool = True) -> int:
        """The elements that one instruction moves for a thread; in TTIR, once the access is coalesced."""
        width = axes.vector_width(self.addresses, self.mask if masked else None, 2 * WIDEST_ACCESS_BITS)
        if not encoding_of(self.tensor):
            return min(width, self.best_width)
        if self.base is not None:
            width = min(width, max(axes[self.base].axes[0].divisibility // self.element_bytes, 1))
        width, limit = max(width, getattr(self.op, "contiguity", 1)), self.instruction_limit()
        if self.target and self.target.capability >= 100 and isinstance(self.op, (tt.LoadOp, tt.StoreOp)):
            limit *= 2
        return min(width, limit, self.buffer_run() or width)

    def widths(self, axes: AxisAnalysis) -> tuple[int, ...]:
        """For each dimension, the widest vector that a layout along it could have."""
        most, mask = self.instruction_limit(), self.mask
        return tuple(
            min(
                most,
                axes.alignment(self.addresses, dim),
                most if mask is None else axes.mask_alignment(mask, dim),
            )
            for dim in range(self.tensor.rank)
        )

    def instructions(self, axes: AxisAnalysis) -> int:
        """Those that a thread issues, with the trips of the loops around it."""
        return self.held // self.width(axes) * repeats(self.op)

    def registers(self, axes: AxisAnalysis) -> int:
        """Those that a thread needs while the data is in flight."""
        width = self.width(axes)
        return self.held // width * max(1, width * self.element_bytes // 4)

    def run_bytes(self, axes: AxisAnalysis) -> int:
        """The longest stretch of memory that is known to be accessed whole."""
        return max(axes[self.addresses].contiguity) * self.element_bytes

    def fetched_bytes(self, axes: AxisAnalysis) -> float:
        """What the tile takes in whole sectors. Unlike `traffic`, it needs no layout."""
        return self.tile_bytes * max(1, SECTOR_BYTES / self.run_bytes(axes))


GLOBAL_ACCESSES = (tt.PointerAccessOp, ttg.AsyncCopyGlobalToLocalOp)
"""With the ops that have the trait `BufferAccess`, what `access_of` takes."""


def access_of(op: Any, target: Target | None = None, threads: int = 1) -> GlobalAccess:
    if op.has_trait(BufferAccess):
        addresses, base, buffer = op.offsets, op.ptr, op.dest.type if hasattr(op, "dest") else None
    else:
        copies = isinstance(op, ttg.AsyncCopyGlobalToLocalOp)
        addresses, base, buffer = op.operands[0], None, op.result.type if copies else None
    element = tt.pointee_type(element_type((base or addresses).type))
    return GlobalAccess(op, addresses, base, getattr(op, "mask", None), element, buffer, target, threads)

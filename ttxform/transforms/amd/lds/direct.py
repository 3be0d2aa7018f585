"""What a copy that goes straight from global memory to LDS must look like.

On CDNA a warp has one LDS address, and each lane writes the next vector after it. gfx1250 takes an address
from every lane.
"""

from ttxform.cost.banks import consecutive_registers, offsets_of
from ttxform.dialects.encodings import MemoryEncoding, SwizzledSharedEncoding, layout_of
from ttxform.dialects.ttg import MemDescType
from ttxform.ir.types import TensorType
from ttxform.linear import LinearLayout, bits_of
from ttxform.targets import Target


def legal_vector(elements: int, bits: int, target: Target) -> int:
    """The most elements, up to `elements`, that a lane can copy at once. 0 if there is no such width."""
    return max((width // bits for width in target.direct_to_lds_bits if width <= elements * bits), default=0)


def _offsets(tensor: TensorType, buffer: MemDescType, encoding: MemoryEncoding) -> LinearLayout:
    return offsets_of(layout_of(tensor), encoding.linear_layout(buffer.alloc_shape[-encoding.rank :]))


def common_run(tensor: TensorType, buffer: MemDescType) -> int:
    """How many elements are neighbours both in a thread's registers and in the buffer."""
    return consecutive_registers(_offsets(tensor, buffer, buffer.encoding))


def writes_in_lane_order(tensor: TensorType, buffer: MemDescType, vector: int) -> bool:
    """Whether each warp fills one unbroken chunk. A swizzle does not count: it permutes the pointers."""
    shared = buffer.encoding
    if isinstance(shared, SwizzledSharedEncoding):
        shared = shared.replace(vec=1, per_phase=1, max_phase=1)
    offsets, inside = _offsets(tensor, buffer, shared), len(bits_of(vector))
    chunk, others = (*offsets.register[:inside], *offsets.lane), (*offsets.register[inside:], *offsets.warp)
    size = vector * offsets.size("lane")
    return chunk == tuple(bits_of(size)) and not any(basis % size for basis in others)

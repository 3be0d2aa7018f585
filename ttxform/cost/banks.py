"""Bank conflicts of one access to shared memory, on NVIDIA and AMD.

A bank is 4 bytes wide. An instruction serves its lanes in groups, one group at a time, and a group
takes as many cycles as the most *distinct* words that it needs from any one bank: its degree.

Here 32 lanes read a column of an unswizzled 32x32 f32 buffer, so all of them want the same bank:

>>> from ttxform.linear import SHARED_INPUTS, Tile
>>> from ttxform.targets import parse_target
>>> column = Tile((32, 1)).step("lane", 0, 32).finish().map((32, 32), tuple)
>>> buffer = Tile((32, 32), inputs=SHARED_INPUTS).repeat([1, 0], "offset").finish()
>>> bank_conflicts(column, buffer, 32, parse_target("cuda:90")).degree
32
>>> bank_conflicts(column, buffer, 32, parse_target("cuda:90"), padding=((32, 1),)).degree
1
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ttxform.linear import LinearLayout, Span, bits_of, log2
from ttxform.linear.gf2 import all_combinations, combine
from ttxform.linear.padding import Padding, padded_offset
from ttxform.targets import Family, Target

BANK_BYTES = 4
WIDEST_ACCESS_BYTES = 16

# By family and element bits: (t, a, b). A transposing read moves 2^t elements a lane, and the lane
# that supplies an address is picked by a register bits, then b lane bits, then the rest of each.
_TRANSPOSING_READS = {
    (Family.CDNA4, 16): (2, 0, 2),
    (Family.CDNA4, 8): (3, 0, 1),
    (Family.GFX1250, 16): (3, 0, 0),
    (Family.GFX1250, 8): (3, 2, 1),
}

# Where a 16-byte read does not serve consecutive lanes: the span of the lanes served together.
_WIDE_READ_LANES = {Family.CDNA3: (1, 2, 20), Family.RDNA3: (1, 2, 20), Family.CDNA4: (1, 2, 12, 20)}


@dataclass(frozen=True)
class BankReport:
    kind: str
    """One of "vector", "matrix" (ldmatrix, stmatrix) or "transposing" (ds_read_tr)."""
    vector_bytes: int
    """The consecutive bytes behind each address."""
    instructions: int
    """For one warp. Each 8x8 tile of a matrix instruction counts as one."""
    degree: int
    """Of the worst group of lanes; 1 is free of conflicts."""
    cycles: int
    """The degrees of all groups of all instructions of one warp, summed."""


@dataclass(frozen=True)
class _Access:
    """One warp's instructions, in terms of unpadded offsets."""

    kind: str
    vector: int
    addresses: Sequence[int]
    """The offset bases of the lanes that supply addresses."""
    instructions: int


@lru_cache(maxsize=4096)
def bank_conflicts(
    registers: LinearLayout,
    memory: LinearLayout,
    element_bits: int,
    target: Target,
    *,
    padding: Padding = (),
    is_store: bool = False,
    plain: bool = False,
) -> BankReport:
    """Moves a tensor between `registers` and `memory`, which may be a larger buffer.

    The instruction is the one that Triton's lowering would pick. With `plain`, matrix and
    transposing instructions are left out, as in Gluon's `bank_conflicts`.
    """
    element_bytes = max(element_bits // 8, 1)
    offsets = offsets_of(registers, memory)
    longest = min((interval for interval, _ in padding), default=memory.size("offset"))
    access = None
    if not plain:
        if all(pad * element_bytes % WIDEST_ACCESS_BYTES == 0 for _, pad in padding):
            access = _matrix_access(offsets, element_bits, target, is_store)
        if not is_store:
            access = access or _transposing_access(offsets, element_bits, target)
    if access is None or access.vector > longest:
        access = _vector_access(offsets, min(WIDEST_ACCESS_BYTES // element_bytes, longest))

    vector_bytes = access.vector * element_bytes
    banks, together = lanes_served_together(target, vector_bytes, is_store, access.kind == "transposing")
    degrees: list[int] = []
    for lanes in _groups(tuple(together), len(access.addresses)):
        starts = {padded_offset(combine(access.addresses, lane), padding) * element_bytes for lane in lanes}
        words = {byte // BANK_BYTES for at in starts for byte in range(at, at + vector_bytes, element_bytes)}
        if element_bytes > BANK_BYTES:
            words |= {word + 1 for word in words}
        degrees.append(max(Counter(word % banks for word in words).values()))
    cycles = sum(degrees) * access.instructions
    return BankReport(access.kind, vector_bytes, access.instructions, max(degrees), cycles)


def offsets_of(registers: LinearLayout, memory: LinearLayout) -> LinearLayout:
    """The map from a thread's distinct registers to unpadded offsets within a CTA."""
    ring = (0,) * (memory.rank - registers.rank)
    registers = registers.without_zero_registers()
    columns = {
        name: tuple(memory.locate(ring + basis)["offset"] for basis in registers.bases(name))
        for name in registers.columns
    }
    return LinearLayout((memory.size("offset"),), columns)


def consecutive_registers(offsets: LinearLayout) -> int:
    """How many of a thread's first registers land on consecutive offsets, in every thread."""
    run = offsets.run("register", 0)
    others = (*offsets.register[run.bit_length() - 1 :], *offsets.lane, *offsets.warp, *offsets.block)
    return min([run, *(basis & -basis for basis in others if basis)])


def lanes_served_together(
    target: Target, vector_bytes: int, is_store: bool = False, transposing: bool = False
) -> tuple[int, Sequence[int]]:
    """The number of banks in play, and lane numbers that span one group."""
    banks = target.banks
    if target.family is Family.CDNA4 and not transposing and (vector_bytes <= 4 or is_store):
        banks = 32
    if vector_bytes == 16 and not is_store and target.family in _WIDE_READ_LANES:
        return banks, _WIDE_READ_LANES[target.family]
    return banks, bits_of(min(32, banks * BANK_BYTES // max(vector_bytes, BANK_BYTES)))


@lru_cache(maxsize=64)
def _groups(together: tuple[int, ...], lane_bits: int) -> list[list[int]]:
    together = tuple(lane for lane in together if lane < 1 << lane_bits)
    span = Span(together)
    firsts = all_combinations(lane for lane in bits_of(1 << lane_bits) if span.add(lane))
    return [[first ^ lane for lane in all_combinations(together)] for first in firsts]


def _owns_low_bits(offsets: LinearLayout, owners: Sequence[int]) -> bool:
    """The owners are offsets 1, 2, 4... in order, and no other basis touches those bits."""
    size = 1 << len(owners)
    touching = sum(1 for bases in offsets.columns.values() for basis in bases if basis % size)
    return list(owners) == bits_of(size) and touching == len(owners)


def _vector_access(offsets: LinearLayout, limit: int) -> _Access:
    vector = 1
    while vector < limit and vector in offsets.register and _owns_low_bits(offsets, bits_of(2 * vector)):
        vector *= 2
    return _Access("vector", vector, offsets.lane, offsets.size("register") // vector)


def _matrix_access(offsets: LinearLayout, bits: int, target: Target, is_store: bool) -> _Access | None:
    """ldmatrix and stmatrix move 8 rows of 16 bytes, 4 bytes to each lane."""
    if target.capability < (90 if is_store else 75) or bits > 32 or len(offsets.lane) != 5:
        return None
    per_lane = 32 // max(bits, 8)
    tiles = offsets.size("register") // per_lane
    packed = sorted(basis for basis in offsets.register if basis < per_lane)
    if len(packed) == log2(per_lane) and _owns_low_bits(offsets, [*packed, *offsets.lane[:2]]):
        return _Access("matrix", 4 * per_lane, offsets.lane[2:], tiles)
    if bits == 16 and tiles and _owns_low_bits(offsets, offsets.lane[2:]):
        return _Access("matrix", 8, (offsets.register[0], *offsets.lane[:2]), tiles)
    return None


def _transposing_access(offsets: LinearLayout, bits: int, target: Target) -> _Access | None:
    if (target.family, bits) not in _TRANSPOSING_READS:
        return None
    t, a, b = _TRANSPOSING_READS[target.family, bits]
    register, lane = offsets.register, offsets.lane
    if len(register) < t or not _owns_low_bits(offsets, lane[:t]):
        return None
    addresses = (*register[:a], *lane[t : t + b], *register[a:t], *lane[t + b :])
    return _Access("transposing", 1 << t, addresses, offsets.size("register") >> t)

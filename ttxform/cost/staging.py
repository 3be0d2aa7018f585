"""How a tensor is staged in shared memory on its way from one layout to another.

The lowering splits the bits of an element's index three ways: the *vector* that one address moves, the
bits that pick a bank, and those that pick a *row* of banks. It chooses the rows so that neither the stores
nor the loads conflict. A row bit that is a register bit on both sides need not be in the buffer at all: the
buffer is filled once for each of its values. So each such bit halves the buffer and doubles the rounds.

Here 32 lanes trade a row of 32 for a column, and both sides keep 16 such tiles in registers. Four tiles make
a vector of 16 bytes, and a sixteenth of the tensor is staged at a time:

>>> from ttxform.targets import parse_target
>>> tiles, rows, columns = (1024, 2048, 4096, 8192), (32, 64, 128, 256, 512), (1, 2, 4, 8, 16)
>>> def held(register, lane):
...     return LinearLayout((16384,), {"register": register + tiles, "lane": lane, "warp": (), "block": ()})
>>> staging(held(rows, columns), held(columns, rows), 32, parse_target("cuda:90"))
Staging(bytes=4096, rounds=16, vector_bytes=16)
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, product, zip_longest
from typing import NamedTuple

from ttxform.cost.banks import BANK_BYTES, WIDEST_ACCESS_BYTES, lanes_served_together
from ttxform.linear import LinearLayout, Span, bits_of, log2
from ttxform.releases import NEWEST, Release, Scratch
from ttxform.targets import Target

Bases = Sequence[int]
_WIDEST_BITS = 8 * WIDEST_ACCESS_BYTES


class Staging(NamedTuple):
    bytes: int
    rounds: int
    """How often the buffer is filled and read, with barriers between."""
    vector_bytes: int


class _Side(NamedTuple):
    """The bases of a layout within one CTA, numbered as Triton does: the first dimension varies fastest."""

    register: Bases
    lane: Bases
    warp: Bases


class _Instruction(NamedTuple):
    """A 16-byte access: the lane bits that run along its bytes, and those that tell its 8 rows apart."""

    along: tuple[int, ...]
    across: tuple[int, ...]


_PLAIN = _Instruction((), (0, 1, 2))
_MATRIX = _Instruction((0, 1), (2, 3, 4))
_TRANSPOSED_MATRIX = _Instruction((2, 3, 4), (0, 1))


class _Plan(NamedTuple):
    vector: Bases
    stored_together: Bases
    loaded_together: Bases
    kept_registers: int = 0
    """Common register bits that stay in the buffer, so that ldmatrix and stmatrix can move four tiles."""


@cache
def staging(
    source: LinearLayout,
    result: LinearLayout,
    bits: int,
    target: Target,
    release: Release = NEWEST,
    matrix_instructions: bool = True,
) -> Staging:
    """For elements of 8 bits or more."""
    size, stored, loaded = _sides(source, result)
    knows_banks = release.has(Scratch.AMD_BANKS) and target.is_amd
    banks = target.banks if knows_banks else 32
    plans = list(_wide_plans(stored, loaded, bits, target)) if matrix_instructions else []
    if not plans or not target.is_nvidia:
        vector = _plain_vector(stored, loaded, bits)
        together = [
            _served_together(side.lane, bits << len(vector), target if knows_banks else None, side is stored)
            for side in (stored, loaded)
        ]
        plans = [_Plan(vector, together[0], together[1])]

    def outcome(plan: _Plan) -> tuple[int, int]:
        bank_bits = log2(banks * BANK_BYTES * 8 // (bits << len(plan.vector)))
        rows = _rows(plan, size, max(0, log2(size) - len(plan.vector) - bank_bits))
        conflicts = sum(1 << _overlap(rows, lanes) for lanes in (plan.stored_together, plan.loaded_together))
        repeated = sum(row in stored.register and row in loaded.register for row in rows)
        return conflicts, -max(0, repeated - plan.kept_registers)

    best = min(plans, key=outcome)
    rounds = 1 << -outcome(best)[1]
    return Staging(size * bits // 8 // rounds, rounds, bits // 8 << len(best.vector))


def _sides(source: LinearLayout, result: LinearLayout) -> tuple[int, _Side, _Side]:
    """The number of elements in a CTA, and the two layouts of them."""
    backwards = range(source.rank - 1, -1, -1)
    source, result = (layout.without_zero_registers().transpose(backwards) for layout in (source, result))
    local = [bit for bit in bits_of(1 << source.span.rank) if bit not in source.block]

    def side(layout: LinearLayout) -> _Side:
        def packed(bases: Bases) -> list[int]:
            return [sum(1 << n for n, bit in enumerate(local) if basis & bit) for basis in bases]

        return _Side(
            [basis for basis in packed(layout.register) if basis], *map(packed, (layout.lane, layout.warp))
        )

    return 1 << len(local), side(source), side(result)


def _common(first: Bases, second: Bases) -> list[int]:
    return [basis for basis in first if basis and basis in second]


def _overlap(first: Bases, second: Bases) -> int:
    """The dimension of what both span."""
    return Span(first).rank + Span(second).rank - Span((*first, *second)).rank


def _plain_vector(stored: _Side, loaded: _Side, bits: int) -> list[int]:
    """The common registers. Where they fill no bank, bits that tell warps apart fill it."""
    vector = _common(stored.register, loaded.register)[: log2(_WIDEST_BITS // bits)]
    wanted = log2(8 * BANK_BYTES // bits)
    if len(vector) >= wanted:
        return vector
    one_sided = [_common(loaded.register, stored.warp), _common(stored.register, loaded.warp)]
    longest = min(one_sided, key=lambda bases: (-len(bases), bases[:1]))
    warps = zip_longest(filter(None, stored.warp), filter(None, loaded.warp))
    fillers = (*longest, *_common(stored.warp, loaded.warp), *filter(None, chain.from_iterable(warps)))
    return list(dict.fromkeys((*vector, *fillers)))[:wanted]


def _served_together(lanes: Bases, vector_bits: int, target: Target | None, is_store: bool) -> Bases:
    if target is not None and vector_bits == _WIDEST_BITS:
        numbers = lanes_served_together(target, WIDEST_ACCESS_BYTES, is_store)[1]
        return [lanes[log2(number)] for number in numbers]
    return lanes[: len(lanes) - log2(vector_bits // 32)]


def _instructions(bits: int, has_matrix: bool) -> list[_Instruction]:
    matrix = [_MATRIX] * (bits <= 32) + [_TRANSPOSED_MATRIX] * (bits == 16)
    return [_PLAIN, *matrix] if has_matrix else [_PLAIN]


def _wide_plans(stored: _Side, loaded: _Side, bits: int, target: Target) -> Iterator[_Plan]:
    """One for each pair of NVIDIA's instructions that can agree on 16 consecutive bytes."""
    stores, loads = _instructions(bits, target.capability >= 90), _instructions(bits, target.capability >= 75)
    for store, load in product(stores, loads) if target.is_nvidia else ():
        ends = [(stored, store), (loaded, load)]
        first, second = sorted(ends, key=lambda end: len(end[1].along))
        if (vector := _shared_vector(first, second, bits)) is None:
            continue
        together: list[Bases] = []
        for side, instruction in ends:
            spare = [basis for basis in side.register if basis not in vector][: 3 - len(instruction.across)]
            together.append([*spare, *(side.lane[bit] for bit in instruction.across)])
        if all(len(bases) == 3 for bases in together):
            kept = min(len(one.along) + len(one.across) - 3 for one in (store, load))
            yield _Plan(vector, together[0], together[1], kept)


def _shared_vector(
    first: tuple[_Side, _Instruction], second: tuple[_Side, _Instruction], bits: int
) -> list[int] | None:
    """Common registers, then the lanes of the second, which must be registers or like lanes in the first."""
    ours, theirs = ([side.lane[bit] for bit in instruction.along] for side, instruction in (first, second))
    count, extra = log2(_WIDEST_BITS // bits) - len(theirs), len(theirs) - len(ours)
    common = _common(first[0].register, second[0].register)
    agree = (
        all(theirs) and ours == theirs[extra:] and all(lane in first[0].register for lane in theirs[:extra])
    )
    return [*common[:count], *theirs] if agree and len(common) >= count else None


def _rows(plan: _Plan, size: int, count: int) -> list[int]:
    """First the bits that no access spreads over, then sums of a bit of the stores and one of the loads."""
    stored, loaded = ({*plan.vector, *bases} - {0} for bases in (plan.stored_together, plan.loaded_together))
    rows = [bit for bit in bits_of(size) if bit not in stored and bit not in loaded]
    fewer, more = sorted((sorted(stored - loaded), sorted(loaded - stored)), key=len)
    conflicting = max(0, count - len(fewer) - len(rows))
    rows += [a ^ b for a, b in zip(fewer[conflicting:], more[conflicting:])]
    return [*rows, *fewer[:conflicting], *more[:conflicting]][:count]

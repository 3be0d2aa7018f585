"""The register layouts that `tcgen05.ld` and `tcgen05.st` serve.

Tensor memory has 128 rows of 32-bit cells, and warp w reaches only the 32 rows from 32 * (w mod 4).
Each shape of the instruction fixes which cells the lanes and the first registers take. Further registers, and
further groups of four warps, may take any of the rest.
"""

from typing import NamedTuple

from ttxform.dialects.encodings import LinearEncoding, TensorMemoryEncoding, TensorMemoryLayout
from ttxform.linear import LinearLayout, Shape, log2

_Shape = tuple[tuple[int, ...], tuple[int, ...]]


class _Cells(NamedTuple):
    """A buffer's bases, as an instruction sees them. Zero stands for a hole."""

    packed: tuple[int, ...]
    """The elements that share a register."""
    columns: tuple[int, ...]
    rows: tuple[int, ...]


def _cells(memory: LinearLayout, bits: int) -> _Cells:
    columns, rows, inside = memory.columns["col"], memory.columns["row"], log2(max(1, 32 // bits))
    if bits == 16 and columns[:1] == (0,):
        # A cell holds one element, and the instruction packs two cells into a register.
        inside = 2
    return _Cells(tuple(filter(None, columns[:inside])), columns[inside:], rows)


def _shapes(cells: _Cells) -> dict[str, _Shape]:
    """The bases of the first registers, and of the first lanes. `16x32bx2` leaves the last lane bit open."""
    columns, rows = cells.columns, cells.rows
    shapes: dict[str, _Shape] = {"32x32b": ((), rows[:5]), "16x32bx2": ((), rows[:4])}
    if len(columns) >= 1:
        shapes["16x64b"] = (), (rows[3], columns[0], *rows[:3])
    if len(columns) >= 2:
        shapes["16x128b"] = (rows[3],), (*columns[:2], *rows[:3])
    if len(columns) >= 3:
        shapes["16x256b"] = (columns[0], rows[3]), (*columns[1:3], *rows[:3])
    return shapes


def can_reach(held: LinearLayout, memory: LinearLayout, bits: int) -> bool:
    """Whether some instruction moves elements of this width between these registers and this buffer."""
    cells, registers = _cells(memory, bits), tuple(filter(None, held.register))
    if held.warp[:2] != cells.rows[5:] or held.block != memory.block:
        return False
    if registers[: len(cells.packed)] != cells.packed:
        if any(memory.columns["col"][: log2(32 // bits)]):
            return False
        cells = _Cells((), (*cells.packed, *cells.columns), cells.rows)
    return any(
        held.lane[: len(lanes)] == lanes and set(first) <= set(registers)
        for first, lanes in _shapes(cells).values()
    )


def _encoding(
    memory: LinearLayout, registers: list[int], lanes: list[int], warps: list[int]
) -> LinearEncoding:
    bases = {"register": registers, "lane": lanes, "warp": warps, "block": memory.block}
    return LinearEncoding(LinearLayout(memory.shape, {name: tuple(given) for name, given in bases.items()}))


def register_encoding(memory: TensorMemoryLayout, shape: Shape, warps: int, bits: int = 32) -> LinearEncoding:
    """The default: a thread to a row, and columns in its registers."""
    layout = memory.linear_layout(shape)
    packed, columns, rows = _cells(layout, bits)
    columns, lanes = list(filter(None, columns)), list(rows[:5])
    groups = _take_last(columns, log2(max(1, warps // 4)))
    if isinstance(memory, TensorMemoryEncoding) and not lanes[-1] and columns:
        lanes[-1] = columns.pop()
    return _encoding(layout, [*packed, *columns], lanes, [*rows[5:], *groups])


def _take_last(columns: list[int], count: int) -> list[int]:
    """Removes the highest columns, for groups of warps. Groups that get none repeat the others' work."""
    taken = [columns.pop() for _ in range(min(count, len(columns)))]
    return taken[::-1] + [0] * (count - len(taken))


def row_wise_encoding(default: LinearEncoding) -> LinearEncoding | None:
    """For 8 warps that split the columns: the layout in which each row stays within one warp."""
    layout = default.layout
    lanes, warps, row = list(layout.lane), list(layout.warp), layout.mask(0)
    if len(warps) != 3 or warps[2] & row or not all(basis & row for basis in (lanes[4], *warps[:2])):
        return None
    lanes[4], warps[2] = warps[2], lanes[4]
    return _encoding(layout, list(layout.register), lanes, warps)


def matrix_encoding(memory: TensorMemoryLayout, shape: Shape, warps: int, bits: int) -> LinearEncoding | None:
    """The layout of `16x256b`, which `ldmatrix` and `stmatrix` serve too. None for too few columns."""
    layout = memory.linear_layout(shape)
    cells = _cells(layout, bits)
    if "16x256b" not in (shapes := _shapes(cells)) or not all(cells.columns):
        return None
    (first, lanes), columns, half = (
        shapes["16x256b"],
        list(cells.columns[3:]),
        list(filter(None, cells.rows[4:5])),
    )
    in_warps, in_registers = (half, []) if warps > 4 else ([], half)
    groups = _take_last(columns, log2(warps // 4) - len(in_warps))
    registers = [*cells.packed, *first, *columns, *in_registers]
    return _encoding(layout, registers, list(lanes), [*cells.rows[5:], *in_warps, *groups])

"""The padded encodings in which a dot's operand is read from LDS with few bank conflicts.

These are Triton's rules, in closed form. `padding.py` searches further, under `-O`.
"""

from collections.abc import Sequence

from ttxform.dialects.encodings import (
    AMDMfmaEncoding,
    DotOperandEncoding,
    PaddedSharedEncoding,
    SharedEncoding,
    SwizzledSharedEncoding,
    plain_shared_layout,
)
from ttxform.dialects.encodings.cga import CGA, cga_with_rank
from ttxform.linear import bits_of, log2, row_major, shape_per_cta
from ttxform.linear.padding import Padding
from ttxform.transforms.amd.lds.padding import padded_tile

_CHUNK_BYTES = 1024
"""What a warp of gfx950 copies at once, and the longest run that gfx1250's data mover leaves unpadded."""
_BANK_ROW_BYTES = 256


def _swap(items: list[int], first: int, second: int) -> None:
    if first in items and second in items:
        i, j = items.index(first), items.index(second)
        items[i], items[j] = second, first


def padded_for_copies(
    operand: DotOperandEncoding, tile: Sequence[int], order: Sequence[int], bits: int
) -> PaddedSharedEncoding | None:
    """For gfx950. Rows that are read together go to successive chunks, each shifted by one more pad."""
    mfma, width, size = operand.parent, operand.k_width, bits // 8
    if not isinstance(mfma, AMDMfmaEncoding) or len(tile) != 2 or size not in (1, 2):
        return None
    if (lanes := mfma.instr_shape[operand.op_idx]) not in (16, 32) or width not in (4, 8, 16):
        return None
    along_k, columns, rows = order[0] == operand.k_dim, tile[order[0]], tile[order[1]]
    is_wide, transposes = along_k and width * size == 16, not along_k and width * size >= 8
    pad = width * 32 // lanes if is_wide else lanes if transposes else 8 // size
    banks = _BANK_ROW_BYTES // size // (1 if is_wide or transposes else 2)
    chunk = _CHUNK_BYTES // size
    sharing, stagger = max(1, chunk // columns), min(columns, banks) // pad
    if rows < sharing * stagger and not is_wide:
        stagger //= 2
    if not stagger or rows < sharing * stagger:
        return None
    if widened := stagger < 16 and rows >= 16 * sharing:
        stagger = 16
    steps = [stagger * bit for bit in bits_of(sharing)] + list(bits_of(stagger))
    steps += [bit for bit in bits_of(rows) if bit not in steps]
    if transposes and lanes == 16 and width * size == 16:
        _swap(steps, 8 // size, 16 // size)
    if is_wide and lanes == 32 and widened and columns * size < _BANK_ROW_BYTES:
        _swap(steps, steps[0], steps[8 - log2(columns)])
    return padded_tile(tile, order[0], tuple(steps), chunk, pad)


def padded_rows(
    tile: Sequence[int], order: Sequence[int], bits: int, pad: int, cga: CGA
) -> PaddedSharedEncoding:
    """For gfx1250: `pad` elements after each row, or after as many rows as fill the banks."""
    row = shape_per_cta(tile, cga)[order[0]]
    interval = min(max(row, 8 * _BANK_ROW_BYTES // bits), 8 * _CHUNK_BYTES // bits)
    return PaddedSharedEncoding(plain_shared_layout(tile, order, cga), ((interval, pad),))


def padded_for_wmma(
    operand: DotOperandEncoding, tile: Sequence[int], order: Sequence[int], bits: int, cga: CGA
) -> PaddedSharedEncoding | None:
    """For gfx1250. The pad is what one read takes of a row."""
    along_k = order[0] == operand.k_dim
    pad = 16 if not along_k and bits in (8, 16) else 128 // bits
    if along_k and bits >= 32:
        pad = min(pad, operand.k_width)
    return padded_rows(tile, order, bits, pad, cga) if 0 < pad < shape_per_cta(tile, cga)[order[0]] else None


def row_by_row(dims: Sequence[int], padding: Padding, cga: CGA) -> SharedEncoding:
    """The only kind of encoding that gfx1250's data mover fills."""
    order, cga = row_major(len(dims)), cga_with_rank(cga, len(dims))
    if not padding:
        return SwizzledSharedEncoding(1, 1, 1, order, cga)
    return PaddedSharedEncoding(plain_shared_layout(dims, order, cga), padding)

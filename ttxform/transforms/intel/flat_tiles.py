"""Rank-1 accesses that are really tiles: their offsets are `i % width + i / width * pitch`."""

from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.addresses import AddressAnalysis
from ttxform.analysis.axis.info import step_of
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.encodings import BlockedEncoding
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import TensorType, bit_width
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.intel.block_io import BASE_ALIGNMENT, PITCH_ALIGNMENT

_PITCH_BYTES = range(64, (1 << 24) + 1, PITCH_ALIGNMENT)
_ROW_BYTES = (4, 8, 16, 32, 64)
_MAX_ROWS_PER_WARP = 32


class FlatTile(NamedTuple):
    height: int
    width: int
    pitch: int
    """In elements."""


def _uncast(value: SSAValue) -> SSAValue:
    """Looks through the casts that index arithmetic is taken to survive."""
    casts = (arith.ExtSIOp, arith.ExtUIOp, arith.TruncIOp, arith.IndexConversionOp)
    while isinstance(cast := value.owner, casts) and min(map(bit_width, (cast.src.type, value.type))) >= 32:
        value = cast.src
    return value


def _operands_from(op: object, kind: type[Operation], first: type[Operation]) -> list[SSAValue] | None:
    """The operands of a commutative op, such that an op of class `first` gives the first one."""
    operands = [_uncast(operand) for operand in op.operands] if isinstance(op, kind) else []
    return next(
        (pair for pair in (operands, operands[::-1]) if pair and isinstance(pair[0].owner, first)), None
    )


def find_flat_tile(pointers: SSAValue, addresses: AddressAnalysis) -> FlatTile | None:
    step, tensor = pointers.owner, pointers.type
    if not isinstance(step, tt.AddPtrOp) or not isinstance(tensor, TensorType) or tensor.rank != 1:
        return None
    terms = _operands_from(_uncast(step.offset).owner, arith.AddIOp, arith.RemUIOp)
    factors = terms and _operands_from(terms[1].owner, arith.MulIOp, arith.DivUIOp)
    if not terms or not factors:
        return None
    column, row = terms[0].owner, factors[0].owner
    assert isinstance(column, arith.RemUIOp) and isinstance(row, arith.DivUIOp)
    width, pitch, index = addresses[column.rhs].constant, addresses[factors[1]].constant, addresses[row.lhs]
    if (
        not width
        or not pitch
        or addresses[row.rhs].constant != width
        or _uncast(row.lhs) is not _uncast(column.lhs)
    ):
        return None
    size, base = step_of(tensor), addresses[step.ptr]
    if width * size not in _ROW_BYTES or pitch * size not in _PITCH_BYTES or tensor.size % width:
        return None
    whole_rows = index.strides[0].constant == 1 and index.first.is_multiple_of(width)
    aligned = base.is_uniform and base.first.is_multiple_of(BASE_ALIGNMENT)
    return FlatTile(tensor.size // width, width, pitch) if whole_rows and aligned else None


def store_as_tile(store: tt.StoreOp, tile: FlatTile, addresses: AddressAnalysis) -> bool:
    """Reshapes a store to a tile if it is one unmasked row, the only kind that Intel stores this way."""
    masked = store.mask is not None and not addresses[store.mask].constant
    if tile.height != 1 or threads_of(store).warps != 1 or masked:
        return False
    rewriter = Rewriter(store)
    store.mask = None
    store.ptr, store.value = [rewriter.add(_reshape(value, tile[:2])) for value in (store.ptr, store.value)]
    return True


def load_as_tile(load: tt.LoadOp, tile: FlatTile) -> bool:
    """Rewrites a load so that each warp takes whole rows, in the layout that the instruction gives."""
    (warps, lanes, ctas), flat = threads_of(load), load.result.type
    assert isinstance(flat, TensorType)
    if flat.encoding is None or ctas != 1 or tile.height % warps:
        return False
    if tile.height // warps > _MAX_ROWS_PER_WARP or tile.width < lanes:
        return False
    delivered = BlockedEncoding((tile.height // warps, tile.width // lanes), (1, lanes), (warps, 1), (1, 0))
    loaded = TensorType(flat.element_type, tile[:2], delivered)
    rewriter = Rewriter(load)
    load.operands = [_into_tile(operand, loaded, rewriter) for operand in load.operands]

    uses = list(load.result.uses)
    rewriter.after(load).replace_value_with_new_type(load.result, loaded)
    converted = rewriter.add(ttg.ConvertLayoutOp(load.result, type=tt.ReshapeOp.result_type(flat, tile[:2])))
    result = rewriter.add(tt.ReshapeOp(converted, type=flat, efficient_layout=True))
    for use in uses:
        use.operation.operands[use.index] = result
    return True


def _reshape(value: SSAValue, dims: tuple[int, ...]) -> tt.ReshapeOp:
    assert isinstance(value.type, TensorType)
    return tt.ReshapeOp(value, type=tt.ReshapeOp.result_type(value.type, dims))


def _into_tile(flat: SSAValue, loaded: TensorType, rewriter: Rewriter) -> SSAValue:
    """Reshapes to a tile, after a conversion that keeps the order right even without block I/O."""
    assert isinstance(flat.type, TensorType)
    tile = loaded.with_element(flat.type.element_type)
    if (in_order := tt.ReshapeOp.result_type(tile, flat.type.dims)) != flat.type:
        flat = rewriter.add(ttg.ConvertLayoutOp(flat, type=in_order))
    return rewriter.add(tt.ReshapeOp(flat, type=tile, allow_reorder=True, efficient_layout=True))

"""`mma.sync`: each warp multiplies operands that it holds in registers."""

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.tensor_cores import shape_per_cta, sync_tile
from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import (
    DotOperandEncoding,
    LinearEncoding,
    NvidiaMmaEncoding,
    distributed_encoding,
    layout_of,
)
from ttxform.ir.effects import is_effect_free
from ttxform.ir.traits import Elementwise, View
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import users
from ttxform.linear import Shape, Tile
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter

_TILE_M, _TILE_N = 16, 8


def _neighbours(op: Operation) -> Iterator[Operation]:
    yield from (operand.owner for operand in op.operands if isinstance(operand.owner, Operation))
    for result in op.results:
        yield from users(result)


def _chained_dots(dot: tt.AnyDotOp) -> Iterator[tt.AnyDotOp]:
    """The other dots of this rank and region that values link it to, through no transpose; nearest first."""
    region = dot.parent_region()
    seen: set[Operation] = {dot}
    reached: list[Operation] = [dot]
    for current in reached:
        for op in _neighbours(current):
            if op not in seen and op.parent_region() is region and not isinstance(op, tt.TransOp):
                seen.add(op)
                reached.append(op)
                if isinstance(op, tt.AnyDotOp) and op.d.type.rank == dot.d.type.rank:
                    yield op


def _balanced_warps(m: int, n: int, warps: int) -> Shape:
    """Keeps each warp's share about square in instructions, which spares operand registers."""
    along_m = along_n = 1
    rows, columns = -(-m // _TILE_M), -(-n // _TILE_N)
    while along_m * along_n < warps:
        if rows >= columns:
            along_m, rows = along_m * 2, max(rows // 2, 1)
        else:
            along_n, columns = along_n * 2, columns // 2
    return along_m, along_n


def _warps_per_cta(dot: tt.AnyDotOp, warps: int) -> Shape:
    *batch, m, n = shape_per_cta(dot.d.type)
    if batch:
        along_batch = min(batch[0], warps)
        return along_batch, *_balanced_warps(m, n, warps // along_batch)
    # One dot's result is the next one's operand without a trip through memory only if warps own whole rows.
    chained = False
    for other in _chained_dots(dot):
        if isinstance(encoding := other.d.type.encoding, NvidiaMmaEncoding):
            return encoding.warps_per_cta
        chained = True
    if chained:
        return (warps, 1) if m >= n else (1, warps)
    return _balanced_warps(m, n, warps)


def _accumulator_encoding(dot: tt.AnyDotOp, warps: int) -> NvidiaMmaEncoding:
    shape = (*[1] * (dot.d.type.rank - 2), *sync_tile(dot)[:2])
    return NvidiaMmaEncoding(2, 0, _warps_per_cta(dot, warps), shape, distributed_encoding(dot.d.type).cga)


def _keeps_elements_apart(op: Operation) -> bool:
    if op.has_trait(Elementwise):
        return is_effect_free(op)
    is_view = op.has_trait(View) and not isinstance(op, tt.CatOp)
    return is_view or isinstance(op, (*tt.LOADS, ttg.ConvertLayoutOp, ttg.Fp4ToFpOp))


def _origin_width(operand: SSAValue[Any]) -> int:
    """How many bits an element had when it was loaded. Threads then read whole words of the narrow data."""

    def makers(values: Sequence[SSAValue]) -> list[Operation]:
        return [
            op for value in values if isinstance(op := value.owner, Operation) and _keeps_elements_apart(op)
        ]

    producers = reachable(makers([operand]), lambda op: makers(op.operands))
    if any(isinstance(op, ttg.Fp4ToFpOp) for op in producers):
        return 4
    loaded = [op.results[0].type for op in producers if isinstance(op, tt.LOADS)]
    width = min(bit_width(of) for of in (operand.type, *loaded) if isinstance(of, TensorType))
    return width // 2 if any(_unpacks_pairs(op, width) for op in producers) else width


def _unpacks_pairs(op: Operation, width: int) -> bool:
    if not isinstance(op, tt.JoinOp) or bit_width(op.result.type) != 2 * width:
        return False
    rank = op.result.type.rank
    return layout_of(op.result.type).register_order[:2] == (rank - 1, rank - 2)


def rewrite_dot(dot: tt.DotOp, rewriter: Rewriter, warps: int) -> None:
    mma = _accumulator_encoding(dot, warps)
    width = max(min(_origin_width(dot.a), _origin_width(dot.b)), 1)
    k_width = min(mma.default_k_width(width), dot.a.type.dims[-1] // 4)
    c = converted(rewriter, dot.c, mma)
    a, b = (
        converted(rewriter, dot.operands[index], DotOperandEncoding(index, mma, k_width)) for index in (0, 1)
    )
    _replace_operands(dot, rewriter, [a, b, c])


def _scale_encoding(scale: TensorType, index: int, mma: NvidiaMmaEncoding) -> LinearEncoding:
    """The scales' encoding: of each four lanes, the first two supply A's and the first one B's."""
    tile = Tile(scale.dims).repeat([1])
    along_m, along_n = mma.warps_per_cta
    if index == 0:
        tile.place(lane=[(8, 0), (0, 0), (1, 0), (2, 0), (4, 0)]).skip("warp", along_n).step(
            "warp", 0, along_m
        )
    else:
        tile.skip("lane", 4).step("lane", 0, 8).step("warp", 0, along_n).skip("warp", along_m)
    return LinearEncoding(tile.repeat([0]).finish())


def rewrite_scaled_dot(dot: tt.DotScaledOp, rewriter: Rewriter, warps: int) -> None:
    mma = _accumulator_encoding(dot, warps)
    c = converted(rewriter, dot.c, mma)
    a, b = (
        converted(rewriter, dot.operands[i], DotOperandEncoding(i, mma, mma.default_k_width(8)))
        for i in (0, 1)
    )
    given: list[Any] = [dot.a_scale, dot.b_scale]
    scales = [
        converted(rewriter, scale, _scale_encoding(scale.type, i, mma)) for i, scale in enumerate(given)
    ]
    _replace_operands(dot, rewriter, [a, b, c, *scales])


def _replace_operands(dot: tt.AnyDotOp, rewriter: Rewriter, operands: list[SSAValue[Any]]) -> None:
    moved = dot.create(
        operands=operands,
        result_types=[operands[2].type],
        properties=dot.properties,
        attributes=dot.attributes,
    )
    rewriter.replace_with(dot, converted(rewriter, rewriter.add(moved), dot.d.type.encoding))

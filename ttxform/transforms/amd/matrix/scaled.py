"""`tt.dot_scaled` on the instructions that apply scales themselves, and on those that do not."""

from collections.abc import Callable
from itertools import product
from typing import Any

from ttxform.analysis.matrix_cores import choose_mfma
from ttxform.dialects import amdg, arith, tt, ttg
from ttxform.dialects.encodings import (
    AMDMfmaEncoding,
    AMDWmmaEncoding,
    DotOperandEncoding,
    LinearEncoding,
    MmaEncoding,
    SwizzledSharedEncoding,
    distributed_encoding,
    spread,
)
from ttxform.dialects.encodings.base import k_dim
from ttxform.dialects.encodings.inference import fp4_to_fp_result
from ttxform.dialects.history import release_of
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import TensorType, bf16, i8, is_float
from ttxform.linear import LinearLayout
from ttxform.releases import Lowering
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Target
from ttxform.transforms.amd.matrix.chains import role_of
from ttxform.transforms.amd.matrix.plain import Tensor, mfma_encoding, sizes_of, wmma_encoding
from ttxform.transforms.ttgir.scaled_dots import (
    compute_type,
    decompose_scaled_dot,
    repeat_along,
    scale_as_float,
    scaled_operand,
)

_NATIVE_FORMATS = ("e2m1", "e4m3", "e5m2")
_ELEMENTS_PER_SCALE = 32
_SCALE_OF_ONE = 127


def _mfma_scale_layout(encoding: AMDMfmaEncoding, index: int, dims: tuple[int, ...]) -> LinearLayout:
    """The layout of scales, [M or N, K / 32]: that of an operand with one element along K."""
    if index == 0:
        return encoding.operand_layout(0, 1, dims)
    return encoding.operand_layout(1, 1, dims[::-1]).transpose((1, 0))


def _wmma_scale_layout(encoding: AMDWmmaEncoding, index: int, dims: tuple[int, ...]) -> LinearLayout:
    """The layout of scales: a lane has all of its row, and a warp's upper half serves its next tile."""
    rows = dims[0] >> sum(1 for basis in encoding.cga if basis[index])
    covered = 16 * encoding.warps_per_cta[index]

    def row(value: int) -> tuple[int, int]:
        return value if value < rows else 0, 0

    along_k = [(0, 1 << bit if 1 << bit < dims[1] else 0) for bit in range(max(dims[1], 4).bit_length() - 1)]
    return LinearLayout.from_bases(
        dims,
        register=along_k + [(1 << bit, 0) for bit in range(covered.bit_length(), rows.bit_length() - 1)],
        lane=[row(value) for value in (1, 2, 4, 8, covered)],
        warp=[row(16 * basis[index]) for basis in encoding.cta_layout.bases("warp")],
        block=[(rows * basis[index], 0) for basis in encoding.cga],
    )


def _scale_load_width(scale: Tensor | None, layout: Callable[[tuple[int, ...]], LinearLayout]) -> int:
    """How many scales one load can bring, given the views that lie between it and the dot."""
    if scale is None or isinstance(scale.owner, arith.ConstantOp):
        return 4
    held, owner = layout(scale.type.dims), scale.owner
    while isinstance(owner, (tt.ReshapeOp, tt.TransOp, ttg.ConvertLayoutOp)):
        if isinstance(owner, tt.TransOp):
            held = held.transpose([owner.order.index(dim) for dim in range(held.rank)])
        held, owner = held.reshape(owner.src.type.dims), owner.src.owner
    if not isinstance(owner, tt.LoadOp):
        return 1
    width = 1
    while width < 4 and width in held.register:
        width *= 2
    return width


def _best_tiles(op: tt.DotScaledOp, encoding: AMDMfmaEncoding) -> AMDMfmaEncoding:
    def widths(candidate: AMDMfmaEncoding) -> int:
        return sum(
            _scale_load_width(scale, lambda dims, index=index: _mfma_scale_layout(candidate, index, dims))
            for index, scale in enumerate((op.a_scale, op.b_scale))
        )

    most = [
        min(2, max(1, size // tile // warps))
        for size, tile, warps in zip(sizes_of(op), encoding.instr_shape, encoding.warps_per_cta)
    ]
    choices = product(*(range(1, count + 1) for count in most))
    return max(
        (encoding.replace(tiles_per_warp=() if tiles == (1, 1) else tiles) for tiles in choices), key=widths
    )


def _native_operand(op: tt.DotScaledOp, rewriter: Rewriter, index: int, parent: MmaEncoding) -> Tensor:
    value, is_fp4 = (op.a, op.b)[index], (op.a_elem_type, op.b_elem_type)[index] == "e2m1"
    if is_fp4 and isinstance(parent, AMDWmmaEncoding):
        parent = parent.replace(instr_shape=(16, 16, 64))
    encoding = DotOperandEncoding(index, parent, 16)
    if (op.lhs_k_pack, op.rhs_k_pack)[index]:
        return converted(rewriter, value, encoding)
    # Pairs that are packed along M or N are repacked along K by a transposing read of shared memory.
    order, dims = ((0, 1), (1, 0))[index], value.type.dims
    swizzle = parent.operand_swizzle(16, False, dims[order[0]], 8)
    shared = SwizzledSharedEncoding(*swizzle, order, distributed_encoding(value.type).cga)
    buffer = rewriter.add(
        ttg.LocalAllocOp(value, type=ttg.MemDescType(value.type.element_type, dims, shared))
    )
    repacked = tuple(extent * 2 if dim == index else extent // 2 for dim, extent in enumerate(dims))
    return rewriter.add(
        amdg.LocalLoadPackedTransposedOp(buffer, type=TensorType(value.type.element_type, repacked, encoding))
    )


def _rewrite_natively(
    op: tt.DotScaledOp, rewriter: Rewriter, encoding: AMDMfmaEncoding | AMDWmmaEncoding
) -> None:
    c = converted(rewriter, op.c, encoding)
    a, b = (_native_operand(op, rewriter, index, encoding) for index in (0, 1))
    given = op.a_scale, op.b_scale
    scales: list[Tensor] = []
    for index, scale in enumerate(given) if any(given) or isinstance(encoding, AMDWmmaEncoding) else ():
        other: Tensor | None = scale or given[1 - index]
        groups = other.type.dims[-1] if other else max(1, sizes_of(op)[2] // _ELEMENTS_PER_SCALE)
        dims = (op.d.type.dims[index], groups)
        if isinstance(encoding, AMDMfmaEncoding):
            held = LinearEncoding(_mfma_scale_layout(encoding, index, dims))
        else:
            held = LinearEncoding(_wmma_scale_layout(encoding, index, dims))
        if scale is not None:
            scales.append(converted(rewriter, scale, held))
        else:
            element = other.type.element_type if other else i8
            scales.append(
                rewriter.constant(TensorType(element, dims, held), 1 if is_float(element) else _SCALE_OF_ONE)
            )
    formats: dict[str, Any] = {"a_elem_type": op.a_elem_type, "b_elem_type": op.b_elem_type}
    dot = tt.DotScaledOp(a, b, c, *scales, fastMath=op.fastMath, attributes=op.attributes, **formats)
    rewriter.replace_with(op, converted(rewriter, rewriter.add(dot), op.d.type.encoding))


def _is_microscale(op: tt.DotScaledOp, scale: Tensor) -> bool:
    """Whether it is one exponent for 32 elements, the only kind that CDNA's instructions take."""
    return scale.type.element_type == i8 and scale.type.dims[-1] * _ELEMENTS_PER_SCALE == sizes_of(op)[2]


def _upcast_operand(rewriter: Rewriter, op: tt.DotScaledOp, index: int) -> Tensor:
    """Widens and scales an operand in hardware, and then makes NaN where the scale is 0xFF."""
    value, kind = (op.a, op.b)[index], (op.a_elem_type, op.b_elem_type)[index]
    scale: Tensor | None = (op.a_scale, op.b_scale)[index]
    packed_along_k = (op.lhs_k_pack, op.rhs_k_pack)[index]
    holds_fp4 = kind == "e2m1" and packed_along_k
    holds_fp8 = kind in _NATIVE_FORMATS[1:] and is_float(value.type.element_type)
    if (
        scale is None
        or not _is_microscale(op, scale)
        or compute_type(op) != bf16
        or not (holds_fp4 or holds_fp8)
    ):
        return scaled_operand(rewriter, op, index)
    rank, threads = value.type.rank, threads_of(op)
    axis = k_dim(index, rank)
    order = (axis, *(dim for dim in reversed(range(rank)) if dim != axis))
    sizes = [4 if dim == axis else 1 for dim in range(rank)]
    encoding = spread(
        value.type.dims, sizes, order, threads.warps, threads.lanes, distributed_encoding(value.type).cga
    )
    value, dims = converted(rewriter, value, encoding), op.operand_dims()[index]
    wide = TensorType(bf16, dims, fp4_to_fp_result(encoding, dims, axis) if holds_fp4 else encoding)
    if index == 1:
        scale = rewriter.add(tt.TransOp(scale, order=(*range(rank - 2), rank - 1, rank - 2)))
    factors = repeat_along(rewriter, scale_as_float(rewriter, scale, bf16, fast_math=True), wide, axis)
    if holds_fp4:
        upcast = rewriter.add(amdg.ScaledUpcastFp4Op(value, factors, axis=axis, type=wide))
    else:
        upcast = rewriter.add(amdg.ScaledUpcastFp8Op(value, factors, type=wide))
    if op.fastMath:
        return upcast
    is_nan = rewriter.add(arith.CmpIOp(scale, rewriter.constant(scale.type, -1), predicate="eq"))
    is_nan = repeat_along(rewriter, is_nan, wide, axis)
    return rewriter.add(arith.SelectOp(is_nan, rewriter.constant(wide, float("nan")), upcast))


def rewrite_scaled_dot(op: tt.DotScaledOp, rewriter: Rewriter, target: Target, forced_size: int) -> None:
    native = op.d.type.rank == 2 and op.a_elem_type in _NATIVE_FORMATS and op.b_elem_type in _NATIVE_FORMATS
    upcasts = target.mfma_version >= 4 or release_of(op).has(Lowering.SCALED_UPCAST_BEFORE_CDNA4)
    if native and target.wmma_version == 3 and not target.is_strict:
        _rewrite_natively(op, rewriter, wmma_encoding(op, role_of(op), target, (16, 16, 128)))
    elif not (target.mfma_version and upcasts):
        decompose_scaled_dot(op, rewriter)
    elif (
        native
        and all(_is_microscale(op, scale) for scale in (op.a_scale, op.b_scale) if scale is not None)
        and threads_of(op).warps > 1
        and (found := choose_mfma("scaled", target, sizes_of(op), forced_size))
    ):
        _rewrite_natively(op, rewriter, _best_tiles(op, mfma_encoding(op, role_of(op), target, found)))
    else:
        decompose_scaled_dot(op, rewriter, _upcast_operand)

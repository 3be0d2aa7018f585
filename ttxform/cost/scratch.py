"""The shared memory that Triton's lowering of one op uses while it runs."""

from collections.abc import Sequence
from functools import singledispatch
from math import prod

from xdsl.ir import Attribute, Operation

from ttxform.cost.conversion import conversion
from ttxform.cost.staging import staging
from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import layout_of
from ttxform.dialects.encodings.inference import gather_is_warp_local
from ttxform.ir.traits import Atomic, SharedScratch
from ttxform.ir.types import TensorType, bit_width
from ttxform.linear import LinearLayout
from ttxform.releases import Release, Scratch
from ttxform.targets import Target

_BALLOT_BINS = 2


def element_bytes(type: Attribute) -> int:
    return -(-bit_width(type) // 8)


@singledispatch
def scratch_bytes(op: Operation, target: Target, release: Release) -> int:
    if op.has_trait(Atomic):
        return _atomic(op, target, release)
    return fixed.size if (fixed := op.get_trait(SharedScratch)) else 0


@scratch_bytes.register
def _conversion(op: ttg.ConvertLayoutOp, target: Target, release: Release) -> int:
    return conversion(op.src.type, op.result.type, op.force_warp_shuffle, target, release).scratch_bytes


@scratch_bytes.register
def _reduction(op: tt.ReduceOp, target: Target, release: Release) -> int:
    """The bytes through which the warps along the axis exchange their partial results."""
    layout, sizes = layout_of(op.srcs[0].type), [element_bytes(source.type) for source in op.srcs]
    if not release.has(Scratch.REDUCTION_BY_CONVERSION):
        warps = layout.counts("warp")[op.axis]
        alone = warps == 1 and layout.counts("block")[op.axis] == 1
        return 0 if alone else prod(layout.shape) // layout.shape[op.axis] * warps * sum(sizes)
    return max(
        (
            sum(size * _staged_elements(before, after, size, target, release) for size in sizes)
            for before, after in _exchanges(layout, op.axis)
        ),
        default=0,
    )


def _staged_elements(
    before: LinearLayout, after: LinearLayout, size: int, target: Target, release: Release
) -> int:
    return staging(before, after, 8 * size, target, release, matrix_instructions=False).bytes // size


def _exchanges(layout: LinearLayout, axis: int) -> list[tuple[LinearLayout, LinearLayout]]:
    """The conversions that bring the partial results of warps and CTAs into the lanes of one warp."""
    exchanges: list[tuple[LinearLayout, LinearLayout]] = []
    while (layout := _reduced_in_warps(layout, axis)).shape[axis] > 1:
        columns = {name: list(bases) for name, bases in layout.columns.items()}
        far = [
            (name, n)
            for name in ("warp", "block")
            for n, basis in enumerate(columns[name])
            if basis & layout.mask(axis)
        ]
        lanes, idle = columns["lane"], [n for n, basis in enumerate(layout.lane) if not basis]
        if len(far) > len(lanes):
            far = [place for place in far if place[0] == "warp"] or far
        for (name, n), lane in zip(far, idle if len(idle) >= len(far) else range(len(lanes))):
            lanes[lane], columns[name][n] = columns[name][n], lanes[lane]
        exchanges.append((layout, layout := layout.with_columns(**columns)))
    return exchanges


def _reduced_in_warps(layout: LinearLayout, axis: int) -> LinearLayout:
    """The layout of the partial results: the axis keeps one element for each warp and CTA along it."""
    far = [basis[axis] for name in ("warp", "block") for basis in layout.bases(name) if basis[axis]]

    def move(basis: Sequence[int]) -> list[int]:
        place = 1 << far.index(basis[axis]) if basis[axis] in far else 0
        return [*basis[:axis], place, *basis[axis + 1 :]]

    shape = [*layout.shape[:axis], 1 << len(far), *layout.shape[axis + 1 :]]
    return layout.map(shape, move).without_zero_registers()


@scratch_bytes.register
def _scan(op: tt.ScanOp, target: Target, release: Release) -> int:
    """One total for each stretch of the axis that a warp holds."""
    layout = layout_of(op.srcs[0].type)
    if layout.counts("warp")[op.axis] == 1:
        return 0
    stretch = layout.contiguity_per_thread[op.axis] * layout.counts("lane")[op.axis]
    return prod(layout.shape) // stretch * sum(element_bytes(source.type) for source in op.srcs)


@scratch_bytes.register
def _gather(op: tt.GatherOp, target: Target, release: Release) -> int:
    source = op.src.type
    if gather_is_warp_local(layout_of(source), layout_of(op.indices.type), op.axis):
        return 0
    return source.size * element_bytes(source)


@scratch_bytes.register
def _histogram(op: tt.HistogramOp, target: Target, release: Release) -> int:
    in_one_warp = release.has(Scratch.SHUFFLED_SMALL_RESULTS) and layout_of(op.src.type).size("warp") == 1
    if in_one_warp and op.result.type.size <= _BALLOT_BINS:
        return 0
    return max(op.result.type.size, target.warp_size) * element_bytes(op.result.type)


@scratch_bytes.register(tt.AtomicOp)
@scratch_bytes.register(tt.AtomicPollOp)
def _atomic(op: Operation, target: Target, release: Release) -> int:
    """The bytes through which the thread that performs an atomic tells others with the same element."""
    if not op.results or op.results[0].first_use is None:
        return 0
    if not isinstance(result := op.results[0].type, TensorType):
        return element_bytes(result)
    layout = layout_of(result)
    apart = ("warp", "block") if release.has(Scratch.SHUFFLED_SMALL_RESULTS) else layout.columns
    replicated = any(layout.replicating_bits(name) for name in apart)
    return prod(layout.shape_per_cta) * element_bytes(result) if replicated else 0

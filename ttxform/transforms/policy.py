"""The default policy: within which limits on its estimates a legal candidate is rewritten.

The limits were set by timing the kernels of docs/optimizations.md on an H100 and an H200, and no other
card. A comment gives the figures where one limit was timed alone, and else only its reason. Counts are
for one thread unless they say otherwise. An estimate that is unknown is within every limit.
"""

from math import inf, log2

from ttxform.cost.work import ROOMY_WORDS
from ttxform.targets import Target

Limits = dict[str, tuple[float, float]]
"""For each estimate, its least and greatest value. They are tested in this order."""

LEAST_SAVED_TIME = 0.045
"""By another layout for a tile. On an H200, kernels estimated at 0.04 mostly lost, and from 0.08 gained."""
MAX_COPIED_OPS = 600
"""By versioning. Compile time grows with each copy, and longer kernels gain little from cheaper accesses."""
_NONE = (0, 0)
_PAYS_FOR_A_COPY = (0.2, inf)  # a smaller share does not make up for the guard and the longer compile
_MERGING: Limits = {
    "fitting_group": (4, inf),
    "grid_share": (1, inf),  # of the least grid that passes the guard
}
_L2_PREFETCH: Limits = {
    "atomics": _NONE,  # they keep the L2 cache busy as it is
    "addresses": (0, 16),  # of one load; more take enough registers to lower the occupancy
    "used_share_of_sector": (1, inf),
}

LIMITS: dict[str, Limits] = {
    "legalize-tma": {"may_be_legal": _NONE},  # pointers are slower than a TMA copy that works
    "shrink-tiles": {},
    "recombine-divisions": {},
    "fold-by-range": {},
    "narrow-indices": {},
    "split-tiles": {"elements": (256, inf)},  # from here on ptxas spills the tile
    "merge-for-sectors": {**_MERGING, "overfetch": (2, inf), "saved_sectors": (0.5, inf)},
    # Of 102 kernels timed on an H200 in groups of 2 to 16, those within the limits on elements, bytes and
    # instructions gained up to 1.8x in groups of 4 and lost at most 6%. Most of the others lost.
    "merge-small-programs": {
        **_MERGING,
        "elements": (0, 4),
        "load_bytes": (0, 16),
        "instructions": (0, 140),
        "unpacks": _NONE,  # twice a vector's worth of neighbours needs a conversion: 0.77x on an H200
        "gathers": _NONE,  # there the sectors set the pace, not the latency
        "long_loops": _NONE,
    },
    "version-divisions": {"saved_instructions": _PAYS_FOR_A_COPY},
    # So many coalesced words keep memory as busy as vectors would, and the copy costs registers: 0.86x.
    "version-arguments": {"saved_accesses": _PAYS_FOR_A_COPY, "coalesced_words": (0, 31)},
    "version-some-arguments": {"loads_beside_dots": (1, inf), "copied_ops": (0, MAX_COPIED_OPS)},
    # In one wave the ragged program sets the time, and the faster ones take its bandwidth: 0.8x on an H200.
    "version-full-tiles": {"saved_accesses": _PAYS_FOR_A_COPY, "waves": (1, inf)},
    "invariant-divisions": {"divisions": (4, inf)},  # the reciprocal costs one real division
    "write-hints": {},
    "spread-gathers": {"gathered_less_wide_elements": (1, inf)},
    "scalar-bases": {},
    "assign-layouts": {},
    "layouts-for-atomics": {"dots": _NONE},  # with its accesses laid out anew, a matmul ran at 0.88x
    "regroup-softmax": {"seen_elsewhere": _NONE},
    "maximum-instruction": {},
    "widen-products": {},
    "lay-out-tiles": {"saved_time": (LEAST_SAVED_TIME, inf)},
    "asserted-ranges": {},
    "defer-assertions": {},
    "share-periods": {"instructions": (1, inf)},
    "align-rows": {"trips": (8, inf), "saved_accesses": (0.4, inf)},
    "defer-reductions": {"trips": (2, inf)},
    "amd-transpose-reads": {},
    "amd-swizzle-for-transposing": {},
    "amd-pad-lds": {},
    "early-stores": {"registers": (ROOMY_WORDS, inf)},
    # Matrix-vector products with packed weights gained up to 1.4x. The estimate counts a packed word for each
    # of its elements, so it may exceed the limit.
    "registers-for-unpacking": {"warps": (0, 4), "registers": (0, 192)},
    # One warp gained 1.26x. A loop of four warps in a large grid lost occupancy, and ran at 0.76x.
    "registers-for-recurrences": {"warps": (1, 1), "registers": (0, 128)},
    "batch-loads": {
        "crowded_and_short": _NONE,  # a row of any length is often a few tiles: 0.59x for a layer norm
        "unrolled_anyway": _NONE,  # a pair then only costs registers: 0.68x to 1.05x on an H200
        "may_end_within_a_batch": _NONE,
        "fitting_iterations": (2, inf),
    },
    "early-loads": {"registers_left": (0, inf), "same_in_all_programs": _NONE},
    "early-prefetch": _L2_PREFETCH | {"likely_cached": _NONE},
    "prefetch-loads": {
        # LLVM unrolls a shorter loop and starts its loads early, unless it holds a branch.
        "trips": (17, inf),
        "warps": (0, 8),  # larger programs hide the latency behind their own warps
        "misses_the_operands": _NONE,  # the branch still stops unrolling: 0.94x on an H200
        "only_adds_up": _NONE,
        "likely_cached": _NONE,
        **_L2_PREFETCH,
        "programs_per_sm": (1, inf),  # in the largest grid that gains
    },
    "fold-scales": {"saved_multiplications": (1, inf)},
    "skip-masks": {
        "elements": (16, inf),  # the test costs some ten instructions
        "trips": (4, inf),
        "masks_in_loop": (1, 1),  # one gained up to 6% on an H200; the four of a backward pass lost 4%
    },
    "longest-first": {},
    "specialize-warps": {
        # A specialized program has an SM to itself. With 512 cycles a trip four kernels ran at 0.66x to
        # 1.04x, as several plain programs share one.
        "tensor_core_cycles": (768, inf),
        "trips": (8, inf),
        "trips_of_four_warps": (24, inf),  # two such programs fit an SM: 0.99x at 16 trips, 1.11x at 32
        "tile_registers": (0, 216),
        "nothing_to_overlap": _NONE,  # one product for each program ran at 0.95x to 1.0x
        "unhidden_loads": _NONE,
        "repeated_elements": _NONE,
        "copies": (0, 24),  # two kernels with 32 ran at 0.91x and 1.0x
    },
    # Attention of 64 rows, through descriptors: 1.11x with three programs to an SM, 0.98x with two.
    "specialize-loads": {
        "warps": (4, 4),
        "is_one_product": _NONE,
        "tensor_core_cycles": (256, inf),
        "trips": (24, inf),
        "tile_registers": (0, 96),
        "unhidden_loads": _NONE,
        "copies": _NONE,
    },
    "specialize-marked-warps": {},
    "specialize-marked-loop": {},
    # Triton moves no load of such a loop, so a call with overlapping arguments may count on their order.
    "count-while-loops": {"writes": _NONE},
    # A matmul that skips half its tiles gains 1.20x, and one that skips seven in eight falls to 0.75x.
    "unbranch-loads": {"may_be_rare": _NONE},
    # An index that the pipeliner leaves in place costs no depth. Moving FlexAttention's cost 0.92x to 0.99x.
    "fetch-index": {"takes_no_stage": _NONE, "words": (0, 16)},
    # Operands in 8 and 16 narrow loads fell to 0.84x and 0.78x.
    "fetch-into-registers": {"fails_in_place": _NONE, "words": (0, 8), "instructions": (0, 4)},
    "share-fences": {"instructions": (4, inf)},
}

# The parameters that are proposed, and the defaults of the passes' options.
PIECE_ELEMENTS = 32
SPLIT_REGISTERS = 168
"""A group norm gained 7.1x where ptxas took so many, and 2.0x to 2.9x where it took 32."""
RESERVED_REGISTERS = 128
"""Leaves room for 16 warps on an SM."""
SMALL_GROUP = 4
LARGEST_MULTIPLE = 8
BATCH_ITERATIONS, BATCH_REGISTERS, BATCH_WORK = 8, 32, 2048
CROWDED_BATCH = 4, 16
"""Iterations, and registers for all of them. On an H200, 4 gained up to 1.6x, and 8 lost up to 26%."""
EARLY_REGISTERS = 16
PREFETCH_DISTANCE = 2
RING_SLOTS, TURNS = 4, 8
SPARE_REGISTERS = 40
"""Of a consumer. With too few, ptxas waits after every `wgmma`."""
CROWDED_REGISTERS = 184
"""Tiles that take more need the loader's registers, and leave none for rotation."""


def fitting_group(tile: int, threads: int) -> int:
    """The most programs to merge. Over 32 elements a thread or 8,192 a program, occupancy drops too far."""
    return min(8, min(32 * threads, 8192) // tile)


def is_long_loop(trips: int | None, warps: int, stores: bool) -> bool:
    """Whether the loop is batched anyway, or many warps share many trips. Merging then costs registers."""
    return (is_known_to_be_long(trips) and not stores) or (warps > 8 and (trips is None or trips > 4))


def is_known_to_be_long(most_trips: int | None) -> bool:
    """A bound in the thousands comes from the counter's type rather than from a constant."""
    return most_trips is not None and 8 <= most_trips < 4096


def waves(target: Target, programs: int, warps: int) -> float:
    """How often the grid fills the GPU, at full occupancy."""
    return programs * warps / (target.multiprocessors * target.multiprocessor.warps)


def may_fill(target: Target, programs: int | None, warps: int) -> bool:
    """Whether the grid may need more than half of the warps that the GPU holds."""
    return programs is None or waves(target, programs, warps) > 0.5


def is_crowded(target: Target, programs: int | None, warps: int) -> bool:
    """Whether more registers would cost occupancy: the program is large, and the grid may fill the GPU."""
    return warps > 4 and may_fill(target, programs, warps)


def busy_warps(target: Target) -> int:
    """The warps that must have work after merging: the power of two nearest to half of what the GPU holds."""
    return 1 << round(log2(target.multiprocessors * target.multiprocessor.warps / 2))


def prefetching_programs(target: Target, bytes_per_iteration: int) -> int:
    """The largest grid that gains from prefetching. A larger one keeps memory busy by itself."""
    return min(8192, target.saturating_bytes // bytes_per_iteration)

"""The Triton releases whose IR is read and written, and how they differ.

Each difference has a name and the span of releases that it holds in. Other modules ask
`release.has(Lowering.NEGATION)` and never compare numbers. `dialects/history.py` dates ops and their fields.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from ttxform.errors import TtxformError


class Release(IntEnum):
    V3_6 = 36
    V3_7 = 37
    V3_8 = 38
    V3_9 = 39

    def __str__(self) -> str:
        return f"{self // 10}.{self % 10}"

    def has(self, feature: Span) -> bool:
        return feature.oldest <= self <= feature.newest

    @staticmethod
    def parse(version: str) -> Release:
        """The release of a version such as `3.7` or `3.7.1`."""
        for release in Release:
            if version.split(".")[:2] == str(release).split("."):
                return release
        raise TtxformError(f"Triton {version} is not supported: ttxform knows {OLDEST} to {NEWEST}")


class Inexpressible(Exception):
    """Says what the release being written has no spelling for. The writer adds the op and its place."""


OLDEST = min(Release)
NEWEST = max(Release)


class Span(NamedTuple):
    """Some successive releases."""

    oldest: Release = OLDEST
    newest: Release = NEWEST

    @property
    def earlier(self) -> Span:
        """The releases before these."""
        return Span(OLDEST, Release(self.oldest - 1))


ALWAYS = Span()
SINCE_3_7, SINCE_3_8, SINCE_3_9 = Span(Release.V3_7), Span(Release.V3_8), Span(Release.V3_9)
ONLY_3_6, UP_TO_3_7, UP_TO_3_8 = SINCE_3_7.earlier, SINCE_3_8.earlier, SINCE_3_9.earlier
ONLY_3_7, ONLY_3_8 = Span(Release.V3_7, Release.V3_7), Span(Release.V3_8, Release.V3_8)


class Spelling:
    """How the text is written. `docs/releases.md` shows each beside what came before it."""

    BARRIER_SPACES = SINCE_3_7
    CAPTURES_ON_PARTITIONS = SINCE_3_7
    WMMA_CTA_LAYOUT = SINCE_3_7
    BLOCK_POINTERS = UP_TO_3_7
    BARE_DESCRIPTOR_SHAPE = SINCE_3_8
    TENSOR_MEMORY_CGA = SINCE_3_8
    RANK_IMPLIED_BY_CGA = SINCE_3_8
    CACHE_POLICY = SINCE_3_9
    NAMED_ADDRESS_SPACES = SINCE_3_9
    NAMED_SCHEDULING_MASKS = SINCE_3_9
    BUFFER_BASE_TYPE = SINCE_3_9
    SUBSLICE_OFFSET = SINCE_3_9


class Lowering:
    """What a release's verifier, lowering and launcher take."""

    NEGATION = SINCE_3_8
    """`arith.negf`, which earlier releases read but cannot compile."""
    SHARED_DESCRIPTORS = SINCE_3_9
    """ptxas 12.8 miscompiles two loops whose `wgmma` reads one slot. 3.8's 12.9 is not trusted."""
    INVARIANT_REGISTER_OPERANDS = SINCE_3_9
    """ptxas 12, which sm_90 has up to 3.8, can overwrite a `wgmma`'s A that a loop holds in registers."""
    RELAXED_LAYOUT_RULES = SINCE_3_9
    """A broadcast may change its encoding, and registers that reach past a tensor do not count."""
    CHECKED_TMA_HINTS = SINCE_3_9
    """Cache hints that a TMA copy has no use for are refused, not ignored."""
    F64_MMA_8X8 = SINCE_3_8
    """Earlier releases take f64 in tiles of 16x8x16. They accept a layout for 8x8 and lower it wrongly."""
    BARRIER_PER_CTA = SINCE_3_7
    """An mbarrier has an element for each CTA of the cluster. Before, it had one in all."""
    TF32_DESCRIPTOR_FLAG = SINCE_3_7
    """Where descriptors become pointers, the launcher also passes whether f32 is rounded to tf32."""
    N_OF_8 = SINCE_3_8
    """`wgmma` and `tcgen05.mma` on a tile of 8 columns. Earlier releases start at 16."""
    F64_MMA_ON_BLACKWELL = SINCE_3_8
    TCGEN05_ON_SM_110 = SINCE_3_7
    WMMA_BEYOND_K = SINCE_3_7
    """An instruction may be deeper than the operands."""
    WMMA_BEYOND_M_AND_N = SINCE_3_8
    """An instruction may be larger than the result."""
    GFX1250_WMMA = SINCE_3_7
    GFX1250_F32_WMMA = SINCE_3_8
    PADDED_FP4_COORDINATES = SINCE_3_7
    """A TMA load of padded fp4 takes its inner coordinate in bytes. Before, it took it in fp4 values."""
    INTEGER_TCGEN05 = SINCE_3_8
    CHECKED_TCGEN05 = SINCE_3_9
    """The buffers of an MMA or a `tmem_copy` must agree in their shapes and CTAs."""
    BYTES_IN_TENSOR_MEMORY = SINCE_3_8
    """An MMA may read an 8-bit left operand from there."""
    SUBSLICE_KEEPS_ENCODING = SINCE_3_8
    """Before, a slice of tensor memory has a blockN no wider than itself."""
    BUFFER_EXCHANGE = SINCE_3_9
    """Earlier releases lower an exchange on an AMD buffer to an intrinsic that LLVM does not have."""
    SCALED_UPCAST_BEFORE_CDNA4 = SINCE_3_8
    """Earlier releases lower `amdg.scaled_upcast_*` only to gfx950's instructions."""
    CONSECUTIVE_UPCAST_ON_CDNA4 = SINCE_3_9
    """gfx950's scaled upcast of fp4 is refused unless each 8 registers hold consecutive elements."""
    FP8_SCALE_PER_ELEMENT_ON_CDNA3 = SINCE_3_9
    """Before, as on gfx950, each 4 registers of a scaled upcast get the first one's scale."""
    FP4_TO_BF16_ON_CDNA3 = SINCE_3_7
    """3.6 stops on an assertion at such a `ttg.fp4_to_fp`."""
    GFX11_BUFFER_ATOMICS = SINCE_3_9
    POSITIONED_DESCRIPTORS = SINCE_3_8
    """On gfx1250 a descriptor has an encoding, and holds the position and the predicate of a copy."""
    LDS_FENCES = SINCE_3_8
    """Ping-pong completes LDS accesses with `llvm.fence`. Before, it waited on the hardware's counter."""
    AMD_WAITS_FROM_TOKENS = UP_TO_3_7
    """The count of an `async_wait` that has tokens is ignored, and worked out from them."""
    WARP_GROUP_LOCAL_WAITS = SINCE_3_9
    """A wait for `wgmma` can do without the barrier that makes it hold for the other warp groups."""
    BARRIERS_AT_ATOMICS = SINCE_3_9
    """An atomic that releases has a barrier before it, and one that acquires a barrier after it."""


class Scratch:
    """How much shared memory a release's lowering takes for an op."""

    REDUCTION_BY_CONVERSION = SINCE_3_8
    """Warps exchange the partial results of a reduction as a layout conversion would."""
    AMD_BANKS = SINCE_3_8
    """Conversions on AMD are swizzled for the target's banks, not for NVIDIA's."""
    SHUFFLE_FROM_WARP_COPIES = SINCE_3_9
    """A conversion shuffles where warps that held copies each take a part of what their lanes held."""
    SHUFFLED_SMALL_RESULTS = SINCE_3_9
    """What an atomic or a tiny histogram gives needs no shared memory to spread within a warp."""


class Pipeline:
    """Which of its passes a release runs, and with which defaults."""

    FIRST_DIMENSION_WINS_TIES = ONLY_3_6
    """In coalescing, between dimensions that are equally contiguous."""
    # NVIDIA
    PREFETCH_BEYOND_AMPERE = UP_TO_3_7
    PREFETCH_PAST_WAITS = SINCE_3_8
    """Before, `prefetch` takes no load that has a token, and so no loop that was pipelined."""
    TMEM_LOAD_REDUCE = SINCE_3_8
    TMEM_ALLOC_SINKING = SINCE_3_8
    """It came with the lowering that orders the accesses to buffers which share columns."""
    CGA_ASSIGNMENT = SINCE_3_9
    """It takes the place of `plan-cta`, and brings the passes for CTA locality and two-CTA dots."""
    CLUSTER_LAUNCH_CONTROL = SINCE_3_9
    MBARRIER_HOISTING = SINCE_3_9
    # AMD
    SCHEDULE_HINTS = UP_TO_3_7
    """Later releases accept the option `schedule_hint` and ignore it."""
    PINGPONG_UNDER_VARYING_MASKS = UP_TO_3_7
    PADDED_WMMA_RINGS = SINCE_3_8
    TDM_COPIES = SINCE_3_7
    TDM_OVERLAP = SINCE_3_9
    """The pipeliner leaves descriptor stores in flight, and with three stages reads LDS a trip early."""
    PROLOGUE_LOAD_HOISTING = SINCE_3_7
    """It takes the place of AMD's `reorder-instructions`."""
    CONVERSION_SINKING = SINCE_3_7
    IF_COMBINING = SINCE_3_7
    ASYNC_COPY_BY_DEFAULT = SINCE_3_8
    RDNA_IN_THREAD_TRANSPOSE = SINCE_3_8
    TDM_ENCODINGS = SINCE_3_8
    WARP_PIPELINES = SINCE_3_7
    GLUON_UNROLLING = SINCE_3_8
    BUFFER_POINTER_STEPS = SINCE_3_8

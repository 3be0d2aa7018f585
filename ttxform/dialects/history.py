"""Which Triton releases have which op, field and attribute. What is not listed is in all of them.

Ops are held as the newest release has them, plus the fields that it dropped. An op whose spelling
changed converts with its own `modernize`, `name_in` and `properties_in`.
"""

from typing import NamedTuple

from xdsl.ir import Operation

from ttxform.releases import NEWEST, OLDEST, Release


class Span(NamedTuple):
    oldest: Release = OLDEST
    newest: Release = NEWEST

    def has(self, release: Release) -> bool:
        return self.oldest <= release <= self.newest


ALWAYS = Span()
_SINCE_3_7, _SINCE_3_8, _SINCE_3_9 = Span(Release.V3_7), Span(Release.V3_8), Span(Release.V3_9)
_ONLY_3_6, _UP_TO_3_7, _UP_TO_3_8 = (
    Span(OLDEST, last) for last in (Release.V3_6, Release.V3_7, Release.V3_8)
)
_ONLY_3_7, _ONLY_3_8 = Span(Release.V3_7, Release.V3_7), Span(Release.V3_8, Release.V3_8)

_NAMES_BY_SPAN = {
    _ONLY_3_6: "ttg.local_barrier",
    _UP_TO_3_7: """tt.make_tensor_ptr tt.advance amdg.upcast_mxfp amdg.instruction_sched_hint
        #amdg.SchedHintVariant""",
    _UP_TO_3_8: """ttng.cluster_arrive ttng.cluster_wait amdg.memory_counter_wait
        amdg.local_load_packed_tranposed""",
    _SINCE_3_7: """ttg.barrier ttg.local_gather ttg.local_scatter ttg.warp_id
        ttng.fence_mbarrier_init_release_cluster !ttng.tensordesc_im2col amdg.async_copy_local_to_global
        amdg.async_tdm_gather amdg.async_tdm_scatter amdg.async_tdm_intrinsic_wait amdg.tdm_prefetch
        amdg.cluster_barrier_arrive amdg.cluster_barrier_wait""",
    _SINCE_3_8: """ttg.local_atomic_scatter_rmw #ttg.generic_linear #ttg.partitioned_shared
        ttng.async_shared_store ttng.cluster_barrier ttng.packed_arith ttng.clc_try_cancel
        ttng.clc_load_result ttng.clc_is_canceled ttng.clc_get_program_id amdg.update_tensor_descriptor""",
    _SINCE_3_9: """tt.approx_divf tt.atomic_load tt.atomic_store tt.atomic_poll tt.grid_dependency_wait
        tt.grid_dependency_launch_dependents #tt.cache_policy ttg.inline_asm ttng.tmem_wait
        ttng.clc_try_cancel_sync #ttng.cache_policy amdg.async_tdm_fused_copy_global_to_local
        amdg.scaled_downcast_fp4 amdg.scaled_downcast_fp8 amdg.local_load_packed_transposed""",
}
NAME_SPANS = {name: span for span, names in _NAMES_BY_SPAN.items() for name in names.split()}
"""For ops, types and attributes, by the name that they are written with."""

REMEDIES = dict.fromkeys(("tt.make_tensor_ptr", "tt.advance"), "--triton-rewrite-tensor-pointer replaces it")

RENAMED_OPS = {
    "ttg.local_barrier": "ttg.barrier",
    "amdg.local_load_packed_tranposed": "amdg.local_load_packed_transposed",
}

_ROUNDING = {"roundingmode": _SINCE_3_8}
FIELD_SPANS: dict[str, dict[str, Span]] = {
    "arith.addf": _ROUNDING,
    "arith.subf": _ROUNDING,
    "arith.mulf": _ROUNDING,
    "arith.divf": _ROUNDING,
    "arith.divsi": {"isExact": _SINCE_3_7},
    "arith.divui": {"isExact": _SINCE_3_7},
    "arith.shrsi": {"isExact": _SINCE_3_7},
    "arith.shrui": {"isExact": _SINCE_3_7},
    "arith.extui": {"nonNeg": _SINCE_3_8},
    "arith.uitofp": {"nonNeg": _SINCE_3_8},
    "arith.index_castui": {"nonNeg": _SINCE_3_8},
    "gpu.barrier": {"address_spaces": _SINCE_3_7, "scope": _SINCE_3_8},
    "tt.load": {"boundaryCheck": _UP_TO_3_7, "padding": _UP_TO_3_7},
    "tt.store": {"boundaryCheck": _UP_TO_3_7, "ignore_cta": _SINCE_3_8},
    "ttg.convert_layout": {"force_warp_shuffle": _SINCE_3_9},
    "ttg.global_scratch_alloc": {
        "backend": _ONLY_3_7,
        "third_party_allocation": _SINCE_3_8,
        "shared_cluster_state": _SINCE_3_8,
    },
    "ttng.arrive_barrier": {"ctaMask": _ONLY_3_8, "fromCTA": _SINCE_3_9, "multicastCTA": _SINCE_3_9},
    "ttng.barrier_expect": {"fromCTA": _SINCE_3_9},
    "ttng.warp_group_dot_wait": {"warpGroupLocal": _SINCE_3_9},
    "ttng.async_tma_copy_global_to_local": {"offsets": _SINCE_3_7, "multicast": _SINCE_3_7},
    "ttng.async_tma_copy_local_to_global": {"cachePolicy": _SINCE_3_9},
    "ttng.async_tma_gather": {"multicast": _SINCE_3_8, "cachePolicy": _SINCE_3_9},
    "ttng.async_tma_scatter": {"cachePolicy": _SINCE_3_9},
    "ttng.async_tma_store_wait": {"read_only": _SINCE_3_8},
    "ttng.tc_gen5_commit": {"two_ctas": _ONLY_3_6, "descs": _SINCE_3_7},
    "ttng.tc_gen5_mma": {"multicast": _SINCE_3_7, "is_unsigned": _SINCE_3_8},
    "ttng.tc_gen5_mma_scaled": {"two_ctas": _SINCE_3_8, "multicast": _SINCE_3_8},
    "ttng.tmem_copy": {"barrier": _UP_TO_3_7},
    "ttng.tmem_load": dict.fromkeys(("red", "redOp", "abs", "NaN"), _SINCE_3_7),
    "ttng.tmem_subslice": {"dim": _SINCE_3_9},
    "amdg.buffer_load": {"contiguity": _SINCE_3_7},
    "amdg.buffer_store": {"contiguity": _SINCE_3_7},
    "amdg.async_tdm_copy_global_to_local": {
        "indices": _UP_TO_3_7,
        "pred": _UP_TO_3_7,
        "cache": _SINCE_3_8,
        "warp_used_hint": _SINCE_3_8,
    },
    "amdg.async_tdm_copy_local_to_global": {
        "indices": _UP_TO_3_7,
        "barrier": _SINCE_3_7,
        "cache": _SINCE_3_8,
        "token": _SINCE_3_9,
    },
    "amdg.async_tdm_gather": {"src_col_offset": _UP_TO_3_7},
    "amdg.async_tdm_scatter": {"dst_col_offset": _UP_TO_3_7},
    "amdg.masked_load": {"isVolatile": _SINCE_3_9},
}
"""For operands, results and properties, by the op's name."""

ONCE_REQUIRED_OPERANDS = ("indices", "pred", "src_col_offset", "dst_col_offset")
"""Of the operands above, those that the releases which have them cannot do without."""


def release_of(op: Operation) -> Release:
    """The release that the module around `op` is meant for."""
    return getattr(op.get_toplevel_object(), "release", NEWEST)


def is_available(name: str, at: Operation) -> bool:
    """Whether a pass may make the op `name` in the module around `at`, given its release."""
    return NAME_SPANS.get(name, ALWAYS).has(release_of(at))


DISPENSABLE_PROPERTIES = ("contiguity", "read_only")
"""Of the properties above, those that older releases infer or imply, and so are written without."""

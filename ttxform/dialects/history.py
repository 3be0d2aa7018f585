"""Which Triton releases have which op, field and attribute. What is not listed is in all of them.

Ops are held as the newest release has them, plus the fields that it dropped. An op whose spelling
changed converts with its own `modernize`, `name_in` and `properties_in`.
"""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ttxform.ir.constants import IntArray
from ttxform.ir.fields import OPERAND_SEGMENTS, RESULT_SEGMENTS, Arity, ValueField
from ttxform.ir.op import Op
from ttxform.releases import (
    ALWAYS,
    NEWEST,
    OLDEST,
    ONLY_3_6,
    ONLY_3_7,
    ONLY_3_8,
    SINCE_3_7,
    SINCE_3_8,
    SINCE_3_9,
    UP_TO_3_7,
    UP_TO_3_8,
    Release,
    Span,
)

_NAMES_BY_SPAN = {
    ONLY_3_6: "ttg.local_barrier",
    UP_TO_3_7: """tt.make_tensor_ptr tt.advance amdg.upcast_mxfp amdg.instruction_sched_hint
        #amdg.SchedHintVariant""",
    UP_TO_3_8: """ttng.cluster_arrive ttng.cluster_wait amdg.memory_counter_wait
        amdg.local_load_packed_tranposed""",
    SINCE_3_7: """ttg.barrier ttg.local_gather ttg.local_scatter ttg.warp_id
        ttng.fence_mbarrier_init_release_cluster !ttng.tensordesc_im2col amdg.async_copy_local_to_global
        amdg.async_tdm_gather amdg.async_tdm_scatter amdg.async_tdm_intrinsic_wait amdg.tdm_prefetch
        amdg.cluster_barrier_arrive amdg.cluster_barrier_wait""",
    SINCE_3_8: """ttg.local_atomic_scatter_rmw #ttg.generic_linear #ttg.partitioned_shared
        ttng.async_shared_store ttng.cluster_barrier ttng.packed_arith ttng.clc_try_cancel
        ttng.clc_load_result ttng.clc_is_canceled ttng.clc_get_program_id amdg.update_tensor_descriptor""",
    SINCE_3_9: """proton.allocate_event proton.event
        tt.approx_divf tt.atomic_load tt.atomic_store tt.atomic_poll tt.grid_dependency_wait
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

_ROUNDING = {"roundingmode": SINCE_3_8}
FIELD_SPANS: dict[str, dict[str, Span]] = {
    "arith.addf": _ROUNDING,
    "arith.subf": _ROUNDING,
    "arith.mulf": _ROUNDING,
    "arith.divf": _ROUNDING,
    "arith.divsi": {"isExact": SINCE_3_7},
    "arith.divui": {"isExact": SINCE_3_7},
    "arith.shrsi": {"isExact": SINCE_3_7},
    "arith.shrui": {"isExact": SINCE_3_7},
    "arith.extui": {"nonNeg": SINCE_3_8},
    "arith.uitofp": {"nonNeg": SINCE_3_8},
    "arith.index_castui": {"nonNeg": SINCE_3_8},
    "gpu.barrier": {"address_spaces": SINCE_3_7, "scope": SINCE_3_8},
    "tt.load": {"boundaryCheck": UP_TO_3_7, "padding": UP_TO_3_7},
    "tt.store": {"boundaryCheck": UP_TO_3_7, "ignore_cta": SINCE_3_8},
    "ttg.convert_layout": {"force_warp_shuffle": SINCE_3_9},
    "ttg.global_scratch_alloc": {
        "backend": ONLY_3_7,
        "third_party_allocation": SINCE_3_8,
        "shared_cluster_state": SINCE_3_8,
    },
    "ttng.arrive_barrier": {"ctaMask": ONLY_3_8, "fromCTA": SINCE_3_9, "multicastCTA": SINCE_3_9},
    "ttng.barrier_expect": {"fromCTA": SINCE_3_9},
    "ttng.warp_group_dot_wait": {"warpGroupLocal": SINCE_3_9},
    "ttng.async_tma_copy_global_to_local": {"offsets": SINCE_3_7, "multicast": SINCE_3_7},
    "ttng.async_tma_copy_local_to_global": {"cachePolicy": SINCE_3_9},
    "ttng.async_tma_gather": {"multicast": SINCE_3_8, "cachePolicy": SINCE_3_9},
    "ttng.async_tma_scatter": {"cachePolicy": SINCE_3_9},
    "ttng.async_tma_store_wait": {"read_only": SINCE_3_8},
    "ttng.tc_gen5_commit": {"two_ctas": ONLY_3_6, "descs": SINCE_3_7},
    "ttng.tc_gen5_mma": {"multicast": SINCE_3_7, "is_unsigned": SINCE_3_8},
    "ttng.tc_gen5_mma_scaled": {"two_ctas": SINCE_3_8, "multicast": SINCE_3_8},
    "ttng.tmem_copy": {"barrier": UP_TO_3_7},
    "ttng.tmem_load": dict.fromkeys(("red", "redOp", "abs", "NaN"), SINCE_3_7),
    "ttng.tmem_subslice": {"dim": SINCE_3_9},
    "amdg.buffer_load": {"contiguity": SINCE_3_7},
    "amdg.buffer_store": {"contiguity": SINCE_3_7},
    "amdg.async_tdm_copy_global_to_local": {
        "indices": UP_TO_3_7,
        "pred": UP_TO_3_7,
        "cache": SINCE_3_8,
        "warp_used_hint": SINCE_3_8,
    },
    "amdg.async_tdm_copy_local_to_global": {
        "indices": UP_TO_3_7,
        "barrier": SINCE_3_7,
        "cache": SINCE_3_8,
        "token": SINCE_3_9,
    },
    "amdg.async_tdm_gather": {"src_col_offset": UP_TO_3_7},
    "amdg.async_tdm_scatter": {"dst_col_offset": UP_TO_3_7},
    "amdg.masked_load": {"isVolatile": SINCE_3_9},
}
"""For operands, results and properties, by the op's name."""

ONCE_REQUIRED_OPERANDS = ("indices", "pred", "src_col_offset", "dst_col_offset")
"""Of the operands above, those that the releases which have them cannot do without."""


def release_of(op: Operation) -> Release:
    """The release that the module around `op` is meant for."""
    return getattr(op.get_toplevel_object(), "release", NEWEST)


def may_lack(feature: Span, op: Operation) -> bool:
    """Whether the module around `op` may be from, or is meant for, a release before `feature`."""
    return not min(getattr(op.get_toplevel_object(), "oldest_release", OLDEST), release_of(op)).has(feature)


def is_available(name: str, at: Operation) -> bool:
    """Whether a pass may make the op `name` in the module around `at`, given its release."""
    return release_of(at).has(NAME_SPANS.get(name, ALWAYS))


DISPENSABLE_PROPERTIES = ("contiguity", "read_only")
"""Of the properties above, those that older releases infer or imply, and so are written without."""


def _groups_by_type(fields: Sequence[ValueField], values: Sequence[SSAValue]) -> IntArray:
    sizes, start = [], 0
    for field in fields:
        end = start + (field.arity is Arity.ONE)
        last = min(len(values), len(values) if field.arity is Arity.MANY else start + 1)
        while end < last and field.constraint.allows(values[end].type):
            end += 1
        sizes.append(end - start)
        start = end
    return IntArray(tuple(sizes))


def restore_groups(op: Op) -> None:
    """Regroups the values of another release's generic form, whose types tell which is which."""
    spans = FIELD_SPANS.get(op.name, {})
    if "token" in spans and not op.results:
        op.set_result_types(op.infer_types() or ())
    for key, sized, fields, values in (
        (OPERAND_SEGMENTS, op.sized_operands, op.operand_fields, op.operands),
        (RESULT_SEGMENTS, op.sized_results, op.result_fields, op.results),
    ):
        stated = op.properties.get(key)
        complete = isinstance(stated, IntArray) and len(stated.values) == len(fields)
        if sized and not complete and any(field.name in spans for field in fields):
            op.properties[key] = _groups_by_type(fields, values)

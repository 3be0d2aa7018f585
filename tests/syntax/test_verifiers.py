"""Each line is invalid, for Triton too, and the error must give the reason and point at the line."""

# ruff: noqa: E501
import pytest
from syntax.snippets import in_function

from ttxform.errors import TtxformError
from ttxform.syntax.parse import parse_module

PLAIN = """
arith.addi %f, %f : f32 => needs integer or index
arith.extsi %l : i64 to i32 => arith.extsi
%x = arith.addi %x, %i : i32 => does not dominate
scf.if %c -> i32 { scf.yield %f : f32 } else { scf.yield %i : i32 } => (f32)
scf.for %n = %i to %i step %i iter_args(%x = %f) -> f32 : i32 { scf.yield %n : i32 } => (i32)
scf.yield => must be the last op
tt.call @nowhere() : () -> () => does not define
tt.get_program_id x {"ttg.num-warps" = 4 : i32} : i32 => belongs on the module
tt.int_to_ptr %l : i64 -> !tt.ptr<!tt.ptr<f32>> => integers or floats
tt.splat %f : f32 -> tensor<48xf32> => powers of two
tt.splat %f : f32 -> tensor<2048x1024xf32> => at most 1,048,576
tt.make_range {start = 0 : i32, end = 16 : i32} : $vec => gives 16 elements
tt.broadcast %mat : $mat -> tensor<64x32xf32> => only extents of 1 grow
tt.bitcast %f : f32 -> f16 => cannot cast 32 bits to 16
tt.fp_to_fp %f : f32 -> f16 => rounding mode
tt.store %ptrs, %vec : $ptrs => tt.store
tt.load %p {cachePolicy = #tt.cache_policy<cache_modifier = wb, eviction_policy = evict_normal>} : $p => cannot load with the cache modifier 'wb'
tt.load %p {cachePolicy = 1} : $p => needs a cache policy
tt.load %p {cachePolicy = #ttng.cache_policy<l2_primary = evict_last>} : $p => l2_secondary
tt.atomic_load release, gpu, %p : ($p) -> f32 => is acquire or relaxed
tt.atomic_store acquire, gpu, %p, %f : $p => is release or relaxed
tt.dot %v, %v, %v : $v * $v -> $v => #ttg.dot_op encoding
tt.dot %v, %mat, %v : $v * $mat -> $v => an encoding on all
tt.dot_scaled %mat scale %mat, %mat, %mat lhs = bf16 rhs = bf16 {fastMath = false} : $mat, $mat * $mat -> $mat => each 16 or 32 elements of A
tt.descriptor_load %td[%i, %i] : $td -> tensor<32xf32> => a block has 1024
tt.descriptor_gather %td[%vec, %i] : ($td, $vec, i32) -> $mat => a block of one row
gluon.set_auto_layout %v : $v -> $v => needs a source with #gluon.auto_encoding
ttg.convert_layout %v : $v -> $h => one element type
ttg.convert_layout %v {force_warp_shuffle} : $v -> tensor<32x32xf32, #rows> => between warps
ub.poison : !ttg.memdesc<24x32xf32, #s, #smem> => powers of two
ub.poison : !ttg.memdesc<32xf32, #s, #smem> => its rank must be
ub.poison : !ttg.memdesc<32x32xi1, #s, #smem> => whole bytes
ub.poison : !ttg.memdesc<32x32xf32, #b, #smem> => no encoding of shared or tensor memory
ub.poison : !ttg.memdesc<32x32xf32, #s, #tmem> => needs #ttg.shared_memory
ub.poison : !ttg.memdesc<32x32xf32, #s, #smem, 16x32> => does not fit in an allocation
ub.poison : !ttg.memdesc<32x16xf16, #nh, #smem> => rows at least that long
ub.poison : !ttg.memdesc<64x128xf32, #tm, #tmem> => at least 128 rows
ttg.local_alloc : () -> $fixed => needs a mutable result
ttg.local_alloc %h : ($h) -> $md => one shape and element type
ttg.local_store %v, %fixed : $v -> $fixed => not mutable
ttg.local_load %ring : $ring -> $v => not a ring
ttg.local_gather %md[%off] {axis = 2 : i32} : $md, $off -> $v => has no axis 2
ttg.async_copy_global_to_local %ps, %md other %h : $ps -> $md => as 'other'
ttg.memdesc_index %ring[%i] : $ring -> !ttg.memdesc<16x32xf32, #s, #smem, mutable> => gives the shape [32, 32]
ttg.memdesc_subslice %md[8, 0] : $md -> !ttg.memdesc<16x32xf32, #s, #smem, mutable, 32x32> => a multiple of 16
ttg.memdesc_subslice %md[32, 0] : $md -> !ttg.memdesc<16x32xf32, #s, #smem, mutable, 32x32> => reaches outside
ttg.memdesc_subslice %nm[0, 0] : $nm -> !ttg.memdesc<4x32xf32, #nv, #smem, mutable, 32x32> => pattern of a swizzle
ttg.memdesc_trans %md {order = array<i32: 1, 0>} : $md -> $md => order = [0, 1]
ttg.memdesc_reinterpret %md : $md -> $ring => needs 12288 bytes, but its source has only 4096
ttg.memdesc_reinterpret %md : $md -> $fixed => mutable
ttg.warp_specialize() default { ttg.warp_yield } partition0() num_warps(3) { ttg.warp_return } : () -> () => a power of two of warps
ttg.warp_specialize() default { ttg.warp_yield } partition0() num_warps(1) { tt.assert %c, "" : i1 ttg.warp_return } : () -> () => outside its function
ttng.init_barrier %md, 1 : $md => at most one i64 for each CTA
ttng.init_barrier %bar, 0 : $bar => at least 1
ttng.arrive_barrier %bar, 1 {multicastCTA = 1 : i32} : $bar => cannot multicast
ttng.barrier_expect %bar, 8 {fromCTA = 1 : i32}, %c : $bar => fromCTA between 0 and 0
ttng.cluster_barrier => two CTAs or more
ttng.clc_load_result %bar : $bar -> i128 => two i64
ttng.async_tma_copy_local_to_global %td[%i, %i] %md : $td, $md => #ttg.nvmma_shared
ttng.async_tma_copy_local_to_global %nd[%i] %nm : $nd, $nm => one coordinate for each of 2
ttng.async_tma_copy_global_to_local %nd[%i, %i] %nm, %bar, %c {multicast} : $nd, $bar -> $nm => can multicast only
ttng.async_tma_reduce xor, %nd[%i, %i] %nm : $nd, $nm => has no 'xor' for f32
ttng.warp_group_dot %half, %half, %acc : $half * $half -> $acc => version 3
ttng.warp_group_dot %fp8, %fp8, %wg : $fp8 * $fp8 -> $wg => maxNumImpreciseAcc
ttng.tc_gen5_mma %half, %fp8, %tm, %c, %c : $half, $fp8, $tm => has no instruction for f16 by f8E4M3FN
ttng.tc_gen5_mma %half, %half, %tm, %c, %c, %bar[%c] : $half, $half, $tm, $bar => only with 'is_async'
ttng.tmem_load %tm : $tm -> tensor<128x128xf32, #b> => has no instruction that moves
ttng.tc_gen5_mma_scaled %fp8, %fp8, %tm, %sc, %sc, %c, %c lhs = e2m1 rhs = e4m3 : $fp8, $fp8, $tm, $sc, $sc => cannot multiply [128, 256] by [128, 128]
ttg.convert_layout %v : $v -> tensor<32x32xf32, #smem> => a memory space is no layout
ttng.tmem_load %sc : $sc -> tensor<128x4xi8, #ttg.linear<{register = [[0, 1], [0, 2], [32, 0], [64, 0]], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], warp = [[0, 0], [0, 0]], block = []}>> => cannot load scales
ttng.tmem_load %packed : $packed -> tensor<128x4xf16, #ttg.linear<{register = [[0, 2], [0, 1]], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], warp = [[32, 0], [64, 0]], block = []}>> => has no instruction that moves
ttng.tc_gen5_mma %half, %half, %halves, %c, %c : $half, $half, $halves => needs colStride = 2
ttng.tc_gen5_mma_scaled %fp8, %fp8, %short, %sc, %sc, %c, %c lhs = e4m3 rhs = e4m3 : $fp8, $fp8, $short, $sc, $sc => blockM = 128
ttng.tmem_load %tm {abs = true} : $tm -> $acc => only in a reduction
ttng.tmem_subslice %tm {offset = 96 : i32} : $tm -> !ttg.memdesc<128x64xf32, #tm, #tmem, mutable, 128x128> => reaches outside
ttng.packed_arith min %v, %v : ($v, $v) -> $v => has no instruction for min(f32, f32)
amdg.buffer_load %p[%off] : $p -> $h => as 'result'
amdg.extract_slice %v [0, 8] : $v to $v => reaches outside
amdg.concat %v : $v -> tensor<64x32xf32, #b> => needs 2 sources
amdg.concat %v : $v -> tensor<32x32xf32, #rows> => same lane and warp bases
amdg.update_tensor_descriptor %td add_offsets = [%i] : $td => needs 2 values
amdg.async_tdm_copy_global_to_local %td into %md {warp_used_hint = 7 : i32} : $td -> $md => differ in whole bits
amdg.async_tdm_copy_global_to_local %nd into %nm : $nd -> $nm => plain or padded
"""
CASES = [
    *((*line.split(" => "), "") for line in PLAIN.strip().split("\n")),
    ("ttng.tmem_wait load", "a GPU with tensor memory", ', ttg.target = "cuda:90"'),
    ("ttg.local_alloc : () -> $md", "a layout for 1 CTAs", ', "ttg.num-ctas" = 2 : i32'),
]


@pytest.mark.parametrize(("line", "reason", "attributes"), CASES, ids=[case[0][:50] for case in CASES])
def test_invalid(line, reason, attributes):
    text = in_function(line, attributes)
    with pytest.raises(TtxformError) as failure:
        parse_module(text)
    assert reason in failure.value.message
    assert failure.value.position.line == len(text.splitlines()) - 3


def test_a_verdict_for_one_release_does_not_serve_another():
    """Only 3.6 shares a barrier among CTAs, and the outermost module has the release."""
    text = """module { module attributes {"ttg.num-warps" = 4 : i32, "ttg.num-ctas" = 2 : i32} {
      tt.func @f(ARGUMENT) {
        %barrier = ttg.local_alloc : () -> !ttg.memdesc<1xi64, #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #ttg.shared_memory, mutable>
        tt.return
    } } }"""
    parse_module(text.replace("ARGUMENT", ""))
    with pytest.raises(TtxformError, match="a layout for 1 CTAs"):
        parse_module(text.replace("ARGUMENT", "%new: !tt.tensordesc<32x32xf32>"))

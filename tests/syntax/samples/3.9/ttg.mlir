#blocked = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 32], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 16], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#shared1 = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func @f(%arg0: i32, %arg1: f32, %arg2: !ttg.async.token, %arg3: tensor<32x32xf32, #blocked>, %arg4: tensor<32x32xi32, #blocked>, %arg5: tensor<32x32xi1, #blocked>, %arg6: tensor<32x32x!tt.ptr<f32>, #blocked>) {
    %0 = ttg.convert_layout %arg3 : tensor<32x32xf32, #blocked> -> tensor<32x32xf32, #blocked1>
    %1 = ttg.convert_layout %arg3 {force_warp_shuffle} : tensor<32x32xf32, #blocked> -> tensor<32x32xf32, #blocked>
    %2 = ttg.warp_id {omitUniformHint}
    ttg.barrier local|global_read
    ttg.barrier none
    %3 = ub.poison : tensor<32x32xi8, #blocked>
    %4 = ttg.fp4_to_fp %3 {axis = 1 : i32} : tensor<32x32xi8, #blocked> -> tensor<32x64xf16, #blocked2>
    %5 = ub.poison : tensor<32x32xf32, #gluon.auto_encoding>
    %6 = gluon.set_auto_layout %5 : tensor<32x32xf32, #gluon.auto_encoding> -> tensor<32x32xf32, #blocked>
    %7 = ttg.inline_asm "nop" {constraints = "=r,r", pure = true} %arg0 : (i32) -> i32
    %8 = ttg.local_alloc : () -> !ttg.memdesc<3x32x32xf32, #shared, #smem, mutable>
    %9 = ttg.local_alloc %arg3 {alignment = 128 : i32} : (tensor<32x32xf32, #blocked>) -> !ttg.memdesc<32x32xf32, #shared, #smem>
    %10 = ttg.memdesc_index %8[%arg0] : !ttg.memdesc<3x32x32xf32, #shared, #smem, mutable> -> !ttg.memdesc<32x32xf32, #shared, #smem, mutable>
    %11 = ttg.memdesc_subslice %10[16, 0] : !ttg.memdesc<32x32xf32, #shared, #smem, mutable> -> !ttg.memdesc<16x32xf32, #shared, #smem, mutable, 32x32>
    %12 = ttg.memdesc_trans %10 {order = array<i32: 1, 0>} : !ttg.memdesc<32x32xf32, #shared, #smem, mutable> -> !ttg.memdesc<32x32xf32, #shared1, #smem, mutable>
    %13 = ttg.memdesc_reshape %10 : !ttg.memdesc<32x32xf32, #shared, #smem, mutable> -> !ttg.memdesc<16x64xf32, #shared, #smem, mutable>
    %14 = ttg.memdesc_reinterpret %10 : !ttg.memdesc<32x32xf32, #shared, #smem, mutable> -> !ttg.memdesc<32x64xf16, #shared, #smem, mutable>
    %15 = ttg.async_copy_global_to_local %arg6, %10 mask %arg5 other %arg3 {contiguity = 4 : i32} : tensor<32x32x!tt.ptr<f32>, #blocked> -> <32x32xf32, #shared, #smem, mutable>
    %16 = ttg.async_commit_group tokens %15
    %17 = ttg.async_wait %16, %arg2 {num = 1 : i32}
    %18 = ttg.local_load %10 token %17 : !ttg.memdesc<32x32xf32, #shared, #smem, mutable> -> tensor<32x32xf32, #blocked>
    ttg.local_store %arg3, %10 : tensor<32x32xf32, #blocked> -> !ttg.memdesc<32x32xf32, #shared, #smem, mutable>
    %19 = ttg.local_gather %10[%arg4] {axis = 0 : i32} : !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, tensor<32x32xi32, #blocked> -> tensor<32x32xf32, #blocked>
    ttg.local_scatter %10[%arg4], %arg3 token %17 {axis = 1 : i32} : !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, tensor<32x32xi32, #blocked>, tensor<32x32xf32, #blocked>
    %20 = ttg.local_atomic_scatter_rmw fadd, %10[%arg4], %arg3, %arg5 {axis = 0 : i32} : (!ttg.memdesc<32x32xf32, #shared, #smem, mutable>, tensor<32x32xf32, #blocked>, tensor<32x32xi32, #blocked>, tensor<32x32xi1, #blocked>) -> tensor<32x32xf32, #blocked>
    ttg.local_dealloc %8 : !ttg.memdesc<3x32x32xf32, #shared, #smem, mutable>
    %21 = ttg.global_scratch_alloc {alignment = 128 : i32, nbytes = 128 : i32, shared_cluster_state} : !tt.ptr<i8>
    %22 = ttg.predicate_stage %arg0, %arg0, %arg0 maxStage 2 stage 1 : i32 -> i1
    %23 = "ttg.mask"(%22) ({
      ttg.mask.return %arg0 : i32
    }) : (i1) -> i32
    %24 = ttg.warp_specialize(%arg0, %10) attributes {requestedRegisters = array<i32: 24, 80>}
    default {
      ttg.warp_yield %arg1 : f32
    }
    partition0(%arg7: i32, %arg8: !ttg.memdesc<32x32xf32, #shared, #smem, mutable>) num_warps(1) {
      ttg.warp_return
    }
    partition1(%arg7: i32, %arg8: !ttg.memdesc<32x32xf32, #shared, #smem, mutable>) num_warps(4) {
      ttg.warp_return
    } : (i32, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>) -> f32
    tt.return
  }
}

// RUN: ttxform opt %s --triton-release 3.6 | filecheck %s --check-prefix OLD
// RUN: ttxform opt %s --triton-release 3.6 | ttxform opt - --triton-release 3.9 | filecheck %s --check-prefix NEW

#b = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#policy = #tt.cache_policy<cache_modifier = cg, eviction_policy = evict_last>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32} {
  // OLD: !tt.ptr<f32, 4>, {{.*}} !tt.tensordesc<tensor<8x8xf16>>
  // NEW: !tt.ptr<f32, "constant">, {{.*}} !tt.tensordesc<8x8xf16>
  tt.func @f(%p: !tt.ptr<f32, "constant">, %offsets: tensor<256xi32, #b>, %d: !tt.tensordesc<8x8xf16>) {
    // OLD-NEXT: tt.load %arg0 cacheModifier = cg evictionPolicy = evict_last : !tt.ptr<f32, 4>
    // NEW-NEXT: tt.load %arg0 {cachePolicy = #tt.cache_policy<cache_modifier = cg, eviction_policy = evict_last>}
    %0 = tt.load %p {cachePolicy = #policy} : !tt.ptr<f32, "constant">

    // 3.6 has one barrier for shared memory, and one for everything else.
    // OLD-NEXT: ttg.local_barrier
    // OLD-NEXT: gpu.barrier
    // NEW-NEXT: ttg.barrier local
    // NEW-NEXT: gpu.barrier
    ttg.barrier local
    ttg.barrier all

    // Hints that mean nothing to 3.6 are left out.
    // OLD-NEXT: amdg.buffer_load %arg0[%arg1] cacheModifier = cg : tensor<256xf32, #blocked>
    // OLD-NEXT: ttng.async_tma_store_wait {pendings = 0 : i32}
    %1 = amdg.buffer_load %p[%offsets] {cachePolicy = #policy, contiguity = 4 : i32} : !tt.ptr<f32, "constant"> -> tensor<256xf32, #b>
    ttng.async_tma_store_wait {pendings = 0 : i32, read_only}
    tt.return
  }
}

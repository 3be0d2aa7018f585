// RUN: ttxform opt %s --tritongpu-optimize-partition-warps --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [32, 1], warpsPerCTA = [4, 2], order = [0, 1]}>
#tm = #ttng.tensor_memory_encoding<blockM = 128, blockN = 16, colStride = 1>
!t = tensor<128x16xf32, #rows>
!m = !ttg.memdesc<128x16xf32, #tm, #ttng.tensor_memory, mutable>
#line = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [8], order = [0]}>
module attributes {"ttg.num-warps" = 8 : i32, ttg.target = "cuda:100"} {
  // CHECK: requestedRegisters = array<i32: 24, 88, 88>
  // CHECK: partition0({{.*}}) num_warps(1)
  // CHECK: partition1({{.*}}) num_warps(1)
  // CHECK: partition2({{.*}}) num_warps(4)
  // CHECK: ttng.tmem_store
  tt.func @shrink(%out: !tt.ptr<i32> {tt.divisibility = 16 : i32}) -> !t {
    %m = ttng.tmem_alloc : () -> !m
    ttg.warp_specialize(%out, %m)
    default {
      ttg.warp_yield
    }
    partition0(%p: !tt.ptr<i32>, %n: !m) num_warps(8) {
      ttg.warp_return
    }
    partition1(%p: !tt.ptr<i32>, %n: !m) num_warps(8) {
      %range = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32, #line>
      %base = tt.splat %p : !tt.ptr<i32> -> tensor<256x!tt.ptr<i32>, #line>
      %at = tt.addptr %base, %range : tensor<256x!tt.ptr<i32>, #line>, tensor<256xi32, #line>
      tt.store %at, %range : tensor<256x!tt.ptr<i32>, #line>
      ttg.warp_return
    }
    partition2(%p: !tt.ptr<i32>, %n: !m) num_warps(8) {
      %stores = arith.constant true
      %ones = arith.constant dense<1.0> : !t
      ttng.tmem_store %ones, %n, %stores : !t -> !m
      ttg.warp_return
    } : (!tt.ptr<i32>, !m) -> ()
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }
}

// RUN: ttxform opt %s --tritonamdgpu-coalesce-async-copy | filecheck %s
// RUN: ttxform opt %s --tritonamdgpu-coalesce-async-copy=gfx-arch=gfx1250 | filecheck %s --check-prefix SCATTERS

// gfx1250 takes an address from each lane.
// SCATTERS-NOT: ttg.convert_layout
// CHECK-DAG: #[[PAIRS:.*]] = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [2, 32], warpsPerCTA = [4, 1]
// CHECK-DAG: #[[PERMUTED:.*]] = #ttg.linear<{{.*}} lane = {{\[}}[0, 8], [0, 16], [0, 32], [2, 0], [4, 0], [8, 0]], warp = {{\[}}[1, 0], [16, 0]]
#fours = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#eights = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#swizzled = #ttg.swizzled_shared<{vec = 8, perPhase = 2, maxPhase = 8, order = [1, 0]}>
#permuted = #ttg.padded_shared<[512:+32] {offset = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16], [0, 32], [2, 0], [4, 0], [8, 0], [1, 0], [16, 0]], block = []}>
#dense = #ttg.padded_shared<[64:+8] {order = [1, 0], shape = [32, 64]}>
!fours = tensor<32x64x!tt.ptr<f16>, #fours>
!eights = tensor<32x64x!tt.ptr<f16>, #eights>
!swizzled = !ttg.memdesc<32x64xf16, #swizzled, #ttg.shared_memory, mutable>
!permuted = !ttg.memdesc<32x64xf16, #permuted, #ttg.shared_memory, mutable>
!dense = !ttg.memdesc<32x64xf16, #dense, #ttg.shared_memory, mutable>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx950"} {
  // CHECK-LABEL: @no_copy_of_64_bits
  // CHECK: async_copy_global_to_local {{.*}} {contiguity = 2 : i32} : tensor<32x64x!tt.ptr<f16>, #[[PAIRS]]>
  tt.func @no_copy_of_64_bits(%p: !fours {tt.contiguity = dense<[1, 64]> : tensor<2xi32>, tt.divisibility = dense<16> : tensor<2xi32>}, %to: !swizzled) {
    %t = ttg.async_copy_global_to_local %p, %to : !fours -> !swizzled
    tt.return
  }
  // CHECK-LABEL: @permuted_rows
  // CHECK: async_copy_global_to_local {{.*}} {contiguity = 8 : i32} : tensor<32x64x!tt.ptr<f16>, #[[PERMUTED]]>
  tt.func @permuted_rows(%p: !eights {tt.contiguity = dense<[1, 64]> : tensor<2xi32>, tt.divisibility = dense<16> : tensor<2xi32>}, %to: !permuted) {
    %t = ttg.async_copy_global_to_local %p, %to : !eights -> !permuted
    tt.return
  }
  // The first is coalesced already. The second has pads within a warp's chunk, and the third no legal width.
  // CHECK-LABEL: @left_alone
  // CHECK-NOT: ttg.convert_layout
  tt.func @left_alone(%p: !eights {tt.contiguity = dense<[1, 64]> : tensor<2xi32>, tt.divisibility = dense<16> : tensor<2xi32>}, %scattered: !eights, %to: !swizzled, %padded: !dense) {
    %0 = ttg.async_copy_global_to_local %p, %to : !eights -> !swizzled
    %1 = ttg.async_copy_global_to_local %p, %padded : !eights -> !dense
    %2 = ttg.async_copy_global_to_local %scattered, %to : !eights -> !swizzled
    tt.return
  }
}

// RUN: ttxform opt %s --ttx-reload-operands -o %t
// RUN: filecheck %s --input-file %t
// RUN: ttxform check %s %t | filecheck %s --check-prefix=SAME

// SAME: {{^}}same:

#mma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 16, 16]}>
#a = #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>
#shared = #ttg.nvmma_shared<{swizzlingByteWidth = 32, transposed = false, elementBitWidth = 16}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 32 : i32, "ttg.num-ctas" = 1 : i32, ttg.target = "cuda:90"} {
  // Only the first dot in the loop changes. The others have no loop, an A that varies, or one that is loaded already.
  // CHECK: %[[A:.*]] = ttg.convert_layout
  // CHECK: ttng.warp_group_dot %[[A]],
  // CHECK-NEXT: %[[TWICE:.*]] = arith.addf %[[A]], %[[A]]
  // CHECK-NEXT: %[[BUFFER:.*]] = ttg.local_alloc %[[TWICE]]
  // CHECK-NEXT: scf.for
  // CHECK-NEXT: %[[FRESH:.*]] = ttg.local_load %[[BUFFER]]
  // CHECK-NEXT: ttng.warp_group_dot %[[FRESH]],
  // CHECK-NEXT: arith.truncf
  // CHECK-NEXT: %[[VARIES:.*]] = ttg.convert_layout
  // CHECK-NEXT: ttng.warp_group_dot %[[VARIES]],
  // CHECK-NEXT: %[[LOADED:.*]] = ttg.local_load
  // CHECK-NEXT: ttng.warp_group_dot %[[LOADED]],
  tt.func public @kernel(%p: !tt.ptr<f16>, %out: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %zero = arith.constant dense<0.0> : tensor<64x16xf32, #mma>
    %eighths = arith.constant dense<0.125> : tensor<16x16xf16, #mma>
    %b = ttg.local_alloc %eighths : (tensor<16x16xf16, #mma>) -> !ttg.memdesc<16x16xf16, #shared, #smem>
    %flat = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>>
    %at = tt.reshape %flat allow_reorder : tensor<1024xi32, #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>> -> tensor<64x16xi32, #mma>
    %ps = tt.splat %p : !tt.ptr<f16> -> tensor<64x16x!tt.ptr<f16>, #mma>
    %from = tt.addptr %ps, %at : tensor<64x16x!tt.ptr<f16>, #mma>, tensor<64x16xi32, #mma>
    %x = tt.load %from : tensor<64x16x!tt.ptr<f16>, #mma>
    %kept = ttg.local_alloc %x : (tensor<64x16xf16, #mma>) -> !ttg.memdesc<64x16xf16, #shared, #smem>
    %a = ttg.convert_layout %x : tensor<64x16xf16, #mma> -> tensor<64x16xf16, #a>
    %first = ttng.warp_group_dot %a, %b, %zero : tensor<64x16xf16, #a> * !ttg.memdesc<16x16xf16, #shared, #smem> -> tensor<64x16xf32, #mma>
    %sum = scf.for %i = %c0 to %c2 step %c1 iter_args(%acc = %first) -> (tensor<64x16xf32, #mma>) : i32 {
      %twice = arith.addf %a, %a : tensor<64x16xf16, #a>
      %s = ttng.warp_group_dot %twice, %b, %acc : tensor<64x16xf16, #a> * !ttg.memdesc<16x16xf16, #shared, #smem> -> tensor<64x16xf32, #mma>
      %half = arith.truncf %s : tensor<64x16xf32, #mma> to tensor<64x16xf16, #mma>
      %varies = ttg.convert_layout %half : tensor<64x16xf16, #mma> -> tensor<64x16xf16, #a>
      %t = ttng.warp_group_dot %varies, %b, %s : tensor<64x16xf16, #a> * !ttg.memdesc<16x16xf16, #shared, #smem> -> tensor<64x16xf32, #mma>
      %loaded = ttg.local_load %kept : !ttg.memdesc<64x16xf16, #shared, #smem> -> tensor<64x16xf16, #a>
      %u = ttng.warp_group_dot %loaded, %b, %t : tensor<64x16xf16, #a> * !ttg.memdesc<16x16xf16, #shared, #smem> -> tensor<64x16xf32, #mma>
      scf.yield %u : tensor<64x16xf32, #mma>
    }
    %outs = tt.splat %out : !tt.ptr<f32> -> tensor<64x16x!tt.ptr<f32>, #mma>
    %to = tt.addptr %outs, %at : tensor<64x16x!tt.ptr<f32>, #mma>, tensor<64x16xi32, #mma>
    tt.store %to, %sum : tensor<64x16x!tt.ptr<f32>, #mma>
    tt.return
  }
}

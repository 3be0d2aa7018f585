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
  // CHECK-NEXT: ttng.fence_async_shared
  // CHECK-NEXT: scf.for
  // CHECK-NEXT: ttng.warp_group_dot %[[BUFFER]],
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
    ttng.fence_async_shared {bCluster = false}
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

    // A `while` loop. Its last dot is still in flight behind it, so the wait keeps the buffer.
    // CHECK: %[[SQUARE:.*]] = ttg.local_alloc
    // CHECK: scf.while
    // CHECK: ttng.warp_group_dot %[[SQUARE]],
    // CHECK: ttng.warp_group_dot_wait %{{.*}}, %[[SQUARE]] {pendings = 0
    %square = arith.mulf %a, %a : tensor<64x16xf16, #a>
    %flying:2 = scf.while (%n = %c0, %acc = %sum) : (i32, tensor<64x16xf32, #mma>) -> (i32, tensor<64x16xf32, #mma>) {
      %more = arith.cmpi slt, %n, %c2 : i32
      scf.condition(%more) %n, %acc : i32, tensor<64x16xf32, #mma>
    } do {
    ^bb0(%n: i32, %acc: tensor<64x16xf32, #mma>):
      %s = ttng.warp_group_dot %square, %b, %acc {isAsync = true} : tensor<64x16xf16, #a> * !ttg.memdesc<16x16xf16, #shared, #smem> -> tensor<64x16xf32, #mma>
      %next = arith.addi %n, %c1 : i32
      scf.yield %next, %s : i32, tensor<64x16xf32, #mma>
    }
    %landed = ttng.warp_group_dot_wait %flying#1 {pendings = 0 : i32} : tensor<64x16xf32, #mma>

    // An A that varies only with the outer loop is stored there. One that each trip hands the next stays.
    // One that some trips keep is stored and loaded in all, and so is the choice of an invariant branch.
    // CHECK: scf.for
    // CHECK: %[[OUTER:.*]] = ttg.local_alloc
    // CHECK: scf.for {{.*}} iter_args(%{{[^ ]*}} = %{{[^ ]*}}, %[[HANDED:[^ ]*]] =
    // CHECK-NEXT: ttng.warp_group_dot %[[OUTER]],
    // CHECK-NEXT: ttng.warp_group_dot %[[HANDED]],
    // CHECK: %[[KEPT:.*]] = scf.if
    // CHECK: %[[COPY:.*]] = ttg.local_alloc %[[KEPT]]
    // CHECK-NEXT: %[[FRESH:.*]] = ttg.local_load %[[COPY]]
    // CHECK-NEXT: ttng.warp_group_dot %[[FRESH]],
    // CHECK: %[[CHOSEN:.*]] = scf.if
    // CHECK: ttg.local_alloc %[[CHOSEN]]
    %total = scf.for %i = %c0 to %c2 step %c1 iter_args(%outer = %landed) -> (tensor<64x16xf32, #mma>) : i32 {
      %half = arith.truncf %outer : tensor<64x16xf32, #mma> to tensor<64x16xf16, #mma>
      %of_outer = ttg.convert_layout %half : tensor<64x16xf16, #mma> -> tensor<64x16xf16, #a>
      %is_first = arith.cmpi eq, %i, %c0 : i32
      %inner:3 = scf.for %j = %c0 to %c2 step %c1 iter_args(%acc = %outer, %handed = %a, %old = %a) -> (tensor<64x16xf32, #mma>, tensor<64x16xf16, #a>, tensor<64x16xf16, #a>) : i32 {
        %s = ttng.warp_group_dot %of_outer, %b, %acc : tensor<64x16xf16, #a> * !ttg.memdesc<16x16xf16, #shared, #smem> -> tensor<64x16xf32, #mma>
        %t = ttng.warp_group_dot %handed, %b, %s : tensor<64x16xf16, #a> * !ttg.memdesc<16x16xf16, #shared, #smem> -> tensor<64x16xf32, #mma>
        %next = arith.subf %a, %handed : tensor<64x16xf16, #a>
        %renews = arith.cmpi eq, %j, %c0 : i32
        %new = scf.if %renews -> (tensor<64x16xf16, #a>) {
          %y = arith.addf %old, %handed : tensor<64x16xf16, #a>
          scf.yield %y : tensor<64x16xf16, #a>
        } else {
          scf.yield %old : tensor<64x16xf16, #a>
        }
        %u = ttng.warp_group_dot %new, %b, %t : tensor<64x16xf16, #a> * !ttg.memdesc<16x16xf16, #shared, #smem> -> tensor<64x16xf32, #mma>
        %chosen = scf.if %is_first -> (tensor<64x16xf16, #a>) {
          %y = arith.subf %square, %a : tensor<64x16xf16, #a>
          scf.yield %y : tensor<64x16xf16, #a>
        } else {
          %y = arith.addf %square, %a : tensor<64x16xf16, #a>
          scf.yield %y : tensor<64x16xf16, #a>
        }
        %v = ttng.warp_group_dot %chosen, %b, %u : tensor<64x16xf16, #a> * !ttg.memdesc<16x16xf16, #shared, #smem> -> tensor<64x16xf32, #mma>
        scf.yield %v, %next, %new : tensor<64x16xf32, #mma>, tensor<64x16xf16, #a>, tensor<64x16xf16, #a>
      }
      scf.yield %inner#0 : tensor<64x16xf32, #mma>
    }
    %outs = tt.splat %out : !tt.ptr<f32> -> tensor<64x16x!tt.ptr<f32>, #mma>
    %to = tt.addptr %outs, %at : tensor<64x16x!tt.ptr<f32>, #mma>, tensor<64x16xi32, #mma>
    tt.store %to, %total : tensor<64x16x!tt.ptr<f32>, #mma>
    tt.return
  }
}

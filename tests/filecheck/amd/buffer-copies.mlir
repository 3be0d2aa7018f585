// RUN: ttxform opt %s --tritonamdgpu-convert-buffer-ops | filecheck %s

#b = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 64], warpsPerCTA = [1, 1], order = [1, 0]}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!buffer = !ttg.memdesc<4x64xf32, #plain, #ttg.shared_memory, mutable>
!pointers = tensor<4x64x!tt.ptr<f32>, #b>
!column = tensor<4x1xi64, #b>
!wide = tensor<4x64xi64, #b>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx950"} {
  // A masked lane writes +0.0 by itself, but not -0.0. The stride is found behind the truncation.
  // CHECK: %[[STRIDE:.*]] = arith.trunci %arg1 : i64 to i32
  // CHECK-NEXT: amdg.buffer_load_to_local {{.*}} mask = %arg4 stride = %[[STRIDE]] into
  // CHECK: amdg.buffer_load_to_local {{.*}} mask = %arg4 other =
  tt.func @copies(%arg0: !tt.ptr<f32> {tt.pointer_range = 32 : i32}, %arg1: i64, %rows: !column, %columns: !wide, %arg4: tensor<4x64xi1, #b>, %to: !buffer) {
    %zero = arith.constant dense<0.0> : tensor<4x64xf32, #b>
    %negative = arith.constant dense<-0.0> : tensor<4x64xf32, #b>
    %pitch = tt.splat %arg1 : i64 -> !column
    %starts = arith.muli %rows, %pitch : !column
    %spread = tt.broadcast %starts : !column -> !wide
    %wide = arith.addi %spread, %columns : !wide
    %offsets = arith.trunci %wide : !wide to tensor<4x64xi32, #b>
    %base = tt.splat %arg0 : !tt.ptr<f32> -> !pointers
    %at = tt.addptr %base, %offsets : !pointers, tensor<4x64xi32, #b>
    %0 = ttg.async_copy_global_to_local %at, %to mask %arg4 other %zero : !pointers -> !buffer
    %1 = ttg.async_copy_global_to_local %at, %to mask %arg4 other %negative : !pointers -> !buffer
    tt.return
  }
}

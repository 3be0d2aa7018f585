// RUN: ttxform opt %s --tritonamdgpu-convert-buffer-ops=gfx-arch=gfx942 --check-strict | filecheck %s
// RUN: ttxform opt %s --tritonamdgpu-convert-buffer-ops=gfx-arch=gfx1030 | filecheck %s --check-prefix NO-ATOMICS
// RUN: ttxform opt %s --tritonamdgpu-convert-buffer-ops=gfx-arch=gfx1100 | filecheck %s --check-prefix RDNA3
// RUN: ttxform opt %s --tritonamdgpu-convert-buffer-ops="gfx-arch=gfx942 allow-buffer-atomics=false" | filecheck %s --check-prefix NO-ATOMICS

// NO-ATOMICS-NOT: buffer_atomic_rmw
// RDNA3: amdg.buffer_atomic_rmw

#b = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
!ints = tensor<256xi32, #b>
!floats = tensor<256xf32, #b>
!ptrs = tensor<256x!tt.ptr<f32>, #b>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32} {
  // CHECK-LABEL: @accesses
  tt.func public @accesses(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32, tt.pointer_range = 32 : i32}) {
    %zeros = arith.constant dense<0.0> : !floats
    %negative = arith.constant dense<-0.0> : !floats
    %bound = arith.constant dense<100> : !ints
    %lanes = tt.make_range {start = 0 : i32, end = 256 : i32} : !ints
    %inside = arith.cmpi slt, %lanes, %bound : !ints
    %base = tt.splat %p : !tt.ptr<f32> -> !ptrs
    %at = tt.addptr %base, %lanes : !ptrs, !ints
    // CHECK: amdg.buffer_load %arg0[%{{[0-9]+}}], %{{[0-9]+}} {contiguity = 4 : i32}
    %a = tt.load %at, %inside, %zeros : !ptrs
    // CHECK: amdg.buffer_load %arg0[%{{[0-9]+}}], %{{[0-9]+}}, %cst
    %b = tt.load %at, %inside, %negative : !ptrs
    // CHECK: tt.load {{.*}}isVolatile = true
    %c = tt.load %at {isVolatile = true} : !ptrs
    // CHECK: amdg.buffer_atomic_rmw fadd, relaxed, gpu
    %d = tt.atomic_rmw fadd, relaxed, gpu, %at, %a : (!ptrs, !floats) -> !floats
    // CHECK: tt.atomic_rmw fadd, relaxed, sys
    %e = tt.atomic_rmw fadd, relaxed, sys, %at, %c : (!ptrs, !floats) -> !floats
    %sum = arith.addf %b, %e : !floats
    // CHECK: amdg.buffer_store
    tt.store %at, %sum : !ptrs
    tt.return
  }

  // CHECK-LABEL: @assumptions
  tt.func public @assumptions(%p: !tt.ptr<f32>, %n: i32, %wide: i64, %which: i1) {
    %zero = arith.constant 0 : i32
    %zero64 = arith.constant 0 : i64
    %most = arith.constant 100000 : i32
    %ones = arith.constant dense<1.0> : !floats
    %base = tt.splat %p : !tt.ptr<f32> -> !ptrs
    %above = arith.cmpi sge, %n, %zero : i32
    %below = arith.cmpi sle, %n, %most : i32
    scf.if %which {
      llvm.intr.assume %above : i1
      llvm.intr.assume %below : i1
      %ns = tt.splat %n : i32 -> !ints
      %at = tt.addptr %base, %ns : !ptrs, !ints
      // CHECK: amdg.buffer_store
      tt.store %at, %ones : !ptrs
    }
    // The assumptions do not dominate this one.
    // CHECK: tt.store
    %ns = tt.splat %n : i32 -> !ints
    %at = tt.addptr %base, %ns : !ptrs, !ints
    tt.store %at, %ones : !ptrs
    // Not negative is not small: Triton's size test overflows here.
    // CHECK: tt.store
    %natural = arith.cmpi sge, %wide, %zero64 : i64
    llvm.intr.assume %natural : i1
    %wides = tt.splat %wide : i64 -> tensor<256xi64, #b>
    %far = tt.addptr %base, %wides : !ptrs, tensor<256xi64, #b>
    tt.store %far, %ones : !ptrs
    tt.return
  }
}

// RUN: ttxform opt %s --tritonamdgpu-optimize-dot-operands=gfx-arch=gfx950 --check-strict | filecheck %s
// RUN: ttxform opt %s --tritonamdgpu-optimize-dot-operands=gfx-arch=gfx942 | filecheck %s --check-prefix CDNA3

// CDNA3-NOT: ttg.local_alloc

#b = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
!bytes = tensor<64x64xf8E4M3FN, #b>
!floats = tensor<64x64xbf16, #b>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx950"} {
  // CHECK: tt.load
  // CHECK-NEXT: amdg.scaled_upcast_fp8
  // CHECK: scf.for
  // CHECK: %[[SCALES:.*]] = tt.load
  // CHECK-NEXT: %[[BUFFER:.*]] = ttg.local_alloc %[[SCALES]]
  // CHECK-NEXT: %[[READ:.*]] = ttg.local_load %[[BUFFER]]
  // CHECK-NEXT: amdg.scaled_upcast_fp8 %arg0 scale %[[READ]]
  tt.func public @only_in_loops(%x: !bytes, %p: !tt.ptr<bf16>) -> !floats {
    %zero = arith.constant 0 : i32
    %two = arith.constant 2 : i32
    %at = tt.splat %p : !tt.ptr<bf16> -> tensor<64x64x!tt.ptr<bf16>, #b>
    %first = tt.load %at : tensor<64x64x!tt.ptr<bf16>, #b>
    %start = amdg.scaled_upcast_fp8 %x scale %first : !bytes, !floats -> !floats
    %total = scf.for %i = %zero to %two step %two iter_args(%sum = %start) -> !floats : i32 {
      %scales = tt.load %at : tensor<64x64x!tt.ptr<bf16>, #b>
      %wide = amdg.scaled_upcast_fp8 %x scale %scales : !bytes, !floats -> !floats
      %next = arith.addf %sum, %wide : !floats
      scf.yield %next : !floats
    }
    tt.return %total : !floats
  }
}

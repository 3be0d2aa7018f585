// RUN: ttxform opt %s --triton-nvidia-optimize-descriptor-encoding | filecheck %s

// CHECK-DAG: #[[NARROW:.*]] = #ttg.nvmma_shared<{swizzlingByteWidth = 64, transposed = false
// CHECK-DAG: #[[DEFAULT:.*]] = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#narrow = #ttg.nvmma_shared<{swizzlingByteWidth = 64, transposed = false, elementBitWidth = 16}>
#flipped = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = true, elementBitWidth = 16}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK: tt.func public @granted(%arg0: !tt.tensordesc<64x64xf16, #[[NARROW]]>
  tt.func public @granted(%desc: !tt.tensordesc<64x64xf16>, %i: i32) {
    %v0 = tt.descriptor_load %desc[%i, %i] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16, #rows>
    %m0 = ttg.local_alloc %v0 : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #narrow, #smem>
    tt.return
  }

  // CHECK: tt.func public @two_wishes(%arg0: !tt.tensordesc<64x64xf16, #[[DEFAULT]]>
  tt.func public @two_wishes(%desc: !tt.tensordesc<64x64xf16>, %i: i32) {
    %v0 = tt.descriptor_load %desc[%i, %i] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16, #rows>
    %m0 = ttg.local_alloc %v0 : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #narrow, #smem>
    %v1 = tt.descriptor_load %desc[%i, %i] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16, #rows>
    %m1 = ttg.local_alloc %v1 : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    tt.return
  }

  // CHECK: tt.func public @transposed(%arg0: !tt.tensordesc<64x64xf16, #[[DEFAULT]]>
  tt.func public @transposed(%desc: !tt.tensordesc<64x64xf16>, %i: i32) {
    %v0 = tt.descriptor_load %desc[%i, %i] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16, #rows>
    %m0 = ttg.local_alloc %v0 : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #flipped, #smem>
    tt.return
  }

  // CHECK: tt.func private @callee(%arg0: !tt.tensordesc<64x64xf16, #[[DEFAULT]]>
  tt.func private @callee(%desc: !tt.tensordesc<64x64xf16>, %i: i32) {
    %v0 = tt.descriptor_load %desc[%i, %i] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16, #rows>
    %m0 = ttg.local_alloc %v0 : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #narrow, #smem>
    tt.return
  }

  // CHECK: @tied(%arg0: !tt.tensordesc<64x64xf16, #[[NARROW]]>, %arg1: !tt.tensordesc<64x64xf16, #[[NARROW]]>
  tt.func public @tied(%first: !tt.tensordesc<64x64xf16>, %second: !tt.tensordesc<64x64xf16>, %c: i1, %i: i32) {
    %desc = arith.select %c, %first, %second : !tt.tensordesc<64x64xf16>
    %v = tt.descriptor_load %desc[%i, %i] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16, #rows>
    %m = ttg.local_alloc %v : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #narrow, #smem>
    tt.return
  }
}

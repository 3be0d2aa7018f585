// RUN: not ttxform opt %s --split-input-file --ttx-legalize-tma --ttx-verify-tma 2>&1 | filecheck %s

// A descriptor that may be the host's cannot be taken apart.
// CHECK: error: TMA rule 'offset-alignment' is violated: the offset in dimension 0 is 3, but must be a multiple of 4 elements (16 bytes), such as 4
// CHECK: note: --ttx-legalize-tma cannot help here
!d = !tt.tensordesc<16xf32>
tt.func @mixed(%base: !tt.ptr<f32>, %host: !d, %c: i1, %n: i32) -> tensor<16xf32> {
  %c3 = arith.constant 3 : i32
  %one = arith.constant 1 : i64
  %made = tt.make_tensor_descriptor %base, [%n], [%one] : <f32>, !d
  %d = arith.select %c, %made, %host : !d
  %v = tt.descriptor_load %d[%c3] : !d -> tensor<16xf32>
  tt.return %v : tensor<16xf32>
}

// -----

// CHECK: error: TMA rule 'offset-alignment' is violated: the offset in dimension 1 is 2
#s = #ttg.nvmma_shared<{swizzlingByteWidth = 32, transposed = false, elementBitWidth = 16}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func @lowered(%d: !tt.tensordesc<16x16xf16, #s>, %buffer: !ttg.memdesc<16x16xf16, #s, #ttg.shared_memory, mutable>) {
    %c2 = arith.constant 2 : i32
    ttng.async_tma_copy_local_to_global %d[%c2, %c2] %buffer : !tt.tensordesc<16x16xf16, #s>, !ttg.memdesc<16x16xf16, #s, #ttg.shared_memory, mutable>
    ttng.async_tma_store_wait {pendings = 0 : i32}
    tt.return
  }
}

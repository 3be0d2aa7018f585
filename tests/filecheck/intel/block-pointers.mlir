// RUN: ttxform opt %s --tritonintelgpu-materialize-block-pointer | filecheck %s

#dpas = #ttig.dpas<{repeatCount = 8, systolicDepth = 8, executionSize = 16, opsPerChan = 2, threadsPerWarp = 16, warpsPerCTA = [4, 1], repCluster = [1, 1]}>
!a = !tt.ptr<tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #dpas, kWidth = 1}>>>
!p = !tt.ptr<tensor<32x32xf16, #dpas>>
!bytes = !tt.ptr<tensor<32x32xi8, #dpas>>
module attributes {ttig.support_2d_block_io, "ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 16 : i32} {
  tt.func @kernel(%base: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %raw: !tt.ptr<i8> {tt.divisibility = 16 : i32}, %n: i64 {tt.divisibility = 16 : i32}, %any: i64, %trips: i32) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %one = arith.constant 1 : i64
    %shifted = tt.addptr %base, %c1 : !tt.ptr<f16>, i32
    %rows = tt.make_tensor_ptr %base, [%any, %n], [%n, %one], [%c1, %c2] {order = array<i32: 1, 0>} : !p
    %columns = tt.make_tensor_ptr %base, [%n, %any], [%one, %n], [%c2, %c1] {order = array<i32: 0, 1>} : !p
    // CHECK: tt.load {{.*}} {ttig.block_io = "column_major"}
    %0 = tt.load %columns : !p
    %ends:2 = scf.for %i = %c0 to %trips step %c1 iter_args(%even = %rows, %odd = %rows) -> (!p, !p) : i32 {
      // CHECK: tt.load {{.*}} {ttig.block_io = "row_major"}
      // CHECK-NOT: ttig.block_io
      %1 = tt.load %even : !p
      %2 = tt.load %odd : !p
      %by_two = tt.advance %even, [%c1, %c2] : !p
      %by_one = tt.advance %odd, [%c2, %c1] : !p
      scf.yield %by_two, %by_one : !p, !p
    }
    %bad_base = tt.make_tensor_ptr %shifted, [%n, %n], [%n, %one], [%c0, %c0] {order = array<i32: 1, 0>} : !p
    %bad_pitch = tt.make_tensor_ptr %base, [%n, %n], [%any, %one], [%c0, %c0] {order = array<i32: 1, 0>} : !p
    %bad_width = tt.make_tensor_ptr %base, [%n, %any], [%n, %one], [%c0, %c0] {order = array<i32: 1, 0>} : !p
    %bad_offset = tt.make_tensor_ptr %base, [%n, %n], [%n, %one], [%c0, %c1] {order = array<i32: 1, 0>} : !p
    %byte_columns = tt.make_tensor_ptr %raw, [%n, %n], [%one, %n], [%c0, %c0] {order = array<i32: 0, 1>} : !bytes
    %a_columns = tt.make_tensor_ptr %base, [%n, %n], [%one, %n], [%c0, %c0] {order = array<i32: 0, 1>} : !a
    %3 = tt.load %bad_base : !p
    %4 = tt.load %bad_pitch : !p
    %5 = tt.load %bad_width : !p
    %6 = tt.load %bad_offset : !p
    %7 = tt.load %byte_columns : !bytes
    %8 = tt.load %a_columns : !a
    // CHECK: tt.make_tensor_ptr %arg0, [%arg2, %arg2], [%arg2, %c1_i64], [%c2_i32, %c2_i32]
    // CHECK-NEXT: tt.load {{.*}} {ttig.block_io = "row_major"}
    %a_rows = tt.make_tensor_ptr %base, [%n, %n], [%n, %one], [%c2, %c2] {order = array<i32: 1, 0>} : !a
    %9 = tt.load %a_rows : !a
    tt.return
  }
}

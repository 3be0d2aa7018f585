// Triton's lowering aborts on a contiguity of -4.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 | filecheck %s

// CHECK-NOT: dense<-4>
// CHECK: tt.return

module {
  tt.func public @copy(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
    %r = arith.constant 1024 : i32
    %r_0 = tt.get_program_id x : i32
    %r_1 = arith.muli %r_0, %r : i32
    %r_2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %r_3 = tt.splat %r_1 : i32 -> tensor<1024xi32>
    %r_4 = arith.addi %r_3, %r_2 {tt.contiguity = dense<-4> : tensor<1xi32>} : tensor<1024xi32>
    %0 = tt.splat %n : i32 -> tensor<1024xi32>
    %1 = arith.cmpi slt, %r_4, %0 : tensor<1024xi32>
    %2 = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %3 = tt.addptr %2, %r_4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %4 = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %5 = tt.addptr %4, %r_4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %6 = tt.load %5, %1 : tensor<1024x!tt.ptr<f32>>
    tt.store %3, %6, %1 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}

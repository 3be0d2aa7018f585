// `pid * stride` is multiplied in 32 bits and only then widened, so past 2^31 elements the address is wrong.
// RUN: ttxform explain %s --target cuda:90 --estimate --no-compare | filecheck %s
// CHECK: unsafe an offset is multiplied in 32 bits
// CHECK: arith.muli %o, %stride

module {
  tt.func public @double(%x: !tt.ptr<bf16> {tt.divisibility = 16 : i32}, %y: !tt.ptr<bf16> {tt.divisibility = 16 : i32}, %stride: i32 {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<2.000000e+00> : tensor<1024xbf16>
    %o = tt.get_program_id x : i32
    %o_0 = arith.muli %o, %stride : i32
    %o_1 = arith.extsi %o_0 : i32 to i64
    %o_2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %o_3 = arith.extsi %o_2 : tensor<1024xi32> to tensor<1024xi64>
    %o_4 = tt.splat %o_1 : i64 -> tensor<1024xi64>
    %o_5 = arith.addi %o_4, %o_3 : tensor<1024xi64>
    %0 = tt.splat %y : !tt.ptr<bf16> -> tensor<1024x!tt.ptr<bf16>>
    %1 = tt.addptr %0, %o_5 : tensor<1024x!tt.ptr<bf16>>, tensor<1024xi64>
    %2 = tt.splat %x : !tt.ptr<bf16> -> tensor<1024x!tt.ptr<bf16>>
    %3 = tt.addptr %2, %o_5 : tensor<1024x!tt.ptr<bf16>>, tensor<1024xi64>
    %4 = tt.load %3 : tensor<1024x!tt.ptr<bf16>>
    %5 = arith.mulf %4, %cst : tensor<1024xbf16>
    tt.store %1, %5 : tensor<1024x!tt.ptr<bf16>>
    tt.return
  }
}

// Up to 3.8, Triton's `plan-cta` takes one dot, so -O makes no second copy of a kernel with several CTAs.
// RUN: ttxform opt %s --pipeline ttir --target cuda:90 -O --num-ctas 2 --triton-release 3.8 | filecheck %s --check-prefix=ONE
// RUN: ttxform opt %s --pipeline ttir --target cuda:90 -O --num-ctas 2 --triton-release 3.9 | filecheck %s --check-prefix=TWO

// ONE: tt.dot
// ONE-NOT: tt.dot
// TWO-COUNT-2: tt.dot

tt.func public @square(%x: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %stride: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf16>
  %range = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
  %strides = tt.splat %stride : i32 -> tensor<64xi32>
  %starts = arith.muli %range, %strides : tensor<64xi32>
  %column = tt.expand_dims %starts {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %row = tt.expand_dims %range {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %down = tt.broadcast %column : tensor<64x1xi32> -> tensor<64x64xi32>
  %across = tt.broadcast %row : tensor<1x64xi32> -> tensor<64x64xi32>
  %offsets = arith.addi %down, %across : tensor<64x64xi32>
  %base = tt.splat %x : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %at = tt.addptr %base, %offsets : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
  %a = tt.load %at : tensor<64x64x!tt.ptr<f16>>
  %product = tt.dot %a, %a, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf16>
  tt.store %at, %product : tensor<64x64x!tt.ptr<f16>>
  tt.return
}

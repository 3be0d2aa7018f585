// RUN: ttxform opt %s --tritongpu-F32DotTC --check-each 2>&1 | filecheck %s

// The sine shows the bits that `bf16x3` gives up. That is no fault of the pass that splits the dot.
// CHECK: cannot tell whether the pass 'tritongpu-F32DotTC' keeps the result
tt.func public @phases(%a: tensor<16x16xf32>, %b: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  %gain = arith.constant dense<4096.0> : tensor<16x16xf32>
  %product = tt.dot %a, %b, %zero, inputPrecision = bf16x3 : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  %phase = arith.mulf %product, %gain : tensor<16x16xf32>
  %wave = math.sin %phase : tensor<16x16xf32>
  tt.return %wave : tensor<16x16xf32>
}

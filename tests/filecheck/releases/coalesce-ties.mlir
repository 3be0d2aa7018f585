// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:90 --tritongpu-coalesce --triton-release 3.6 | filecheck %s
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:90 --tritongpu-coalesce --triton-release 3.7 | filecheck %s --check-prefix=NEWER

// Neither dimension is contiguous. With 3.6, lanes go down the first where the last has a long stride.
// CHECK: #[[DOWN:.*]] = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [2, 2], order = [0, 1]}>
// CHECK: @far
// CHECK: tt.load {{.*}}, #[[DOWN]]>
// CHECK: @near
// CHECK-NOT: tt.load {{.*}}, #[[DOWN]]>
// NEWER-NOT: warpsPerCTA = [2, 2], order = [0, 1]
tt.func public @far(%x: !tt.ptr<f32>) -> tensor<64x8xf32> {
  %seven = arith.constant dense<7> : tensor<64x1xi32>
  %step = arith.constant dense<49> : tensor<1x8xi32>
  %down = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %across = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %row = tt.expand_dims %down {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %column = tt.expand_dims %across {axis = 0 : i32} : tensor<8xi32> -> tensor<1x8xi32>
  %wrapped = arith.remsi %row, %seven : tensor<64x1xi32>
  %scaled = arith.muli %column, %step : tensor<1x8xi32>
  %rows = tt.broadcast %wrapped : tensor<64x1xi32> -> tensor<64x8xi32>
  %columns = tt.broadcast %scaled : tensor<1x8xi32> -> tensor<64x8xi32>
  %offsets = arith.addi %rows, %columns : tensor<64x8xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x8x!tt.ptr<f32>>
  %at = tt.addptr %xs, %offsets : tensor<64x8x!tt.ptr<f32>>, tensor<64x8xi32>
  %loaded = tt.load %at : tensor<64x8x!tt.ptr<f32>>
  tt.return %loaded : tensor<64x8xf32>
}

tt.func public @near(%x: !tt.ptr<f32>) -> tensor<64x8xf32> {
  %seven = arith.constant dense<7> : tensor<64x1xi32>
  %step = arith.constant dense<2> : tensor<1x8xi32>
  %down = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %across = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %row = tt.expand_dims %down {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %column = tt.expand_dims %across {axis = 0 : i32} : tensor<8xi32> -> tensor<1x8xi32>
  %wrapped = arith.remsi %row, %seven : tensor<64x1xi32>
  %scaled = arith.muli %column, %step : tensor<1x8xi32>
  %rows = tt.broadcast %wrapped : tensor<64x1xi32> -> tensor<64x8xi32>
  %columns = tt.broadcast %scaled : tensor<1x8xi32> -> tensor<64x8xi32>
  %offsets = arith.addi %rows, %columns : tensor<64x8xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x8x!tt.ptr<f32>>
  %at = tt.addptr %xs, %offsets : tensor<64x8x!tt.ptr<f32>>, tensor<64x8xi32>
  %loaded = tt.load %at : tensor<64x8x!tt.ptr<f32>>
  tt.return %loaded : tensor<64x8xf32>
}

// RUN: ttxform opt %s --ttx-fold-scales --check-strict | filecheck %s

!half = tensor<16x16xf16>
!tile = tensor<16x16xf32>
!mask = tensor<16x16xi1>

// Both factors become one, below the mask and beside the maximum.
// CHECK-LABEL: @two_factors_and_a_mask
// CHECK: %[[QK:.*]] = tt.dot
// CHECK: %[[MASKED:.*]] = arith.select %arg2, %[[QK]],
// CHECK-NEXT: %[[FACTOR:.*]] = arith.constant dense<3.750000e-01>
// CHECK-NEXT: %[[S:.*]] = arith.mulf %[[MASKED]], %[[FACTOR]]
// CHECK-NEXT: "tt.reduce"(%[[MASKED]])
// CHECK: arith.mulf {{.*}} : tensor<16xf32>
// CHECK: arith.subf %[[S]],
tt.func public @two_factors_and_a_mask(%q: !half, %k: !half, %mask: !mask, %other: !tile) -> !tile {
  %zero = arith.constant dense<0.0> : !tile
  %a = arith.constant dense<0.25> : !tile
  %b = arith.constant dense<1.5> : !tile
  %fill = arith.constant dense<0xFF800000> : !tile
  %qk = tt.dot %q, %k, %zero : !half * !half -> !tile
  %t = arith.mulf %qk, %a : !tile
  %u = arith.select %mask, %t, %fill : !mask, !tile
  %s = arith.mulf %u, %b : !tile
  %max = "tt.reduce"(%s) <{axis = 1 : i32}> ({
  ^bb0(%x: f32, %y: f32):
    %z = arith.maxnumf %x, %y : f32
    tt.reduce.return %z : f32
  }) : (!tile) -> tensor<16xf32>
  %column = tt.expand_dims %max {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
  %top = tt.broadcast %column : tensor<16x1xf32> -> !tile
  %d = arith.subf %s, %top : !tile
  %p = math.exp2 %d : !tile
  tt.return %p : !tile
}

// The backward pass subtracts a maximum that it has loaded.
// CHECK-LABEL: @saved_maximum
// CHECK-COUNT-1: arith.mulf
// CHECK-NOT: arith.mulf
tt.func public @saved_maximum(%q: !half, %k: !half, %mask: !mask, %other: !tile) -> !tile {
  %zero = arith.constant dense<0.0> : !tile
  %a = arith.constant dense<0.25> : !tile
  %b = arith.constant dense<1.5> : !tile
  %qk = tt.dot %q, %k, %zero : !half * !half -> !tile
  %t = arith.mulf %qk, %a : !tile
  %s = arith.mulf %t, %b : !tile
  %d = arith.subf %s, %other : !tile
  %p = math.exp2 %d : !tile
  tt.return %p : !tile
}

// It would turn the maximum into a minimum.
// CHECK-LABEL: @negative_factor
// CHECK: %[[S:.*]] = arith.mulf
// CHECK: "tt.reduce"(%[[S]])
tt.func public @negative_factor(%q: !half, %k: !half, %mask: !mask, %other: !tile) -> !tile {
  %zero = arith.constant dense<0.0> : !tile
  %a = arith.constant dense<-0.25> : !tile
  %qk = tt.dot %q, %k, %zero : !half * !half -> !tile
  %s = arith.mulf %qk, %a : !tile
  %max = "tt.reduce"(%s) <{axis = 1 : i32}> ({
  ^bb0(%x: f32, %y: f32):
    %z = arith.maxnumf %x, %y : f32
    tt.reduce.return %z : f32
  }) : (!tile) -> tensor<16xf32>
  %column = tt.expand_dims %max {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
  %top = tt.broadcast %column : tensor<16x1xf32> -> !tile
  %d = arith.subf %s, %top : !tile
  %p = math.exp2 %d : !tile
  tt.return %p : !tile
}

// So might this.
// CHECK-LABEL: @unknown_factor
// CHECK: %[[S:.*]] = arith.mulf
// CHECK: "tt.reduce"(%[[S]])
tt.func public @unknown_factor(%q: !half, %k: !half, %mask: !mask, %other: !tile) -> !tile {
  %zero = arith.constant dense<0.0> : !tile
  %qk = tt.dot %q, %k, %zero : !half * !half -> !tile
  %s = arith.mulf %qk, %other : !tile
  %max = "tt.reduce"(%s) <{axis = 1 : i32}> ({
  ^bb0(%x: f32, %y: f32):
    %z = arith.maxnumf %x, %y : f32
    tt.reduce.return %z : f32
  }) : (!tile) -> tensor<16xf32>
  %column = tt.expand_dims %max {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
  %top = tt.broadcast %column : tensor<16x1xf32> -> !tile
  %d = arith.subf %s, %top : !tile
  %p = math.exp2 %d : !tile
  tt.return %p : !tile
}

// The product of such factors could overflow.
// CHECK-LABEL: @huge_factor
// CHECK: %[[S:.*]] = arith.mulf
// CHECK: "tt.reduce"(%[[S]])
tt.func public @huge_factor(%q: !half, %k: !half, %mask: !mask, %other: !tile) -> !tile {
  %zero = arith.constant dense<0.0> : !tile
  %a = arith.constant dense<1.0e30> : !tile
  %qk = tt.dot %q, %k, %zero : !half * !half -> !tile
  %s = arith.mulf %qk, %a : !tile
  %max = "tt.reduce"(%s) <{axis = 1 : i32}> ({
  ^bb0(%x: f32, %y: f32):
    %z = arith.maxnumf %x, %y : f32
    tt.reduce.return %z : f32
  }) : (!tile) -> tensor<16xf32>
  %column = tt.expand_dims %max {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
  %top = tt.broadcast %column : tensor<16x1xf32> -> !tile
  %d = arith.subf %s, %top : !tile
  %p = math.exp2 %d : !tile
  tt.return %p : !tile
}

// A finite fill would be scaled too.
// CHECK-LABEL: @finite_mask
// CHECK: %[[T:.*]] = arith.mulf
// CHECK: %[[S:.*]] = arith.select %arg2, %[[T]]
// CHECK-NEXT: "tt.reduce"(%[[S]])
tt.func public @finite_mask(%q: !half, %k: !half, %mask: !mask, %other: !tile) -> !tile {
  %zero = arith.constant dense<0.0> : !tile
  %a = arith.constant dense<0.25> : !tile
  %fill = arith.constant dense<-1.0e6> : !tile
  %qk = tt.dot %q, %k, %zero : !half * !half -> !tile
  %t = arith.mulf %qk, %a : !tile
  %s = arith.select %mask, %t, %fill : !mask, !tile
  %max = "tt.reduce"(%s) <{axis = 1 : i32}> ({
  ^bb0(%x: f32, %y: f32):
    %z = arith.maxnumf %x, %y : f32
    tt.reduce.return %z : f32
  }) : (!tile) -> tensor<16xf32>
  %column = tt.expand_dims %max {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
  %top = tt.broadcast %column : tensor<16x1xf32> -> !tile
  %d = arith.subf %s, %top : !tile
  %p = math.exp2 %d : !tile
  tt.return %p : !tile
}

// A bias may be huge, and then a fused subtraction leaves a huge remainder.
// CHECK-LABEL: @biased
// CHECK: %[[S:.*]] = arith.mulf
// CHECK: "tt.reduce"(%[[S]])
tt.func public @biased(%q: !half, %k: !half, %mask: !mask, %other: !tile) -> !tile {
  %zero = arith.constant dense<0.0> : !tile
  %a = arith.constant dense<0.25> : !tile
  %qk = tt.dot %q, %k, %zero : !half * !half -> !tile
  %t = arith.addf %qk, %other : !tile
  %s = arith.mulf %t, %a : !tile
  %max = "tt.reduce"(%s) <{axis = 1 : i32}> ({
  ^bb0(%x: f32, %y: f32):
    %z = arith.maxnumf %x, %y : f32
    tt.reduce.return %z : f32
  }) : (!tile) -> tensor<16xf32>
  %column = tt.expand_dims %max {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
  %top = tt.broadcast %column : tensor<16x1xf32> -> !tile
  %d = arith.subf %s, %top : !tile
  %p = math.exp2 %d : !tile
  tt.return %p : !tile
}

// Without a softmax, every rounding stays.
// CHECK-LABEL: @matmul
// CHECK-COUNT-2: arith.mulf
tt.func public @matmul(%q: !half, %k: !half) -> !tile {
  %zero = arith.constant dense<0.0> : !tile
  %a = arith.constant dense<0.3> : !tile
  %qk = tt.dot %q, %k, %zero : !half * !half -> !tile
  %t = arith.mulf %qk, %a : !tile
  %s = arith.mulf %t, %a : !tile
  tt.return %s : !tile
}

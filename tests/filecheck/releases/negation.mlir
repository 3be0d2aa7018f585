// RUN: ttxform opt %s --triton-release 3.7 | filecheck %s
// RUN: ttxform opt %s --triton-release 3.7 --ttx-fit-release --check-each | filecheck %s
// RUN: ttxform opt %s --triton-release 3.8 | filecheck %s --check-prefix KEPT

// 3.6 and 3.7 read arith.negf, but cannot compile it.
// CHECK: %[[ZERO:.*]] = arith.constant -0.000000e+00 : f32
// CHECK: %[[NEGATED:.*]] = arith.subf %[[ZERO]], %0 : f32
// CHECK: tt.store %arg0, %[[NEGATED]]
// KEPT: arith.negf
tt.func public @negate(%p: !tt.ptr<f32>) {
  %x = tt.load %p : !tt.ptr<f32>
  %y = arith.negf %x : f32
  tt.store %p, %y : !tt.ptr<f32>
  tt.return
}

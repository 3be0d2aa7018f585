// RUN: ttxform opt %s --split-input-file --canonicalize --check-strict | filecheck %s

// CHECK-LABEL: @identities
// CHECK-NEXT: tt.return %arg0, %arg0, %arg0, %arg0, %arg0, %arg0
tt.func @identities(%x: f32) -> (f32, f32, f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %one = arith.constant 1.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %least = arith.constant 0xFF800000 : f32
  %0 = arith.addf %minus_zero, %x : f32
  %1 = arith.subf %x, %zero : f32
  %2 = arith.mulf %x, %one : f32
  %3 = arith.minnumf %x, %nan : f32
  %4 = arith.maximumf %x, %least : f32
  %negated = arith.negf %x : f32
  %5 = arith.negf %negated : f32
  tt.return %0, %1, %2, %3, %4, %5 : f32, f32, f32, f32, f32, f32
}

// Each is wrong for a signed zero, an infinity or a NaN.
// CHECK-LABEL: @false_identities
// CHECK: arith.addf
// CHECK-NEXT: arith.subf %arg0, %arg0
// CHECK-NEXT: arith.subf %{{.*}}, %arg0
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.maxnumf
tt.func @false_identities(%x: f32) -> (f32, f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %least = arith.constant 0xFF800000 : f32
  %0 = arith.addf %x, %zero : f32
  %1 = arith.subf %x, %x : f32
  %2 = arith.subf %zero, %x : f32
  %3 = arith.mulf %x, %zero : f32
  %4 = arith.maxnumf %x, %least : f32
  tt.return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @negations
// CHECK-NEXT: arith.subf %arg1, %arg0
// CHECK-NEXT: arith.mulf %arg0, %arg1
// CHECK-NEXT: arith.negf %arg0
// CHECK-NEXT: tt.return
tt.func @negations(%a: f32, %b: f32) -> (f32, f32, f32) {
  %minus_zero = arith.constant -0.0 : f32
  %x = arith.negf %a : f32
  %y = arith.negf %b : f32
  %0 = arith.addf %x, %b : f32
  %1 = arith.mulf %x, %y : f32
  %2 = arith.subf %minus_zero, %a : f32
  tt.return %0, %1, %2 : f32, f32, f32
}

// CHECK-LABEL: @only_exact_truncations
// CHECK-DAG: %[[HALF:.*]] = arith.constant 5.000000e-01 : f16
// CHECK-DAG: %[[TENTH:.*]] = arith.truncf %{{.*}} : f32 to f16
// CHECK-NEXT: tt.return %[[HALF]], %[[TENTH]], %arg0
tt.func @only_exact_truncations(%h: f16) -> (f16, f16, f16) {
  %half = arith.constant 0.5 : f32
  %tenth = arith.constant 0.1 : f32
  %0 = arith.truncf %half : f32 to f16
  %1 = arith.truncf %tenth : f32 to f16
  %wide = arith.extf %h : f16 to f32
  %2 = arith.truncf %wide : f32 to f16
  tt.return %0, %1, %2 : f16, f16, f16
}

// CHECK-LABEL: @conversion_skips_extension
// CHECK-NEXT: arith.sitofp %arg0 : i8
// CHECK-NEXT: arith.uitofp %arg0 : i8
// CHECK-NEXT: tt.return
tt.func @conversion_skips_extension(%a: i8) -> (f32, f32) {
  %signed = arith.extsi %a : i8 to i32
  %unsigned = arith.extui %a : i8 to i32
  %0 = arith.sitofp %signed : i32 to f32
  %1 = arith.sitofp %unsigned : i32 to f32
  tt.return %0, %1 : f32, f32
}

// An i32 that f32 must round is finite in bf16, but not in f16.
// CHECK-LABEL: @double_rounding
// CHECK-NEXT: %[[WIDE:.*]] = arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT: arith.truncf %[[WIDE]] : f32 to bf16
// CHECK-NEXT: arith.sitofp %arg0 : i32 to f16
// CHECK-NEXT: arith.sitofp %arg1 : i16 to bf16
tt.func @double_rounding(%a: i32, %b: i16) -> (bf16, f16, bf16) {
  %x = arith.sitofp %a : i32 to f32
  %0 = arith.truncf %x : f32 to bf16
  %1 = arith.truncf %x : f32 to f16
  %y = arith.sitofp %b : i16 to f32
  %2 = arith.truncf %y : f32 to bf16
  tt.return %0, %1, %2 : bf16, f16, bf16
}

// CHECK-LABEL: @compare_as_integers
// CHECK: %[[A:.*]] = arith.cmpi sle, %arg0, %c2_i32
// CHECK-NEXT: %[[B:.*]] = arith.cmpf oeq
// CHECK-NEXT: tt.return %[[A]], %false, %true, %[[B]]
tt.func @compare_as_integers(%a: i32) -> (i1, i1, i1, i1) {
  %fraction = arith.constant 2.5 : f32
  %huge = arith.constant 1.0e20 : f32
  %rounded = arith.constant 16777216.0 : f32
  %x = arith.sitofp %a : i32 to f32
  %0 = arith.cmpf olt, %x, %fraction : f32
  %1 = arith.cmpf oeq, %x, %fraction : f32
  %2 = arith.cmpf olt, %x, %huge : f32
  %3 = arith.cmpf oeq, %x, %rounded : f32
  tt.return %0, %1, %2, %3 : i1, i1, i1, i1
}

// CHECK-LABEL: @functions
// CHECK: arith.constant 8.000000e+00 : f32
// CHECK: math.exp2 %{{.*}} : f16
// CHECK-NEXT: math.sqrt
tt.func @functions() -> (f32, f16, f32) {
  %three = arith.constant 3.0 : f32
  %narrow = arith.constant 3.0 : f16
  %negative = arith.constant -1.0 : f32
  %0 = math.exp2 %three : f32
  %1 = math.exp2 %narrow : f16
  %2 = math.sqrt %negative : f32
  tt.return %0, %1, %2 : f32, f16, f32
}

// -----

module attributes {ttg.target = "cuda:90"} {
  // CHECK-LABEL: @reciprocal
  // CHECK: %[[INVERSE:.*]] = tt.approx_divf %{{.*}} : f32
  // CHECK-NEXT: %[[SPLAT:.*]] = tt.splat %[[INVERSE]]
  // CHECK-NEXT: arith.mulf %arg0, %[[SPLAT]]
  // CHECK-NEXT: arith.divf %arg0
  // CHECK-NEXT: arith.divf %arg1
  tt.func @reciprocal(%x: tensor<4xf32>, %h: f16) -> (tensor<4xf32>, tensor<4xf32>, f16) {
    %three = arith.constant dense<3.0> : tensor<4xf32>
    %huge = arith.constant dense<3.0e38> : tensor<4xf32>
    %narrow = arith.constant 3.0 : f16
    %0 = arith.divf %x, %three : tensor<4xf32>
    %1 = arith.divf %x, %huge : tensor<4xf32>
    %2 = arith.divf %h, %narrow : f16
    tt.return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, f16
  }
}

// -----

module attributes {ttg.target = "hip:gfx942"} {
  // CHECK-LABEL: @exact_division_on_amd
  // CHECK: arith.divf
  tt.func @exact_division_on_amd(%x: f32) -> f32 {
    %three = arith.constant 3.0 : f32
    %0 = arith.divf %x, %three : f32
    tt.return %0 : f32
  }
}

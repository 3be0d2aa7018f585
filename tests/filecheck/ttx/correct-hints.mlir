// RUN: ttxform opt %s --split-input-file --ttx-correct-hints --check-each | filecheck %s
// RUN: ttxform opt %s --split-input-file --pipeline ttir --target cuda:90 | filecheck %s

// CHECK-LABEL: @below_zero
// CHECK: arith.remsi {{.*}}tt.contiguity = dense<1>
tt.func public @below_zero(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %k = arith.constant dense<32> : tensor<512xi32>
  %centred = arith.subi %lane, %k : tensor<512xi32>
  %source = arith.remsi %centred, %k : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @above_zero
// CHECK-NOT: tt.contiguity
tt.func public @above_zero(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %k = arith.constant dense<32> : tensor<512xi32>
  %source = arith.remsi %lane, %k : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// No access is wider for it, so the argument's sign is not trusted.
// CHECK-LABEL: @quotient_of_an_argument
// CHECK: arith.divsi {{.*}}tt.constancy = dense<1>
tt.func public @quotient_of_an_argument(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %k = arith.constant dense<16> : tensor<512xi32>
  %shifts = tt.splat %shift : i32 -> tensor<512xi32>
  %shifted = arith.addi %lane, %shifts : tensor<512xi32>
  %source = arith.divsi %shifted, %k : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// This load is vectorized only if it is, as in a matmul.
// CHECK-LABEL: @remainder_of_an_argument
// CHECK: arith.remsi %{{[a-z0-9_]+}}, %{{[a-z0-9_]+}} : tensor
tt.func public @remainder_of_an_argument(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %k = arith.constant dense<16> : tensor<512xi32>
  %shifts = tt.splat %shift : i32 -> tensor<512xi32>
  %shifted = arith.addi %lane, %shifts : tensor<512xi32>
  %source = arith.remsi %shifted, %k : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// A hash of an argument wraps.
// CHECK-LABEL: @hashed_argument
// CHECK: arith.remsi {{.*}}tt.contiguity = dense<1>
tt.func public @hashed_argument(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %k = arith.constant dense<16> : tensor<512xi32>
  %factor = arith.constant 256000768 : i32
  %hash = arith.muli %shift, %factor : i32
  %shifts = tt.splat %hash : i32 -> tensor<512xi32>
  %shifted = arith.addi %lane, %shifts : tensor<512xi32>
  %source = arith.remsi %shifted, %k : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

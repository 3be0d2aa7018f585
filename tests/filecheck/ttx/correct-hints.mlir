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

// -----

// An argument that only divides the program's id is trusted to be positive. One that is added is not.
// CHECK-LABEL: @rows_of_a_tile
// CHECK: arith.divsi %{{[a-z0-9_]*}}, %{{[a-z0-9_]*}} : tensor<128xi32>
// CHECK: arith.divsi {{.*}}tt.constancy = dense<1>
tt.func public @rows_of_a_tile(%y: !tt.ptr<i32>, %tiles: i32, %shift: i32 {tt.divisibility = 16 : i32}) {
  %c128 = arith.constant 128 : i32
  %group = arith.constant dense<16> : tensor<128xi32>
  %id = tt.get_program_id x : i32
  %tile = arith.divsi %id, %tiles : i32
  %start = arith.muli %tile, %c128 : i32
  %starts = tt.splat %start : i32 -> tensor<128xi32>
  %lane = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %row = arith.addi %starts, %lane : tensor<128xi32>
  %first = arith.divsi %row, %group : tensor<128xi32>
  %shifts = tt.splat %shift : i32 -> tensor<128xi32>
  %shifted = arith.addi %row, %shifts : tensor<128xi32>
  %second = arith.divsi %shifted, %group : tensor<128xi32>
  %sum = arith.addi %first, %second : tensor<128xi32>
  %base = tt.splat %y : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %to = tt.addptr %base, %row : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
  tt.store %to, %sum : tensor<128x!tt.ptr<i32>>
  tt.return
}

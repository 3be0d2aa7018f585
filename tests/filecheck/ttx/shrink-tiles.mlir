// RUN: ttxform opt %s --split-input-file --ttx-shrink-tiles --check-each | filecheck %s

// CHECK-LABEL: @three_of_sixteen
// CHECK-NOT: tensor<16x
// CHECK: tt.store {{.*}} tensor<4x
tt.func public @three_of_sixteen(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %size = arith.constant 16 : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %firsts = tt.splat %first : i32 -> tensor<16xi32>
  %index = arith.addi %firsts, %lane : tensor<16xi32>
  %ns = arith.constant dense<3> : tensor<16xi32>
  %inside = arith.cmpi slt, %index, %ns : tensor<16xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %index : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  %value = tt.load %from : tensor<16x!tt.ptr<f32>>
  tt.store %to, %value, %inside : tensor<16x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @one_store_needs_all
// CHECK-NOT: tensor<4x
tt.func public @one_store_needs_all(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %size = arith.constant 16 : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %firsts = tt.splat %first : i32 -> tensor<16xi32>
  %index = arith.addi %firsts, %lane : tensor<16xi32>
  %ns = arith.constant dense<3> : tensor<16xi32>
  %inside = arith.cmpi slt, %index, %ns : tensor<16xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %index : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  %value = tt.load %from : tensor<16x!tt.ptr<f32>>
  tt.store %to, %value : tensor<16x!tt.ptr<f32>>
  tt.store %from, %value, %inside : tensor<16x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @summed
// CHECK-NOT: tensor<4x
tt.func public @summed(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %size = arith.constant 16 : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %firsts = tt.splat %first : i32 -> tensor<16xi32>
  %index = arith.addi %firsts, %lane : tensor<16xi32>
  %ns = arith.constant dense<3> : tensor<16xi32>
  %inside = arith.cmpi slt, %index, %ns : tensor<16xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %index : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  %value = tt.load %from : tensor<16x!tt.ptr<f32>>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<16xf32>) -> f32
  %sums = tt.splat %sum : f32 -> tensor<16xf32>
  tt.store %to, %sums, %inside : tensor<16x!tt.ptr<f32>>
  tt.return
}

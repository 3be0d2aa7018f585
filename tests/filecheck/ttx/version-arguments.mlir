// RUN: ttxform opt %s --split-input-file --ttx-version-arguments --check-each | filecheck %s

// CHECK-LABEL: @rows
// CHECK: %[[SHIFTED:.*]] = arith.shrsi %[[STRIDE:.*]], %c2_i32
// CHECK: %[[ROUND:.*]] = arith.shli %[[SHIFTED]], %c2_i32
// CHECK: arith.cmpi eq, %[[STRIDE]], %[[ROUND]]
// CHECK: scf.if
// CHECK: arith.muli %{{.*}}, %[[ROUND]]
// CHECK: else
// CHECK: arith.muli %{{.*}}, %[[STRIDE]]
tt.func public @rows(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %stride: i32, %n: i32) {
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %stride : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %firsts = tt.splat %first : i32 -> tensor<512xi32>
  %index = arith.addi %firsts, %lane : tensor<512xi32>
  %ns = tt.splat %n : i32 -> tensor<512xi32>
  %inside = arith.cmpi slt, %lane, %ns : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from, %inside : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value, %inside : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// An early return becomes an arm, and the size needs no test of its own.
// CHECK-LABEL: @strided
// CHECK-NOT: arith.shli
// CHECK: %[[UNIT:.*]] = arith.cmpi eq, %{{.*}}, %c1_i32
// CHECK-NEXT: scf.if %[[UNIT]]
// CHECK-NOT: cf.cond_br
tt.func public @strided(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %stride: i32, %n: i32) {
  %size = arith.constant 512 : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %firsts = tt.splat %first : i32 -> tensor<512xi32>
  %index = arith.addi %firsts, %lane : tensor<512xi32>
  %past = arith.cmpi sge, %first, %n : i32
  cf.cond_br %past, ^done, ^work
^done:
  tt.return
^work:
  %strides = tt.splat %stride : i32 -> tensor<512xi32>
  %source = arith.muli %index, %strides : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// Only the last tile is ragged, which is a matter for ttx-version-full-tiles.
// CHECK-LABEL: @flat
// CHECK-NOT: scf.if
tt.func public @flat(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %size = arith.constant 512 : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %firsts = tt.splat %first : i32 -> tensor<512xi32>
  %index = arith.addi %firsts, %lane : tensor<512xi32>
  %ns = tt.splat %n : i32 -> tensor<512xi32>
  %inside = arith.cmpi slt, %index, %ns : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from, %inside : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value, %inside : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// With one element for each thread there is nothing to widen.
// CHECK-LABEL: @small
// CHECK-NOT: scf.if
tt.func public @small(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %ns = tt.splat %n : i32 -> tensor<128xi32>
  %inside = arith.cmpi slt, %lane, %ns : tensor<128xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %lane : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %value = tt.load %from, %inside : tensor<128x!tt.ptr<f32>>
  tt.store %to, %value, %inside : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// Lowering would take the remainders of a negative start for runs too.
// CHECK-LABEL: @ring
// CHECK: arith.cmpi sge
// CHECK: scf.if
tt.func public @ring(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %start: i32 {tt.divisibility = 16 : i32}, %n: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %starts = tt.splat %start : i32 -> tensor<512xi32>
  %index = arith.addi %starts, %lane : tensor<512xi32>
  %ns = tt.splat %n : i32 -> tensor<512xi32>
  %turned = arith.remsi %index, %ns : tensor<512xi32>
  %margin = arith.constant dense<1024> : tensor<512xi32>
  %source = arith.addi %turned, %margin : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// Coalesced words keep memory busy without vectors.
// CHECK-LABEL: @many_words
// CHECK-NOT: scf.if
tt.func public @many_words(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %stride: i32, %n: i32) {
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %stride : i32
  %lane = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %firsts = tt.splat %first : i32 -> tensor<4096xi32>
  %index = arith.addi %firsts, %lane : tensor<4096xi32>
  %ns = tt.splat %n : i32 -> tensor<4096xi32>
  %inside = arith.cmpi slt, %lane, %ns : tensor<4096xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %index : tensor<4096x!tt.ptr<f32>>, tensor<4096xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<4096x!tt.ptr<f32>>, tensor<4096xi32>
  %value = tt.load %from, %inside : tensor<4096x!tt.ptr<f32>>
  tt.store %to, %value, %inside : tensor<4096x!tt.ptr<f32>>
  tt.return
}

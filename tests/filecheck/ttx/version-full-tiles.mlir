// RUN: ttxform opt %s --split-input-file --ttx-version-full-tiles --check-each | filecheck %s

// CHECK-LABEL: @flat
// CHECK: scf.if
// CHECK-NOT: arith.cmpi
// CHECK: else
// CHECK: arith.cmpi slt
// CHECK: ttx.rare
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

// CHECK-LABEL: @sum
// CHECK: %[[FULL:.*]] = scf.for %{{.*}} = %{{.*}} to %[[SPLIT:.*]] step
// CHECK-NOT: arith.cmpi
// CHECK: scf.for %{{.*}} = %[[SPLIT]] to {{.*}} = %[[FULL]])
// CHECK: arith.cmpi slt
tt.func public @sum(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %end: i32, %n: i32) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 512 : i32
  %zeros = arith.constant dense<0.0> : tensor<512xf32>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %total = scf.for %start = %zero to %end step %size iter_args(%sum = %zeros) -> (tensor<512xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<512xi32>
    %index = arith.addi %starts, %lane : tensor<512xi32>
    %ns = tt.splat %n : i32 -> tensor<512xi32>
    %inside = arith.cmpi slt, %index, %ns : tensor<512xi32>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    %value = tt.load %from, %inside, %zeros : tensor<512x!tt.ptr<f32>>
    %next = arith.addf %sum, %value : tensor<512xf32>
    scf.yield %next : tensor<512xf32>
  }
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  tt.store %to, %total : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// The bound comes closer instead, as in a matrix product.
// CHECK-LABEL: @countdown
// CHECK-COUNT-2: scf.for
tt.func public @countdown(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %end: i32, %n: i32) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 512 : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  scf.for %start = %zero to %end step %size : i32 {
    %left = arith.subi %n, %start : i32
    %lefts = tt.splat %left : i32 -> tensor<512xi32>
    %inside = arith.cmpi sge, %lefts, %lane : tensor<512xi32>
    %starts = tt.splat %start : i32 -> tensor<512xi32>
    %index = arith.addi %starts, %lane : tensor<512xi32>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    %value = tt.load %from, %inside : tensor<512x!tt.ptr<f32>>
    tt.store %to, %value, %inside : tensor<512x!tt.ptr<f32>>
  }
  tt.return
}

// -----

// A multiple of 16 holds nothing back.
// CHECK-LABEL: @aligned
// CHECK-NOT: scf.if
tt.func public @aligned(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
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

// The one tile is as ragged in every program.
// CHECK-LABEL: @one_tile
// CHECK-NOT: scf.if
tt.func public @one_tile(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %ns = tt.splat %n : i32 -> tensor<512xi32>
  %inside = arith.cmpi slt, %lane, %ns : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from, %inside : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value, %inside : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// The block after the early return needs the loaded value, which a branch would hide.
// CHECK-LABEL: @used_after_a_return
// CHECK-NOT: scf.if
// CHECK: cf.cond_br
tt.func public @used_after_a_return(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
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
  %value = tt.load %from, %inside : tensor<512x!tt.ptr<f32>>
  %beyond = arith.cmpi sge, %first, %n : i32
  cf.cond_br %beyond, ^done, ^store
^done:
  tt.return
^store:
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  tt.store %to, %value, %inside : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// Hopper adds four floats in one atomic.
// CHECK-LABEL: @float_atomic
// CHECK: scf.if
tt.func public @float_atomic(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %size = arith.constant 512 : i32
  %one = arith.constant dense<1.0> : tensor<512xf32>
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %firsts = tt.splat %first : i32 -> tensor<512xi32>
  %index = arith.addi %firsts, %lane : tensor<512xi32>
  %ns = tt.splat %n : i32 -> tensor<512xi32>
  %inside = arith.cmpi slt, %index, %ns : tensor<512xi32>
  %base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %old = tt.atomic_rmw fadd, relaxed, gpu, %to, %one, %inside : (tensor<512x!tt.ptr<f32>>, tensor<512xf32>, tensor<512xi1>) -> tensor<512xf32>
  tt.return
}

// -----

// An integer atomic has no vector form, so a copy would gain nothing.
// CHECK-LABEL: @integer_atomic
// CHECK-NOT: scf.if
tt.func public @integer_atomic(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %n: i32) {
  %size = arith.constant 512 : i32
  %one = arith.constant dense<1> : tensor<512xi32>
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %firsts = tt.splat %first : i32 -> tensor<512xi32>
  %index = arith.addi %firsts, %lane : tensor<512xi32>
  %ns = tt.splat %n : i32 -> tensor<512xi32>
  %inside = arith.cmpi slt, %index, %ns : tensor<512xi32>
  %base = tt.splat %x : !tt.ptr<i32> -> tensor<512x!tt.ptr<i32>>
  %to = tt.addptr %base, %index : tensor<512x!tt.ptr<i32>>, tensor<512xi32>
  %old = tt.atomic_rmw add, relaxed, gpu, %to, %one, %inside : (tensor<512x!tt.ptr<i32>>, tensor<512xi32>, tensor<512xi1>) -> tensor<512xi32>
  tt.return
}

// -----

// CHECK-LABEL: @several_waves
// CHECK: ttx.rare
tt.func public @several_waves(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %c0 = arith.constant 0 : i32
  %pitch = arith.constant 4194304 : i32
  %last = arith.constant 12582912 : i32
  %size = arith.constant 512 : i32
  %end = arith.constant dense<4000001> : tensor<512xi32>
  %one = arith.constant dense<1.0> : tensor<512xf32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<512xi32>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %column = arith.addi %starts, %lane : tensor<512xi32>
  %inside = arith.cmpi slt, %column, %end : tensor<512xi32>
  scf.for %row = %c0 to %last step %pitch : i32 {
    %base = tt.addptr %x, %row : !tt.ptr<f32>, i32
    %bases = tt.splat %base : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %to = tt.addptr %bases, %column : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    tt.store %to, %one, %inside : tensor<512x!tt.ptr<f32>>
  }
  tt.return
}

// -----

// The last of the 8 programs would run the old loop, and all would wait for it.
// CHECK-LABEL: @one_wave
// CHECK-NOT: ttx.rare
tt.func public @one_wave(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %c0 = arith.constant 0 : i32
  %pitch = arith.constant 4194304 : i32
  %last = arith.constant 12582912 : i32
  %size = arith.constant 512 : i32
  %end = arith.constant dense<4001> : tensor<512xi32>
  %one = arith.constant dense<1.0> : tensor<512xf32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<512xi32>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %column = arith.addi %starts, %lane : tensor<512xi32>
  %inside = arith.cmpi slt, %column, %end : tensor<512xi32>
  scf.for %row = %c0 to %last step %pitch : i32 {
    %base = tt.addptr %x, %row : !tt.ptr<f32>, i32
    %bases = tt.splat %base : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %to = tt.addptr %bases, %column : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    tt.store %to, %one, %inside : tensor<512x!tt.ptr<f32>>
  }
  tt.return
}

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

// -----

// Either operand is widened even if the other cannot be.
// CHECK-LABEL: @operands
// CHECK: %[[K:.*]] = arith.cmpi eq, %arg2
// CHECK: %[[N:.*]] = arith.cmpi eq, %arg3
// CHECK: %[[BOTH:.*]] = arith.andi %[[K]], %[[N]]
// CHECK: %[[ONLY_K:.*]] = arith.cmpi eq, %arg2
// CHECK: %[[ONLY_N:.*]] = arith.cmpi eq, %arg3
// CHECK: scf.if %[[BOTH]]
// CHECK: else
// CHECK-NEXT: scf.if %[[ONLY_K]]
// CHECK: tt.splat %arg3
// CHECK: else
// CHECK-NEXT: scf.if %[[ONLY_N]]
// CHECK: tt.splat %arg2
// CHECK: else
// CHECK-NOT: scf.if
tt.func public @operands(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %k: i32, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %row = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %column = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %rows = tt.broadcast %row : tensor<32x1xi32> -> tensor<32x32xi32>
  %columns = tt.broadcast %column : tensor<1x32xi32> -> tensor<32x32xi32>
  %a_strides = tt.splat %k : i32 -> tensor<32x32xi32>
  %a_starts = arith.muli %rows, %a_strides : tensor<32x32xi32>
  %a_index = arith.addi %a_starts, %columns : tensor<32x32xi32>
  %a_base = tt.splat %x : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %a_at = tt.addptr %a_base, %a_index : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %b_strides = tt.splat %n : i32 -> tensor<32x32xi32>
  %b_starts = arith.muli %rows, %b_strides : tensor<32x32xi32>
  %b_index = arith.addi %b_starts, %columns : tensor<32x32xi32>
  %b_base = tt.splat %x : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %b_at = tt.addptr %b_base, %b_index : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %c_strides = tt.splat %n : i32 -> tensor<32x32xi32>
  %c_starts = arith.muli %rows, %c_strides : tensor<32x32xi32>
  %c_index = arith.addi %c_starts, %columns : tensor<32x32xi32>
  %c_base = tt.splat %y : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %c_at = tt.addptr %c_base, %c_index : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %total = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %zero) -> tensor<32x32xf32> : i32 {
    %a = tt.load %a_at : tensor<32x32x!tt.ptr<f32>>
    %b = tt.load %b_at : tensor<32x32x!tt.ptr<f32>>
    %next = tt.dot %a, %b, %sum : tensor<32x32xf32> * tensor<32x32xf32> -> tensor<32x32xf32>
    scf.yield %next : tensor<32x32xf32>
  }
  tt.store %c_at, %total : tensor<32x32x!tt.ptr<f32>>
  tt.return
}

// -----

// A guess that serves only the result gets no path of its own.
// CHECK-LABEL: @result
// CHECK-COUNT-2: scf.if
// CHECK-NOT: scf.if
tt.func public @result(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %k: i32, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %row = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %column = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %rows = tt.broadcast %row : tensor<32x1xi32> -> tensor<32x32xi32>
  %columns = tt.broadcast %column : tensor<1x32xi32> -> tensor<32x32xi32>
  %a_strides = tt.splat %k : i32 -> tensor<32x32xi32>
  %a_starts = arith.muli %rows, %a_strides : tensor<32x32xi32>
  %a_index = arith.addi %a_starts, %columns : tensor<32x32xi32>
  %a_base = tt.splat %x : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %a_at = tt.addptr %a_base, %a_index : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %b_strides = tt.splat %k : i32 -> tensor<32x32xi32>
  %b_starts = arith.muli %rows, %b_strides : tensor<32x32xi32>
  %b_index = arith.addi %b_starts, %columns : tensor<32x32xi32>
  %b_base = tt.splat %x : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %b_at = tt.addptr %b_base, %b_index : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %c_strides = tt.splat %n : i32 -> tensor<32x32xi32>
  %c_starts = arith.muli %rows, %c_strides : tensor<32x32xi32>
  %c_index = arith.addi %c_starts, %columns : tensor<32x32xi32>
  %c_base = tt.splat %y : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %c_at = tt.addptr %c_base, %c_index : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %total = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %zero) -> tensor<32x32xf32> : i32 {
    %a = tt.load %a_at : tensor<32x32x!tt.ptr<f32>>
    %b = tt.load %b_at : tensor<32x32x!tt.ptr<f32>>
    %next = tt.dot %a, %b, %sum : tensor<32x32xf32> * tensor<32x32xf32> -> tensor<32x32xf32>
    scf.yield %next : tensor<32x32xf32>
  }
  tt.store %c_at, %total : tensor<32x32x!tt.ptr<f32>>
  tt.return
}

// -----

// Without a dot the accesses share a layout, so one narrow access holds back the others.
// CHECK-LABEL: @elementwise
// CHECK: scf.if
// CHECK-NOT: scf.if
tt.func public @elementwise(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %k: i32, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %row = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %column = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %rows = tt.broadcast %row : tensor<32x1xi32> -> tensor<32x32xi32>
  %columns = tt.broadcast %column : tensor<1x32xi32> -> tensor<32x32xi32>
  %a_strides = tt.splat %k : i32 -> tensor<32x32xi32>
  %a_starts = arith.muli %rows, %a_strides : tensor<32x32xi32>
  %a_index = arith.addi %a_starts, %columns : tensor<32x32xi32>
  %a_base = tt.splat %x : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %a_at = tt.addptr %a_base, %a_index : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %b_strides = tt.splat %n : i32 -> tensor<32x32xi32>
  %b_starts = arith.muli %rows, %b_strides : tensor<32x32xi32>
  %b_index = arith.addi %b_starts, %columns : tensor<32x32xi32>
  %b_base = tt.splat %x : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %b_at = tt.addptr %b_base, %b_index : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %c_strides = tt.splat %n : i32 -> tensor<32x32xi32>
  %c_starts = arith.muli %rows, %c_strides : tensor<32x32xi32>
  %c_index = arith.addi %c_starts, %columns : tensor<32x32xi32>
  %c_base = tt.splat %y : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %c_at = tt.addptr %c_base, %c_index : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %total = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %zero) -> tensor<32x32xf32> : i32 {
    %a = tt.load %a_at : tensor<32x32x!tt.ptr<f32>>
    %b = tt.load %b_at : tensor<32x32x!tt.ptr<f32>>
    %next = arith.addf %a, %b : tensor<32x32xf32>
    scf.yield %next : tensor<32x32xf32>
  }
  tt.store %c_at, %total : tensor<32x32x!tt.ptr<f32>>
  tt.return
}

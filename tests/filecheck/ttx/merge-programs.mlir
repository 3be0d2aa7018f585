// RUN: ttxform opt %s --split-input-file --ttx-merge-programs="num-warps=1 min-warps=2" --check-each | filecheck %s
// RUN: ttxform opt %s --split-input-file --ttx-merge-programs=num-warps=16 | filecheck %s --check-prefix LARGE

// A large program with a long loop would lose neighbours on its multiprocessor.
// LARGE-LABEL: @rows
// LARGE-SAME: ttx.merged
// LARGE-LABEL: @long_loop
// LARGE-NOT: ttx.merged
// LARGE: tt.return

// CHECK-LABEL: @rows
// CHECK-SAME: ttx.merged = 4
// CHECK: tt.get_num_programs x
// CHECK: scf.if
// CHECK: scf.if
// CHECK: tt.load {{.*}} : tensor<4x64x!tt.ptr<f32>>
// CHECK: "tt.reduce"({{.*}}) <{axis = 1 : i32}>
// CHECK: tt.store {{.*}} : tensor<4x!tt.ptr<f32>>
// CHECK: } else {
// CHECK: tt.load {{.*}} : tensor<64x!tt.ptr<f32>>
// CHECK: ttx.rare
tt.func public @rows(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<64xf32>) -> f32
  %out = tt.addptr %y, %row : !tt.ptr<f32>, i32
  tt.store %out, %sum : !tt.ptr<f32>
  tt.return
}

// -----

// Tiles that follow each other become one longer tile.
// CHECK-LABEL: @flat
// CHECK: tt.load {{.*}} : tensor<256x!tt.ptr<f32>>
// CHECK: } else {
tt.func public @flat(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 64 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  tt.store %to, %value : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// Eight neighbouring columns fill a sector. With a loop, the original is worth optimizing further.
// CHECK-LABEL: @columns
// CHECK-SAME: ttx.merged = 8
// CHECK: scf.for {{.*}} -> (tensor<8x128xf32>)
// CHECK: } else {
// CHECK-NOT: ttx.rare
tt.func public @columns(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %column = tt.get_program_id x : i32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %zeros = arith.constant dense<0.0> : tensor<128xf32>
  %pitch = arith.constant dense<32> : tensor<128xi32>
  %lane = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %down = arith.muli %lane, %pitch : tensor<128xi32>
  %columns = tt.splat %column : i32 -> tensor<128xi32>
  %index = arith.addi %down, %columns : tensor<128xi32>
  %total = scf.for %shift = %zero to %n step %one iter_args(%sum = %zeros) -> (tensor<128xf32>) : i32 {
    %base = tt.addptr %x, %shift : !tt.ptr<f32>, i32
    %xs = tt.splat %base : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
    %from = tt.addptr %xs, %index : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from : tensor<128x!tt.ptr<f32>>
    %next = arith.addf %sum, %value : tensor<128xf32>
    scf.yield %next : tensor<128xf32>
  }
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %index : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  tt.store %to, %total : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// Programs that would have left are masked off.
// CHECK-LABEL: @early_return
// CHECK: "tt.reduce"
// CHECK: arith.ori
// CHECK: tt.load %{{.*}}, %{{.*}} : tensor<4x64x!tt.ptr<f32>>
// CHECK: tt.store %{{.*}}, %{{.*}}, %{{.*}} : tensor<4x64x!tt.ptr<f32>>
tt.func public @early_return(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %past = arith.cmpi sge, %row, %n : i32
  cf.cond_br %past, ^leave, ^work
^leave:
  tt.return
^work:
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  tt.store %to, %value : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @views
// CHECK: tt.trans {{.*}} {order = array<i32: 0, 2, 1>}
// CHECK: "tt.scan"({{.*}}) <{axis = 2 : i32
// CHECK: tt.split {{.*}} : tensor<4x32x2xf32>
tt.func public @views(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  %wide = tt.reshape %value : tensor<64xf32> -> tensor<2x32xf32>
  %tall = tt.trans %wide {order = array<i32: 1, 0>} : tensor<2x32xf32> -> tensor<32x2xf32>
  %running = "tt.scan"(%tall) <{axis = 1 : i32, reverse = false}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.scan.return %c : f32
  }) : (tensor<32x2xf32>) -> tensor<32x2xf32>
  %left, %right = tt.split %running : tensor<32x2xf32> -> tensor<32xf32>
  %swapped = tt.join %right, %left : tensor<32xf32> -> tensor<32x2xf32>
  %flat = tt.reshape %swapped : tensor<32x2xf32> -> tensor<64xf32>
  tt.store %to, %flat : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// Eight neighbours for each thread are enough.
// CHECK-LABEL: @long_rows
// CHECK-NOT: ttx.merged
tt.func public @long_rows(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 262 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %starts = tt.splat %start : i32 -> tensor<256xi32>
  %index = arith.addi %starts, %lane : tensor<256xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<256x!tt.ptr<f32>>, tensor<256xi32>
  %to = tt.addptr %ys, %index : tensor<256x!tt.ptr<f32>>, tensor<256xi32>
  %value = tt.load %from : tensor<256x!tt.ptr<f32>>
  tt.store %to, %value : tensor<256x!tt.ptr<f32>>
  tt.return
}

// -----

// The work on each element outweighs the wait.
// CHECK-LABEL: @heavy
// CHECK-NOT: ttx.merged
tt.func public @heavy(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 134 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %starts = tt.splat %start : i32 -> tensor<128xi32>
  %index = arith.addi %starts, %lane : tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %to = tt.addptr %ys, %index : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %value = tt.load %from : tensor<128x!tt.ptr<f32>>
  %v1 = math.sin %value : tensor<128xf32>
  %v2 = math.sin %v1 : tensor<128xf32>
  %v3 = math.sin %v2 : tensor<128xf32>
  %v4 = math.sin %v3 : tensor<128xf32>
  tt.store %to, %v4 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// The table decides which sectors are fetched.
// CHECK-LABEL: @gather
// CHECK-NOT: ttx.merged
tt.func public @gather(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  %places = arith.fptosi %value : tensor<64xf32> to tensor<64xi32>
  %picked = tt.addptr %xs, %places : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %found = tt.load %picked : tensor<64x!tt.ptr<f32>>
  tt.store %to, %found : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// Atomics may order the programs.
// CHECK-LABEL: @atomic
// CHECK-NOT: ttx.merged
tt.func public @atomic(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  %old = tt.atomic_rmw fadd, acq_rel, gpu, %to, %value : (tensor<64x!tt.ptr<f32>>, tensor<64xf32>) -> tensor<64xf32>
  tt.return
}

// -----

// Whether the second load sees the store depends on the layouts.
// CHECK-LABEL: @reads_back
// CHECK-NOT: ttx.merged
tt.func public @reads_back(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  tt.store %to, %value : tensor<64x!tt.ptr<f32>>
  %again = tt.load %to : tensor<64x!tt.ptr<f32>>
  tt.store %from, %again : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// Each program loops another number of times.
// CHECK-LABEL: @ragged_loop
// CHECK-NOT: ttx.merged
tt.func public @ragged_loop(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  %zero = arith.constant 0 : i32
  scf.for %i = %zero to %row step %pitch : i32 {
    tt.store %to, %value : tensor<64x!tt.ptr<f32>>
  }
  tt.return
}

// -----

// Programs that part ways cannot stay in step.
// CHECK-LABEL: @two_arms
// CHECK-NOT: ttx.merged
tt.func public @two_arms(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  %first = arith.cmpi slt, %row, %n : i32
  scf.if %first {
    tt.store %to, %value : tensor<64x!tt.ptr<f32>>
  } else {
    tt.store %from, %value : tensor<64x!tt.ptr<f32>>
  }
  tt.return
}

// -----

// A program that skips the branch may have a divisor of 0.
// CHECK-LABEL: @guarded_division
// CHECK-NOT: ttx.merged
tt.func public @guarded_division(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  %zero = arith.constant 0 : i32
  %later = arith.cmpi ne, %row, %zero : i32
  scf.if %later {
    %part = arith.divui %pitch, %row : i32
    %shift = tt.splat %part : i32 -> tensor<64xi32>
    %moved = tt.addptr %to, %shift : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
    tt.store %moved, %value : tensor<64x!tt.ptr<f32>>
  }
  tt.return
}

// -----

// Lowering would take consecutive dividends as non-negative, and compute one quotient for all four.
// CHECK-LABEL: @unknown_sign
// CHECK: arith.divsi {{.*}}tt.constancy = dense<1> {{.*}} : tensor<4xi32>
tt.func public @unknown_sign(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32 {tt.divisibility = 16 : i32}) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %sixteen = arith.constant 16 : i32
  %shifted = arith.addi %row, %n : i32
  %group = arith.divsi %shifted, %sixteen : i32
  %start = arith.muli %group, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  tt.store %to, %value : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// The assembly reads the id behind our back.
// CHECK-LABEL: @assembly
// CHECK-NOT: ttx.merged
tt.func public @assembly(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %id = tt.elementwise_inline_asm "mov.u32 $0, %ctaid.x;" {constraints = "=r", packed_element = 1 : i32, pure = true} -> i32
  %both = arith.addi %id, %row : i32
  %start = arith.muli %both, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  tt.store %to, %value : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @long_loop
// CHECK-SAME: ttx.merged
tt.func public @long_loop(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %row = tt.get_program_id x : i32
  %pitch = arith.constant 70 : i32
  %start = arith.muli %row, %pitch : i32
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from : tensor<64x!tt.ptr<f32>>
  %zero = arith.constant 0 : i32
  scf.for %i = %zero to %n step %pitch : i32 {
    tt.store %to, %value : tensor<64x!tt.ptr<f32>>
  }
  tt.return
}

// -----

// CHECK-LABEL: @large_grid
// CHECK-SAME: ttx.merged
tt.func public @large_grid(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %size = arith.constant 64 : i32
  %end = arith.constant dense<64000> : tensor<64xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %inside = arith.cmpi slt, %index, %end : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from, %inside : tensor<64x!tt.ptr<f32>>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  tt.store %to, %value, %inside : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// The guard would never hold for three programs.
// CHECK-LABEL: @small_grid
// CHECK-NOT: ttx.merged
tt.func public @small_grid(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %size = arith.constant 64 : i32
  %end = arith.constant dense<192> : tensor<64xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %inside = arith.cmpi slt, %index, %end : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from, %inside : tensor<64x!tt.ptr<f32>>
  %to = tt.addptr %ys, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  tt.store %to, %value, %inside : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// Merged, a thread would hold more neighbours than one store takes.
// CHECK-LABEL: @unpacks
// CHECK-NOT: ttx.merged
tt.func public @unpacks(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %size = arith.constant 64 : i32
  %end = arith.constant dense<64000> : tensor<64xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %lane = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %index = arith.addi %starts, %lane : tensor<64xi32>
  %inside = arith.cmpi slt, %index, %end : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %index : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %value = tt.load %from, %inside : tensor<64x!tt.ptr<f32>>
  %pairs = tt.join %value, %value : tensor<64xf32> -> tensor<64x2xf32>
  %twice = arith.addi %index, %index : tensor<64xi32>
  %even = tt.addptr %ys, %twice : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %one = arith.constant dense<1> : tensor<64xi32>
  %odd = tt.addptr %even, %one : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.join %even, %odd : tensor<64x!tt.ptr<f32>> -> tensor<64x2x!tt.ptr<f32>>
  tt.store %to, %pairs : tensor<64x2x!tt.ptr<f32>>
  tt.return
}

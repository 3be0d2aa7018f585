// RUN: ttxform opt %s --split-input-file --ttx-order-accesses | filecheck %s
// RUN: ttxform opt %s --split-input-file --ttx-order-accesses=num-warps=1 | filecheck %s --check-prefix ONE-WARP

// Each note ends in the width that the access had, and a 0. With 4 warps, these tiles now get a width of 4.

// Both are wider than they were, but a thread stores at the places that it loads. The notes are removed.
// CHECK-LABEL: @same_threads
// CHECK-NOT: {{ttg.barrier|ttx.layout}}
// CHECK: tt.return
module attributes {ttx.layout} {
tt.func public @same_threads(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.store %to, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.return
}
}

// -----

// In place, each thread would overwrite what another loads.
// CHECK-LABEL: @shifted
// CHECK: tt.load
// CHECK: ttg.barrier
// CHECK: tt.store
module attributes {ttx.layout} {
tt.func public @shifted(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %upper = tt.make_range {start = 512 : i32, end = 1536 : i32} : tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %upper : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.store %to, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.return
}
}

// -----

// The same, laid out as Triton would.
// CHECK-LABEL: @shifted_but_unmoved
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module attributes {ttx.layout} {
tt.func public @shifted_but_unmoved(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %upper = tt.make_range {start = 512 : i32, end = 1536 : i32} : tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %upper : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 4, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.store %to, %value {ttx.layout = array<i32: 1024, 0, 4, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.return
}
}

// -----

// Triton's conversion between the two had a barrier, on which a call with shifted views may count.
// CHECK-LABEL: @conversion_gone
// CHECK: tt.load
// CHECK: ttg.barrier
// CHECK: tt.store
module attributes {ttx.layout} {
tt.func public @conversion_gone(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 4, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.store %to, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.return
}
}

// -----

// So had its reduction, which may now stay within a warp.
// CHECK-LABEL: @across_a_reduction
// CHECK: tt.load
// CHECK: ttg.barrier
// CHECK: tt.reduce
// CHECK: tt.store
module attributes {ttx.layout} {
tt.func public @across_a_reduction(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<1024xf32>) -> f32
  tt.store %to, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.return
}
}

// -----

// The two halves of one buffer.
// CHECK-LABEL: @apart
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module attributes {ttx.layout} {
tt.func public @apart(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %upper = tt.make_range {start = 1024 : i32, end = 2048 : i32} : tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %upper : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<1024xf32>) -> f32
  tt.store %to, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.return
}
}

// -----

// The same addresses, whatever stands between.
// CHECK-LABEL: @same_addresses
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module attributes {ttx.layout} {
tt.func public @same_addresses(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %at_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %at = tt.addptr %at_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %value = tt.load %at {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<1024xf32>) -> f32
  tt.store %at, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.return
}
}

// -----

// Rows of a pitch that may be shorter than the tile overlap, and the next iteration reads them back.
// CHECK-LABEL: @overlapping_rows
// CHECK: scf.for
// CHECK-NEXT: ttg.barrier
// CHECK: tt.load
// CHECK-NOT: ttg.barrier
// CHECK: tt.store
module attributes {ttx.layout} {
tt.func public @overlapping_rows(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32, %pitch: i32 {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %n step %one : i32 {
    %start = arith.muli %i, %pitch : i32
    %starts = tt.splat %start : i32 -> tensor<1024xi32>
    %at = arith.addi %starts, %lane : tensor<1024xi32>
    %row_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %row = tt.addptr %row_base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %value = tt.load %row {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
    tt.store %row, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  }
  tt.return
}
}

// -----

// Tile after tile from one argument to another.
// CHECK-LABEL: @streaming
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module attributes {ttx.layout} {
tt.func public @streaming(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %tile = arith.constant 1024 : i32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %n step %one : i32 {
    %start = arith.muli %i, %tile : i32
    %starts = tt.splat %start : i32 -> tensor<1024xi32>
    %at = arith.addi %starts, %lane : tensor<1024xi32>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %from = tt.addptr %from_base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %to = tt.addptr %to_base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
    tt.store %to, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  }
  tt.return
}
}

// -----

// A window that slides by less than its length.
// CHECK-LABEL: @sliding
// CHECK: scf.for
// CHECK: ttg.barrier
// CHECK: tt.load
module attributes {ttx.layout} {
tt.func public @sliding(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %hop = arith.constant 128 : i32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %n step %one : i32 {
    %start = arith.muli %i, %hop : i32
    %starts = tt.splat %start : i32 -> tensor<1024xi32>
    %at = arith.addi %starts, %lane : tensor<1024xi32>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %from = tt.addptr %from_base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %to = tt.addptr %to_base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
    tt.store %to, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  }
  tt.return
}
}

// -----

// A loop that only reads needs the barrier once, before it.
// CHECK-LABEL: @before_the_loop
// CHECK: tt.store
// CHECK: ttg.barrier
// CHECK: scf.for
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module attributes {ttx.layout} {
tt.func public @before_the_loop(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %n: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %last = arith.constant dense<1023> : tensor<1024xi32>
  %reversed = arith.subi %last, %lane : tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %from = tt.addptr %from_base, %reversed : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  tt.store %to, %lane {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<i32>>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %n step %one : i32 {
    %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<i32>>
  }
  tt.return
}
}

// -----

// A barrier in one arm does not order the other.
// CHECK-LABEL: @barrier_in_one_arm
// CHECK: scf.if
// CHECK: ttg.barrier all
// CHECK: ttg.barrier global_read
// CHECK: tt.store
module attributes {ttx.layout} {
tt.func public @barrier_in_one_arm(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %flag: i1) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %upper = tt.make_range {start = 512 : i32, end = 1536 : i32} : tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %upper : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %value = tt.load %from {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  scf.if %flag {
    ttg.barrier all
  }
  tt.store %to, %value {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<f32>>
  tt.return
}
}

// -----

// Sums commute.
// CHECK-LABEL: @atomic_sums
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module attributes {ttx.layout} {
tt.func public @atomic_sums(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %last = arith.constant dense<1023> : tensor<1024xi32>
  %reversed = arith.subi %last, %lane : tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %to = tt.addptr %to_base, %reversed : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %first = tt.atomic_rmw add, relaxed, gpu, %to, %lane {ttx.layout = array<i32: 0>} : (tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>) -> tensor<1024xi32>
  %forwards = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %second = tt.atomic_rmw add, relaxed, gpu, %forwards, %lane {ttx.layout = array<i32: 0>} : (tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>) -> tensor<1024xi32>
  tt.return
}
}

// -----

// Exchanges do not.
// CHECK-LABEL: @atomic_exchanges
// CHECK: tt.atomic_rmw
// CHECK: ttg.barrier
// CHECK: tt.atomic_rmw
module attributes {ttx.layout} {
tt.func public @atomic_exchanges(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %last = arith.constant dense<1023> : tensor<1024xi32>
  %reversed = arith.subi %last, %lane : tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %to = tt.addptr %to_base, %reversed : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %first = tt.atomic_rmw exch, relaxed, gpu, %to, %lane {ttx.layout = array<i32: 0>} : (tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>) -> tensor<1024xi32>
  %forwards = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %second = tt.atomic_rmw exch, relaxed, gpu, %forwards, %lane {ttx.layout = array<i32: 0>} : (tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>) -> tensor<1024xi32>
  tt.return
}
}

// -----

// What a function's callers access is not known.
// CHECK-LABEL: @called
// CHECK: ttg.barrier
// CHECK: tt.store
// CHECK: ttg.barrier
// CHECK: tt.return
module attributes {ttx.layout} {
tt.func private @called(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  tt.store %to, %lane {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<i32>>
  tt.return
}
}

// -----

// Without -O, a read-back may count on a conversion that only Triton keeps.
// ONE-WARP-LABEL: @read_back
// ONE-WARP: tt.store
// ONE-WARP-NEXT: ttg.barrier
// CHECK-LABEL: @read_back
// CHECK: tt.store
// CHECK: ttg.barrier
// CHECK: tt.load
module {
tt.func public @read_back(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %last = arith.constant dense<1023> : tensor<1024xi32>
  %reversed = arith.subi %last, %lane : tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %from = tt.addptr %from_base, %reversed : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  tt.store %to, %lane : tensor<1024x!tt.ptr<i32>>
  %value = tt.load %from : tensor<1024x!tt.ptr<i32>>
  tt.return
}
}

// -----

// The layout optimizer may load a small tensor once more, in other warps.
// CHECK-LABEL: @small_in_place
// CHECK: tt.load
// CHECK: ttg.barrier
// CHECK: tt.store
module {
tt.func public @small_in_place(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %lane : tensor<32x!tt.ptr<f32>>, tensor<32xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<32x!tt.ptr<f32>>, tensor<32xi32>
  %value = tt.load %from : tensor<32x!tt.ptr<f32>>
  tt.store %to, %value : tensor<32x!tt.ptr<f32>>
  tt.return
}
}

// -----

// A program's first thread stores all scalars.
// CHECK-LABEL: @scalars
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module {
tt.func public @scalars(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %at: i32, %value: f32) {
  %other = tt.addptr %x, %at : !tt.ptr<f32>, i32
  tt.store %x, %value : !tt.ptr<f32>
  tt.store %other, %value : !tt.ptr<f32>
  tt.return
}
}

// -----

// A barrier would keep this loop from being pipelined.
// CHECK-LABEL: @pipelined
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module {
tt.func public @pipelined(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %n: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %last = arith.constant dense<1023> : tensor<1024xi32>
  %reversed = arith.subi %last, %lane : tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %from_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %from = tt.addptr %from_base, %reversed : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %n step %one : i32 {
    %value = tt.load %from : tensor<1024x!tt.ptr<i32>>
    tt.store %to, %value : tensor<1024x!tt.ptr<i32>>
  } {tt.num_stages = 3 : i32}
  tt.return
}
}

// -----

// Only the first thread calls this function, so it cannot hold a barrier.
// CHECK-LABEL: @called_by_one_thread
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module attributes {ttx.layout} {
tt.func private @called_by_one_thread(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  tt.store %to, %lane {ttx.layout = array<i32: 1024, 0, 1, 0>} : tensor<1024x!tt.ptr<i32>>
  tt.return
}
tt.func public @caller(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
  %zero = arith.constant 0 : i32
  %thread = tt.elementwise_inline_asm "mov.u32 $0, %tid.x;" {constraints = "=r", packed_element = 1 : i32, pure = true} -> i32
  %first = arith.cmpi eq, %thread, %zero : i32
  scf.if %first {
    tt.call @called_by_one_thread(%x) : (!tt.ptr<i32>) -> ()
  }
  tt.return
}
}

// -----

// The two arguments may be one buffer.
// CHECK-LABEL: @aliased_read_back
// CHECK: tt.store
// CHECK-NEXT: ttg.barrier
module {
tt.func public @aliased_read_back(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %last = arith.constant dense<1023> : tensor<1024xi32>
  %reversed = arith.subi %last, %lane : tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %from_base = tt.splat %y : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %from = tt.addptr %from_base, %reversed : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  tt.store %to, %lane : tensor<1024x!tt.ptr<i32>>
  %value = tt.load %from : tensor<1024x!tt.ptr<i32>>
  tt.return
}
}

// -----

// If they are, each thread reads what it stored.
// CHECK-LABEL: @aliased_in_one_thread
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
module {
tt.func public @aliased_in_one_thread(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %last = arith.constant dense<1023> : tensor<1024xi32>
  %reversed = arith.subi %last, %lane : tensor<1024xi32>
  %to_base = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %to = tt.addptr %to_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %from_base = tt.splat %y : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %from = tt.addptr %from_base, %lane : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  tt.store %to, %lane : tensor<1024x!tt.ptr<i32>>
  %value = tt.load %from : tensor<1024x!tt.ptr<i32>>
  tt.return
}
}

// -----

// No data leaves its thread, so Triton's build has no barrier that these stores could count on.
// CHECK-LABEL: @one_layout
// CHECK: tt.store
// CHECK-NOT: ttg.barrier
// CHECK: tt.store
tt.func public @one_layout(%x: !tt.ptr<f32>, %pitch: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %base = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %first = tt.addptr %base, %lane : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %step = tt.splat %pitch : i32 -> tensor<128xi32>
  %second = tt.addptr %first, %step : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %value = tt.load %first : tensor<128x!tt.ptr<f32>>
  tt.store %first, %value : tensor<128x!tt.ptr<f32>>
  tt.store %second, %value : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// Here it converts between them.
// CHECK-LABEL: @one_layout_but_a_transpose
// CHECK: tt.store
// CHECK: ttg.barrier
// CHECK: tt.store
tt.func public @one_layout_but_a_transpose(%x: !tt.ptr<f32>, %pitch: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %base = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %first = tt.addptr %base, %lane : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %step = tt.splat %pitch : i32 -> tensor<128xi32>
  %second = tt.addptr %first, %step : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %value = tt.load %first : tensor<128x!tt.ptr<f32>>
  tt.store %first, %value : tensor<128x!tt.ptr<f32>>
  %square = tt.reshape %value : tensor<128xf32> -> tensor<8x16xf32>
  %turned = tt.trans %square {order = array<i32: 1, 0>} : tensor<8x16xf32> -> tensor<16x8xf32>
  %flat = tt.reshape %turned : tensor<16x8xf32> -> tensor<128xf32>
  tt.store %second, %flat : tensor<128x!tt.ptr<f32>>
  tt.return
}

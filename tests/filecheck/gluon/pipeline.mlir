// RUN: ttxform opt %s --split-input-file --pipeline ttgir --target cuda:90 --verify-diagnostics | filecheck %s

// A layout spreads through a call, a loop and a reshape. Two equal constants keep a layout each.
// CHECK-DAG: #[[ROWS:.*]] = #ttg.blocked<{sizePerThread = [1, 2]
// CHECK-DAG: #[[COLUMNS:.*]] = #ttg.blocked<{sizePerThread = [2, 1]
// CHECK-NOT: tt.func private
// CHECK: @spreads
// CHECK-DAG: arith.constant dense<7> : tensor<16x16xi32, #[[ROWS]]>
// CHECK-DAG: arith.constant dense<7> : tensor<16x16xi32, #[[COLUMNS]]>
// CHECK: scf.for {{.*}} -> (tensor<16x16xi32, #[[ROWS]]>)
// CHECK-NOT: gluon
// CHECK-NOT: convert_layout
#rows = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [2, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
!auto = tensor<16x16xi32, #gluon.auto_encoding>
!rows = tensor<16x16xi32, #rows>
!columns = tensor<16x16xi32, #columns>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func private @twice(%x: !auto) -> !auto {
  %y = arith.addi %x, %x : !auto
  tt.return %y : !auto
}
tt.func public @spreads(%n: i32) -> (!rows, !columns) {
  %c1 = arith.constant 1 : i32
  %seven = arith.constant dense<7> : !auto
  %again = arith.constant dense<7> : !auto
  %flat = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32, #gluon.auto_encoding>
  %first = tt.reshape %flat : tensor<256xi32, #gluon.auto_encoding> -> !auto
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%x = %first) -> (!auto) : i32 {
    %y = tt.call @twice(%x) : (!auto) -> !auto
    %z = arith.addi %y, %seven : !auto
    scf.yield %z : !auto
  }
  %a = gluon.set_auto_layout %last : !auto -> !rows
  %b = gluon.set_auto_layout %again : !auto -> !columns
  tt.return %a, %b : !rows, !columns
}
}

// -----

// Aligned floats move four at a time.
// CHECK: #[[WIDE:.*]] = #ttg.blocked<{sizePerThread = [4]
// CHECK: @coalesced
// CHECK: tt.load {{.*}} #[[WIDE]]>
!pointers = tensor<1024x!tt.ptr<f32>, #gluon.coalesced_encoding>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @coalesced(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #gluon.coalesced_encoding>
  %xs = tt.splat %x : !tt.ptr<f32> -> !pointers
  %at = tt.addptr %xs, %i : !pointers, tensor<1024xi32, #gluon.coalesced_encoding>
  %v = tt.load %at : !pointers
  %w = arith.addf %v, %v : tensor<1024xf32, #gluon.coalesced_encoding>
  tt.store %at, %w : !pointers
  tt.return
}
}

// -----

// The author's conversions stay, also where they undo each other.
// CHECK-LABEL: @conversions
// CHECK-COUNT-2: ttg.convert_layout
#rows = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [2, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
!auto = tensor<16x16xi32, #gluon.auto_encoding>
!rows = tensor<16x16xi32, #rows>
!columns = tensor<16x16xi32, #columns>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @conversions(%x: !rows) -> !rows {
  %y = ttg.convert_layout %x : !rows -> !columns
  %z = ttg.convert_layout %y : !columns -> !rows
  tt.return %z : !rows
}
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [2, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
!auto = tensor<16x16xi32, #gluon.auto_encoding>
!rows = tensor<16x16xi32, #rows>
!columns = tensor<16x16xi32, #columns>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @conflict(%n: i32) -> (!rows, !columns) {
  // expected-error @below {{would need two layouts}}
  %x = tt.splat %n : i32 -> !auto
  %a = gluon.set_auto_layout %x : !auto -> !rows
  %b = gluon.set_auto_layout %x : !auto -> !columns
  tt.return %a, %b : !rows, !columns
}
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [2, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
!auto = tensor<16x16xi32, #gluon.auto_encoding>
!rows = tensor<16x16xi32, #rows>
!columns = tensor<16x16xi32, #columns>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @undecided(%n: i32) -> !rows {
  // expected-error @below {{nothing decides the layout}}
  %x = tt.splat %n : i32 -> !auto
  tt.print "x" {hex = false, isSigned = array<i32: 1>} : %x : !auto
  %y = tt.splat %n : i32 -> !rows
  tt.return %y : !rows
}
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [2, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
!auto = tensor<16x16xi32, #gluon.auto_encoding>
!rows = tensor<16x16xi32, #rows>
!columns = tensor<16x16xi32, #columns>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
// expected-error @below {{must be inlined}}
tt.func public @signature(%x: !auto) {
  tt.return
}
}

// -----

// expected-error @below {{has layouts for cuda:80}}
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:80", "ttg.threads-per-warp" = 32 : i32} {
}

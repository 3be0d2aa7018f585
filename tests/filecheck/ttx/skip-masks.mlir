// RUN: ttxform opt %s --split-input-file --ttx-skip-masks --check-strict | filecheck %s

// Tiles below the diagonal go around the mask.
// CHECK-LABEL: @causal
// CHECK: %[[QK:.*]] = tt.dot
// CHECK: scf.if
// CHECK-NEXT: scf.yield %[[QK]]
// CHECK-NEXT: else
// CHECK: arith.cmpi
// CHECK-NEXT: arith.select
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @causal(%q: !half, %given: !index) -> !tile {
  // One element decides whether the tile next to the diagonal is cut.
  %first = arith.constant 62 : i32
  %n = arith.constant 160 : i32
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %n step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi sge, %rows, %columns : !index
    %s = arith.select %mask, %qk, %fill : tensor<32x32xi1>, !tile
    %new = arith.addf %old, %s : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

// -----

// The mask names what is dropped.
// CHECK-LABEL: @negated
// CHECK: %[[QK:.*]] = tt.dot
// CHECK: scf.if
// CHECK-NEXT: scf.yield %[[QK]]
// CHECK-NEXT: else
// CHECK: arith.cmpi
// CHECK-NEXT: arith.select
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @negated(%q: !half, %given: !index) -> !tile {
  // One element decides whether the tile next to the diagonal is cut.
  %first = arith.constant 62 : i32
  %n = arith.constant 160 : i32
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %n step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi slt, %rows, %columns : !index
    %s = arith.select %mask, %fill, %qk : tensor<32x32xi1>, !tile
    %new = arith.addf %old, %s : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

// -----

// Here the later tiles are whole.
// CHECK-LABEL: @cut_at_first
// CHECK: %[[QK:.*]] = tt.dot
// CHECK: scf.if
// CHECK-NEXT: scf.yield %[[QK]]
// CHECK-NEXT: else
// CHECK: arith.cmpi
// CHECK-NEXT: arith.select
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @cut_at_first(%q: !half, %given: !index) -> !tile {
  // One element decides whether the tile next to the diagonal is cut.
  %first = arith.constant 65 : i32
  %n = arith.constant 160 : i32
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %n step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi sgt, %columns, %rows : !index
    %s = arith.select %mask, %qk, %fill : tensor<32x32xi1>, !tile
    %new = arith.addf %old, %s : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

// -----

// The corners bound no unsigned comparison.
// CHECK-LABEL: @unsigned
// CHECK-NOT: scf.if
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @unsigned(%q: !half, %first: i32, %n: i32, %given: !index) -> !tile {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %n step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi uge, %rows, %columns : !index
    %s = arith.select %mask, %qk, %fill : tensor<32x32xi1>, !tile
    %new = arith.addf %old, %s : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

// -----

// Nor one with data.
// CHECK-LABEL: @unbounded
// CHECK-NOT: scf.if
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @unbounded(%q: !half, %first: i32, %n: i32, %given: !index) -> !tile {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %n step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi sge, %given, %columns : !index
    %s = arith.select %mask, %qk, %fill : tensor<32x32xi1>, !tile
    %new = arith.addf %old, %s : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

// -----

// The same tile is cut in every iteration.
// CHECK-LABEL: @invariant
// CHECK-NOT: scf.if
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @invariant(%q: !half, %first: i32, %n: i32, %given: !index) -> !tile {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %n step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi sge, %rows, %column : !index
    %s = arith.select %mask, %qk, %fill : tensor<32x32xi1>, !tile
    %new = arith.addf %old, %s : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

// -----

// No dot comes before it.
// CHECK-LABEL: @not_the_scores
// CHECK-NOT: scf.if
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @not_the_scores(%q: !half, %first: i32, %n: i32, %given: !index) -> !tile {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %n step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi sge, %rows, %columns : !index
    %s = arith.select %mask, %old, %fill : tensor<32x32xi1>, !tile
    %new = arith.addf %old, %s : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

// -----

// A short loop is likely to be the diagonal.
// CHECK-LABEL: @short
// CHECK-NOT: scf.if
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @short(%q: !half, %first: i32, %n: i32, %given: !index) -> !tile {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %c64 step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi sge, %rows, %columns : !index
    %s = arith.select %mask, %qk, %fill : tensor<32x32xi1>, !tile
    %new = arith.addf %old, %s : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

// -----

// Each branch keeps ptxas from mixing the instructions around it.
// CHECK-LABEL: @two_masks
// CHECK-NOT: scf.if
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @two_masks(%q: !half, %first: i32, %n: i32, %given: !index) -> !tile {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %n step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi sge, %rows, %columns : !index
    %s = arith.select %mask, %qk, %fill : tensor<32x32xi1>, !tile
    %t = arith.select %mask, %qk, %zero : tensor<32x32xi1>, !tile
    %both = arith.addf %s, %t : !tile
    %new = arith.addf %old, %both : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

// -----

// The test would cost what it saves.
// CHECK-LABEL: @few_elements
// CHECK-NOT: scf.if
!half = tensor<32x32xf16>
!tile = tensor<32x32xf32>
!index = tensor<32x32xi32>
module attributes {"ttg.num-warps" = 4 : i32} {
tt.func public @few_elements(%q: !half, %first: i32, %n: i32, %given: !index) -> !tile {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !tile
  %fill = arith.constant dense<-100.0> : !tile
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %row = tt.broadcast %down : tensor<32x1xi32> -> !index
  %column = tt.broadcast %across : tensor<1x32xi32> -> !index
  %firsts = tt.splat %first : i32 -> !index
  %rows = arith.addi %firsts, %row : !index
  %sum = scf.for %i = %c0 to %n step %c32 iter_args(%old = %zero) -> (!tile) : i32 {
    %starts = tt.splat %i : i32 -> !index
    %columns = arith.addi %starts, %column : !index
    %qk = tt.dot %q, %q, %zero : !half * !half -> !tile
    %mask = arith.cmpi sge, %rows, %columns : !index
    %s = arith.select %mask, %qk, %fill : tensor<32x32xi1>, !tile
    %new = arith.addf %old, %s : !tile
    scf.yield %new : !tile
  }
  tt.return %sum : !tile
}
}

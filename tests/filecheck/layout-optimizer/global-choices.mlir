// Choices that need a view of the whole function.
// RUN: ttxform opt %s --tritongpu-remove-layout-conversions --verify-each --check-each | filecheck %s

#a = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
!a = tensor<512xf32, #a>
!b = tensor<512xf32, #b>
!pa = tensor<512x!tt.ptr<f32>, #a>
!pb = tensor<512x!tt.ptr<f32>, #b>
#c = #ttg.linear<{register = [[32], [64]], lane = [[1], [2], [4], [8], [16]], warp = [[128], [256]], block = []}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {

// One conversion serves three users; moving it down would make three.
// CHECK-LABEL: @shared_by_three(
// CHECK: ttg.convert_layout
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @shared_by_three(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %out2: !tt.ptr<f32>, %out3: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %to2_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to2_s = tt.splat %out2 : !tt.ptr<f32> -> !pb
  %to2 = tt.addptr %to2_s, %to2_i : !pb, tensor<512xi32, #b>
  %to3_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to3_s = tt.splat %out3 : !tt.ptr<f32> -> !pb
  %to3 = tt.addptr %to3_s, %to3_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  %e = math.exp %y : !b
  %n = arith.negf %y : !b
  %s = arith.mulf %y, %y : !b
  tt.store %to, %e : !pb
  tt.store %to2, %n : !pb
  tt.store %to3, %s : !pb
  tt.return
}

// The conversion is not pushed through the product into the loop.
// CHECK-LABEL: @stays_before_loop(
// CHECK: ttg.convert_layout
// CHECK: scf.for
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @stays_before_loop(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  scf.for %i = %c0 to %c3 step %c1 : i32 {
    %f = arith.sitofp %i : i32 to f32
    %k = tt.splat %f : f32 -> !b
    %z = arith.mulf %y, %k : !b
    tt.store %to, %z : !pb
  }
  tt.return
}

// The sum runs in the layout of its store, whichever operand comes first.
// CHECK-LABEL: @store_pulls(
// CHECK: ttg.convert_layout
// CHECK-NEXT: arith.addf
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @store_pulls(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  %y = tt.load %to : !pb
  %ya = ttg.convert_layout %y : !b -> !a
  %s = arith.addf %x, %ya : !a
  %sb = ttg.convert_layout %s : !a -> !b
  tt.store %to, %sb : !pb
  tt.return
}

// The whole loop runs in the layout that its result is wanted in.
// CHECK-LABEL: @loop_from_constant(
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @loop_from_constant(%out: !tt.ptr<f32>) {
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %one = arith.constant dense<1.0> : !a
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %one) -> (!a) : i32 {
    %next = arith.addf %acc, %one : !a
    scf.yield %next : !a
  }
  %y = ttg.convert_layout %r : !a -> !b
  tt.store %to, %y : !pb
  tt.return
}

// An accumulator follows the loads in the loop, and is converted once after it.
// CHECK-LABEL: @leaves_loop(
// CHECK-NOT: ttg.convert_layout
// CHECK: scf.yield
// CHECK: ttg.convert_layout
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @leaves_loop(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %zero = arith.constant dense<0.0> : !b
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %zero) -> (!b) : i32 {
    %x = tt.load %from : !pa
    %y = ttg.convert_layout %x : !a -> !b
    %next = arith.addf %acc, %y : !b
    scf.yield %next : !b
  }
  tt.store %to, %r : !pb
  tt.return
}

// The conversion moves to where the elements are narrowest.
// CHECK-LABEL: @narrow_side(
// CHECK: ttg.convert_layout {{.*}} : tensor<512xf16
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @narrow_side(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  %h = arith.truncf %x : !a to tensor<512xf16, #a>
  %w = arith.extf %h : tensor<512xf16, #a> to !a
  %y = ttg.convert_layout %w : !a -> !b
  tt.store %to, %y : !pb
  tt.return
}

// Only the arm that loads needs the conversion.
// CHECK-LABEL: @into_one_arm(
// CHECK: scf.if
// CHECK: tt.load
// CHECK-NEXT: ttg.convert_layout
// CHECK: else
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @into_one_arm(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %c: i1) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %r = scf.if %c -> (!a) {
    %x = tt.load %from : !pa
    scf.yield %x : !a
  } else {
    %zero = arith.constant dense<0.0> : !a
    scf.yield %zero : !a
  }
  %y = ttg.convert_layout %r : !a -> !b
  tt.store %to, %y : !pb
  tt.return
}

// A counter that is wanted in two layouts is carried in both.
// CHECK-LABEL: @second_slot(
// CHECK-NOT: ttg.convert_layout
// CHECK: :2 = scf.for
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @second_slot(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %one = arith.constant dense<1.0> : !a
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %one) -> (!a) : i32 {
    %y = ttg.convert_layout %acc : !a -> !b
    tt.store %from, %acc : !pa
    tt.store %to, %y : !pb
    %next = arith.addf %acc, %one : !a
    scf.yield %next : !a
  }
  tt.return
}

// A carried value that nothing reads goes, with its conversion.
// CHECK-LABEL: @dead_slot(
// CHECK-NOT: {{iter_args|ttg.convert_layout}}
// CHECK: tt.return
tt.func public @dead_slot(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %zero = arith.constant dense<0.0> : !b
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %zero) -> (!b) : i32 {
    %x = tt.load %from : !pa
    %y = ttg.convert_layout %x : !a -> !b
    %next = arith.addf %acc, %y : !b
    scf.yield %next : !b
  }
  tt.return
}

// Both regions of a while loop change layout together.
// CHECK-LABEL: @while_loop(
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @while_loop(%out: !tt.ptr<f32>) {
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %one = arith.constant dense<1.0> : !a
  %r:2 = scf.while (%i = %c0, %v = %one) : (i32, !a) -> (i32, !a) {
    %more = arith.cmpi slt, %i, %c3 : i32
    scf.condition(%more) %i, %v : i32, !a
  } do {
  ^bb0(%i: i32, %v: !a):
    %j = arith.addi %i, %c1 : i32
    %w = arith.addf %v, %v : !a
    scf.yield %j, %w : i32, !a
  }
  %y = ttg.convert_layout %r#1 : !a -> !b
  tt.store %to, %y : !pb
  tt.return
}

// A conversion for a later block stands where it dominates all its users.
// CHECK-LABEL: @later_block(
// CHECK: ttg.convert_layout
// CHECK-NOT: ttg.convert_layout
// CHECK: cf.cond_br
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @later_block(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %c: i1) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  cf.cond_br %c, ^left, ^right
^left:
  %y = ttg.convert_layout %x : !a -> !b
  tt.store %to, %y : !pb
  cf.br ^right
^right:
  %z = ttg.convert_layout %x : !a -> !b
  tt.store %to, %z : !pb
  tt.return
}

// A conversion that moves keeps `force_warp_shuffle`.
// CHECK-LABEL: @forced_shuffle(
// CHECK: ttg.convert_layout {{.*}} {force_warp_shuffle} : tensor<512xf16
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @forced_shuffle(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #c>
  %to_s = tt.splat %out : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #c>
  %to = tt.addptr %to_s, %to_i : tensor<512x!tt.ptr<f32>, #c>, tensor<512xi32, #c>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x {force_warp_shuffle} : !a -> tensor<512xf32, #c>
  %h = arith.truncf %y : tensor<512xf32, #c> to tensor<512xf16, #c>
  %w = arith.extf %h : tensor<512xf16, #c> to tensor<512xf32, #c>
  tt.store %to, %w : tensor<512x!tt.ptr<f32>, #c>
  tt.return
}

}

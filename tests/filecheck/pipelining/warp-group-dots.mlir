// RUN: ttxform opt %s --tritongpu-pipeline --verify-each | filecheck %s
// RUN: ttxform opt %s --tritongpu-pipeline --triton-release 3.6 | filecheck %s --check-prefix OLD

// OLD-NOT: warpGroupLocal

#mma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>
#turned = #ttg.linear<{register = [[1, 0], [0, 8], [8, 0], [16, 0], [32, 0]], lane = [[2, 0], [4, 0], [0, 1], [0, 2], [0, 4]], warp = [[0, 16], [0, 32]], block = []}>
#shared = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
!tile = !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable>
!a = tensor<64x64xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>>
!acc = tensor<64x64xf32, #mma>
!out = tensor<64x64x!tt.ptr<f32>, #mma>

module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
// Each trip waits for the dot of the trip before, and the last dot is waited for after the loop.
// CHECK-LABEL: @in_flight(
// CHECK: isAsync = true
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 1 : i32}
// CHECK-NEXT: scf.yield
// CHECK-NEXT: }
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 0 : i32}
tt.func @in_flight(%x: !tile, %y: !tile, %a: !a, %zero: !acc, %out: !out, %n: i32, %c: i1) {
  %c1 = arith.constant 1 : i32
  %r = scf.for %k = %c1 to %n step %c1 iter_args(%acc = %zero) -> (!acc) : i32 {
    %d = ttng.warp_group_dot %x, %y, %acc : !tile * !tile -> !acc
    scf.yield %d : !acc
  }
  tt.store %out, %r : !out
  tt.return
}

// A loop without stages is left alone.
// CHECK-LABEL: @no_stages(
// CHECK-NOT: {{isAsync|warp_group_dot_wait}}
tt.func @no_stages(%x: !tile, %y: !tile, %a: !a, %zero: !acc, %out: !out, %n: i32, %c: i1) {
  %c1 = arith.constant 1 : i32
  %r = scf.for %k = %c1 to %n step %c1 iter_args(%acc = %zero) -> (!acc) : i32 {
    %d = ttng.warp_group_dot %x, %y, %acc : !tile * !tile -> !acc
    scf.yield %d : !acc
  } {tt.num_stages = 0 : i32}
  tt.store %out, %r : !out
  tt.return
}

// The result is needed at once.
// CHECK-LABEL: @used_on_every_trip(
// CHECK: isAsync = true
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 0 : i32}
// CHECK-NOT: warp_group_dot_wait
tt.func @used_on_every_trip(%x: !tile, %y: !tile, %a: !a, %zero: !acc, %out: !out, %n: i32, %c: i1) {
  %c1 = arith.constant 1 : i32
  %r = scf.for %k = %c1 to %n step %c1 iter_args(%acc = %zero) -> (!acc) : i32 {
    %d = ttng.warp_group_dot %x, %y, %acc : !tile * !tile -> !acc
    tt.store %out, %d : !out
    scf.yield %d : !acc
  }
  tt.store %out, %r : !out
  tt.return
}

// No wait comes before the next trip reads the result.
// CHECK-LABEL: @accumulator_rescaled(
// CHECK: isAsync = true
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 0 : i32}
tt.func @accumulator_rescaled(%x: !tile, %y: !tile, %a: !a, %zero: !acc, %out: !out, %n: i32, %c: i1) {
  %c1 = arith.constant 1 : i32
  %r = scf.for %k = %c1 to %n step %c1 iter_args(%acc = %zero) -> (!acc) : i32 {
    %s = math.absf %acc : !acc
    %d = ttng.warp_group_dot %x, %y, %s : !tile * !tile -> !acc
    scf.yield %d : !acc
  }
  tt.store %out, %r : !out
  tt.return
}

// The loop overwrites the only copy of an operand.
// CHECK-LABEL: @buffer_rewritten(
// CHECK: isAsync = true
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 0 : i32}
tt.func @buffer_rewritten(%x: !tile, %y: !tile, %a: !a, %zero: !acc, %out: !out, %n: i32, %c: i1) {
  %c1 = arith.constant 1 : i32
  %r = scf.for %k = %c1 to %n step %c1 iter_args(%acc = %zero) -> (!acc) : i32 {
    %d = ttng.warp_group_dot %x, %y, %acc : !tile * !tile -> !acc
    ttg.local_store %a, %y : !a -> !tile
    scf.yield %d : !acc
  }
  tt.store %out, %r : !out
  tt.return
}

// Only the trips that use the result wait for it.
// CHECK-LABEL: @used_in_a_branch(
// CHECK: isAsync = true
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 1 : i32}
// CHECK-NEXT: scf.if
// CHECK-NEXT: %[[DONE:.*]]:3 = ttng.warp_group_dot_wait {{.*}} {pendings = 0 : i32, warpGroupLocal}
// CHECK-NEXT: tt.store %{{.*}}, %[[DONE]]#0
tt.func @used_in_a_branch(%x: !tile, %y: !tile, %a: !a, %zero: !acc, %out: !out, %n: i32, %c: i1) {
  %c1 = arith.constant 1 : i32
  %r = scf.for %k = %c1 to %n step %c1 iter_args(%acc = %zero) -> (!acc) : i32 {
    %d = ttng.warp_group_dot %x, %y, %acc : !tile * !tile -> !acc
    scf.if %c {
      tt.store %out, %d : !out
    }
    scf.yield %d : !acc
  }
  tt.store %out, %r : !out
  tt.return
}

// The wait for the first dot covers the last trip's second dot, but not this trip's.
// CHECK-LABEL: @branch_after_a_full_wait(
// CHECK: isAsync = true
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 0 : i32}
// CHECK: isAsync = true
// CHECK-NEXT: scf.if
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 0
tt.func @branch_after_a_full_wait(%x: !tile, %y: !tile, %a: !a, %zero: !acc, %out: !out, %n: i32, %c: i1) {
  %c1 = arith.constant 1 : i32
  %r = scf.for %k = %c1 to %n step %c1 iter_args(%acc = %zero) -> (!acc) : i32 {
    %p = ttng.warp_group_dot %x, %x, %zero : !tile * !tile -> !acc
    %s = arith.addf %acc, %p : !acc
    %d = ttng.warp_group_dot %x, %y, %s : !tile * !tile -> !acc
    scf.if %c {
      tt.store %out, %d : !out
    }
    scf.yield %d : !acc
  }
  tt.store %out, %r : !out
  tt.return
}

// The dot is cut in two along K.
// CHECK-LABEL: @a_in_registers(
// CHECK: tt.split
// CHECK: ttg.memdesc_subslice %{{.*}}[32, 0]
// CHECK-NEXT: isAsync = true
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 1 : i32}
// CHECK-NEXT: isAsync = true
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}} {pendings = 1 : i32}
// CHECK-NEXT: scf.yield
tt.func @a_in_registers(%x: !tile, %y: !tile, %a: !a, %zero: !acc, %out: !out, %n: i32, %c: i1) {
  %c1 = arith.constant 1 : i32
  %r = scf.for %k = %c1 to %n step %c1 iter_args(%acc = %zero) -> (!acc) : i32 {
    %b = math.absf %a : !a
    %d = ttng.warp_group_dot %b, %y, %acc : !a * !tile -> !acc
    scf.yield %d : !acc
  }
  tt.store %out, %r : !out
  tt.return
}

// Its registers are freed before the next trip computes another A.
// CHECK-LABEL: @a_in_registers_then_a_view(
// CHECK: warp_group_dot_wait {{.*}} {pendings = 0 : i32, warpGroupLocal}
tt.func @a_in_registers_then_a_view(%x: !tile, %y: !tile, %a: !a, %zero: !acc, %out: !out, %n: i32, %c: i1) {
  %c1 = arith.constant 1 : i32
  %r = scf.for %k = %c1 to %n step %c1 iter_args(%acc = %zero) -> (!acc) : i32 {
    %b = math.absf %a : !a
    %e = ttng.warp_group_dot %b, %y, %acc : !a * !tile -> !acc
    %t = tt.trans %e {order = array<i32: 1, 0>} : !acc -> tensor<64x64xf32, #turned>
    %d = tt.trans %t {order = array<i32: 1, 0>} : tensor<64x64xf32, #turned> -> !acc
    scf.yield %d : !acc
  }
  tt.store %out, %r : !out
  tt.return
}
}

// Marked loops that stay whole, each with its reason.
// RUN: ttxform opt %s --strict --pipeline ttgir --target cuda:100 --in-triton none --print-choices -o %t 2>&1 | filecheck %s
// RUN: filecheck %s --input-file %t --check-prefix=WHOLE
// WHOLE-NOT: ttg.warp_specialize

!A = !tt.tensordesc<64x32xf16>
!B = !tt.tensordesc<32x32xf16>
!C = !tt.tensordesc<64x32xf32>
!a = tensor<64x32xf16>
!b = tensor<32x32xf16>
!c = tensor<64x32xf32>

// CHECK: specialize-marked-loop: illegal: no descriptor load leads to a dot
tt.func public @no_dot(%a: !A, %b: !B, %c: !C, %n: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_load %a[%0, %k] : !A -> !a
    %wide = arith.extf %x : !a to !c
    %d = arith.addf %acc, %wide : !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// CHECK: specialize-marked-loop: illegal: the descriptor store {{.*}} may write what the descriptor load {{.*}} reads
tt.func public @in_place(%a: !A, %b: !B, %c: !C, %n: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_load %a[%0, %k] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    %half = arith.truncf %d : !c to !a
    tt.descriptor_store %a[%0, %32], %half : !A, !a
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.return
}

// CHECK: specialize-marked-loop: illegal: in a call in place, the descriptor store {{.*}} could overtake the descriptor load
tt.func public @cleared_after(%a: !A, %b: !B, %c: !C, %n: i32, %out: !A) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !c
  %blank = arith.constant dense<0.0> : !a
  %sum = scf.for %k = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %x = tt.descriptor_load %a[%k, %0] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    tt.descriptor_store %out[%k, %0], %blank : !A, !a
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// CHECK: specialize-marked-loop: illegal: in a call in place, the descriptor store {{.*}} could overtake the descriptor load
tt.func public @cleared_in_the_next_trip(%a: !A, %b: !B, %c: !C, %n: i32, %out: !A) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !c
  %blank = arith.constant dense<0.0> : !a
  %sum = scf.for %k = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    tt.descriptor_store %out[%k, %0], %blank : !A, !a
    %x = tt.descriptor_load %a[%k, %0] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// CHECK: specialize-marked-loop: illegal: in a call in place, the store {{.*}} could overtake the load
tt.func public @index_overwritten(%a: !A, %b: !B, %c: !C, %n: i32, %in: !tt.ptr<i32>, %out: !tt.ptr<i32>) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %k = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %from = tt.addptr %in, %k : !tt.ptr<i32>, i32
    %to = tt.addptr %out, %k : !tt.ptr<i32>, i32
    %row = tt.load %from : !tt.ptr<i32>
    tt.store %to, %0 : !tt.ptr<i32>
    %x = tt.descriptor_load %a[%row, %0] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// CHECK: specialize-marked-loop: illegal: the atomic rmw {{.*}} may synchronize with another program
tt.func public @flag(%a: !A, %b: !B, %c: !C, %n: i32, %p: !tt.ptr<i32>) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_load %a[%0, %k] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    %old = tt.atomic_rmw add, release, gpu, %p, %1 : (!tt.ptr<i32>, i32) -> i32
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// CHECK: specialize-marked-loop: illegal: it has 'tt.print'
tt.func public @printing(%a: !A, %b: !B, %c: !C, %n: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_load %a[%0, %k] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    tt.print "k" {hex = false, isSigned = array<i32: 1>} : %k : i32
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// CHECK: specialize-marked-loop: illegal: an address or a condition depends on the atomic rmw
tt.func public @counted(%a: !A, %b: !B, %c: !C, %n: i32, %p: !tt.ptr<i32>) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %row = tt.atomic_rmw add, relaxed, gpu, %p, %64 : (!tt.ptr<i32>, i32) -> i32
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_load %a[%row, %k] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// CHECK: specialize-marked-loop: illegal: an address or a condition depends on a tile
tt.func public @chased(%a: !A, %b: !B, %c: !C, %n: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %x = tt.descriptor_load %a[%0, %0] : !A -> !a
    %flat = tt.reshape %x : !a -> tensor<2048xf16>
    %top = "tt.reduce"(%flat) <{axis = 0 : i32}> ({
    ^bb0(%u: f16, %v: f16):
      %w = arith.maxnumf %u, %v : f16
      tt.reduce.return %w : f16
    }) : (tensor<2048xf16>) -> f16
    %k = arith.fptosi %top : f16 to i32
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// CHECK: specialize-marked-loop: illegal: the load {{.*}} goes through pointers, and would no longer be pipelined
tt.func public @pointers(%a: !A, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %c: !C, %n: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %offsets = tt.reshape %range : tensor<1024xi32> -> tensor<32x32xi32>
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_load %a[%0, %k] : !A -> !a
    %start = tt.addptr %b, %k : !tt.ptr<f16>, i32
    %starts = tt.splat %start : !tt.ptr<f16> -> tensor<32x32x!tt.ptr<f16>>
    %places = tt.addptr %starts, %offsets : tensor<32x32x!tt.ptr<f16>>, tensor<32x32xi32>
    %y = tt.load %places : tensor<32x32x!tt.ptr<f16>>
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    scf.yield %d : !c
  } {tt.num_stages = 3 : i32, tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

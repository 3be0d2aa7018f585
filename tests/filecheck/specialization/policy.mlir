// RUN: ttxform opt %s --split-input-file --strict --pipeline ttgir --target cuda:90 --num-warps=8 -O --any-warps | filecheck %s
// RUN: ttxform opt %s --split-input-file --pipeline ttgir --target cuda:90 --num-warps=8 -O | filecheck %s --check-prefix=KEPT

// KEPT-NOT: "ttg.num-warps" = 4

// The first wave of programs works for the next seven, which end before any barrier is set up.
// CHECK: "ttg.num-warps" = 4
// CHECK-LABEL: @large
// CHECK-SAME: ttx.persistent = 8
// CHECK: %nsmid
// CHECK: scf.if
// CHECK: ttng.init_barrier
// CHECK: ttg.warp_specialize
// CHECK: scf.for
// CHECK: scf.for
// CHECK: ttng.warp_group_dot
tt.func public @large(%a: !tt.tensordesc<128x64xf16>, %b: !tt.tensordesc<64x256xf16>, %c: !tt.tensordesc<128x256xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : tensor<128x256xf32>
  %id = tt.get_program_id x : i32
  %128 = arith.constant 128 : i32
  %row = arith.muli %id, %128 : i32
  %sum = scf.for %k = %0 to %n step %64 iter_args(%acc = %zero) -> (tensor<128x256xf32>) : i32 {
    %x = tt.descriptor_load %a[%row, %k] : !tt.tensordesc<128x64xf16> -> tensor<128x64xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<64x256xf16> -> tensor<64x256xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x64xf16> * tensor<64x256xf16> -> tensor<128x256xf32>
    scf.yield %d : tensor<128x256xf32>
  }
  tt.descriptor_store %c[%row, %0], %sum : !tt.tensordesc<128x256xf32>, tensor<128x256xf32>
  tt.return
}

// -----

// Several such programs share an SM.
// CHECK-LABEL: @short_trips
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @short_trips(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %id = tt.get_program_id x : i32
  %128 = arith.constant 128 : i32
  %row = arith.muli %id, %128 : i32
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%row, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d : tensor<128x64xf32>
  }
  tt.descriptor_store %c[%row, %0], %sum : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  tt.return
}

// -----

// Only programs along x work for each other, so nothing would overlap.
// CHECK-LABEL: @two_axes
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @two_axes(%a: !tt.tensordesc<128x64xf16>, %b: !tt.tensordesc<64x256xf16>, %c: !tt.tensordesc<128x256xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : tensor<128x256xf32>
  %id = tt.get_program_id y : i32
  %128 = arith.constant 128 : i32
  %row = arith.muli %id, %128 : i32
  %sum = scf.for %k = %0 to %n step %64 iter_args(%acc = %zero) -> (tensor<128x256xf32>) : i32 {
    %x = tt.descriptor_load %a[%row, %k] : !tt.tensordesc<128x64xf16> -> tensor<128x64xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<64x256xf16> -> tensor<64x256xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x64xf16> * tensor<64x256xf16> -> tensor<128x256xf32>
    scf.yield %d : tensor<128x256xf32>
  }
  tt.descriptor_store %c[%row, %0], %sum : !tt.tensordesc<128x256xf32>, tensor<128x256xf32>
  tt.return
}

// -----

// The rings would hardly fill.
// CHECK-LABEL: @two_trips
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @two_trips(%a: !tt.tensordesc<128x64xf16>, %b: !tt.tensordesc<64x256xf16>, %c: !tt.tensordesc<128x256xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : tensor<128x256xf32>
  %id = tt.get_program_id x : i32
  %128 = arith.constant 128 : i32
  %row = arith.muli %id, %128 : i32
  %sum = scf.for %k = %0 to %128 step %64 iter_args(%acc = %zero) -> (tensor<128x256xf32>) : i32 {
    %x = tt.descriptor_load %a[%row, %k] : !tt.tensordesc<128x64xf16> -> tensor<128x64xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<64x256xf16> -> tensor<64x256xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x64xf16> * tensor<64x256xf16> -> tensor<128x256xf32>
    scf.yield %d : tensor<128x256xf32>
  }
  tt.descriptor_store %c[%row, %0], %sum : !tt.tensordesc<128x256xf32>, tensor<128x256xf32>
  tt.return
}

// This matmul needs 64 KiB of shared memory. With versioned arguments its loads are wide enough to be pipelined,
// which takes 64 KiB for each stage: three fit, and four do not.
// REQUIRES: triton
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O --num-warps 8 --num-stages 3 | filecheck %s --check-prefix=FITS
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O --num-warps 8 --num-stages 4 | filecheck %s
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O --num-warps 8 --launch-cooperative-grid | filecheck %s
// RUN: ttxform explain %s --target cuda:90 --num-warps 8 --num-stages 4 --estimate --json | filecheck %s --check-prefix=EXPLAIN

// EXPLAIN: "shared_bytes": 65536
// EXPLAIN-NOT: ttx-version-arguments

// FITS: ttg.local_alloc : () -> !ttg.memdesc<3x128x128xf16

// CHECK-NOT: ttg.local_alloc : ()
// CHECK: ttng.warp_group_dot
// CHECK-NOT: ttg.local_alloc : ()

module {
  tt.func public @matmul(%arg0: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg3: i32 {tt.divisibility = 16 : i32}, %arg4: i32 {tt.divisibility = 16 : i32}, %arg5: i32) attributes {noinline = false} {
    %cst = arith.constant dense<0.000000e+00> : tensor<128x128xf16>
    %c0_i32 = arith.constant 0 : i32
    %cst_0 = arith.constant dense<0.000000e+00> : tensor<128x128xf32>
    %c128_i32 = arith.constant 128 : i32
    %0 = tt.get_program_id x : i32
    %1 = arith.muli %0, %c128_i32 : i32
    %2 = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32>
    %3 = tt.splat %1 : i32 -> tensor<128xi32>
    %4 = arith.addi %3, %2 : tensor<128xi32>
    %5 = tt.get_program_id y : i32
    %6 = arith.muli %5, %c128_i32 : i32
    %7 = tt.splat %6 : i32 -> tensor<128xi32>
    %8 = arith.addi %7, %2 : tensor<128xi32>
    %9 = scf.for %arg6 = %c0_i32 to %arg5 step %c128_i32 iter_args(%arg7 = %cst_0) -> (tensor<128x128xf32>)  : i32 {
      %27 = tt.splat %arg6 : i32 -> tensor<128xi32>
      %28 = arith.addi %27, %2 : tensor<128xi32>
      %29 = tt.expand_dims %4 {axis = 1 : i32} : tensor<128xi32> -> tensor<128x1xi32>
      %30 = tt.splat %arg3 : i32 -> tensor<128x1xi32>
      %31 = arith.cmpi slt, %29, %30 : tensor<128x1xi32>
      %32 = tt.expand_dims %28 {axis = 0 : i32} : tensor<128xi32> -> tensor<1x128xi32>
      %33 = tt.splat %arg5 : i32 -> tensor<1x128xi32>
      %34 = arith.cmpi slt, %32, %33 : tensor<1x128xi32>
      %35 = tt.broadcast %31 : tensor<128x1xi1> -> tensor<128x128xi1>
      %36 = tt.broadcast %34 : tensor<1x128xi1> -> tensor<128x128xi1>
      %37 = arith.andi %35, %36 : tensor<128x128xi1>
      %38 = tt.splat %arg5 : i32 -> tensor<128x1xi32>
      %39 = arith.muli %29, %38 : tensor<128x1xi32>
      %40 = tt.splat %arg0 : !tt.ptr<f16> -> tensor<128x1x!tt.ptr<f16>>
      %41 = tt.addptr %40, %39 : tensor<128x1x!tt.ptr<f16>>, tensor<128x1xi32>
      %42 = tt.broadcast %41 : tensor<128x1x!tt.ptr<f16>> -> tensor<128x128x!tt.ptr<f16>>
      %43 = tt.broadcast %32 : tensor<1x128xi32> -> tensor<128x128xi32>
      %44 = tt.addptr %42, %43 : tensor<128x128x!tt.ptr<f16>>, tensor<128x128xi32>
      %45 = tt.load %44, %37, %cst : tensor<128x128x!tt.ptr<f16>>
      %46 = tt.expand_dims %8 {axis = 0 : i32} : tensor<128xi32> -> tensor<1x128xi32>
      %47 = tt.splat %arg4 : i32 -> tensor<1x128xi32>
      %48 = arith.cmpi slt, %46, %47 : tensor<1x128xi32>
      %49 = tt.expand_dims %28 {axis = 1 : i32} : tensor<128xi32> -> tensor<128x1xi32>
      %50 = arith.cmpi slt, %49, %38 : tensor<128x1xi32>
      %51 = tt.broadcast %48 : tensor<1x128xi1> -> tensor<128x128xi1>
      %52 = tt.broadcast %50 : tensor<128x1xi1> -> tensor<128x128xi1>
      %53 = arith.andi %51, %52 : tensor<128x128xi1>
      %54 = arith.muli %46, %33 : tensor<1x128xi32>
      %55 = tt.splat %arg1 : !tt.ptr<f16> -> tensor<1x128x!tt.ptr<f16>>
      %56 = tt.addptr %55, %54 : tensor<1x128x!tt.ptr<f16>>, tensor<1x128xi32>
      %57 = tt.broadcast %56 : tensor<1x128x!tt.ptr<f16>> -> tensor<128x128x!tt.ptr<f16>>
      %58 = tt.broadcast %49 : tensor<128x1xi32> -> tensor<128x128xi32>
      %59 = tt.addptr %57, %58 : tensor<128x128x!tt.ptr<f16>>, tensor<128x128xi32>
      %60 = tt.load %59, %53, %cst : tensor<128x128x!tt.ptr<f16>>
      %61 = tt.dot %45, %60, %arg7, inputPrecision = tf32 : tensor<128x128xf16> * tensor<128x128xf16> -> tensor<128x128xf32>
      scf.yield %61 : tensor<128x128xf32>
    }
    %10 = tt.expand_dims %4 {axis = 1 : i32} : tensor<128xi32> -> tensor<128x1xi32>
    %11 = tt.splat %arg3 : i32 -> tensor<128x1xi32>
    %12 = arith.cmpi slt, %10, %11 : tensor<128x1xi32>
    %13 = tt.expand_dims %8 {axis = 0 : i32} : tensor<128xi32> -> tensor<1x128xi32>
    %14 = tt.splat %arg4 : i32 -> tensor<1x128xi32>
    %15 = arith.cmpi slt, %13, %14 : tensor<1x128xi32>
    %16 = tt.broadcast %12 : tensor<128x1xi1> -> tensor<128x128xi1>
    %17 = tt.broadcast %15 : tensor<1x128xi1> -> tensor<128x128xi1>
    %18 = arith.andi %16, %17 : tensor<128x128xi1>
    %19 = tt.splat %arg4 : i32 -> tensor<128x1xi32>
    %20 = arith.muli %10, %19 : tensor<128x1xi32>
    %21 = tt.splat %arg2 : !tt.ptr<f16> -> tensor<128x1x!tt.ptr<f16>>
    %22 = tt.addptr %21, %20 : tensor<128x1x!tt.ptr<f16>>, tensor<128x1xi32>
    %23 = tt.broadcast %22 : tensor<128x1x!tt.ptr<f16>> -> tensor<128x128x!tt.ptr<f16>>
    %24 = tt.broadcast %13 : tensor<1x128xi32> -> tensor<128x128xi32>
    %25 = tt.addptr %23, %24 : tensor<128x128x!tt.ptr<f16>>, tensor<128x128xi32>
    %26 = arith.truncf %9 : tensor<128x128xf32> to tensor<128x128xf16>
    tt.store %25, %26, %18 : tensor<128x128x!tt.ptr<f16>>
    tt.return
  }
}

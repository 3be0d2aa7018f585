// RUN: ttxform opt %s --split-input-file --pipeline ttgir --target cuda:90 -O | filecheck %s

// `x + (i / w) * w + i % w`, with one step for each term, as the front end writes it.
// CHECK-LABEL: @copy
// CHECK-NOT: {{arith.(div|rem)}}
// CHECK: tt.return
// CHECK-NOT: {{arith.(div|rem)}}

module {
  tt.func public @copy(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %w: i32) {
    %i = arith.constant 1024 : i32
    %i_0 = tt.get_program_id x : i32
    %i_1 = arith.muli %i_0, %i : i32
    %i_2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %i_3 = tt.splat %i_1 : i32 -> tensor<1024xi32>
    %i_4 = arith.addi %i_3, %i_2 : tensor<1024xi32>
    %0 = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %1 = tt.addptr %0, %i_4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %2 = tt.splat %w : i32 -> tensor<1024xi32>
    %3 = arith.divsi %i_4, %2 : tensor<1024xi32>
    %4 = arith.muli %3, %2 : tensor<1024xi32>
    %5 = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %6 = tt.addptr %5, %4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %7 = arith.remsi %i_4, %2 : tensor<1024xi32>
    %8 = tt.addptr %6, %7 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %9 = tt.load %8 : tensor<1024x!tt.ptr<f32>>
    tt.store %1, %9 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}

// -----

// Loaded values need not change layout to suit a scattered atomic.
// CHECK-LABEL: @scatter
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return

module {
  tt.func public @scatter(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<true> : tensor<512xi1>
    %cst_0 = arith.constant dense<97> : tensor<512xi32>
    %r = tt.make_range {end = 512 : i32, start = 0 : i32} : tensor<512xi32>
    %0 = arith.muli %r, %cst_0 : tensor<512xi32>
    %1 = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %2 = tt.addptr %1, %0 : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    %3 = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %4 = tt.addptr %3, %r : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    %5 = tt.load %4 : tensor<512x!tt.ptr<f32>>
    %6 = tt.atomic_rmw fadd, relaxed, gpu, %2, %5, %cst : (tensor<512x!tt.ptr<f32>>, tensor<512xf32>, tensor<512xi1>) -> tensor<512xf32>
    tt.return
  }
}

// -----

// CHECK-LABEL: @beside_a_dot
// CHECK: ttg.convert_layout {{.*}} tensor<512xf32

module {
  tt.func public @beside_a_dot(%m: !tt.ptr<f16>, %out: !tt.ptr<f32>, %x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<true> : tensor<512xi1>
    %cst_0 = arith.constant dense<97> : tensor<512xi32>
    %r = tt.make_range {end = 512 : i32, start = 0 : i32} : tensor<512xi32>
    %0 = arith.muli %r, %cst_0 : tensor<512xi32>
    %1 = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %2 = tt.addptr %1, %0 : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    %3 = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %4 = tt.addptr %3, %r : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    %5 = tt.load %4 : tensor<512x!tt.ptr<f32>>
    %6 = tt.atomic_rmw fadd, relaxed, gpu, %2, %5, %cst : (tensor<512x!tt.ptr<f32>>, tensor<512xf32>, tensor<512xi1>) -> tensor<512xf32>
    %ms = tt.splat %m : !tt.ptr<f16> -> tensor<16x16x!tt.ptr<f16>>
    %a = tt.load %ms : tensor<16x16x!tt.ptr<f16>>
    %zero = arith.constant dense<0.0> : tensor<16x16xf32>
    %d = tt.dot %a, %a, %zero : tensor<16x16xf16> * tensor<16x16xf16> -> tensor<16x16xf32>
    %outs = tt.splat %out : !tt.ptr<f32> -> tensor<16x16x!tt.ptr<f32>>
    tt.store %outs, %d : tensor<16x16x!tt.ptr<f32>>
    tt.return
  }
}

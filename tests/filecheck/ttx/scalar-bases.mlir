// RUN: ttxform opt %s --split-input-file --ttx-scalar-bases --check-each | filecheck %s

// CHECK-LABEL: @together
// CHECK: scf.for {{.*}} -> (tensor<16xf32>, !tt.ptr<f32>)
tt.func public @together(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %size = arith.constant dense<16> : tensor<16xi32>
  %zeros = arith.constant dense<0.0> : tensor<16xf32>
  %lane = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %first_base = tt.splat %x : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %first = tt.addptr %first_base, %lane : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  %end, %total = scf.for %i = %zero to %n step %one iter_args(%at = %first, %sum = %zeros) -> (tensor<16x!tt.ptr<f32>>, tensor<16xf32>) : i32 {
    %value = tt.load %at : tensor<16x!tt.ptr<f32>>
    %more = arith.addf %sum, %value : tensor<16xf32>
    %next = tt.addptr %at, %size : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
    scf.yield %next, %more : tensor<16x!tt.ptr<f32>>, tensor<16xf32>
  }
  %last = tt.load %end : tensor<16x!tt.ptr<f32>>
  %all = arith.addf %total, %last : tensor<16xf32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  tt.store %to, %all : tensor<16x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @apart
// CHECK: scf.for {{.*}} -> (tensor<16x!tt.ptr<f32>>, tensor<16xf32>)
tt.func public @apart(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %size = arith.constant dense<16> : tensor<16xi32>
  %zeros = arith.constant dense<0.0> : tensor<16xf32>
  %lane = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %first_base = tt.splat %x : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %first = tt.addptr %first_base, %lane : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  %end, %total = scf.for %i = %zero to %n step %one iter_args(%at = %first, %sum = %zeros) -> (tensor<16x!tt.ptr<f32>>, tensor<16xf32>) : i32 {
    %value = tt.load %at : tensor<16x!tt.ptr<f32>>
    %more = arith.addf %sum, %value : tensor<16xf32>
    %next = tt.addptr %at, %lane : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
    scf.yield %next, %more : tensor<16x!tt.ptr<f32>>, tensor<16xf32>
  }
  %last = tt.load %end : tensor<16x!tt.ptr<f32>>
  %all = arith.addf %total, %last : tensor<16xf32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
  tt.store %to, %all : tensor<16x!tt.ptr<f32>>
  tt.return
}

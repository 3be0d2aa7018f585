// RUN: ttxform opt %s --split-input-file --ttx-write-hints --check-each | filecheck %s

// CHECK-LABEL: @ring
// CHECK: tt.addptr {{.*}}tt.contiguity = dense<256> {{.*}} tt.divisibility = dense<16>
// CHECK-NOT: tt.contiguity
tt.func public @ring(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %k = arith.constant dense<255> : tensor<512xi32>
  %source = arith.andi %lane, %k : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @scattered
// CHECK-NOT: tt.contiguity
tt.func public @scattered(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %k = arith.constant dense<254> : tensor<512xi32>
  %source = arith.andi %lane, %k : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// RUN: ttxform opt %s --split-input-file --ttx-spread-gathers --convert-triton-to-tritongpu=target=cuda:90 \
// RUN:   --tritongpu-coalesce --check-each | filecheck %s

// CHECK-NOT: sizePerThread = [4]
// CHECK-LABEL: @every_other
// CHECK: tt.divisibility = dense<4>
tt.func public @every_other(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %size = arith.constant 512 : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %firsts = tt.splat %first : i32 -> tensor<512xi32>
  %index = arith.addi %firsts, %lane : tensor<512xi32>
  %source = arith.addi %index, %index : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  %next = tt.addptr %from, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %more = tt.load %next : tensor<512x!tt.ptr<f32>>
  %sum = arith.addf %value, %more : tensor<512xf32>
  tt.store %to, %sum : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK: sizePerThread = [4]
// CHECK-LABEL: @shifted
tt.func public @shifted(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %size = arith.constant 512 : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %firsts = tt.splat %first : i32 -> tensor<512xi32>
  %index = arith.addi %firsts, %lane : tensor<512xi32>
  %source = arith.addi %index, %firsts : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// Addresses from a table are far apart in any layout.
// CHECK: sizePerThread = [4]
// CHECK-LABEL: @looked_up
// CHECK-NOT: tt.divisibility = dense
tt.func public @looked_up(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %size = arith.constant 512 : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %firsts = tt.splat %first : i32 -> tensor<512xi32>
  %index = arith.addi %firsts, %lane : tensor<512xi32>
  %table_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %table = tt.addptr %table_base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %entry = tt.load %table : tensor<512x!tt.ptr<f32>>
  %source = arith.fptosi %entry : tensor<512xf32> to tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// Two elements share each byte, so a warp already reads one cache line.
// CHECK: sizePerThread = [4]
// CHECK-LABEL: @nibbles
tt.func public @nibbles(%x: !tt.ptr<i8> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %size = arith.constant 512 : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %size : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %firsts = tt.splat %first : i32 -> tensor<512xi32>
  %index = arith.addi %firsts, %lane : tensor<512xi32>
  %two = arith.constant dense<2> : tensor<512xi32>
  %source = arith.divui %index, %two : tensor<512xi32>
  %from_base = tt.splat %x : !tt.ptr<i8> -> tensor<512x!tt.ptr<i8>>
  %from = tt.addptr %from_base, %source : tensor<512x!tt.ptr<i8>>, tensor<512xi32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<i8>>
  %next = tt.addptr %from, %source : tensor<512x!tt.ptr<i8>>, tensor<512xi32>
  %more = tt.load %next : tensor<512x!tt.ptr<i8>>
  %both = arith.addi %value, %more : tensor<512xi8>
  %sum = arith.uitofp %both : tensor<512xi8> to tensor<512xf32>
  tt.store %to, %sum : tensor<512x!tt.ptr<f32>>
  tt.return
}

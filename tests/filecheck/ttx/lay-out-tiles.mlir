// RUN: ttxform opt %s --split-input-file --pipeline ttgir --target cuda:90 --num-warps=2 -O | filecheck %s

// Each warp gets rows of its own.
// CHECK: #ttg.blocked<{{.*}} warpsPerCTA = [2, 1]
// CHECK: @short_rows
tt.func public @short_rows(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %flags: !tt.ptr<i8> {tt.divisibility = 16 : i32}) {
  %n = arith.constant dense<49> : tensor<8x64xi32>
  %pitch = arith.constant dense<49> : tensor<8x64xi32>
  %zero = arith.constant dense<0.0> : tensor<8x64xf32>
  %down = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %across = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %row = tt.expand_dims %down {axis = 1 : i32} : tensor<8xi32> -> tensor<8x1xi32>
  %column = tt.expand_dims %across {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %rows = tt.broadcast %row : tensor<8x1xi32> -> tensor<8x64xi32>
  %columns = tt.broadcast %column : tensor<1x64xi32> -> tensor<8x64xi32>
  %inside = arith.cmpi slt, %columns, %n : tensor<8x64xi32>
  %starts = arith.muli %rows, %pitch : tensor<8x64xi32>
  %at = arith.addi %starts, %columns : tensor<8x64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<8x64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %at : tensor<8x64x!tt.ptr<f32>>, tensor<8x64xi32>
  %value = tt.load %from, %inside, %zero : tensor<8x64x!tt.ptr<f32>>
  %sum = "tt.reduce"(%value) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<8x64xf32>) -> tensor<8xf32>
  %kept = tt.expand_dims %sum {axis = 1 : i32} : tensor<8xf32> -> tensor<8x1xf32>
  %sums = tt.broadcast %kept : tensor<8x1xf32> -> tensor<8x64xf32>
  %share = arith.divf %value, %sums : tensor<8x64xf32>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<8x64x!tt.ptr<f32>>
  %to = tt.addptr %ys, %at : tensor<8x64x!tt.ptr<f32>>, tensor<8x64xi32>
  tt.store %to, %share, %inside : tensor<8x64x!tt.ptr<f32>>
  %positive = arith.cmpf ogt, %value, %zero : tensor<8x64xf32>
  %byte = arith.extui %positive : tensor<8x64xi1> to tensor<8x64xi8>
  %bytes = tt.splat %flags : !tt.ptr<i8> -> tensor<8x64x!tt.ptr<i8>>
  %flag = tt.addptr %bytes, %at : tensor<8x64x!tt.ptr<i8>>, tensor<8x64xi32>
  tt.store %flag, %byte, %inside : tensor<8x64x!tt.ptr<i8>>
  tt.return
}

// -----

// CHECK-LABEL: @bytes_and_floats
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @bytes_and_floats(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %flags: !tt.ptr<i8> {tt.divisibility = 16 : i32}) {
  %n = arith.constant dense<384> : tensor<4x512xi32>
  %pitch = arith.constant dense<384> : tensor<4x512xi32>
  %zero = arith.constant dense<0.0> : tensor<4x512xf32>
  %down = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %across = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %row = tt.expand_dims %down {axis = 1 : i32} : tensor<4xi32> -> tensor<4x1xi32>
  %column = tt.expand_dims %across {axis = 0 : i32} : tensor<512xi32> -> tensor<1x512xi32>
  %rows = tt.broadcast %row : tensor<4x1xi32> -> tensor<4x512xi32>
  %columns = tt.broadcast %column : tensor<1x512xi32> -> tensor<4x512xi32>
  %inside = arith.cmpi slt, %columns, %n : tensor<4x512xi32>
  %starts = arith.muli %rows, %pitch : tensor<4x512xi32>
  %at = arith.addi %starts, %columns : tensor<4x512xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<4x512x!tt.ptr<f32>>
  %from = tt.addptr %xs, %at : tensor<4x512x!tt.ptr<f32>>, tensor<4x512xi32>
  %value = tt.load %from, %inside, %zero : tensor<4x512x!tt.ptr<f32>>
  %sum = "tt.reduce"(%value) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<4x512xf32>) -> tensor<4xf32>
  %kept = tt.expand_dims %sum {axis = 1 : i32} : tensor<4xf32> -> tensor<4x1xf32>
  %sums = tt.broadcast %kept : tensor<4x1xf32> -> tensor<4x512xf32>
  %share = arith.divf %value, %sums : tensor<4x512xf32>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<4x512x!tt.ptr<f32>>
  %to = tt.addptr %ys, %at : tensor<4x512x!tt.ptr<f32>>, tensor<4x512xi32>
  tt.store %to, %share, %inside : tensor<4x512x!tt.ptr<f32>>
  %positive = arith.cmpf ogt, %value, %zero : tensor<4x512xf32>
  %byte = arith.extui %positive : tensor<4x512xi1> to tensor<4x512xi8>
  %bytes = tt.splat %flags : !tt.ptr<i8> -> tensor<4x512x!tt.ptr<i8>>
  %flag = tt.addptr %bytes, %at : tensor<4x512x!tt.ptr<i8>>, tensor<4x512xi32>
  tt.store %flag, %byte, %inside : tensor<4x512x!tt.ptr<i8>>
  tt.return
}

// -----

// CHECK-LABEL: @with_a_scan
// CHECK: ttg.convert_layout
// CHECK: tt.return
tt.func public @with_a_scan(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %flags: !tt.ptr<i8> {tt.divisibility = 16 : i32}) {
  %n = arith.constant dense<384> : tensor<4x512xi32>
  %pitch = arith.constant dense<384> : tensor<4x512xi32>
  %zero = arith.constant dense<0.0> : tensor<4x512xf32>
  %down = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %across = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %row = tt.expand_dims %down {axis = 1 : i32} : tensor<4xi32> -> tensor<4x1xi32>
  %column = tt.expand_dims %across {axis = 0 : i32} : tensor<512xi32> -> tensor<1x512xi32>
  %rows = tt.broadcast %row : tensor<4x1xi32> -> tensor<4x512xi32>
  %columns = tt.broadcast %column : tensor<1x512xi32> -> tensor<4x512xi32>
  %inside = arith.cmpi slt, %columns, %n : tensor<4x512xi32>
  %starts = arith.muli %rows, %pitch : tensor<4x512xi32>
  %at = arith.addi %starts, %columns : tensor<4x512xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<4x512x!tt.ptr<f32>>
  %from = tt.addptr %xs, %at : tensor<4x512x!tt.ptr<f32>>, tensor<4x512xi32>
  %value = tt.load %from, %inside, %zero : tensor<4x512x!tt.ptr<f32>>
  %sum = "tt.reduce"(%value) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<4x512xf32>) -> tensor<4xf32>
  %kept = tt.expand_dims %sum {axis = 1 : i32} : tensor<4xf32> -> tensor<4x1xf32>
  %sums = tt.broadcast %kept : tensor<4x1xf32> -> tensor<4x512xf32>
  %share = arith.divf %value, %sums : tensor<4x512xf32>
  %running = "tt.scan"(%share) <{axis = 1 : i32, reverse = false}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.maxnumf %a, %b : f32
    tt.scan.return %c : f32
  }) : (tensor<4x512xf32>) -> tensor<4x512xf32>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<4x512x!tt.ptr<f32>>
  %to = tt.addptr %ys, %at : tensor<4x512x!tt.ptr<f32>>, tensor<4x512xi32>
  tt.store %to, %running, %inside : tensor<4x512x!tt.ptr<f32>>
  %positive = arith.cmpf ogt, %value, %zero : tensor<4x512xf32>
  %byte = arith.extui %positive : tensor<4x512xi1> to tensor<4x512xi8>
  %bytes = tt.splat %flags : !tt.ptr<i8> -> tensor<4x512x!tt.ptr<i8>>
  %flag = tt.addptr %bytes, %at : tensor<4x512x!tt.ptr<i8>>, tensor<4x512xi32>
  tt.store %flag, %byte, %inside : tensor<4x512x!tt.ptr<i8>>
  tt.return
}

// -----

// The reduction has lost the barrier that ordered the load before other warps' stores.
// CHECK-LABEL: @in_place
// CHECK: tt.load
// CHECK: ttg.barrier
// CHECK: tt.store
tt.func public @in_place(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %flags: !tt.ptr<i8> {tt.divisibility = 16 : i32}) {
  %n = arith.constant dense<49> : tensor<8x64xi32>
  %pitch = arith.constant dense<49> : tensor<8x64xi32>
  %zero = arith.constant dense<0.0> : tensor<8x64xf32>
  %down = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %across = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %row = tt.expand_dims %down {axis = 1 : i32} : tensor<8xi32> -> tensor<8x1xi32>
  %column = tt.expand_dims %across {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %rows = tt.broadcast %row : tensor<8x1xi32> -> tensor<8x64xi32>
  %columns = tt.broadcast %column : tensor<1x64xi32> -> tensor<8x64xi32>
  %inside = arith.cmpi slt, %columns, %n : tensor<8x64xi32>
  %starts = arith.muli %rows, %pitch : tensor<8x64xi32>
  %at = arith.addi %starts, %columns : tensor<8x64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<8x64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %at : tensor<8x64x!tt.ptr<f32>>, tensor<8x64xi32>
  %value = tt.load %from, %inside, %zero : tensor<8x64x!tt.ptr<f32>>
  %sum = "tt.reduce"(%value) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<8x64xf32>) -> tensor<8xf32>
  %kept = tt.expand_dims %sum {axis = 1 : i32} : tensor<8xf32> -> tensor<8x1xf32>
  %sums = tt.broadcast %kept : tensor<8x1xf32> -> tensor<8x64xf32>
  %share = arith.divf %value, %sums : tensor<8x64xf32>
  %other = arith.subi %columns, %starts : tensor<8x64xi32>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<8x64x!tt.ptr<f32>>
  %to = tt.addptr %ys, %other : tensor<8x64x!tt.ptr<f32>>, tensor<8x64xi32>
  tt.store %to, %share, %inside : tensor<8x64x!tt.ptr<f32>>
  %positive = arith.cmpf ogt, %value, %zero : tensor<8x64xf32>
  %byte = arith.extui %positive : tensor<8x64xi1> to tensor<8x64xi8>
  %bytes = tt.splat %flags : !tt.ptr<i8> -> tensor<8x64x!tt.ptr<i8>>
  %flag = tt.addptr %bytes, %at : tensor<8x64x!tt.ptr<i8>>, tensor<8x64xi32>
  tt.store %flag, %byte, %inside : tensor<8x64x!tt.ptr<i8>>
  tt.return
}

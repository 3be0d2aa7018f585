// RUN: ttxform opt %s --split-input-file --ttx-align-rows=num-warps=1 --check-each | filecheck %s

// CHECK-LABEL: @odd_rows
// CHECK: %[[HEAD:.*]] = arith.andi %{{.*}}, %c31_i32
// CHECK: } {ttx.rare}
// CHECK: scf.for %{{.*}} = %[[HEAD]] to
// CHECK: tt.divisibility = dense<32>
tt.func public @odd_rows(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> f32 {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 128 : i32
  %n = arith.constant 1101 : i32
  %ns = arith.constant dense<1101> : tensor<128xi32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %pid = tt.get_program_id x : i32
  %row = arith.muli %pid, %n : i32
  %rows = tt.splat %row : i32 -> tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %parts = scf.for %start = %c0 to %n step %step iter_args(%old = %zero) -> (tensor<128xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<128xi32>
    %column = arith.addi %starts, %lanes : tensor<128xi32>
    %inside = arith.cmpi slt, %column, %ns : tensor<128xi32>
    %at = arith.addi %column, %rows : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %zero : tensor<128x!tt.ptr<f32>>
    %number = arith.sitofp %column : tensor<128xi32> to tensor<128xf32>
    %to = tt.addptr %ys, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    tt.store %to, %number, %inside : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %new = arith.select %inside, %sum, %old : tensor<128xi1>, tensor<128xf32>
    scf.yield %new : tensor<128xf32>
  }
  %total = "tt.reduce"(%parts) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %total : f32
}

// -----

// CHECK-LABEL: @aligned_already
// CHECK-NOT: ttx.rare
tt.func public @aligned_already(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> f32 {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 128 : i32
  %n = arith.constant 1104 : i32
  %ns = arith.constant dense<1104> : tensor<128xi32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %pid = tt.get_program_id x : i32
  %row = arith.muli %pid, %n : i32
  %rows = tt.splat %row : i32 -> tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %parts = scf.for %start = %c0 to %n step %step iter_args(%old = %zero) -> (tensor<128xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<128xi32>
    %column = arith.addi %starts, %lanes : tensor<128xi32>
    %inside = arith.cmpi slt, %column, %ns : tensor<128xi32>
    %at = arith.addi %column, %rows : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %zero : tensor<128x!tt.ptr<f32>>
    %number = arith.sitofp %column : tensor<128xi32> to tensor<128xf32>
    %to = tt.addptr %ys, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    tt.store %to, %number, %inside : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %new = arith.select %inside, %sum, %old : tensor<128xi1>, tensor<128xf32>
    scf.yield %new : tensor<128xf32>
  }
  %total = "tt.reduce"(%parts) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %total : f32
}

// -----

// CHECK-LABEL: @few_trips
// CHECK-NOT: ttx.rare
tt.func public @few_trips(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> f32 {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 128 : i32
  %n = arith.constant 301 : i32
  %ns = arith.constant dense<301> : tensor<128xi32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %pid = tt.get_program_id x : i32
  %row = arith.muli %pid, %n : i32
  %rows = tt.splat %row : i32 -> tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %parts = scf.for %start = %c0 to %n step %step iter_args(%old = %zero) -> (tensor<128xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<128xi32>
    %column = arith.addi %starts, %lanes : tensor<128xi32>
    %inside = arith.cmpi slt, %column, %ns : tensor<128xi32>
    %at = arith.addi %column, %rows : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %zero : tensor<128x!tt.ptr<f32>>
    %number = arith.sitofp %column : tensor<128xi32> to tensor<128xf32>
    %to = tt.addptr %ys, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    tt.store %to, %number, %inside : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %new = arith.select %inside, %sum, %old : tensor<128xi1>, tensor<128xf32>
    scf.yield %new : tensor<128xf32>
  }
  %total = "tt.reduce"(%parts) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %total : f32
}

// -----

// CHECK-LABEL: @stores_its_lane
// CHECK-NOT: ttx.rare
tt.func public @stores_its_lane(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> f32 {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 128 : i32
  %n = arith.constant 1101 : i32
  %ns = arith.constant dense<1101> : tensor<128xi32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %pid = tt.get_program_id x : i32
  %row = arith.muli %pid, %n : i32
  %rows = tt.splat %row : i32 -> tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %parts = scf.for %start = %c0 to %n step %step iter_args(%old = %zero) -> (tensor<128xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<128xi32>
    %column = arith.addi %starts, %lanes : tensor<128xi32>
    %inside = arith.cmpi slt, %column, %ns : tensor<128xi32>
    %at = arith.addi %column, %rows : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %zero : tensor<128x!tt.ptr<f32>>
    %number = arith.sitofp %lanes : tensor<128xi32> to tensor<128xf32>
    %to = tt.addptr %ys, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    tt.store %to, %number, %inside : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %new = arith.select %inside, %sum, %old : tensor<128xi1>, tensor<128xf32>
    scf.yield %new : tensor<128xf32>
  }
  %total = "tt.reduce"(%parts) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %total : f32
}

// -----

// CHECK-LABEL: @unmasked_store
// CHECK-NOT: ttx.rare
tt.func public @unmasked_store(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> f32 {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 128 : i32
  %n = arith.constant 1101 : i32
  %ns = arith.constant dense<1101> : tensor<128xi32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %pid = tt.get_program_id x : i32
  %row = arith.muli %pid, %n : i32
  %rows = tt.splat %row : i32 -> tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %parts = scf.for %start = %c0 to %n step %step iter_args(%old = %zero) -> (tensor<128xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<128xi32>
    %column = arith.addi %starts, %lanes : tensor<128xi32>
    %inside = arith.cmpi slt, %column, %ns : tensor<128xi32>
    %at = arith.addi %column, %rows : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %zero : tensor<128x!tt.ptr<f32>>
    %number = arith.sitofp %column : tensor<128xi32> to tensor<128xf32>
    %to = tt.addptr %ys, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    tt.store %to, %number : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %new = arith.select %inside, %sum, %old : tensor<128xi1>, tensor<128xf32>
    scf.yield %new : tensor<128xf32>
  }
  %total = "tt.reduce"(%parts) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %total : f32
}

// -----

// CHECK-LABEL: @stores_in_one_place
// CHECK-NOT: ttx.rare
tt.func public @stores_in_one_place(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> f32 {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 128 : i32
  %n = arith.constant 1101 : i32
  %ns = arith.constant dense<1101> : tensor<128xi32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %pid = tt.get_program_id x : i32
  %row = arith.muli %pid, %n : i32
  %rows = tt.splat %row : i32 -> tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %parts = scf.for %start = %c0 to %n step %step iter_args(%old = %zero) -> (tensor<128xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<128xi32>
    %column = arith.addi %starts, %lanes : tensor<128xi32>
    %inside = arith.cmpi slt, %column, %ns : tensor<128xi32>
    %at = arith.addi %column, %rows : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %zero : tensor<128x!tt.ptr<f32>>
    %number = arith.sitofp %rows : tensor<128xi32> to tensor<128xf32>
    %to = tt.addptr %ys, %rows : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    tt.store %to, %number, %inside : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %new = arith.select %inside, %sum, %old : tensor<128xi1>, tensor<128xf32>
    scf.yield %new : tensor<128xf32>
  }
  %total = "tt.reduce"(%parts) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %total : f32
}

// -----

// CHECK-LABEL: @greatest_partial_sum
// CHECK-NOT: ttx.rare
tt.func public @greatest_partial_sum(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> f32 {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 128 : i32
  %n = arith.constant 1101 : i32
  %ns = arith.constant dense<1101> : tensor<128xi32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %pid = tt.get_program_id x : i32
  %row = arith.muli %pid, %n : i32
  %rows = tt.splat %row : i32 -> tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %parts = scf.for %start = %c0 to %n step %step iter_args(%old = %zero) -> (tensor<128xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<128xi32>
    %column = arith.addi %starts, %lanes : tensor<128xi32>
    %inside = arith.cmpi slt, %column, %ns : tensor<128xi32>
    %at = arith.addi %column, %rows : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %zero : tensor<128x!tt.ptr<f32>>
    %number = arith.sitofp %column : tensor<128xi32> to tensor<128xf32>
    %to = tt.addptr %ys, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    tt.store %to, %number, %inside : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %new = arith.select %inside, %sum, %old : tensor<128xi1>, tensor<128xf32>
    scf.yield %new : tensor<128xf32>
  }
  %total = "tt.reduce"(%parts) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.maxnumf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %total : f32
}

// -----

// CHECK-LABEL: @stores_partial_sums
// CHECK-NOT: ttx.rare
tt.func public @stores_partial_sums(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> f32 {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 128 : i32
  %n = arith.constant 1101 : i32
  %ns = arith.constant dense<1101> : tensor<128xi32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %pid = tt.get_program_id x : i32
  %row = arith.muli %pid, %n : i32
  %rows = tt.splat %row : i32 -> tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %parts = scf.for %start = %c0 to %n step %step iter_args(%old = %zero) -> (tensor<128xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<128xi32>
    %column = arith.addi %starts, %lanes : tensor<128xi32>
    %inside = arith.cmpi slt, %column, %ns : tensor<128xi32>
    %at = arith.addi %column, %rows : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %zero : tensor<128x!tt.ptr<f32>>
    %number = arith.sitofp %column : tensor<128xi32> to tensor<128xf32>
    %to = tt.addptr %ys, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    tt.store %to, %old, %inside : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %new = arith.select %inside, %sum, %old : tensor<128xi1>, tensor<128xf32>
    scf.yield %new : tensor<128xf32>
  }
  %total = "tt.reduce"(%parts) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %total : f32
}

// -----

// The hint would be false of shifted tiles.
// CHECK-LABEL: @hinted_columns
// CHECK-NOT: ttx.rare
tt.func public @hinted_columns(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> f32 {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 128 : i32
  %n = arith.constant 1101 : i32
  %ns = arith.constant dense<1101> : tensor<128xi32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %pid = tt.get_program_id x : i32
  %row = arith.muli %pid, %n : i32
  %rows = tt.splat %row : i32 -> tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %parts = scf.for %start = %c0 to %n step %step iter_args(%old = %zero) -> (tensor<128xf32>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<128xi32>
    %column = arith.addi %starts, %lanes {tt.divisibility = dense<128> : tensor<1xi32>} : tensor<128xi32>
    %inside = arith.cmpi slt, %column, %ns : tensor<128xi32>
    %at = arith.addi %column, %rows : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %zero : tensor<128x!tt.ptr<f32>>
    %number = arith.sitofp %column : tensor<128xi32> to tensor<128xf32>
    %to = tt.addptr %ys, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    tt.store %to, %number, %inside : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %new = arith.select %inside, %sum, %old : tensor<128xi1>, tensor<128xf32>
    scf.yield %new : tensor<128xf32>
  }
  %total = "tt.reduce"(%parts) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %total : f32
}

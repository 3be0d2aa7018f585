// RUN: ttxform opt %s --split-input-file --ttx-defer-assertions --check-each | filecheck %s

// CHECK-LABEL: @after_the_loop
// CHECK: %[[HOLDS:.*]] = arith.ori
// CHECK-NOT: arith.remsi
// CHECK: %[[MASK:.*]] = arith.andi %{{.*}}, %[[HOLDS]]
// CHECK-NEXT: tt.load %{{.*}}, %[[MASK]]
// CHECK: scf.yield
// CHECK: tt.assert
// CHECK-NEXT: tt.store
tt.func public @after_the_loop(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %i = tt.load %entry, %inside, %zero : tensor<128x!tt.ptr<i32>>
    %low = arith.cmpi sge, %i, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %i, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = arith.remsi %i, %seven : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %further = arith.addi %next, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @masked_out_of_range
// CHECK: %[[INDEX:.*]] = tt.load
// CHECK: arith.remsi %[[INDEX]]
tt.func public @masked_out_of_range(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %i = tt.load %entry, %inside, %end : tensor<128x!tt.ptr<i32>>
    %low = arith.cmpi sge, %i, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %i, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = arith.remsi %i, %seven : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %further = arith.addi %next, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// The next trip would load from a bad index.
// CHECK-LABEL: @follows_links
// CHECK: tt.assert
// CHECK: scf.yield
tt.func public @follows_links(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %i = tt.load %entry, %inside, %zero : tensor<128x!tt.ptr<i32>>
    %low = arith.cmpi sge, %i, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %i, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = arith.remsi %i, %seven : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %further = arith.addi %i, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// Its barrier may be what orders the store before the gather.
// CHECK-LABEL: @after_a_store
// CHECK: tt.assert
// CHECK: tt.load
tt.func public @after_a_store(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %i = tt.load %entry, %inside, %zero : tensor<128x!tt.ptr<i32>>
    %low = arith.cmpi sge, %i, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %i, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = arith.remsi %i, %seven : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    tt.store %to, %sum : tensor<128x!tt.ptr<f32>>
    %further = arith.addi %next, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @guards_a_division
// CHECK: tt.assert
// CHECK: arith.remsi
tt.func public @guards_a_division(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %i = tt.load %entry, %inside, %zero : tensor<128x!tt.ptr<i32>>
    %low = arith.cmpi sge, %i, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %i, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = arith.remsi %seven, %i : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %further = arith.addi %next, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @moves_elements
// CHECK: tt.assert
// CHECK: tt.gather
tt.func public @moves_elements(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %i = tt.load %entry, %inside, %zero : tensor<128x!tt.ptr<i32>>
    %low = arith.cmpi sge, %i, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %i, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = tt.gather %i[%seven] {axis = 0 : i32} : (tensor<128xi32>, tensor<128xi32>) -> tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %further = arith.addi %next, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @tests_nothing_loaded
// CHECK: tt.assert
// CHECK: tt.load
tt.func public @tests_nothing_loaded(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %i = tt.load %entry, %inside, %zero : tensor<128x!tt.ptr<i32>>
    %low = arith.cmpi sge, %lanes, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %lanes, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = arith.remsi %i, %seven : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %further = arith.addi %next, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @counts_from_the_end
// CHECK: arith.minui
tt.func public @counts_from_the_end(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %given = tt.load %entry, %inside, %zero : tensor<128x!tt.ptr<i32>>
    %negative = arith.cmpi slt, %given, %zero : tensor<128xi32>
    %wrapped = arith.addi %given, %end : tensor<128xi32>
    %i = arith.select %negative, %wrapped, %given : tensor<128xi1>, tensor<128xi32>
    %low = arith.cmpi sge, %i, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %i, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = arith.remsi %i, %seven : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %further = arith.addi %next, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// CHECK-LABEL: @adds_less_than_the_size
// CHECK-NOT: arith.minui
tt.func public @adds_less_than_the_size(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %given = tt.load %entry, %inside, %zero : tensor<128x!tt.ptr<i32>>
    %negative = arith.cmpi slt, %given, %zero : tensor<128xi32>
    %wrapped = arith.addi %given, %seven : tensor<128xi32>
    %i = arith.select %negative, %wrapped, %given : tensor<128xi1>, tensor<128xi32>
    %low = arith.cmpi sge, %i, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %i, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = arith.remsi %i, %seven : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %further = arith.addi %next, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// A masked place also gets an element that was loaded.
// CHECK-LABEL: @masked_and_mixed
// CHECK: arith.remsi
tt.func public @masked_and_mixed(%places: !tt.ptr<i32>, %x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 3 : i32
  %zero = arith.constant dense<0> : tensor<128xi32>
  %seven = arith.constant dense<7> : tensor<128xi32>
  %end = arith.constant dense<100> : tensor<128xi32>
  %all = arith.constant dense<true> : tensor<128xi1>
  %none = arith.constant dense<0.0> : tensor<128xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %inside = arith.cmpi slt, %lanes, %end : tensor<128xi32>
  %outside = arith.xori %inside, %all : tensor<128xi1>
  %list = tt.splat %places : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %to = tt.addptr %ys, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %total:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%old = %none, %next = %lanes) -> (tensor<128xf32>, tensor<128xi32>) : i32 {
    %entry = tt.addptr %list, %next : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    %own = tt.load %entry, %inside, %zero : tensor<128x!tt.ptr<i32>>
    %first = tt.gather %own[%zero] {axis = 0 : i32} : (tensor<128xi32>, tensor<128xi32>) -> tensor<128xi32>
    %i = arith.minsi %own, %first : tensor<128xi32>
    %low = arith.cmpi sge, %i, %zero : tensor<128xi32>
    %high = arith.cmpi slt, %i, %end : tensor<128xi32>
    %both = arith.andi %low, %high : tensor<128xi1>
    %holds = arith.ori %both, %outside : tensor<128xi1>
    tt.assert %holds, "index out of bounds" : tensor<128xi1>
    %at = arith.remsi %i, %seven : tensor<128xi32>
    %from = tt.addptr %xs, %at : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %value = tt.load %from, %inside, %none : tensor<128x!tt.ptr<f32>>
    %sum = arith.addf %old, %value : tensor<128xf32>
    %further = arith.addi %next, %end : tensor<128xi32>
    scf.yield %sum, %further : tensor<128xf32>, tensor<128xi32>
  }
  tt.store %to, %total#0 : tensor<128x!tt.ptr<f32>>
  tt.return
}

// RUN: ttxform opt %s --split-input-file --ttx-share-periods --check-each | filecheck %s

// CHECK-LABEL: @rotary
// CHECK: math.sin {{.*}} : tensor<128xf32>
// CHECK: tt.reshape {{.*}} : tensor<8x128xf32> -> tensor<1024xf32>
tt.func public @rotary(%table: !tt.ptr<f32>, %shift: i32) -> tensor<1024xf32> {
  %size = arith.constant 1024 : i32
  %period = arith.constant dense<32> : tensor<1024xi32>
  %token = arith.constant dense<2048> : tensor<1024xi32>
  %lanes = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %i = arith.addi %starts, %lanes : tensor<1024xi32>
  %column = arith.remsi %i, %period : tensor<1024xi32>
  %row = arith.divsi %i, %token : tensor<1024xi32>
  %at = arith.addi %column, %row : tensor<1024xi32>
  %base = tt.splat %table : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %angle = tt.load %from : tensor<1024x!tt.ptr<f32>>
  %sine = math.sin %angle : tensor<1024xf32>
  tt.return %sine : tensor<1024xf32>
}

// -----

// CHECK-LABEL: @two_tokens
// CHECK-NOT: tt.reshape
tt.func public @two_tokens(%table: !tt.ptr<f32>, %shift: i32) -> tensor<1024xf32> {
  %size = arith.constant 1024 : i32
  %period = arith.constant dense<32> : tensor<1024xi32>
  %token = arith.constant dense<512> : tensor<1024xi32>
  %lanes = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %i = arith.addi %starts, %lanes : tensor<1024xi32>
  %column = arith.remsi %i, %period : tensor<1024xi32>
  %row = arith.divsi %i, %token : tensor<1024xi32>
  %at = arith.addi %column, %row : tensor<1024xi32>
  %base = tt.splat %table : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %angle = tt.load %from : tensor<1024x!tt.ptr<f32>>
  %sine = math.sin %angle : tensor<1024xf32>
  tt.return %sine : tensor<1024xf32>
}

// -----

// CHECK-LABEL: @odd_period
// CHECK-NOT: tt.reshape
tt.func public @odd_period(%table: !tt.ptr<f32>, %shift: i32) -> tensor<1024xf32> {
  %size = arith.constant 1024 : i32
  %period = arith.constant dense<24> : tensor<1024xi32>
  %token = arith.constant dense<2048> : tensor<1024xi32>
  %lanes = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %i = arith.addi %starts, %lanes : tensor<1024xi32>
  %column = arith.remsi %i, %period : tensor<1024xi32>
  %row = arith.divsi %i, %token : tensor<1024xi32>
  %at = arith.addi %column, %row : tensor<1024xi32>
  %base = tt.splat %table : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %angle = tt.load %from : tensor<1024x!tt.ptr<f32>>
  %sine = math.sin %angle : tensor<1024xf32>
  tt.return %sine : tensor<1024xf32>
}

// -----

// CHECK-LABEL: @negative
// CHECK-NOT: tt.reshape
tt.func public @negative(%table: !tt.ptr<f32>, %shift: i32) -> tensor<1024xf32> {
  %size = arith.constant 1024 : i32
  %period = arith.constant dense<32> : tensor<1024xi32>
  %token = arith.constant dense<2048> : tensor<1024xi32>
  %lanes = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %pid = tt.get_program_id x : i32
  %own = arith.muli %pid, %size : i32
  %start = arith.subi %own, %size : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %i = arith.addi %starts, %lanes : tensor<1024xi32>
  %column = arith.remsi %i, %period : tensor<1024xi32>
  %row = arith.divsi %i, %token : tensor<1024xi32>
  %at = arith.addi %column, %period : tensor<1024xi32>
  %base = tt.splat %table : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %angle = tt.load %from : tensor<1024x!tt.ptr<f32>>
  %sine = math.sin %angle : tensor<1024xf32>
  tt.return %sine : tensor<1024xf32>
}

// -----

// CHECK-LABEL: @may_be_negative
// CHECK-NOT: tt.reshape
tt.func public @may_be_negative(%table: !tt.ptr<f32>, %shift: i32) -> tensor<1024xf32> {
  %size = arith.constant 1024 : i32
  %period = arith.constant dense<32> : tensor<1024xi32>
  %token = arith.constant dense<2048> : tensor<1024xi32>
  %lanes = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %shift, %size : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %i = arith.addi %starts, %lanes : tensor<1024xi32>
  %column = arith.remsi %i, %period : tensor<1024xi32>
  %row = arith.divsi %i, %token : tensor<1024xi32>
  %at = arith.addi %column, %row : tensor<1024xi32>
  %base = tt.splat %table : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %angle = tt.load %from : tensor<1024x!tt.ptr<f32>>
  %sine = math.sin %angle : tensor<1024xf32>
  tt.return %sine : tensor<1024xf32>
}

// -----

// CHECK-LABEL: @volatile
// CHECK-NOT: tt.reshape
tt.func public @volatile(%table: !tt.ptr<f32>, %shift: i32) -> tensor<1024xf32> {
  %size = arith.constant 1024 : i32
  %period = arith.constant dense<32> : tensor<1024xi32>
  %token = arith.constant dense<2048> : tensor<1024xi32>
  %lanes = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %i = arith.addi %starts, %lanes : tensor<1024xi32>
  %column = arith.remsi %i, %period : tensor<1024xi32>
  %row = arith.divsi %i, %token : tensor<1024xi32>
  %at = arith.addi %column, %row : tensor<1024xi32>
  %base = tt.splat %table : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %angle = tt.load %from {isVolatile = true} : tensor<1024x!tt.ptr<f32>>
  %sine = math.sin %angle : tensor<1024xf32>
  tt.return %sine : tensor<1024xf32>
}

// -----

// CHECK-LABEL: @cheap
// CHECK-NOT: tt.reshape
tt.func public @cheap(%table: !tt.ptr<f32>, %shift: i32) -> tensor<1024xf32> {
  %size = arith.constant 1024 : i32
  %period = arith.constant dense<32> : tensor<1024xi32>
  %token = arith.constant dense<2048> : tensor<1024xi32>
  %lanes = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %i = arith.addi %starts, %lanes : tensor<1024xi32>
  %column = arith.remsi %i, %period : tensor<1024xi32>
  %row = arith.divsi %i, %token : tensor<1024xi32>
  %at = arith.addi %column, %row : tensor<1024xi32>
  %base = tt.splat %table : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %angle = tt.load %from : tensor<1024x!tt.ptr<f32>>
  %sine = math.exp %angle : tensor<1024xf32>
  tt.return %sine : tensor<1024xf32>
}

// -----

// CHECK-LABEL: @in_two_blocks
// CHECK: math.sin {{.*}} : tensor<128xf32>
// CHECK: math.cos {{.*}} : tensor<128xf32>
tt.func public @in_two_blocks(%table: !tt.ptr<f32>, %shift: i32) -> tensor<1024xf32> {
  %size = arith.constant 1024 : i32
  %period = arith.constant dense<32> : tensor<1024xi32>
  %token = arith.constant dense<2048> : tensor<1024xi32>
  %lanes = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %size : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %i = arith.addi %starts, %lanes : tensor<1024xi32>
  %column = arith.remsi %i, %period : tensor<1024xi32>
  %row = arith.divsi %i, %token : tensor<1024xi32>
  %at = arith.addi %column, %row : tensor<1024xi32>
  %base = tt.splat %table : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %base, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %angle = tt.load %from : tensor<1024x!tt.ptr<f32>>
  %sine = math.sin %angle : tensor<1024xf32>
  %first = arith.cmpi eq, %shift, %pid : i32
  %either = scf.if %first -> tensor<1024xf32> {
    scf.yield %sine : tensor<1024xf32>
  } else {
    %cosine = math.cos %sine : tensor<1024xf32>
    scf.yield %cosine : tensor<1024xf32>
  }
  tt.return %either : tensor<1024xf32>
}

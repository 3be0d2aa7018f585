// RUN: ttxform opt %s --split-input-file --ttx-simplify-indices --check-each | filecheck %s

// CHECK-LABEL: @recombined
// CHECK-NEXT: arith.addi %arg0, %arg2
// CHECK-NEXT: tt.return
tt.func public @recombined(%arg0: i32, %n: i32, %arg2: i32) -> i32 {
  %row = arith.divsi %arg0, %n : i32
  %column = arith.remsi %arg0, %n : i32
  %skip = arith.muli %n, %row : i32
  %moved = arith.addi %skip, %arg2 : i32
  %index = arith.addi %column, %moved : i32
  tt.return %index : i32
}

// -----

// CHECK-LABEL: @mixed_signs
// CHECK: arith.divsi
// CHECK: arith.remui
tt.func public @mixed_signs(%i: i32, %n: i32) -> i32 {
  %row = arith.divsi %i, %n : i32
  %column = arith.remui %i, %n : i32
  %skip = arith.muli %row, %n : i32
  %index = arith.addi %skip, %column : i32
  tt.return %index : i32
}

// -----

// CHECK-LABEL: @remainder
// CHECK: arith.remui
// CHECK-NEXT: tt.return
tt.func public @remainder() -> i32 {
  %n = tt.get_num_programs x : i32
  %i = tt.get_program_id x : i32
  %row = arith.divsi %i, %n : i32
  %skip = arith.muli %row, %n : i32
  %column = arith.subi %i, %skip : i32
  tt.return %column : i32
}

// -----

// CHECK-LABEL: @maybe_negative
// CHECK-NOT: arith.remsi
tt.func public @maybe_negative(%i: i32, %n: i32) -> i32 {
  %row = arith.divsi %i, %n : i32
  %skip = arith.muli %row, %n : i32
  %column = arith.subi %i, %skip : i32
  tt.return %column : i32
}

// -----

// CHECK-LABEL: @masks
// CHECK: arith.cmpi sge
// CHECK-NEXT: llvm.intr.assume
// CHECK-NOT: arith.cmpi
tt.func public @masks(%n: i32) -> tensor<16xi1> {
  %least = arith.constant 16 : i32
  %large = arith.cmpi sge, %n, %least : i32
  llvm.intr.assume %large : i1
  %lane = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %ns = tt.splat %n : i32 -> tensor<16xi32>
  %inside = arith.cmpi slt, %lane, %ns : tensor<16xi32>
  tt.return %inside : tensor<16xi1>
}

// -----

// A product that is no index may wrap.
// CHECK-LABEL: @hash
// CHECK: arith.cmpi slt
tt.func public @hash() -> i1 {
  %zero = arith.constant 0 : i32
  %odd = arith.constant 1640531527 : i32
  %pid = tt.get_program_id x : i32
  %hash = arith.muli %pid, %odd : i32
  %coin = arith.cmpi slt, %hash, %zero : i32
  tt.return %coin : i1
}

// -----

// The least i32 over -1 needs 33 bits.
// CHECK-LABEL: @narrowed
// CHECK: arith.divsi {{.*}} : i32
// CHECK: arith.divsi {{.*}} : i64
tt.func public @narrowed(%i: i32, %n: i32) -> (i64, i64) {
  %pid = tt.get_program_id x : i32
  %program = arith.extsi %pid : i32 to i64
  %any = arith.extsi %i : i32 to i64
  %divisor = arith.extsi %n : i32 to i64
  %fits = arith.divsi %program, %divisor : i64
  %may_not = arith.divsi %any, %divisor : i64
  tt.return %fits, %may_not : i64, i64
}

// -----

// CHECK-LABEL: @pointer_steps
// CHECK-NOT: arith.{{div|rem}}
// CHECK: tt.return
tt.func public @pointer_steps(%x: !tt.ptr<f32>, %i: i32, %n: i32, %between: i32) -> f32 {
  %row = arith.divsi %i, %n : i32
  %whole = arith.muli %row, %n : i32
  %rest = arith.remsi %i, %n : i32
  %a = tt.addptr %x, %whole : !tt.ptr<f32>, i32
  %b = tt.addptr %a, %between : !tt.ptr<f32>, i32
  %c = tt.addptr %b, %rest : !tt.ptr<f32>, i32
  %value = tt.load %c : !tt.ptr<f32>
  tt.return %value : f32
}

// -----

// With i = 2^31 and n = 3 both steps go forward, but i would be taken as negative.
// CHECK-LABEL: @unsigned_pointer_steps
// CHECK: arith.remui
tt.func public @unsigned_pointer_steps(%x: !tt.ptr<f32>, %i: i32, %n: i32) -> f32 {
  %row = arith.divui %i, %n : i32
  %whole = arith.muli %row, %n : i32
  %rest = arith.remui %i, %n : i32
  %a = tt.addptr %x, %whole : !tt.ptr<f32>, i32
  %b = tt.addptr %a, %rest : !tt.ptr<f32>, i32
  %value = tt.load %b : !tt.ptr<f32>
  tt.return %value : f32
}

// -----

// A negative column could equal the cap.
// CHECK-LABEL: @one_hot
// CHECK: arith.minui {{.*}} : i64
// CHECK: arith.cmpi eq, {{.*}} : tensor<128xi32>
// CHECK: arith.cmpi eq, {{.*}} : tensor<128xi64>
tt.func public @one_hot(%label: i64, %any: tensor<128xi32>) -> (tensor<128xi1>, tensor<128xi1>) {
  %labels = tt.splat %label : i64 -> tensor<128xi64>
  %lanes = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %columns = arith.extsi %lanes : tensor<128xi32> to tensor<128xi64>
  %hit = arith.cmpi eq, %labels, %columns : tensor<128xi64>
  %signed = arith.extsi %any : tensor<128xi32> to tensor<128xi64>
  %other = arith.cmpi eq, %labels, %signed : tensor<128xi64>
  tt.return %hit, %other : tensor<128xi1>, tensor<128xi1>
}

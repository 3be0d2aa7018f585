// RUN: ttxform opt %s --tritonamdgpu-move-up-prologue-loads --tritonamdgpu-prepare-if-combining | filecheck %s --check-prefixes CHECK,IFS
// RUN: ttxform opt %s --tritonamdgpu-reorder-instructions | filecheck %s

// CHECK-LABEL: @past_work
// CHECK-NEXT: arith.cmpi
// CHECK-NEXT: tt.load {{.*}} {amd.pipeliner_part
// CHECK-NEXT: arith.muli
// CHECK-NEXT: tt.load
tt.func @past_work(%p: !tt.ptr<f32>, %n: i32) {
  %square = arith.muli %n, %n : i32
  %ordinary = tt.load %p : !tt.ptr<f32>
  %runs = arith.cmpi sgt, %n, %n : i32
  %x = tt.load %p, %runs {amd.pipeliner_part = "prologue"} : !tt.ptr<f32>
  tt.return
}

// Triton moves the load above the store, whose value it may have to read.
// CHECK-LABEL: @not_past_a_store
// CHECK-NEXT: tt.store
// CHECK-NEXT: tt.load
// CHECK-NEXT: arith.addf
tt.func @not_past_a_store(%p: !tt.ptr<f32>, %q: !tt.ptr<f32>, %v: f32) {
  tt.store %q, %v : !tt.ptr<f32>
  %twice = arith.addf %v, %v : f32
  %x = tt.load %p {amd.pipeliner_part = "prologue"} : !tt.ptr<f32>
  tt.return
}

// IFS-LABEL: @branches
// IFS-NEXT: arith.mulf
// IFS-NEXT: scf.if
// IFS: }
// IFS-NEXT: scf.if
// A use of the first branch's result, a load and another condition each keep two branches apart.
// IFS: arith.subf
// IFS-NEXT: scf.if
// IFS: tt.load
// IFS-NEXT: scf.if
// IFS: arith.negf
// IFS-NEXT: scf.if
tt.func @branches(%p: !tt.ptr<f32>, %v: f32, %c: i1, %d: i1) {
  scf.if %c { tt.store %p, %v : !tt.ptr<f32> }
  %square = arith.mulf %v, %v : f32
  %r = scf.if %c -> f32 { scf.yield %square : f32 } else { scf.yield %v : f32 }
  %dependent = arith.subf %r, %v : f32
  scf.if %c { tt.store %p, %dependent : !tt.ptr<f32> }
  %loaded = tt.load %p : !tt.ptr<f32>
  scf.if %c { tt.store %p, %loaded : !tt.ptr<f32> }
  %negated = arith.negf %v : f32
  scf.if %d { tt.store %p, %negated : !tt.ptr<f32> }
  tt.return
}

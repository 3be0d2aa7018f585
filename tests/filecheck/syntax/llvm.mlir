// RUN: ttxform opt %s | filecheck %s
// RUN: ttxform opt %s --mlir-print-op-generic | ttxform opt - | filecheck %s
// RUN: ttxform opt %s --triton-licm | filecheck %s --check-prefix=LICM
// RUN: ttxform opt %s --loop-invariant-code-motion | filecheck %s --check-prefix=LICM
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 | filecheck %s --check-prefix=LICM
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 | filecheck %s

// CHECK-DAG: #loop_licm = #llvm.loop_licm<disable = true, versioningDisable = true>
// CHECK-DAG: #mmra_tag = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">
// CHECK-DAG: #loop_annotation = #llvm.loop_annotation<licm = #loop_licm>
#licm = #llvm.loop_licm<disable = true, versioningDisable = true>
#pinned = #llvm.loop_annotation<licm = #licm>
#unroll = #llvm.loop_unroll<disable = true>
#unrolled = #llvm.loop_annotation<unroll = #unroll>

// CHECK: tt.func public @disable_licm
// CHECK: } {llvm.loop_annotation = #loop_annotation}
// LICM: tt.func public @disable_licm
// LICM: scf.for
// LICM: arith.muli
tt.func public @disable_licm(%out: !tt.ptr<i32>, %n: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %n step %one : i32 {
    %at = tt.addptr %out, %i : !tt.ptr<i32>, i32
    %square = arith.muli %n, %n : i32
    tt.store %at, %square : !tt.ptr<i32>
  } {llvm.loop_annotation = #pinned}
  tt.return
}

// LICM: tt.func public @other_annotation
// LICM: arith.muli
// LICM: scf.for
tt.func public @other_annotation(%out: !tt.ptr<i32>, %n: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %n step %one : i32 {
    %at = tt.addptr %out, %i : !tt.ptr<i32>, i32
    %square = arith.muli %n, %n : i32
    tt.store %at, %square : !tt.ptr<i32>
  } {llvm.loop_annotation = #unrolled}
  tt.return
}

// CHECK: llvm.fence syncscope("workgroup") release {llvm.mmra = #mmra_tag}
// CHECK-NEXT: llvm.fence seq_cst
tt.func public @fences() {
  llvm.fence syncscope("workgroup") release {llvm.mmra = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">}
  llvm.fence seq_cst
  tt.return
}

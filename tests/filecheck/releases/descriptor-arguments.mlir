// A host descriptor becomes the arguments that the release's launcher passes.
// RUN: ttxform opt %s --triton-rewrite-tensor-descriptor-to-pointer --triton-release 3.7 | filecheck %s --check-prefix=ROUNDS
// RUN: ttxform opt %s --triton-rewrite-tensor-descriptor-to-pointer --triton-release 3.6 | filecheck %s --check-prefix=PLAIN

// ROUNDS: @first(%arg0: !tt.ptr<f32>, %arg1: i64, %arg2: i64, %arg3: i1, %arg4: i1, %arg5: i32)
// ROUNDS: scf.if %arg4
// PLAIN: @first(%arg0: !tt.ptr<f32>, %arg1: i64, %arg2: i64, %arg3: i1, %arg4: i32)
// PLAIN-NOT: scf.if
// PLAIN: tt.return
tt.func public @first(%d: !tt.tensordesc<16xf32>, %i: i32) -> tensor<16xf32> {
  %v = tt.descriptor_load %d[%i] : !tt.tensordesc<16xf32> -> tensor<16xf32>
  tt.return %v : tensor<16xf32>
}

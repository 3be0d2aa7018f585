// RUN: ttxform opt %s --split-input-file --verify-diagnostics --tritonamdgpu-warp-pipeline | filecheck %s

// CHECK: scf.for
// CHECK-NEXT: ttg.async_wait
// CHECK-NEXT: %[[LOADED:.*]] = scf.execute_region -> i32 no_inline {
// CHECK-NEXT: arith.addi
// CHECK: } {triton.warp_pipeline.priority = 2 : i32, triton.warp_pipeline.stage = "load"}
// CHECK: triton.warp_pipeline.empty_cluster
// CHECK: tt.store %arg1, %[[LOADED]]
// CHECK: } {triton.warp_pipeline.stage = "last_cluster"}
// CHECK-NEXT: } {triton.warp_pipeline.pipelined_for}
// CHECK: } {triton.warp_pipeline.stage = "drain"}
// CHECK: } {triton.warp_pipeline.stage = "end"}
// CHECK-NEXT: tt.return
tt.func @stages(%n: i32, %p: !tt.ptr<i32>) {
  scf.for %i = %n to %n step %n : i32 {
    %next = arith.addi %i, %n : i32
    %t = ttg.async_wait {num = 0 : i32}
    %at = tt.addptr %p, %next : !tt.ptr<i32>, i32
    %x = tt.load %at : !tt.ptr<i32>
    rocdl.sched.barrier none {triton.warp_pipeline.border = "load", triton.warp_pipeline.priority = 2 : i32}
    rocdl.sched.barrier none {triton.warp_pipeline.border = "idle"}
    tt.store %p, %x : !tt.ptr<i32>
  }
  tt.store %p, %n : !tt.ptr<i32>
  rocdl.sched.barrier none {triton.warp_pipeline.border = "drain"}
  tt.store %p, %n : !tt.ptr<i32>
  rocdl.sched.barrier none {triton.warp_pipeline.border = "end"}
  tt.return
}

// -----

tt.func @barrier_in_a_stage(%n: i32, %p: !tt.ptr<i32>) {
  scf.for %i = %n to %n step %n : i32 {
    tt.store %p, %i : !tt.ptr<i32>
    // expected-error @+1 {{put it between two stages}}
    ttg.barrier local
    rocdl.sched.barrier none {triton.warp_pipeline.border = "store"}
  }
  tt.return
}

// -----

tt.func @loop_in_a_stage(%n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    // expected-error @+1 {{put the stages inside the loop}}
    scf.for %j = %n to %n step %n : i32 {
    }
    rocdl.sched.barrier none {triton.warp_pipeline.border = "inner"}
  }
  tt.return
}

// -----

tt.func @one_stage(%n: i32, %p: !tt.ptr<i32>) {
  scf.for %i = %n to %n step %n : i32 {
    tt.store %p, %i : !tt.ptr<i32>
    // expected-error @+1 {{needs two stages or more}}
    rocdl.sched.barrier none {triton.warp_pipeline.border = "all"}
  }
  tt.return
}

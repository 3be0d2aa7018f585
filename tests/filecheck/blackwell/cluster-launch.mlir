// RUN: ttxform opt %s --triton-release 3.9 --triton-nvidia-gpu-to-clc --triton-nvidia-gpu-lower-clc --check-strict | filecheck %s
// RUN: ttxform opt %s --triton-release 3.9 --triton-nvidia-gpu-to-clc 2>&1 | filecheck %s --check-prefix WARNED

module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @one_block
  // CHECK: ttng.init_barrier
  // CHECK: scf.while
  // CHECK: ^bb0([[ID:%\w+]]: i32, {{.*}}: i1, [[PHASE:%\w+]]: i32):
  // CHECK-NEXT: ttng.barrier_expect {{.*}}, 16
  // CHECK-NEXT: ttng.clc_try_cancel
  // CHECK: tt.store {{.*}}, [[ID]]
  // CHECK-NEXT: ttng.wait_barrier {{.*}}, [[PHASE]]
  // CHECK: ttng.clc_get_program_id {{.*}}, x
  // CHECK: arith.xori [[PHASE]]
  // CHECK: ttng.inval_barrier
  tt.func @one_block(%out: !tt.ptr<i32>) {
    %id = tt.get_program_id x : i32
    %at = tt.addptr %out, %id : !tt.ptr<i32>, i32
    tt.store %at, %id : !tt.ptr<i32>
    tt.return
  }

  // CHECK-LABEL: @returns_early
  // CHECK-NOT: ttng.
  // WARNED: warning: no cluster launch control: the kernel returns early
  tt.func @returns_early(%out: !tt.ptr<i32>, %stops: i1) {
    %c1 = arith.constant 1 : i32
    cf.cond_br %stops, ^stop, ^work
  ^stop:
    tt.return
  ^work:
    tt.store %out, %c1 : !tt.ptr<i32>
    tt.return
  }
}

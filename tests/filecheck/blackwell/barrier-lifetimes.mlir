// RUN: ttxform opt %s --triton-nvidia-gpu-hoist-mbarrier-lifecycle --check-strict | filecheck %s

#one = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0], CGALayout = [[0]]}>
#each = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0], CGALayout = [[1]]}>
!shared = !ttg.memdesc<1xi64, #one, #ttg.shared_memory, mutable>
!own = !ttg.memdesc<2xi64, #each, #ttg.shared_memory, mutable>
module attributes {"ttg.num-ctas" = 2 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @each_iteration
  // CHECK: ttng.init_barrier
  // CHECK: scf.for {{.*}} iter_args([[PHASE:%\w+]] =
  // CHECK: ttng.wait_barrier {{.*}}, [[PHASE]]
  // CHECK-NEXT: arith.xori [[PHASE]]
  // CHECK: ttng.inval_barrier
  // CHECK-NEXT: tt.return
  tt.func @each_iteration(%out: !tt.ptr<i32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    scf.for %i = %c0 to %c3 step %c1 : i32 {
      %odd = arith.trunci %i : i32 to i1
      %bar = ttg.local_alloc : () -> !shared
      ttng.init_barrier %bar, 1 : !shared
      ttng.arrive_barrier %bar, 1 : !shared
      ttng.wait_barrier %bar, %c0 : !shared
      ttng.inval_barrier %bar : !shared
      tt.store %out, %i : !tt.ptr<i32>
    }
    tt.return
  }

  // CHECK-LABEL: @some_iterations
  // CHECK: ttng.init_barrier
  // CHECK: scf.for
  // CHECK: arith.select
  tt.func @some_iterations(%out: !tt.ptr<i32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    scf.for %i = %c0 to %c3 step %c1 : i32 {
      %odd = arith.trunci %i : i32 to i1
      %bar = ttg.local_alloc : () -> !shared
      ttng.init_barrier %bar, 1 : !shared
      ttng.arrive_barrier %bar, 1, %odd : !shared
      ttng.wait_barrier %bar, %c0, %odd : !shared
      ttng.inval_barrier %bar : !shared
      tt.store %out, %i : !tt.ptr<i32>
    }
    tt.return
  }

  // CHECK-LABEL: @in_a_branch
  // CHECK: ttng.init_barrier
  // CHECK: scf.if {{.*}} -> (i32)
  tt.func @in_a_branch(%out: !tt.ptr<i32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    scf.for %i = %c0 to %c3 step %c1 : i32 {
      %odd = arith.trunci %i : i32 to i1
      %bar = ttg.local_alloc : () -> !shared
      ttng.init_barrier %bar, 1 : !shared
      scf.if %odd {
        ttng.arrive_barrier %bar, 1 : !shared
        ttng.wait_barrier %bar, %c0 : !shared
      }
      ttng.inval_barrier %bar : !shared
      tt.store %out, %i : !tt.ptr<i32>
    }
    tt.return
  }

  // CHECK-LABEL: @phase_that_no_one_awaits
  // CHECK: scf.for
  // CHECK: ttng.init_barrier
  tt.func @phase_that_no_one_awaits(%out: !tt.ptr<i32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    scf.for %i = %c0 to %c3 step %c1 : i32 {
      %odd = arith.trunci %i : i32 to i1
      %bar = ttg.local_alloc : () -> !shared
      ttng.init_barrier %bar, 1 : !shared
      ttng.arrive_barrier %bar, 1 : !shared
      ttng.wait_barrier %bar, %c0, %odd : !shared
      ttng.inval_barrier %bar : !shared
      tt.store %out, %i : !tt.ptr<i32>
    }
    tt.return
  }

  // CHECK-LABEL: @two_waits_for_one_phase
  // CHECK: scf.for
  // CHECK: ttng.init_barrier
  tt.func @two_waits_for_one_phase(%out: !tt.ptr<i32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    scf.for %i = %c0 to %c3 step %c1 : i32 {
      %odd = arith.trunci %i : i32 to i1
      %bar = ttg.local_alloc : () -> !shared
      ttng.init_barrier %bar, 1 : !shared
      ttng.arrive_barrier %bar, 1 : !shared
      ttng.wait_barrier %bar, %c0 : !shared
      ttng.wait_barrier %bar, %c0 : !shared
      ttng.inval_barrier %bar : !shared
      tt.store %out, %i : !tt.ptr<i32>
    }
    tt.return
  }

  // CHECK-LABEL: @within_one_cta
  // CHECK: scf.for
  // CHECK: ttng.init_barrier
  tt.func @within_one_cta(%out: !tt.ptr<i32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    scf.for %i = %c0 to %c3 step %c1 : i32 {
      %odd = arith.trunci %i : i32 to i1
      %bar = ttg.local_alloc : () -> !own
      ttng.init_barrier %bar, 1 : !own
      ttng.arrive_barrier %bar, 1 : !own
      ttng.wait_barrier %bar, %c0 : !own
      ttng.inval_barrier %bar : !own
      tt.store %out, %i : !tt.ptr<i32>
    }
    tt.return
  }
}

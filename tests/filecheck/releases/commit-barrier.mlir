// RUN: not ttxform opt %s --split-input-file 2>&1 | filecheck %s

// CHECK: error: 'ttng.tc_gen5_commit' needs a barrier with CGALayout
#each = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0], CGALayout = [[0]]}>
module attributes {"ttg.num-ctas" = 2 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  tt.func @newest(%barrier: !ttg.memdesc<1xi64, #each, #ttg.shared_memory, mutable>) {
    ttng.tc_gen5_commit %barrier : !ttg.memdesc<1xi64, #each, #ttg.shared_memory, mutable>
    tt.return
  }
}

// -----

// CHECK-NOT: error
// CHECK: ttg.local_barrier
#each = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0], CGALayout = [[0]]}>
module attributes {"ttg.num-ctas" = 2 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  tt.func @oldest(%barrier: !ttg.memdesc<1xi64, #each, #ttg.shared_memory, mutable>) {
    ttng.tc_gen5_commit %barrier : !ttg.memdesc<1xi64, #each, #ttg.shared_memory, mutable>
    ttg.local_barrier
    tt.return
  }
}

// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx942 --schedule-hint iterative-ilp | filecheck %s
// RUN: not ttxform opt %s --pipeline ttgir --target hip:gfx942 --schedule-hint iterative-lip 2>&1 | filecheck %s --check-prefix TYPO

// CHECK: llvm.passthrough = {{\[}}["amdgpu-sched-strategy", "iterative-ilp"]]
// CHECK-SAME: passthrough = ["noinline", ["amdgpu-sched-strategy", "iterative-ilp"]]
// TYPO: unknown scheduling strategy 'iterative-lip'; did you mean 'iterative-ilp'?
tt.func public @kernel() attributes {passthrough = ["noinline", ["amdgpu-sched-strategy", "max-ilp"]]} {
  tt.return
}

// RUN: ttxform opt %s --ttx-amd-number-warps | filecheck %s

// Six workers are filled up to eight, and the largest partition starts first.
// CHECK: "ttg.total-num-warps" = 12
// CHECK: warpGroupStartIds = array<i32: 10, 4, 11, 8>
// CHECK: partition3() num_warps(2)
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "hip:gfx1250", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @k() {
  ttg.warp_specialize()
  default { ttg.warp_yield }
  partition0() num_warps(1) { ttg.warp_return }
  partition1() num_warps(4) { ttg.warp_return }
  partition2() num_warps(1) { ttg.warp_return } : () -> ()
  tt.return
}
}

// RUN: ttxform opt %s --sccp | filecheck %s

// CHECK-LABEL: @captured_constant
// CHECK: partition0(%[[P:.*]]: !tt.ptr<i32>, %{{.*}}: i32)
// CHECK-NEXT: %[[SEVEN:.*]] = arith.constant 7
// CHECK-NEXT: tt.store %[[P]], %[[SEVEN]]
// CHECK: tt.return %c7_i32
tt.func @captured_constant(%p: !tt.ptr<i32>) -> i32 {
  %c7 = arith.constant 7 : i32
  %0 = ttg.warp_specialize(%p, %c7)
  default {
    ttg.warp_yield %c7 : i32
  }
  partition0(%q: !tt.ptr<i32>, %x: i32) num_warps(1) {
    tt.store %q, %x : !tt.ptr<i32>
    ttg.warp_return
  } : (!tt.ptr<i32>, i32) -> i32
  tt.return %0 : i32
}

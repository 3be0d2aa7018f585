// RUN: ttxform opt %s --tritonamdgpu-canonicalize-pointers --verify-each | filecheck %s

// The default region gives an offset in place of its pointers. A partition cannot see the base, so it
// keeps the pointer that it captures.
// CHECK-LABEL: @specialized
// CHECK: %[[OFFSET:.*]] = ttg.warp_specialize(
// CHECK: ttg.warp_yield %{{.*}} : i32
// CHECK: partition0(%[[CAPTURED:.*]]: !tt.ptr<i32>,
// CHECK-NEXT: tt.store %[[CAPTURED]],
// CHECK: %[[AT:.*]] = tt.addptr %arg0, %[[OFFSET]]
// CHECK: tt.store %[[AT]],
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func public @specialized(%p: !tt.ptr<i32> {tt.pointer_range = 32 : i32}, %n: i32) {
    %first = tt.addptr %p, %n : !tt.ptr<i32>, i32
    %last = ttg.warp_specialize(%first, %n)
    default {
      %next = tt.addptr %first, %n : !tt.ptr<i32>, i32
      ttg.warp_yield %next : !tt.ptr<i32>
    }
    partition0(%q: !tt.ptr<i32>, %x: i32) num_warps(1) {
      tt.store %q, %x : !tt.ptr<i32>
      ttg.warp_return
    } : (!tt.ptr<i32>, i32) -> !tt.ptr<i32>
    tt.store %last, %n : !tt.ptr<i32>
    tt.return
  }
}

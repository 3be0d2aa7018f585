// An access must have the contiguity and alignment that it is compiled for.
// RUN: not ttxform run %s --function false_contiguity 2>&1 | filecheck %s --check-prefix=APART
// RUN: not ttxform run %s --function false_alignment 2>&1 | filecheck %s --check-prefix=ALIGN
// RUN: not ttxform run %s --function false_constancy 2>&1 | filecheck %s --check-prefix=MASK
// RUN: not ttxform run %s --function false_quotients 2>&1 | filecheck %s --check-prefix=ONCE
// RUN: ttxform run %s --function wide_layout_alone | filecheck %s --check-prefix=FINE

#four = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-warps" = 1 : i32} {
  // APART: error: 'tt.load' is compiled to move 4 elements at once, but these are not adjacent: p[4], p[6], p[8], p[10]
  tt.func @false_contiguity(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> tensor<128xf32> {
    %lane = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32>
    %even = arith.addi %lane, %lane {tt.contiguity = dense<4> : tensor<1xi32>, tt.divisibility = dense<4> : tensor<1xi32>} : tensor<128xi32>
    %base = tt.splat %p : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
    %at = tt.addptr %base, %even : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %x = tt.load %at : tensor<128x!tt.ptr<f32>>
    tt.return %x : tensor<128xf32>
  }

  // ALIGN: error: 'tt.load' is compiled to move 4 elements at once, but p[1] is not aligned to 16 bytes
  tt.func @false_alignment(%p: !tt.ptr<f32>) -> tensor<128xf32, #four> {
    %lane = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32, #four>
    %base = tt.splat %p : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>, #four>
    %at = tt.addptr %base, %lane {tt.divisibility = dense<16> : tensor<1xi32>} : tensor<128x!tt.ptr<f32>, #four>, tensor<128xi32, #four>
    %x = tt.load %at : tensor<128x!tt.ptr<f32>, #four>
    tt.return %x : tensor<128xf32, #four>
  }

  // MASK: error: 'tt.load' is compiled to move 4 elements at once, but its mask changes within such a group
  tt.func @false_constancy(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> tensor<128xf32, #four> {
    %lane = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32, #four>
    %end = arith.constant dense<7> : tensor<128xi32, #four>
    %inside = arith.cmpi slt, %lane, %end : tensor<128xi32, #four>
    %mask = arith.andi %inside, %inside {tt.constancy = dense<4> : tensor<1xi32>} : tensor<128xi1, #four>
    %base = tt.splat %p : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>, #four>
    %at = tt.addptr %base, %lane : tensor<128x!tt.ptr<f32>, #four>, tensor<128xi32, #four>
    %x = tt.load %at, %mask : tensor<128x!tt.ptr<f32>, #four>
    tt.return %x : tensor<128xf32, #four>
  }

  // ONCE: error: 'arith.divsi' is computed once for 4 elements, but these differ: -1, 0, 0, 0
  tt.func @false_quotients() -> tensor<128xi32, #four> {
    %lane = tt.make_range {end = 112 : i32, start = -16 : i32} : tensor<128xi32, #four>
    %size = arith.constant dense<16> : tensor<128xi32, #four>
    %bucket = arith.divsi %lane, %size : tensor<128xi32, #four>
    tt.return %bucket : tensor<128xi32, #four>
  }

  // Without a proof or a hint, the lowering loads one element at a time in any layout.
  // FINE: result 0: 128 float32
  tt.func @wide_layout_alone(%p: !tt.ptr<f32>) -> tensor<128xf32, #four> {
    %lane = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32, #four>
    %even = arith.addi %lane, %lane : tensor<128xi32, #four>
    %base = tt.splat %p : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>, #four>
    %at = tt.addptr %base, %even : tensor<128x!tt.ptr<f32>, #four>, tensor<128xi32, #four>
    %x = tt.load %at : tensor<128x!tt.ptr<f32>, #four>
    tt.return %x : tensor<128xf32, #four>
  }
}

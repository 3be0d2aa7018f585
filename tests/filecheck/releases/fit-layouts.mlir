// RUN: ttxform opt %s --triton-release 3.6 --ttx-fit-release --check-strict | filecheck %s
// RUN: ttxform opt %s --triton-release 3.8 | filecheck %s
// RUN: ttxform opt %s --ttx-fit-release | filecheck %s --check-prefix NEWEST

// NEWEST-NOT: ttg.convert_layout

#one = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#four = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#flipped = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 4], order = [0, 1]}>
#rows = #ttg.slice<{dim = 1, parent = #four}>
module attributes {"ttg.num-warps" = 4 : i32} {
  // CHECK-LABEL: @broadcast_keeps_its_encoding
  // CHECK: %[[X:.*]] = ttg.convert_layout %arg0 : {{.*}} -> tensor<4x1xi32, #[[WIDE:.*]]>
  // CHECK: tt.broadcast %[[X]] : tensor<4x1xi32, #[[WIDE]]> -> tensor<4x128xi32, #[[WIDE]]>
  tt.func public @broadcast_keeps_its_encoding(%x: tensor<4x1xi32, #one>) -> tensor<4x128xi32, #four> {
    %y = tt.broadcast %x : tensor<4x1xi32, #one> -> tensor<4x128xi32, #four>
    tt.return %y : tensor<4x128xi32, #four>
  }

  // CHECK-LABEL: @reshape_sheds_surplus_registers
  // CHECK: %[[X:.*]] = ttg.convert_layout %arg0 : {{.*}} -> tensor<4x1xi32, #linear>
  // CHECK: tt.reshape %[[X]]
  tt.func public @reshape_sheds_surplus_registers(%x: tensor<4x1xi32, #four>) -> tensor<4xi32, #rows> {
    %y = tt.reshape %x : tensor<4x1xi32, #four> -> tensor<4xi32, #rows>
    tt.return %y : tensor<4xi32, #rows>
  }

  // CHECK-LABEL: @views_that_agree_stay
  // CHECK-NOT: ttg.convert_layout
  tt.func public @views_that_agree_stay(%x: tensor<4x1xi32, #four>) -> tensor<128x4xi32, #flipped> {
    %y = tt.trans %x {order = array<i32: 1, 0>} : tensor<4x1xi32, #four> -> tensor<1x4xi32, #flipped>
    %z = tt.broadcast %y : tensor<1x4xi32, #flipped> -> tensor<128x4xi32, #flipped>
    tt.return %z : tensor<128x4xi32, #flipped>
  }
}

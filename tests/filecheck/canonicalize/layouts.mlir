// RUN: ttxform opt %s --split-input-file --canonicalize --check-strict | filecheck %s

#one = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#two = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#four = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#rows = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#rows_again = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [0, 1]}>
#columns = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [16, 2], warpsPerCTA = [4, 1], order = [1, 0]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#smem = #ttg.shared_memory
!one = tensor<512xi32, #one>
!two = tensor<512xi32, #two>
!four = tensor<512xi32, #four>
!buffer = !ttg.memdesc<512xi32, #shared, #smem, mutable>
!value = !ttg.memdesc<512xi32, #shared, #smem>
module attributes {"ttg.num-warps" = 4 : i32} {
  // CHECK-LABEL: @chains
  // CHECK-NEXT: %[[C:.*]] = ttg.convert_layout %arg0
  // CHECK-NEXT: tt.return %arg0, %[[C]]
  tt.func @chains(%x: !one) -> (!one, !four) {
    %0 = ttg.convert_layout %x : !one -> !two
    %1 = ttg.convert_layout %0 : !two -> !one
    %2 = ttg.convert_layout %0 : !two -> !four
    tt.return %1, %2 : !one, !four
  }

  // CHECK-LABEL: @free_producers
  // CHECK-NOT: ttg.convert_layout
  // CHECK: tt.return
  tt.func @free_producers(%s: i32, %x: !one) -> (!two, !two, !two, !two) {
    %constant = arith.constant dense<7> : !one
    %splat = tt.splat %s : i32 -> !one
    %range = tt.make_range {start = 0 : i32, end = 512 : i32} : !one
    %moved = ttg.convert_layout %x : !one -> !four
    %counts = tt.histogram %moved : !four -> !one
    %0 = ttg.convert_layout %constant : !one -> !two
    %1 = ttg.convert_layout %splat : !one -> !two
    %2 = ttg.convert_layout %range : !one -> !two
    %3 = ttg.convert_layout %counts : !one -> !two
    tt.return %0, %1, %2, %3 : !two, !two, !two, !two
  }

  // CHECK-LABEL: @shared_memory
  // CHECK-NEXT: ttg.local_alloc %arg0
  // CHECK-NEXT: %[[L:.*]] = ttg.local_load
  // CHECK-NEXT: ttg.local_store %arg1
  // CHECK-NEXT: tt.return %[[L]]
  tt.func @shared_memory(%x: !one, %y: !one) -> !four {
    %0 = ttg.convert_layout %x : !one -> !two
    %buffer = ttg.local_alloc %0 : (!two) -> !buffer
    %loaded = ttg.local_load %buffer : !buffer -> !one
    %1 = ttg.convert_layout %y : !one -> !two
    ttg.local_store %1, %buffer : !two -> !buffer
    %2 = ttg.convert_layout %loaded : !one -> !four
    tt.return %2 : !four
  }

  // CHECK-LABEL: @copied_buffers
  // CHECK-NEXT: ttg.local_alloc
  // CHECK-NEXT: ttg.local_load
  // CHECK-NEXT: ttg.local_alloc {{.*}} mutable>
  // CHECK-NEXT: ttg.local_load
  // CHECK-NEXT: tt.return
  tt.func @copied_buffers(%x: !one) -> !one {
    %first = ttg.local_alloc %x : (!one) -> !value
    %0 = ttg.local_load %first : !value -> !one
    %second = ttg.local_alloc %0 : (!one) -> !value
    %1 = ttg.local_load %second : !value -> !one
    %third = ttg.local_alloc %1 : (!one) -> !buffer
    %2 = ttg.local_load %third : !buffer -> !one
    tt.return %2 : !one
  }

  // CHECK-LABEL: @gathers
  // CHECK: tt.gather %arg0[
  // CHECK-NEXT: tt.gather %{{[0-9]+}}[{{.*}}efficient_layout
  tt.func @gathers(%x: !one) -> (!one, !one) {
    %indices = tt.make_range {start = 0 : i32, end = 512 : i32} : !one
    %moved = ttg.convert_layout %x : !one -> !two
    %0 = tt.gather %moved[%indices] {axis = 0 : i32} : (!two, !one) -> !one
    %1 = tt.gather %moved[%indices] {axis = 0 : i32, efficient_layout} : (!two, !one) -> !one
    tt.return %0, %1 : !one, !one
  }

  // CHECK-LABEL: @views_after_renaming
  // CHECK-NEXT: tt.reshape %arg0
  // CHECK-NEXT: tt.split %arg0
  tt.func @views_after_renaming(%x: tensor<128x2xi32, #rows_again>) -> (tensor<256xi32, #two>, tensor<128xi32, #one>) {
    %renamed = ttg.convert_layout %x : tensor<128x2xi32, #rows_again> -> tensor<128x2xi32, #rows>
    %0 = tt.reshape %renamed : tensor<128x2xi32, #rows> -> tensor<256xi32, #two>
    %1, %2 = tt.split %renamed : tensor<128x2xi32, #rows> -> tensor<128xi32, #one>
    tt.return %0, %1 : tensor<256xi32, #two>, tensor<128xi32, #one>
  }

  // CHECK-LABEL: @views_after_moving
  // CHECK-NEXT: %[[C:.*]] = ttg.convert_layout %arg0
  // CHECK-NEXT: tt.reshape %[[C]]
  // CHECK-NEXT: tt.split %[[C]]
  tt.func @views_after_moving(%x: tensor<128x2xi32, #columns>) -> (tensor<256xi32, #two>, tensor<128xi32, #one>) {
    %moved = ttg.convert_layout %x : tensor<128x2xi32, #columns> -> tensor<128x2xi32, #rows>
    %0 = tt.reshape %moved : tensor<128x2xi32, #rows> -> tensor<256xi32, #two>
    %1, %2 = tt.split %moved : tensor<128x2xi32, #rows> -> tensor<128xi32, #one>
    tt.return %0, %1 : tensor<256xi32, #two>, tensor<128xi32, #one>
  }

  // CHECK-LABEL: @identity_transpose
  // CHECK-NEXT: ttg.convert_layout %arg0
  tt.func @identity_transpose(%x: tensor<128x2xi32, #rows>) -> tensor<128x2xi32, #rows_again> {
    %0 = tt.trans %x {order = array<i32: 0, 1>} : tensor<128x2xi32, #rows> -> tensor<128x2xi32, #rows_again>
    tt.return %0 : tensor<128x2xi32, #rows_again>
  }
}

// RUN: not ttxform opt %s --split-input-file --pipeline ttgir --target hip:gfx942 --force-buffer-ops 2>&1 | filecheck %s
// RUN: not ttxform opt %s --pipeline ttgir --target cuda:90 --force-buffer-ops 2>&1 | filecheck %s --check-prefix CUDA

// CHECK: warning: assuming that @fill accesses only the first 2 GiB from: argument 0
// CHECK: error: buffer ops cannot be forced: 'tt.store' goes 4,278,190,080 bytes from argument 0
// CHECK: error: buffer ops cannot be forced: 'tt.store' goes -4 bytes from argument 0
// CHECK: @fill(%arg0: !tt.ptr<i32> {tt.pointer_range = 32 : i32}
// CHECK: amdg.buffer_store
// CUDA: error: --schedule-hint and --force-buffer-ops are for AMD targets

tt.func public @fill(%p: !tt.ptr<i32>, %pitch: i32) {
  %lanes = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %pitches = tt.splat %pitch : i32 -> tensor<256xi32>
  %index = arith.muli %lanes, %pitches : tensor<256xi32>
  %base = tt.splat %p : !tt.ptr<i32> -> tensor<256x!tt.ptr<i32>>
  %at = tt.addptr %base, %index : tensor<256x!tt.ptr<i32>>, tensor<256xi32>
  tt.store %at, %lanes : tensor<256x!tt.ptr<i32>>
  tt.return
}

// -----

tt.func public @far(%p: !tt.ptr<i32>) {
  %lanes = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %pitches = arith.constant dense<4194304> : tensor<256xi32>
  %index = arith.muli %lanes, %pitches : tensor<256xi32>
  %base = tt.splat %p : !tt.ptr<i32> -> tensor<256x!tt.ptr<i32>>
  %at = tt.addptr %base, %index : tensor<256x!tt.ptr<i32>>, tensor<256xi32>
  tt.store %at, %lanes : tensor<256x!tt.ptr<i32>>
  tt.return
}

// -----

tt.func public @before(%p: !tt.ptr<i32>) {
  %back = arith.constant -1 : i32
  %at = tt.addptr %p, %back : !tt.ptr<i32>, i32
  tt.store %at, %back : !tt.ptr<i32>
  tt.return
}

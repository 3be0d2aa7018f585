// Passes choose no instruction that the release cannot lower.
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=hip:gfx942 --tritonamdgpu-convert-buffer-ops --triton-release 3.9 | filecheck %s --check-prefix=SWAP
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=hip:gfx942 --tritonamdgpu-convert-buffer-ops --triton-release 3.8 | filecheck %s --check-prefix=PLAIN
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:100 --tritongpu-accelerate-matmul --triton-release 3.8 | filecheck %s --check-prefix=TCGEN
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:100 --tritongpu-accelerate-matmul --triton-release 3.7 | filecheck %s --check-prefix=SYNC
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:110 --tritongpu-accelerate-matmul --triton-release 3.9 | filecheck %s --check-prefix=SYNC

// SWAP: amdg.buffer_atomic_rmw exch
// PLAIN: tt.atomic_rmw exch
tt.func public @exchange(%p: !tt.ptr<i32> {tt.pointer_range = 32 : i32}) {
  %lanes = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %base = tt.splat %p : !tt.ptr<i32> -> tensor<256x!tt.ptr<i32>>
  %at = tt.addptr %base, %lanes : tensor<256x!tt.ptr<i32>>, tensor<256xi32>
  %old = tt.atomic_rmw exch, relaxed, gpu, %at, %lanes : (tensor<256x!tt.ptr<i32>>, tensor<256xi32>) -> tensor<256xi32>
  tt.return
}

// TCGEN: ttng.tc_gen5_mma
// SYNC: #ttg.nvidia_mma<{versionMajor = 2
tt.func public @integer_dot(%a: tensor<128x128xi8>, %c: tensor<128x128xi32>) -> tensor<128x128xi32> {
  %d = tt.dot %a, %a, %c : tensor<128x128xi8> * tensor<128x128xi8> -> tensor<128x128xi32>
  tt.return %d : tensor<128x128xi32>
}

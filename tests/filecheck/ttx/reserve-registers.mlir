// RUN: ttxform opt %s --split-input-file --ttx-reserve-registers | filecheck %s

// Packed weights, with scales and zeros in another layout.
// CHECK: module attributes {{.*}}ttg.maxnreg = 128 :
// CHECK-LABEL: @unpacks(
#row = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!tile = tensor<16x128xf32, #tile>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @unpacks(%w_at: tensor<16x128x!tt.ptr<i32>, #tile>, %scale_at: tensor<1x128x!tt.ptr<f32>, #row>, %zero_at: tensor<1x128x!tt.ptr<f32>, #row>, %first: !tile, %n: i32) -> !tile {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> !tile : i32 {
    %packed = tt.load %w_at : tensor<16x128x!tt.ptr<i32>, #tile>
    %w = arith.sitofp %packed : tensor<16x128xi32, #tile> to !tile
    %scale = tt.load %scale_at : tensor<1x128x!tt.ptr<f32>, #row>
    %scale_moved = ttg.convert_layout %scale : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %scales = tt.broadcast %scale_moved : tensor<1x128xf32, #tile> -> !tile
    %zero = tt.load %zero_at : tensor<1x128x!tt.ptr<f32>, #row>
    %zero_moved = ttg.convert_layout %zero : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %zeros = tt.broadcast %zero_moved : tensor<1x128xf32, #tile> -> !tile
    %centred = arith.subf %w, %zeros : !tile
    %next = math.fma %centred, %scales, %sum : !tile
    scf.yield %next : !tile
  }
  tt.return %total : !tile
}
}

// -----

// A program of one warp need not unpack anything.
// CHECK: module attributes {{.*}}ttg.maxnreg = 128 :
// CHECK-LABEL: @one_warp(
#row = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 1], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [1, 1], order = [1, 0]}>
!tile = tensor<4x128xf32, #tile>
module attributes {"ttg.num-warps" = 1 : i32, ttg.target = "cuda:90"} {
tt.func public @one_warp(%w_at: tensor<4x128x!tt.ptr<f32>, #tile>, %scale_at: tensor<1x128x!tt.ptr<f32>, #row>, %zero_at: tensor<1x128x!tt.ptr<f32>, #row>, %first: !tile, %n: i32) -> !tile {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> !tile : i32 {
    %w = tt.load %w_at : tensor<4x128x!tt.ptr<f32>, #tile>
    %scale = tt.load %scale_at : tensor<1x128x!tt.ptr<f32>, #row>
    %scale_moved = ttg.convert_layout %scale : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %scales = tt.broadcast %scale_moved : tensor<1x128xf32, #tile> -> !tile
    %zero = tt.load %zero_at : tensor<1x128x!tt.ptr<f32>, #row>
    %zero_moved = ttg.convert_layout %zero : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %zeros = tt.broadcast %zero_moved : tensor<1x128xf32, #tile> -> !tile
    %centred = arith.subf %w, %zeros : !tile
    %next = math.fma %centred, %scales, %sum : !tile
    scf.yield %next : !tile
  }
  tt.return %total : !tile
}
}

// -----

// The author's limit stays.
// CHECK: module attributes {{.*}}ttg.maxnreg = 64 :
// CHECK-LABEL: @own_limit(
#row = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!tile = tensor<16x128xf32, #tile>
module attributes {ttg.maxnreg = 64 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @own_limit(%w_at: tensor<16x128x!tt.ptr<i32>, #tile>, %scale_at: tensor<1x128x!tt.ptr<f32>, #row>, %zero_at: tensor<1x128x!tt.ptr<f32>, #row>, %first: !tile, %n: i32) -> !tile {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> !tile : i32 {
    %packed = tt.load %w_at : tensor<16x128x!tt.ptr<i32>, #tile>
    %w = arith.sitofp %packed : tensor<16x128xi32, #tile> to !tile
    %scale = tt.load %scale_at : tensor<1x128x!tt.ptr<f32>, #row>
    %scale_moved = ttg.convert_layout %scale : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %scales = tt.broadcast %scale_moved : tensor<1x128xf32, #tile> -> !tile
    %zero = tt.load %zero_at : tensor<1x128x!tt.ptr<f32>, #row>
    %zero_moved = ttg.convert_layout %zero : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %zeros = tt.broadcast %zero_moved : tensor<1x128xf32, #tile> -> !tile
    %centred = arith.subf %w, %zeros : !tile
    %next = math.fma %centred, %scales, %sum : !tile
    scf.yield %next : !tile
  }
  tt.return %total : !tile
}
}

// -----

// Four warps would lose occupancy.
// CHECK-NOT: ttg.maxnreg
// CHECK-LABEL: @floats(
#row = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!tile = tensor<16x128xf32, #tile>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @floats(%w_at: tensor<16x128x!tt.ptr<f32>, #tile>, %scale_at: tensor<1x128x!tt.ptr<f32>, #row>, %zero_at: tensor<1x128x!tt.ptr<f32>, #row>, %first: !tile, %n: i32) -> !tile {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> !tile : i32 {
    %w = tt.load %w_at : tensor<16x128x!tt.ptr<f32>, #tile>
    %scale = tt.load %scale_at : tensor<1x128x!tt.ptr<f32>, #row>
    %scale_moved = ttg.convert_layout %scale : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %scales = tt.broadcast %scale_moved : tensor<1x128xf32, #tile> -> !tile
    %zero = tt.load %zero_at : tensor<1x128x!tt.ptr<f32>, #row>
    %zero_moved = ttg.convert_layout %zero : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %zeros = tt.broadcast %zero_moved : tensor<1x128xf32, #tile> -> !tile
    %centred = arith.subf %w, %zeros : !tile
    %next = math.fma %centred, %scales, %sum : !tile
    scf.yield %next : !tile
  }
  tt.return %total : !tile
}
}

// -----

// So would eight that unpack.
// CHECK-NOT: ttg.maxnreg
// CHECK-LABEL: @eight_warps(
#row = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 8], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [8, 1], order = [1, 0]}>
!tile = tensor<16x128xf32, #tile>
module attributes {"ttg.num-warps" = 8 : i32, ttg.target = "cuda:90"} {
tt.func public @eight_warps(%w_at: tensor<16x128x!tt.ptr<i32>, #tile>, %scale_at: tensor<1x128x!tt.ptr<f32>, #row>, %zero_at: tensor<1x128x!tt.ptr<f32>, #row>, %first: !tile, %n: i32) -> !tile {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> !tile : i32 {
    %packed = tt.load %w_at : tensor<16x128x!tt.ptr<i32>, #tile>
    %w = arith.sitofp %packed : tensor<16x128xi32, #tile> to !tile
    %scale = tt.load %scale_at : tensor<1x128x!tt.ptr<f32>, #row>
    %scale_moved = ttg.convert_layout %scale : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %scales = tt.broadcast %scale_moved : tensor<1x128xf32, #tile> -> !tile
    %zero = tt.load %zero_at : tensor<1x128x!tt.ptr<f32>, #row>
    %zero_moved = ttg.convert_layout %zero : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %zeros = tt.broadcast %zero_moved : tensor<1x128xf32, #tile> -> !tile
    %centred = arith.subf %w, %zeros : !tile
    %next = math.fma %centred, %scales, %sum : !tile
    scf.yield %next : !tile
  }
  tt.return %total : !tile
}
}

// -----

// The tile would be spilled.
// CHECK-NOT: ttg.maxnreg
// CHECK-LABEL: @large(
#row = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!tile = tensor<128x128xf32, #tile>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @large(%w_at: tensor<128x128x!tt.ptr<i32>, #tile>, %scale_at: tensor<1x128x!tt.ptr<f32>, #row>, %zero_at: tensor<1x128x!tt.ptr<f32>, #row>, %first: !tile, %n: i32) -> !tile {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> !tile : i32 {
    %packed = tt.load %w_at : tensor<128x128x!tt.ptr<i32>, #tile>
    %w = arith.sitofp %packed : tensor<128x128xi32, #tile> to !tile
    %scale = tt.load %scale_at : tensor<1x128x!tt.ptr<f32>, #row>
    %scale_moved = ttg.convert_layout %scale : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %scales = tt.broadcast %scale_moved : tensor<1x128xf32, #tile> -> !tile
    %zero = tt.load %zero_at : tensor<1x128x!tt.ptr<f32>, #row>
    %zero_moved = ttg.convert_layout %zero : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %zeros = tt.broadcast %zero_moved : tensor<1x128xf32, #tile> -> !tile
    %centred = arith.subf %w, %zeros : !tile
    %next = math.fma %centred, %scales, %sum : !tile
    scf.yield %next : !tile
  }
  tt.return %total : !tile
}
}

// -----

// One vector is loaded in time.
// CHECK-NOT: ttg.maxnreg
// CHECK-LABEL: @one_vector(
#row = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!tile = tensor<16x128xf32, #tile>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @one_vector(%w_at: tensor<16x128x!tt.ptr<i32>, #tile>, %scale_at: tensor<1x128x!tt.ptr<f32>, #row>, %zero_at: tensor<1x128x!tt.ptr<f32>, #row>, %first: !tile, %n: i32) -> !tile {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> !tile : i32 {
    %packed = tt.load %w_at : tensor<16x128x!tt.ptr<i32>, #tile>
    %w = arith.sitofp %packed : tensor<16x128xi32, #tile> to !tile
    %scale = tt.load %scale_at : tensor<1x128x!tt.ptr<f32>, #row>
    %scale_moved = ttg.convert_layout %scale : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %scales = tt.broadcast %scale_moved : tensor<1x128xf32, #tile> -> !tile
    %centred = arith.subf %w, %scales : !tile
    %next = math.fma %centred, %scales, %sum : !tile
    scf.yield %next : !tile
  }
  tt.return %total : !tile
}
}

// -----

// A dot may need all the registers that there are.
// CHECK-NOT: ttg.maxnreg
// CHECK-LABEL: @dot(
#row = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!tile = tensor<16x128xf32, #tile>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @dot(%w_at: tensor<16x128x!tt.ptr<i32>, #tile>, %scale_at: tensor<1x128x!tt.ptr<f32>, #row>, %zero_at: tensor<1x128x!tt.ptr<f32>, #row>, %first: !tile, %n: i32, %a: tensor<16x16xf32, #ttg.dot_op<{opIdx = 0, parent = #tile}>>, %b: tensor<16x128xf32, #ttg.dot_op<{opIdx = 1, parent = #tile}>>) -> !tile {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> !tile : i32 {
    %packed = tt.load %w_at : tensor<16x128x!tt.ptr<i32>, #tile>
    %w = arith.sitofp %packed : tensor<16x128xi32, #tile> to !tile
    %scale = tt.load %scale_at : tensor<1x128x!tt.ptr<f32>, #row>
    %scale_moved = ttg.convert_layout %scale : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %scales = tt.broadcast %scale_moved : tensor<1x128xf32, #tile> -> !tile
    %zero = tt.load %zero_at : tensor<1x128x!tt.ptr<f32>, #row>
    %zero_moved = ttg.convert_layout %zero : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %zeros = tt.broadcast %zero_moved : tensor<1x128xf32, #tile> -> !tile
    %centred = arith.subf %w, %zeros : !tile
    %next = math.fma %centred, %scales, %sum : !tile
    scf.yield %next : !tile
  }
  %product = tt.dot %a, %b, %total : tensor<16x16xf32, #ttg.dot_op<{opIdx = 0, parent = #tile}>> * tensor<16x128xf32, #ttg.dot_op<{opIdx = 1, parent = #tile}>> -> !tile
  tt.return %product : !tile
}
}

// -----

// Programs that wait for each other must all stay resident.
// CHECK-NOT: ttg.maxnreg
// CHECK-LABEL: @waits(
#row = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!tile = tensor<16x128xf32, #tile>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @waits(%w_at: tensor<16x128x!tt.ptr<i32>, #tile>, %scale_at: tensor<1x128x!tt.ptr<f32>, #row>, %zero_at: tensor<1x128x!tt.ptr<f32>, #row>, %first: !tile, %n: i32, %flag: !tt.ptr<i32>) -> !tile {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> !tile : i32 {
    %packed = tt.load %w_at : tensor<16x128x!tt.ptr<i32>, #tile>
    %w = arith.sitofp %packed : tensor<16x128xi32, #tile> to !tile
    %scale = tt.load %scale_at : tensor<1x128x!tt.ptr<f32>, #row>
    %scale_moved = ttg.convert_layout %scale : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %scales = tt.broadcast %scale_moved : tensor<1x128xf32, #tile> -> !tile
    %zero = tt.load %zero_at : tensor<1x128x!tt.ptr<f32>, #row>
    %zero_moved = ttg.convert_layout %zero : tensor<1x128xf32, #row> -> tensor<1x128xf32, #tile>
    %zeros = tt.broadcast %zero_moved : tensor<1x128xf32, #tile> -> !tile
    %centred = arith.subf %w, %zeros : !tile
    %next = math.fma %centred, %scales, %sum : !tile
    scf.yield %next : !tile
  }
  scf.while : () -> () {
    %seen = tt.load %flag {isVolatile = true} : !tt.ptr<i32>
    %unset = arith.cmpi eq, %seen, %c0 : i32
    scf.condition(%unset)
  } do {
    scf.yield
  }
  tt.return %total : !tile
}
}

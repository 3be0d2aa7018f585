// RUN: ttxform opt %s --split-input-file --tritonintelgpu-materialize-block-pointer --check-strict | filecheck %s

// CHECK: #[[ROWS:.*]] = #ttg.blocked<{sizePerThread = [4, 2], threadsPerWarp = [1, 16], warpsPerCTA = [2, 1], order = [1, 0]}>
#flat = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [16], warpsPerCTA = [2], order = [0]}>
!i = tensor<256xi32, #flat>
!p = tensor<256x!tt.ptr<f16>, #flat>
!t = tensor<256xf16, #flat>
module attributes {ttig.support_2d_block_io, "ttg.num-warps" = 2 : i32, "ttg.threads-per-warp" = 16 : i32} {
  // The mask and the fill value become tiles too. A base 2 bytes off, and a store of several rows, stay flat.
  // CHECK-LABEL: @tile
  // CHECK-COUNT-3: tt.reshape %{{.*}} allow_reorder efficient_layout
  // CHECK-NEXT: tt.load %{{.*}}, %{{.*}}, %{{.*}} {ttig.block_io = "row_major", ttig.block_io_stride = 48 : i64} : tensor<8x32x!tt.ptr<f16>, #[[ROWS]]>
  // CHECK-NEXT: ttg.convert_layout
  // CHECK-NEXT: tt.reshape %{{[0-9]+}} efficient_layout
  // CHECK-NOT: ttig.block_io
  tt.func @tile(%base: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %mask: tensor<256xi1, #flat>, %fill: !t) -> (!t, !t, !t) {
    %c1 = arith.constant 1 : i32
    %c256 = arith.constant 256 : i32
    %width = arith.constant dense<32> : !i
    %pitch = arith.constant dense<48> : !i
    %odd_pitch = arith.constant dense<50> : !i
    %program = tt.get_program_id x : i32
    %first = arith.muli %program, %c256 : i32
    %firsts = tt.splat %first : i32 -> !i
    %range = tt.make_range {start = 0 : i32, end = 256 : i32} : !i
    %index = arith.addi %firsts, %range : !i
    %column = arith.remui %index, %width : !i
    %row = arith.divui %index, %width : !i
    %down = arith.muli %pitch, %row : !i
    %offsets = arith.addi %down, %column : !i
    %bases = tt.splat %base : !tt.ptr<f16> -> !p
    %pointers = tt.addptr %bases, %offsets : !p, !i
    %0 = tt.load %pointers, %mask, %fill : !p

    %shifted = tt.addptr %base, %c1 : !tt.ptr<f16>, i32
    %shifted_bases = tt.splat %shifted : !tt.ptr<f16> -> !p
    %misaligned = tt.addptr %shifted_bases, %offsets : !p, !i
    %1 = tt.load %misaligned : !p
    %odd_down = arith.muli %row, %odd_pitch : !i
    %odd_offsets = arith.addi %column, %odd_down : !i
    %odd_rows = tt.addptr %bases, %odd_offsets : !p, !i
    %2 = tt.load %odd_rows : !p
    tt.store %pointers, %1 : !p
    tt.return %0, %1, %2 : !t, !t, !t
  }
}

// -----

#flat = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [16], warpsPerCTA = [1], order = [0]}>
!i = tensor<32xi32, #flat>
!p = tensor<32x!tt.ptr<f16>, #flat>
module attributes {ttig.support_2d_block_io, "ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 16 : i32} {
  // CHECK-LABEL: @one_row
  // CHECK: tt.store %{{[0-9]+}}, %{{[0-9]+}} {ttig.block_io = "row_major", ttig.block_io_stride = 64 : i64} : tensor<1x32x
  // CHECK-NEXT: tt.store %{{[0-9]+}}, %arg3, %arg1 : tensor<32x
  tt.func @one_row(%base: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %mask: tensor<32xi1, #flat>, %x: tensor<32xf16, #flat>, %y: tensor<32xf16, #flat>) {
    %true = arith.constant true
    %all = tt.splat %true : i1 -> tensor<32xi1, #flat>
    %width = arith.constant dense<32> : !i
    %pitch = arith.constant dense<64> : !i
    %index = tt.make_range {start = 0 : i32, end = 32 : i32} : !i
    %column = arith.remui %index, %width : !i
    %row = arith.divui %index, %width : !i
    %down = arith.muli %row, %pitch : !i
    %offsets = arith.addi %column, %down : !i
    %bases = tt.splat %base : !tt.ptr<f16> -> !p
    %pointers = tt.addptr %bases, %offsets : !p, !i
    tt.store %pointers, %x, %all : !p
    tt.store %pointers, %y, %mask : !p
    tt.return
  }
}

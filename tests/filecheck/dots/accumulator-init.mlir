// RUN: ttxform opt %s --split-input-file --tritongpu-optimize-accumulator-init --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#wgmma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @starts_at_zero
  // CHECK: scf.for {{.*}} %[[FLAG:[^ ]*]] = %false)
  // CHECK: ttng.warp_group_dot {{.*}}, %[[FLAG]] :
  // CHECK: scf.yield {{.*}}, %true
  tt.func @starts_at_zero(%x: tensor<64x64xf16, #rows>) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %zero = arith.constant dense<0.0> : tensor<64x64xf32, #wgmma>
    %m = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %zero, %seen = %zero) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) : i32 {
      %reset = arith.cmpi ne, %i, %c1 : i32
      %d = ttng.warp_group_dot %m, %m, %acc : !ttg.memdesc<64x64xf16, #tiled, #smem> * !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf32, #wgmma>
      scf.yield %d, %seen : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
    }
    tt.return %r#0, %r#1 : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
  }

  // CHECK-LABEL: @zeroed_before
  // CHECK: scf.for {{.*}} iter_args(%[[ACC:[^ ]*]] =
  // CHECK: %[[FLAG:.*]] = arith.select {{.*}} : i1
  // CHECK-NEXT: ttng.warp_group_dot {{.*}}, %[[ACC]], %[[FLAG]] :
  tt.func @zeroed_before(%x: tensor<64x64xf16, #rows>) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %zero = arith.constant dense<0.0> : tensor<64x64xf32, #wgmma>
    %m = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %zero, %seen = %zero) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) : i32 {
      %reset = arith.cmpi ne, %i, %c1 : i32
      %z = arith.select %reset, %zero, %acc : tensor<64x64xf32, #wgmma>
      %d = ttng.warp_group_dot %m, %m, %z : !ttg.memdesc<64x64xf16, #tiled, #smem> * !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf32, #wgmma>
      scf.yield %d, %seen : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
    }
    tt.return %r#0, %r#1 : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
  }

  // CHECK-LABEL: @another_reader_keeps_its_zeros
  // CHECK: %[[Z:.*]] = arith.select {{.*}} : tensor
  // CHECK: scf.yield {{.*}}, %[[Z]], %true
  tt.func @another_reader_keeps_its_zeros(%x: tensor<64x64xf16, #rows>) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %zero = arith.constant dense<0.0> : tensor<64x64xf32, #wgmma>
    %m = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %zero, %seen = %zero) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) : i32 {
      %reset = arith.cmpi ne, %i, %c1 : i32
      %z = arith.select %reset, %zero, %acc : tensor<64x64xf32, #wgmma>
      %d = ttng.warp_group_dot %m, %m, %z : !ttg.memdesc<64x64xf16, #tiled, #smem> * !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf32, #wgmma>
      scf.yield %d, %z : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
    }
    tt.return %r#0, %r#1 : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
  }

  // CHECK-LABEL: @result_is_zeroed_after_the_loop
  // CHECK: %[[R:.*]]:3 = scf.for
  // CHECK-NOT: arith.select {{.*}} : tensor
  // CHECK: scf.yield
  // CHECK: arith.select %[[R]]#2, %[[R]]#0
  tt.func @result_is_zeroed_after_the_loop(%x: tensor<64x64xf16, #rows>) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %zero = arith.constant dense<0.0> : tensor<64x64xf32, #wgmma>
    %m = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %zero, %seen = %zero) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) : i32 {
      %reset = arith.cmpi ne, %i, %c1 : i32
      %d = ttng.warp_group_dot %m, %m, %acc : !ttg.memdesc<64x64xf16, #tiled, #smem> * !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf32, #wgmma>
      %z = arith.select %reset, %zero, %d : tensor<64x64xf32, #wgmma>
      scf.yield %z, %seen : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
    }
    tt.return %r#0, %r#1 : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
  }

  // CHECK-LABEL: @argument_read_twice
  // CHECK: arith.select {{.*}} : tensor
  // CHECK: scf.yield {{.*}}, %true
  tt.func @argument_read_twice(%x: tensor<64x64xf16, #rows>) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %zero = arith.constant dense<0.0> : tensor<64x64xf32, #wgmma>
    %m = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %zero, %seen = %zero) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>) : i32 {
      %reset = arith.cmpi ne, %i, %c1 : i32
      %d = ttng.warp_group_dot %m, %m, %acc : !ttg.memdesc<64x64xf16, #tiled, #smem> * !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf32, #wgmma>
      %z = arith.select %reset, %zero, %d : tensor<64x64xf32, #wgmma>
      scf.yield %z, %acc : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
    }
    tt.return %r#0, %r#1 : tensor<64x64xf32, #wgmma>, tensor<64x64xf32, #wgmma>
  }
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#threadrows = #ttg.blocked<{sizePerThread = [1, 64], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [0, 1]}>
#tmem = #ttng.tensor_memory_encoding<blockM = 128, blockN = 64, colStride = 1>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @tensor_memory_needs_no_zeros
  // CHECK: ttng.tmem_alloc :
  // CHECK: ttng.tc_gen5_mma {{.*}}, %false, %true
  tt.func @tensor_memory_needs_no_zeros(%x: tensor<128x64xf16, #rows>, %y: tensor<64x64xf16, #rows>) -> tensor<128x64xf32, #threadrows> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %true = arith.constant true
    %zero = arith.constant dense<0.0> : tensor<128x64xf32, #threadrows>
    %a = ttg.local_alloc %x : (tensor<128x64xf16, #rows>) -> !ttg.memdesc<128x64xf16, #tiled, #smem>
    %b = ttg.local_alloc %y : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%last = %zero) -> (tensor<128x64xf32, #threadrows>) : i32 {
      %acc = ttng.tmem_alloc %zero : (tensor<128x64xf32, #threadrows>) -> !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable>
      ttng.tc_gen5_mma %a, %b, %acc, %true, %true : !ttg.memdesc<128x64xf16, #tiled, #smem>, !ttg.memdesc<64x64xf16, #tiled, #smem>, !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable>
      %d = ttng.tmem_load %acc : !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable> -> tensor<128x64xf32, #threadrows>
      %sum = arith.addf %d, %last : tensor<128x64xf32, #threadrows>
      scf.yield %sum : tensor<128x64xf32, #threadrows>
    }
    tt.return %r : tensor<128x64xf32, #threadrows>
  }

  // CHECK-LABEL: @zeros_are_read_first
  // CHECK: ttng.tmem_alloc %cst
  tt.func @zeros_are_read_first(%x: tensor<128x64xf16, #rows>, %y: tensor<64x64xf16, #rows>) -> tensor<128x64xf32, #threadrows> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %true = arith.constant true
    %zero = arith.constant dense<0.0> : tensor<128x64xf32, #threadrows>
    %a = ttg.local_alloc %x : (tensor<128x64xf16, #rows>) -> !ttg.memdesc<128x64xf16, #tiled, #smem>
    %b = ttg.local_alloc %y : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%last = %zero) -> (tensor<128x64xf32, #threadrows>) : i32 {
      %acc = ttng.tmem_alloc %zero : (tensor<128x64xf32, #threadrows>) -> !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable>
      %first = ttng.tmem_load %acc : !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable> -> tensor<128x64xf32, #threadrows>
      ttng.tc_gen5_mma %a, %b, %acc, %true, %true : !ttg.memdesc<128x64xf16, #tiled, #smem>, !ttg.memdesc<64x64xf16, #tiled, #smem>, !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable>
      %d = ttng.tmem_load %acc : !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable> -> tensor<128x64xf32, #threadrows>
      %sum = arith.addf %d, %first : tensor<128x64xf32, #threadrows>
      scf.yield %sum : tensor<128x64xf32, #threadrows>
    }
    tt.return %r : tensor<128x64xf32, #threadrows>
  }
}

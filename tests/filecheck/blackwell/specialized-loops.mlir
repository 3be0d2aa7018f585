// tests/pipeline/test_blackwell_specialization.py runs these kernels in the interpreter.
// RUN: ttxform opt %s --strict --pipeline ttgir --target cuda:100 --in-triton none --disable triton-nvidia-mma-lowering | filecheck %s

!A = !tt.tensordesc<64x32xf16>
!B = !tt.tensordesc<32x32xf16>
!C = !tt.tensordesc<64x32xf32>
!a = tensor<64x32xf16>
!b = tensor<32x32xf16>
!c = tensor<64x32xf32>

// Both tiles share a ring. The accumulator is handed over once, by a commit after the loop.
// CHECK-LABEL: @product
// CHECK-DAG: ttg.local_alloc : () -> !ttg.memdesc<3x64x32xf16
// CHECK-DAG: ttg.local_alloc : () -> !ttg.memdesc<3x32x32xf16
// CHECK: default
// CHECK: ttng.wait_barrier
// CHECK: partition0({{.*}}) num_warps(1)
// CHECK: scf.for
// CHECK: ttng.wait_barrier
// CHECK: ttng.tc_gen5_mma {{.*}}is_async
// CHECK: ttng.tc_gen5_commit
// CHECK: scf.yield
// CHECK: ttng.tc_gen5_commit
// CHECK: partition1({{.*}}) num_warps(2)
// CHECK: ttng.wait_barrier
// CHECK: ttng.barrier_expect %{{.*}}, 6144
// CHECK-COUNT-2: ttng.async_tma_copy_global_to_local
// CHECK: ttng.tmem_load
tt.func public @product(%a: !A, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_load %a[%0, %k] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// Two accumulators take turns. The zeros are stored only if no dot has run.
// CHECK-LABEL: @persistent
// CHECK: ttng.tmem_alloc : () -> !ttg.memdesc<2x64x32xf32
// CHECK: default
// CHECK: %[[NONE:.*]] = arith.cmpi sle
// CHECK: ttng.wait_barrier
// CHECK: ttng.tmem_store {{.*}}, %[[NONE]] :
// CHECK: ttng.tmem_load
// CHECK: ttng.arrive_barrier
// CHECK: partition0
tt.func public @persistent(%a: !A, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !c
  scf.for %t = %0 to %m step %1 : i32 {
    %row = arith.muli %t, %64 : i32
    %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
      %k = arith.muli %i, %32 : i32
      %x = tt.descriptor_load %a[%row, %k] : !A -> !a
      %y = tt.descriptor_load %b[%k, %0] : !B -> !b
      %d = tt.dot %x, %y, %acc : !a * !b -> !c
      scf.yield %d : !c
    }
    tt.descriptor_store %c[%row, %0], %sum : !C, !c
  } {tt.warp_specialize}
  tt.return
}

// CHECK-LABEL: @flattened
// CHECK: ttng.tmem_alloc : () -> !ttg.memdesc<2x64x32xf32
// CHECK: partition0
// CHECK: ttng.tc_gen5_mma
// CHECK: scf.if
// CHECK: ttng.tc_gen5_commit
// CHECK: ttng.wait_barrier
// CHECK: partition1
tt.func public @flattened(%a: !A, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !c
  scf.for %t = %0 to %m step %1 : i32 {
    %row = arith.muli %t, %64 : i32
    %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
      %k = arith.muli %i, %32 : i32
      %x = tt.descriptor_load %a[%row, %k] : !A -> !a
      %y = tt.descriptor_load %b[%k, %0] : !B -> !b
      %d = tt.dot %x, %y, %acc : !a * !b -> !c
      scf.yield %d : !c
    }
    tt.descriptor_store %c[%row, %0], %sum : !C, !c
  } {tt.flatten, tt.warp_specialize}
  tt.return
}

// CHECK-LABEL: @one_accumulator
// CHECK-NOT: memdesc<2x64x32xf32
// CHECK: partition1
tt.func public @one_accumulator(%a: !A, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !c
  scf.for %t = %0 to %m step %1 : i32 {
    %row = arith.muli %t, %64 : i32
    %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
      %k = arith.muli %i, %32 : i32
      %x = tt.descriptor_load %a[%row, %k] : !A -> !a
      %y = tt.descriptor_load %b[%k, %0] : !B -> !b
      %d = tt.dot %x, %y, %acc : !a * !b -> !c
      scf.yield %d : !c
    }
    tt.descriptor_store %c[%row, %0], %sum : !C, !c
  } {tt.disallow_acc_multi_buffer, tt.warp_specialize}
  tt.return
}

// The next dot adds to what was read, so it needs the same buffer.
// CHECK-LABEL: @running_sum
// CHECK-NOT: memdesc<2x64x32xf32
// CHECK: partition1
tt.func public @running_sum(%a: !A, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_load %a[%0, %k] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    tt.descriptor_store %c[%0, %k], %d : !C, !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.return
}

// A tile for the threads, who fill the dot's operand. Each needs a fence before its signal.
// CHECK-LABEL: @computed_operand
// CHECK: default
// CHECK: ttg.local_load
// CHECK: ttng.fence_async_shared
// CHECK: ttng.arrive_barrier
// CHECK: ttg.local_store
// CHECK: ttng.fence_async_shared
// CHECK: ttng.arrive_barrier
// CHECK: partition0
tt.func public @computed_operand(%a: !A, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_load %a[%0, %k] : !A -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %twice = arith.addf %y, %y : !b
    %d = tt.dot %x, %twice, %acc : !a * !b -> !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// The rescaling has its own warps, and the first dot runs one trip ahead of the second.
// CHECK-LABEL: @attention
// CHECK: default
// CHECK: math.cos
// CHECK: ttg.local_store
// CHECK: partition0({{.*}}) num_warps(4)
// CHECK: ttg.local_load
// CHECK: ttng.tmem_load
// CHECK: arith.mulf
// CHECK: ttng.tmem_store
// CHECK: partition1
// CHECK: ttng.tc_gen5_mma
// CHECK: scf.for
// CHECK-COUNT-2: ttng.tc_gen5_mma
// CHECK: partition2
tt.func public @attention(%a: !A, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %q = tt.descriptor_load %a[%0, %0] : !A -> !a
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %key = tt.descriptor_load %b[%k, %0] : !B -> !b
    %s = tt.dot %q, %key, %zero : !a * !b -> !c
    %top = "tt.reduce"(%s) <{axis = 1 : i32}> ({
    ^bb0(%u: f32, %v: f32):
      %w = arith.maxnumf %u, %v : f32
      tt.reduce.return %w : f32
    }) : (!c) -> tensor<64xf32>
    %alpha = math.cos %top : tensor<64xf32>
    %column = tt.expand_dims %alpha {axis = 1 : i32} : tensor<64xf32> -> tensor<64x1xf32>
    %factor = tt.broadcast %column : tensor<64x1xf32> -> !c
    %scaled = arith.mulf %acc, %factor : !c
    %p = arith.truncf %s : !c to !a
    %value = tt.descriptor_load %b[%k, %32] : !B -> !b
    %d = tt.dot %p, %value, %scaled : !a * !b -> !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// The first dot needs the second of the trip before, so it cannot run ahead.
// CHECK-LABEL: @feedback
// CHECK: partition0
// CHECK-NOT: ttng.tc_gen5_mma
// CHECK: scf.for
// CHECK-COUNT-2: ttng.tc_gen5_mma
// CHECK: partition1
tt.func public @feedback(%a: !A, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %first = tt.descriptor_load %c[%0, %0] : !C -> !c
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %first) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %wave = math.cos %acc : !c
    %x = arith.truncf %wave : !c to !a
    %s = tt.dot %x, %y, %zero : !a * !b -> !c
    %p = arith.truncf %s : !c to !a
    %d = tt.dot %p, %y, %zero : !a * !b -> !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// Indices that are loaded before the loop reach the loader through shared memory.
// CHECK-LABEL: @gathered
// CHECK: ttg.local_alloc %{{.*}} : (tensor<64xi32
// CHECK: partition1
// CHECK: ttg.local_load
// CHECK: ttng.async_tma_gather
tt.func public @gathered(%a: !tt.tensordesc<1x32xf16>, %b: !B, %c: !C, %n: i32, %m: i32, %indices: !tt.ptr<i32>) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : !c
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %start = tt.splat %indices : !tt.ptr<i32> -> tensor<64x!tt.ptr<i32>>
  %places = tt.addptr %start, %range : tensor<64x!tt.ptr<i32>>, tensor<64xi32>
  %rows = tt.load %places : tensor<64x!tt.ptr<i32>>
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
    %k = arith.muli %i, %32 : i32
    %x = tt.descriptor_gather %a[%rows, %k] : (!tt.tensordesc<1x32xf16>, tensor<64xi32>, i32) -> !a
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %x, %y, %acc : !a * !b -> !c
    scf.yield %d : !c
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !C, !c
  tt.return
}

// The loader waits for its three slots to fill before it rewrites the tensor map.
// CHECK-LABEL: @made_in_the_loop
// CHECK: partition1
// CHECK: scf.for
// CHECK-COUNT-3: ttng.wait_barrier
// CHECK: ttng.tensormap_create
tt.func public @made_in_the_loop(%a: !tt.ptr<f16>, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : !c
  %unit = arith.constant 1 : i64
  %pitch = arith.constant 192 : i64
  %width = arith.constant 192 : i32
  scf.for %t = %0 to %m step %1 : i32 {
    %row = arith.muli %t, %64 : i32
    %height = arith.addi %row, %32 : i32
    %made = tt.make_tensor_descriptor %a, [%height, %width], [%pitch, %unit] : !tt.ptr<f16>, !A
    %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %zero) -> !c : i32 {
      %k = arith.muli %i, %32 : i32
      %x = tt.descriptor_load %made[%row, %k] : !A -> !a
      %y = tt.descriptor_load %b[%k, %0] : !B -> !b
      %d = tt.dot %x, %y, %acc : !a * !b -> !c
      scf.yield %d : !c
    }
    tt.descriptor_store %c[%row, %0], %sum : !C, !c
  } {tt.warp_specialize}
  tt.return
}

// With 32 rows the dot is no `tcgen05`, and only the loads move.
// CHECK-LABEL: @in_registers
// CHECK: default
// CHECK: tt.dot
// CHECK: partition0({{.*}}) num_warps(2)
// CHECK-NOT: partition1
tt.func public @in_registers(%a: !A, %b: !B, %c: !C, %n: i32, %m: i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %32 = arith.constant 32 : i32
  %none = arith.constant dense<0.0> : tensor<32x32xf32>
  %sum = scf.for %i = %0 to %n step %1 iter_args(%acc = %none) -> tensor<32x32xf32> : i32 {
    %k = arith.muli %i, %32 : i32
    %y = tt.descriptor_load %b[%k, %0] : !B -> !b
    %d = tt.dot %y, %y, %acc : !b * !b -> tensor<32x32xf32>
    scf.yield %d : tensor<32x32xf32>
  } {tt.warp_specialize}
  %half = arith.truncf %sum : tensor<32x32xf32> to !b
  tt.descriptor_store %b[%0, %32], %half : !B, !b
  tt.return
}

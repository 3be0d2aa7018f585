// RUN: ttxform opt %s --tritongpu-prefetch --canonicalize -o %t
// RUN: ttxform opt %t | filecheck %s
// RUN: ttxform check %s %t
// RUN: ttxform opt %s --triton-release 3.6 --tritongpu-prefetch | filecheck %s --check-prefix OLD

// OLD-NOT: memdesc_subslice

#blocked = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#flat = #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
#shared = #ttg.swizzled_shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0]}>
!pointers = tensor<32x32x!tt.ptr<f16>, #blocked>
!ring = !ttg.memdesc<2x32x32xf16, #shared, #ttg.shared_memory, mutable>
!slot = !ttg.memdesc<32x32xf16, #shared, #ttg.shared_memory, mutable>
!a = tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>>
!b = tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>>
!acc = tensor<32x32xf32, #mma>

module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:80"} {
// Slice 0 is carried, and is read behind the next trip's wait. The last dot follows that read.
// CHECK-LABEL: @sliced(
// CHECK: ttg.async_wait
// CHECK: ttg.memdesc_subslice %{{.*}}[0, 0]
// CHECK: math.absf {{.*}} tensor<32x16xf16
// CHECK: scf.for
// CHECK: ttg.memdesc_subslice %{{.*}}[0, 16]
// CHECK: ttg.memdesc_subslice %{{.*}}[16, 0]
// CHECK: %[[HALF:.*]] = tt.dot
// CHECK: %[[SENT:.*]] = ttg.async_commit_group
// CHECK: ttg.async_wait %[[SENT]] {num = 0
// CHECK: ttg.memdesc_subslice %{{.*}}[0, 0]
// CHECK: tt.dot %{{.*}}, %{{.*}}, %[[HALF]]
// CHECK-NEXT: scf.yield
tt.func public @sliced(%x: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %zero = arith.constant dense<0.0> : !acc
  %stride = arith.constant dense<1024> : tensor<32x32xi32, #blocked>
  %range = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32, #flat>
  %offsets = tt.reshape %range : tensor<1024xi32, #flat> -> tensor<32x32xi32, #blocked>
  %base = tt.splat %x : !tt.ptr<f16> -> !pointers
  %start = tt.addptr %base, %offsets : !pointers, tensor<32x32xi32, #blocked>
  %ring = ttg.local_alloc : () -> !ring
  %first = ttg.memdesc_index %ring[%c0] : !ring -> !slot
  %fill = ttg.async_copy_global_to_local %start, %first : !pointers -> !slot
  %filled = ttg.async_commit_group tokens %fill
  %r:4 = scf.for %k = %c0 to %c3 step %c1 iter_args(%acc = %zero, %at = %c0, %from = %start, %token = %filled) -> (!acc, i32, !pointers, !ttg.async.token) : i32 {
    %landed = ttg.async_wait %token {num = 0 : i32}
    %tile = ttg.memdesc_index %ring[%at] : !ring -> !slot
    %a = ttg.local_load %tile token %landed : !slot -> !a
    %b = ttg.local_load %tile token %landed : !slot -> !b
    %n = math.absf %a : !a
    %d = tt.dot %n, %b, %acc : !a * !b -> !acc
    %other = arith.xori %at, %c1 : i32
    %free = ttg.memdesc_index %ring[%other] : !ring -> !slot
    %next = tt.addptr %from, %stride : !pointers, tensor<32x32xi32, #blocked>
    %copy = ttg.async_copy_global_to_local %next, %free : !pointers -> !slot
    %sent = ttg.async_commit_group tokens %copy
    scf.yield %d, %other, %next, %sent : !acc, i32, !pointers, !ttg.async.token
  }
  %done = ttg.async_wait {num = 0 : i32}
  %sum = ttg.convert_layout %r#0 : !acc -> tensor<32x32xf32, #blocked>
  %out = tt.splat %y : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>, #blocked>
  %to = tt.addptr %out, %offsets : tensor<32x32x!tt.ptr<f32>, #blocked>, tensor<32x32xi32, #blocked>
  tt.store %to, %sum : tensor<32x32x!tt.ptr<f32>, #blocked>
  tt.return
}

// The wait counts a group of its own trip. A copy of it at the end of the trip before would not wait.
// CHECK-LABEL: @copy_before_wait(
// CHECK-NOT: memdesc_subslice
tt.func public @copy_before_wait(%x: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %zero = arith.constant dense<0.0> : !acc
  %stride = arith.constant dense<1024> : tensor<32x32xi32, #blocked>
  %range = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32, #flat>
  %offsets = tt.reshape %range : tensor<1024xi32, #flat> -> tensor<32x32xi32, #blocked>
  %base = tt.splat %x : !tt.ptr<f16> -> !pointers
  %start = tt.addptr %base, %offsets : !pointers, tensor<32x32xi32, #blocked>
  %ring = ttg.local_alloc : () -> !ring
  %first = ttg.memdesc_index %ring[%c0] : !ring -> !slot
  %fill = ttg.async_copy_global_to_local %start, %first : !pointers -> !slot
  %filled = ttg.async_commit_group tokens %fill
  %r:4 = scf.for %k = %c0 to %c3 step %c1 iter_args(%acc = %zero, %at = %c0, %from = %start, %token = %filled) -> (!acc, i32, !pointers, !ttg.async.token) : i32 {
    %other = arith.xori %at, %c1 : i32
    %free = ttg.memdesc_index %ring[%other] : !ring -> !slot
    %next = tt.addptr %from, %stride : !pointers, tensor<32x32xi32, #blocked>
    %copy = ttg.async_copy_global_to_local %next, %free : !pointers -> !slot
    %sent = ttg.async_commit_group tokens %copy
    %landed = ttg.async_wait %token {num = 1 : i32}
    %tile = ttg.memdesc_index %ring[%at] : !ring -> !slot
    %a = ttg.local_load %tile token %landed : !slot -> !a
    %b = ttg.local_load %tile token %landed : !slot -> !b
    %n = math.absf %a : !a
    %d = tt.dot %n, %b, %acc : !a * !b -> !acc
    scf.yield %d, %other, %next, %sent : !acc, i32, !pointers, !ttg.async.token
  }
  %done = ttg.async_wait {num = 0 : i32}
  %sum = ttg.convert_layout %r#0 : !acc -> tensor<32x32xf32, #blocked>
  %out = tt.splat %y : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>, #blocked>
  %to = tt.addptr %out, %offsets : tensor<32x32x!tt.ptr<f32>, #blocked>, tensor<32x32xi32, #blocked>
  tt.store %to, %sum : tensor<32x32x!tt.ptr<f32>, #blocked>
  tt.return
}

// Only ops of one operand are repeated on each slice.
// CHECK-LABEL: @two_operands(
// CHECK-NOT: memdesc_subslice
tt.func public @two_operands(%x: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %zero = arith.constant dense<0.0> : !acc
  %stride = arith.constant dense<1024> : tensor<32x32xi32, #blocked>
  %range = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32, #flat>
  %offsets = tt.reshape %range : tensor<1024xi32, #flat> -> tensor<32x32xi32, #blocked>
  %base = tt.splat %x : !tt.ptr<f16> -> !pointers
  %start = tt.addptr %base, %offsets : !pointers, tensor<32x32xi32, #blocked>
  %ring = ttg.local_alloc : () -> !ring
  %first = ttg.memdesc_index %ring[%c0] : !ring -> !slot
  %fill = ttg.async_copy_global_to_local %start, %first : !pointers -> !slot
  %filled = ttg.async_commit_group tokens %fill
  %r:4 = scf.for %k = %c0 to %c3 step %c1 iter_args(%acc = %zero, %at = %c0, %from = %start, %token = %filled) -> (!acc, i32, !pointers, !ttg.async.token) : i32 {
    %landed = ttg.async_wait %token {num = 0 : i32}
    %tile = ttg.memdesc_index %ring[%at] : !ring -> !slot
    %a = ttg.local_load %tile token %landed : !slot -> !a
    %b = ttg.local_load %tile token %landed : !slot -> !b
    %one = arith.constant dense<1.0> : !a
    %n = arith.addf %a, %one : !a
    %d = tt.dot %n, %b, %acc : !a * !b -> !acc
    %other = arith.xori %at, %c1 : i32
    %free = ttg.memdesc_index %ring[%other] : !ring -> !slot
    %next = tt.addptr %from, %stride : !pointers, tensor<32x32xi32, #blocked>
    %copy = ttg.async_copy_global_to_local %next, %free : !pointers -> !slot
    %sent = ttg.async_commit_group tokens %copy
    scf.yield %d, %other, %next, %sent : !acc, i32, !pointers, !ttg.async.token
  }
  %done = ttg.async_wait {num = 0 : i32}
  %sum = ttg.convert_layout %r#0 : !acc -> tensor<32x32xf32, #blocked>
  %out = tt.splat %y : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>, #blocked>
  %to = tt.addptr %out, %offsets : tensor<32x32x!tt.ptr<f32>, #blocked>, tensor<32x32xi32, #blocked>
  tt.store %to, %sum : tensor<32x32x!tt.ptr<f32>, #blocked>
  tt.return
}
}

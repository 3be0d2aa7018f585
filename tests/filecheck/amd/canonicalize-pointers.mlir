// RUN: ttxform opt %s --split-input-file --tritonamdgpu-canonicalize-pointers --check-strict | filecheck %s
// RUN: ttxform opt %s --split-input-file --tritonamdgpu-canonicalize-pointers=enable-large-tensor-ptr-canon=true --check-strict | filecheck %s --check-prefix LARGE

!ptrs = tensor<8x!tt.ptr<f32>>

// CHECK-LABEL: @loop
// CHECK: scf.for {{.*}} iter_args(%[[OFFSETS:.*]] = %{{.*}}) -> (tensor<8xi32>)
// CHECK: %[[BASE:.*]] = tt.splat %arg0
// CHECK: tt.addptr %[[BASE]], %[[OFFSETS]]
tt.func public @loop(%p: !tt.ptr<f32> {tt.pointer_range = 32 : i32}) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %eight = arith.constant dense<8> : tensor<8xi64>
  %ones = arith.constant dense<1.0> : tensor<8xf32>
  %lanes = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %base = tt.splat %p : !tt.ptr<f32> -> !ptrs
  %first = tt.addptr %base, %lanes : !ptrs, tensor<8xi32>
  %last = scf.for %i = %zero to %three step %one iter_args(%at = %first) -> !ptrs : i32 {
    tt.store %at, %ones : !ptrs
    %next = tt.addptr %at, %eight : !ptrs, tensor<8xi64>
    scf.yield %next : !ptrs
  }
  tt.store %last, %ones : !ptrs
  tt.return
}

// -----

// The results are not the initial values in their order, on which Triton fails.
// CHECK-LABEL: @while_with_other_results
// CHECK: %[[END:.*]]:2 = scf.while {{.*}} : (i32, i32) -> (i32, i32)
// CHECK: tt.addptr %arg0, %[[END]]#1
tt.func public @while_with_other_results(%p: !tt.ptr<i32> {tt.pointer_range = 32 : i32}) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %end:2 = scf.while (%at = %p, %i = %zero) : (!tt.ptr<i32>, i32) -> (i32, !tt.ptr<i32>) {
    %more = arith.cmpi slt, %i, %three : i32
    scf.condition(%more) %i, %at : i32, !tt.ptr<i32>
  } do {
  ^bb0(%i: i32, %at: !tt.ptr<i32>):
    %j = arith.addi %i, %one : i32
    %next = tt.addptr %at, %j : !tt.ptr<i32>, i32
    scf.yield %next, %j : !tt.ptr<i32>, i32
  }
  tt.store %end#1, %end#0 : !tt.ptr<i32>
  tt.return
}

// -----

// CHECK-LABEL: @jumps_with_two_bases
// CHECK: ^bb{{.*}}(%[[BASE:.*]]: !tt.ptr<i32>, %[[OFFSET:.*]]: i32):
// CHECK: tt.addptr %[[BASE]], %[[OFFSET]]
tt.func public @jumps_with_two_bases(%p: !tt.ptr<i32> {tt.pointer_range = 32 : i32}, %q: !tt.ptr<i32> {tt.pointer_range = 32 : i32}, %which: i1) {
  %two = arith.constant 2 : i32
  cf.cond_br %which, ^further, ^end(%q : !tt.ptr<i32>)
^further:
  tt.store %p, %two : !tt.ptr<i32>
  %moved = tt.addptr %p, %two : !tt.ptr<i32>, i32
  cf.br ^end(%moved : !tt.ptr<i32>)
^end(%at: !tt.ptr<i32>):
  tt.store %at, %two : !tt.ptr<i32>
  tt.return
}

// -----

// One arm is small and the other is not, so the result stays a whole pointer.
// CHECK-LABEL: @mixed_branch
// CHECK: %[[AT:.*]] = scf.if {{.*}} -> (!tt.ptr<i32>)
// CHECK: tt.store %[[AT]],
// LARGE-LABEL: @mixed_branch
// LARGE: scf.if {{.*}} -> (!tt.ptr<i32>)
tt.func public @mixed_branch(%small: !tt.ptr<i32> {tt.pointer_range = 32 : i32}, %large: !tt.ptr<i32>, %which: i1) {
  %two = arith.constant 2 : i32
  %at = scf.if %which -> !tt.ptr<i32> {
    %moved = tt.addptr %small, %two : !tt.ptr<i32>, i32
    scf.yield %moved : !tt.ptr<i32>
  } else {
    scf.yield %large : !tt.ptr<i32>
  }
  tt.store %at, %two : !tt.ptr<i32>
  tt.return
}

// -----

!ptrs = tensor<8x!tt.ptr<i32>>

// An op that takes pointers for no access keeps the old ones, and so does a choice between bases by element.
// CHECK-LABEL: @other_users
// CHECK: %[[MIXED:.*]] = arith.select {{.*}} : tensor<8xi1>, tensor<8x!tt.ptr<i32>>
// CHECK: tt.load %[[MIXED]]
// CHECK: tt.join
tt.func public @other_users(%p: !tt.ptr<i32> {tt.pointer_range = 32 : i32}, %q: !tt.ptr<i32> {tt.pointer_range = 32 : i32}) {
  %four = arith.constant dense<4> : tensor<8xi32>
  %lanes = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %low = arith.cmpi slt, %lanes, %four : tensor<8xi32>
  %ps = tt.splat %p : !tt.ptr<i32> -> !ptrs
  %qs = tt.splat %q : !tt.ptr<i32> -> !ptrs
  %left = tt.addptr %ps, %lanes : !ptrs, tensor<8xi32>
  %right = tt.addptr %qs, %lanes : !ptrs, tensor<8xi32>
  %mixed = arith.select %low, %left, %right : tensor<8xi1>, !ptrs
  %x = tt.load %mixed : !ptrs
  %both = tt.join %left, %right : !ptrs -> tensor<8x2x!tt.ptr<i32>>
  %values = tt.join %x, %lanes : tensor<8xi32> -> tensor<8x2xi32>
  tt.store %both, %values : tensor<8x2x!tt.ptr<i32>>
  tt.return
}

// -----

!ptrs = tensor<8x!tt.ptr<i32>>

// CHECK-LABEL: @large
// CHECK: %[[FIRST:.*]] = tt.addptr {{.*}} tensor<8xi32>
// CHECK: tt.addptr %[[FIRST]], {{.*}} tensor<8xi32>
// LARGE-LABEL: @large
// LARGE: %[[MOVED:.*]] = tt.addptr %arg0, %arg1 : !tt.ptr<i32>, i32
// LARGE: tt.splat %[[MOVED]]
tt.func public @large(%p: !tt.ptr<i32>, %n: i32) {
  %lanes = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %base = tt.splat %p : !tt.ptr<i32> -> !ptrs
  %first = tt.addptr %base, %lanes : !ptrs, tensor<8xi32>
  %skip = tt.splat %n : i32 -> tensor<8xi32>
  %at = tt.addptr %first, %skip : !ptrs, tensor<8xi32>
  tt.store %at, %lanes : !ptrs
  tt.return
}

// A program polls a flag inside a branch, then reads what the flag announces. That load must stay behind.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O -o %t
// RUN: ttxform opt %t | filecheck %s
// CHECK-NOT: tt.load {{.*}}ptr<f16>
// CHECK: scf.while
// CHECK: tt.load {{.*}}ptr<f16>

module {
  tt.func public @wait_then_read(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %arg3: !tt.ptr<f32> {tt.divisibility = 16 : i32}) attributes {noinline = false} {
    %c0_i32 = arith.constant 0 : i32
    %c1024_i32 = arith.constant 1024 : i32
    %0 = tt.get_program_id x : i32
    %1 = arith.muli %0, %c1024_i32 : i32
    %2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %3 = tt.splat %1 : i32 -> tensor<1024xi32>
    %4 = arith.addi %3, %2 : tensor<1024xi32>
    %5 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %6 = tt.addptr %5, %4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %7 = tt.load %6 : tensor<1024x!tt.ptr<f32>>
    %8 = "tt.reduce"(%7) <{axis = 0 : i32}> ({
    ^bb0(%arg4: f32, %arg5: f32):
      %19 = arith.addf %arg4, %arg5 : f32
      tt.reduce.return %19 : f32
    }) : (tensor<1024xf32>) -> f32
    %9 = arith.cmpi sgt, %0, %c0_i32 : i32
    %10 = scf.if %9 -> (f32) {
      %19 = tt.load %arg2 {cachePolicy = #tt.cache_policy<cache_modifier = cv, eviction_policy = evict_normal>} : !tt.ptr<i32>
      %20 = scf.while (%arg4 = %19) : (i32) -> i32 {
        %23 = arith.cmpi eq, %arg4, %c0_i32 : i32
        scf.condition(%23) %arg4 : i32
      } do {
      ^bb0(%arg4: i32):
        %23 = tt.load %arg2 {cachePolicy = #tt.cache_policy<cache_modifier = cv, eviction_policy = evict_normal>} : !tt.ptr<i32>
        scf.yield %23 : i32
      }
      %21 = arith.sitofp %20 : i32 to f32
      %22 = arith.addf %8, %21 : f32
      scf.yield %22 : f32
    } else {
      scf.yield %8 : f32
    }
    %11 = tt.splat %arg3 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %12 = tt.addptr %11, %4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %13 = tt.splat %arg1 : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>>
    %14 = tt.addptr %13, %4 : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
    %15 = tt.load %14 : tensor<1024x!tt.ptr<f16>>
    %16 = arith.extf %15 : tensor<1024xf16> to tensor<1024xf32>
    %17 = tt.splat %10 : f32 -> tensor<1024xf32>
    %18 = arith.addf %16, %17 : tensor<1024xf32>
    tt.store %12, %18 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}

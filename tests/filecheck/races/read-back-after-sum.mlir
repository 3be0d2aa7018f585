// The sum's barrier stands between a store and a load of what other warps stored.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O -o %t
// RUN: ttxform opt %t | filecheck %s
// RUN: ttxform check %s %t
// CHECK: tt.store {{.*}}ptr<i32>
// CHECK: {{tt.reduce|barrier}}
// CHECK: tt.load {{.*}}ptr<i32>

module {
  tt.func public @reverse(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<f32> {tt.divisibility = 16 : i32}) attributes {noinline = false} {
    %cst = arith.constant dense<1023> : tensor<1024xi32>
    %c1024_i32 = arith.constant 1024 : i32
    %0 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %1 = tt.get_program_id x : i32
    %2 = arith.muli %1, %c1024_i32 : i32
    %3 = tt.addptr %arg1, %2 : !tt.ptr<i32>, i32
    %4 = tt.splat %3 : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
    %5 = tt.addptr %4, %0 : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
    %6 = tt.splat %2 : i32 -> tensor<1024xi32>
    %7 = arith.addi %6, %0 : tensor<1024xi32>
    tt.store %5, %7 : tensor<1024x!tt.ptr<i32>>
    %8 = tt.addptr %arg0, %2 : !tt.ptr<f32>, i32
    %9 = tt.splat %8 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %10 = tt.addptr %9, %0 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %11 = tt.load %10 : tensor<1024x!tt.ptr<f32>>
    %12 = "tt.reduce"(%11) <{axis = 0 : i32}> ({
    ^bb0(%arg3: f32, %arg4: f32):
      %22 = arith.addf %arg3, %arg4 : f32
      tt.reduce.return %22 : f32
    }) : (tensor<1024xf32>) -> f32
    %13 = tt.addptr %arg2, %2 : !tt.ptr<f32>, i32
    %14 = tt.splat %13 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %15 = tt.addptr %14, %0 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %16 = arith.subi %cst, %0 : tensor<1024xi32>
    %17 = tt.addptr %4, %16 : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
    %18 = tt.load %17 : tensor<1024x!tt.ptr<i32>>
    %19 = arith.sitofp %18 : tensor<1024xi32> to tensor<1024xf32>
    %20 = tt.splat %12 : f32 -> tensor<1024xf32>
    %21 = arith.addf %19, %20 : tensor<1024xf32>
    tt.store %15, %21 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}

module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func @f(%arg0: i1, %arg1: i32, %arg2: i64, %arg3: f32, %arg4: !tt.ptr<f32>, %arg5: tensor<32xi32>, %arg6: tensor<32x32xf32>) {
    %0 = tt.get_program_id y : i32
    %1 = tt.get_num_programs z : i32
    tt.grid_dependency_wait
    tt.grid_dependency_launch_dependents
    %2 = tt.make_range {end = 32 : i32, start = 0 : i32} : tensor<32xi32>
    %3 = tt.expand_dims %2 {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
    %4 = tt.broadcast %3 : tensor<1x32xi32> -> tensor<32x32xi32>
    %5 = tt.splat %arg4 : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
    %6 = tt.addptr %5, %4 {tt.divisibility = dense<16> : tensor<2xi32>} : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
    %7 = tt.splat %arg0 : i1 -> tensor<32x32xi1>
    %8 = tt.load %6, %7, %arg6 {cachePolicy = #ttng.cache_policy<l1 = evict_last, l2_primary = evict_first, l2_secondary = evict_unchanged, l2_fraction = 5.000000e-01 : f32, l2_prefetch_size = 128 : i32>, isVolatile = true} : tensor<32x32x!tt.ptr<f32>>
    tt.store %6, %8, %7 {ignore_cta} : tensor<32x32x!tt.ptr<f32>>
    %9 = tt.atomic_rmw fadd, acq_rel, gpu, %6, %8, %7 : (tensor<32x32x!tt.ptr<f32>>, tensor<32x32xf32>, tensor<32x32xi1>) -> tensor<32x32xf32>
    %10 = tt.atomic_cas relaxed, sys, %arg4, %arg3, %arg3 : (!tt.ptr<f32>, f32, f32) -> f32
    %11 = tt.atomic_load acquire, cta, %arg4, %arg0 : (!tt.ptr<f32>, i1) -> f32
    tt.atomic_store release, gpu, %arg4, %arg3 : !tt.ptr<f32>
    %12 = tt.bitcast %arg4 : !tt.ptr<f32> -> !tt.ptr<i32>
    %13 = tt.atomic_poll acquire, gpu, %12, %arg1 timeout %arg2 : !tt.ptr<i32>, i32 -> i1
    %14 = tt.int_to_ptr %arg2 : i64 -> !tt.ptr<f16, "constant">
    %15 = tt.ptr_to_int %arg4 : !tt.ptr<f32> -> i64
    %16 = tt.fp_to_fp %arg6, rounding = rtne : tensor<32x32xf32> -> tensor<32x32xf8E5M2>
    %17 = tt.clampf %arg3, %arg3, %arg3, propagateNan = all : f32
    %18 = tt.precise_sqrt %arg3 : f32
    %19 = tt.precise_divf %arg3, %arg3 : f32
    %20 = tt.approx_divf %arg3, %arg3 : f32
    %21 = tt.mulhiui %arg1, %arg1 : i32
    %22 = tt.extern_elementwise %arg3 {libname = "", libpath = "", pure = true, symbol = "__nv_tanf"} : (f32) -> f32
    %23 = tt.elementwise_inline_asm "mov.b32 $, 1\0A" {constraints = "=r,r", packed_element = 1 : i32, pure = false} %arg5 : tensor<32xi32> -> tensor<32xi32>
    %24 = tt.trans %arg6 {order = array<i32: 1, 0>} : tensor<32x32xf32> -> tensor<32x32xf32>
    %25 = tt.dot %arg6, %24, %8, inputPrecision = tf32x3 : tensor<32x32xf32> * tensor<32x32xf32> -> tensor<32x32xf32>
    %26 = ub.poison : tensor<32x16xi8>
    %27 = ub.poison : tensor<32x1xi8>
    %28 = ub.poison : tensor<32x32xbf16>
    %29 = tt.dot_scaled %26 scale %27, %28, %arg6 lhs = e2m1 rhs = bf16 {fastMath = false} : tensor<32x16xi8>, tensor<32x1xi8> * tensor<32x32xbf16> -> tensor<32x32xf32>
    %30 = tt.reshape %arg6 allow_reorder : tensor<32x32xf32> -> tensor<1024xf32>
    %31 = tt.cat %arg5, %2 : tensor<32xi32> -> tensor<64xi32>
    %32 = tt.join %arg5, %2 : tensor<32xi32> -> tensor<32x2xi32>
    %outLHS, %outRHS = tt.split %32 : tensor<32x2xi32> -> tensor<32xi32>
    %33 = tt.histogram %arg5 : tensor<32xi32> -> tensor<1xi32>
    %34 = tt.unsplat %33 : tensor<1xi32>
    %35 = tt.gather %arg5[%2] {axis = 0 : i32} : (tensor<32xi32>, tensor<32xi32>) -> tensor<32xi32>
    %36 = "tt.reduce"(%arg6) <{axis = 1 : i32}> ({
    ^bb0(%arg7: f32, %arg8: f32):
      %43 = arith.addf %arg7, %arg8 : f32
      tt.reduce.return %43 : f32
    }) : (tensor<32x32xf32>) -> tensor<32xf32>
    %37 = "tt.scan"(%arg5) <{axis = 0 : i32, reverse = true}> ({
    ^bb0(%arg7: i32, %arg8: i32):
      tt.scan.return %arg8 : i32
    }) : (tensor<32xi32>) -> tensor<32xi32>
    %38 = "tt.map_elementwise"(%arg5) <{pack = 1 : i32}> ({
    ^bb0(%arg7: i32):
      tt.map_elementwise.return %arg7 : i32
    }) : (tensor<32xi32>) -> tensor<32xi32>
    %39 = tt.make_tensor_descriptor %arg4, [%arg1, %arg1], [%arg2, %arg2] {padding = 2 : i32} : <f32>, <1x32xf32>
    %40 = tt.descriptor_load %39[%arg1, %arg1] : !tt.tensordesc<1x32xf32> -> tensor<32xf32>
    tt.descriptor_store %39[%arg1, %arg1], %40 : !tt.tensordesc<1x32xf32>, tensor<32xf32>
    tt.descriptor_reduce max, %39[%arg1, %arg1], %40 : !tt.tensordesc<1x32xf32>, tensor<32xf32>
    %41 = tt.descriptor_gather %39[%arg5, %arg1] : (!tt.tensordesc<1x32xf32>, tensor<32xi32>, i32) -> tensor<32x32xf32>
    tt.descriptor_scatter %39[%arg5, %arg1], %41 : !tt.tensordesc<1x32xf32>, tensor<32xi32>, i32, tensor<32x32xf32>
    tt.print "x: " {hex = false, isSigned = array<i32: 1>} : %arg1 : i32
    tt.assert %arg0, "positive" : i1
    %42 = tt.call @g(%arg1) : (i32) -> i32
    tt.return
  }
  tt.func private @declared(i32 {tt.divisibility = 4 : i32}) -> f32
  tt.func private @g(%arg0: i32) -> i32 attributes {noinline = true} {
    tt.return %arg0 : i32
  }
  tt.func @empty() {
    tt.return
  }
}

module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func @f(%arg0: i1, %arg1: i32, %arg2: i64, %arg3: f32, %arg4: tensor<32xi32>) {
    %cst = arith.constant dense<[1, -2, 3, 4]> : tensor<4xi8>
    %cst_0 = arith.constant dense<0xFF800000> : tensor<32x32xf32>
    %true = arith.constant true
    %cst_1 = arith.constant -1.500000e+00 : bf16
    %c7 = arith.constant 7 : index
    %0 = arith.addi %arg1, %arg1 overflow<nsw, nuw> : i32
    %1 = arith.muli %arg1, %arg1 : i32
    %2 = arith.subi %arg1, %arg1 : i32
    %3 = arith.shli %arg1, %arg1 : i32
    %4 = arith.shrsi %arg1, %arg1 : i32
    %5 = arith.shrui %arg1, %arg1 : i32
    %6 = arith.divsi %arg1, %arg1 : i32
    %7 = arith.divui %arg1, %arg1 : i32
    %8 = arith.remsi %arg1, %arg1 : i32
    %9 = arith.ceildivsi %arg1, %arg1 : i32
    %10 = arith.floordivsi %arg1, %arg1 : i32
    %11 = arith.remui %arg1, %arg1 : i32
    %12 = arith.ceildivui %arg1, %arg1 : i32
    %13 = arith.andi %arg1, %arg1 : i32
    %14 = arith.ori %arg1, %arg1 : i32
    %15 = arith.xori %arg1, %arg1 : i32
    %16 = arith.maxsi %arg1, %arg1 : i32
    %17 = arith.minsi %arg1, %arg1 : i32
    %18 = arith.maxui %arg1, %arg1 : i32
    %19 = arith.minui %arg1, %arg1 : i32
    %20 = arith.divsi %arg1, %arg1 exact : i32
    %low, %high = arith.mulsi_extended %arg1, %arg1 : i32
    %low_2, %high_3 = arith.mului_extended %arg4, %arg4 : tensor<32xi32>
    %21 = arith.addf %arg3, %arg3 fastmath<nnan,ninf> : f32
    %22 = arith.mulf %arg3, %arg3 upward fastmath<fast> : f32
    %23 = arith.negf %arg3 : f32
    %24 = arith.subf %arg3, %arg3 : f32
    %25 = arith.divf %arg3, %arg3 : f32
    %26 = arith.remf %arg3, %arg3 : f32
    %27 = arith.maximumf %arg3, %arg3 : f32
    %28 = arith.minimumf %arg3, %arg3 : f32
    %29 = arith.maxnumf %arg3, %arg3 : f32
    %30 = arith.minnumf %arg3, %arg3 : f32
    %31 = math.powf %arg3, %arg3 : f32
    %32 = math.atan2 %arg3, %arg3 : f32
    %33 = math.copysign %arg3, %arg3 : f32
    %34 = math.absf %arg3 : f32
    %35 = math.ceil %arg3 : f32
    %36 = math.floor %arg3 : f32
    %37 = math.round %arg3 : f32
    %38 = math.roundeven %arg3 : f32
    %39 = math.trunc %arg3 : f32
    %40 = math.exp %arg3 : f32
    %41 = math.exp2 %arg3 : f32
    %42 = math.expm1 %arg3 : f32
    %43 = math.log %arg3 : f32
    %44 = math.log2 %arg3 : f32
    %45 = math.log10 %arg3 : f32
    %46 = math.log1p %arg3 : f32
    %47 = math.sqrt %arg3 : f32
    %48 = math.rsqrt %arg3 : f32
    %49 = math.cbrt %arg3 : f32
    %50 = math.sin %arg3 : f32
    %51 = math.cos %arg3 : f32
    %52 = math.tan %arg3 : f32
    %53 = math.sinh %arg3 : f32
    %54 = math.cosh %arg3 : f32
    %55 = math.tanh %arg3 : f32
    %56 = math.asin %arg3 : f32
    %57 = math.acos %arg3 : f32
    %58 = math.atan %arg3 : f32
    %59 = math.erf %arg3 : f32
    %60 = math.erfc %arg3 : f32
    %61 = math.isnan %arg3 : f32
    %62 = math.isinf %arg3 : f32
    %63 = math.isfinite %arg3 : f32
    %64 = math.absi %arg1 : i32
    %65 = math.ctlz %arg1 : i32
    %66 = math.cttz %arg1 : i32
    %67 = math.ctpop %arg1 : i32
    %68 = math.fma %arg3, %arg3, %arg3 : f32
    %69 = math.clampf %arg3 to [%arg3, %arg3] : f32
    %70 = arith.extsi %arg4 : tensor<32xi32> to tensor<32xi64>
    %71 = arith.extui %arg1 nneg : i32 to i64
    %72 = arith.trunci %arg2 overflow<nsw> : i64 to i32
    %73 = arith.extf %arg3 : f32 to f64
    %74 = arith.truncf %arg3 toward_zero : f32 to f16
    %75 = arith.sitofp %arg1 : i32 to f32
    %76 = arith.uitofp %arg1 : i32 to f32
    %77 = arith.fptosi %arg3 : f32 to i32
    %78 = arith.fptoui %arg3 : f32 to i32
    %79 = arith.bitcast %arg3 : f32 to i32
    %80 = arith.index_cast %arg1 : i32 to index
    %81 = arith.index_castui %arg1 : i32 to index
    %82 = arith.cmpi ult, %arg4, %arg4 : tensor<32xi32>
    %83 = arith.cmpf oge, %arg3, %arg3 : f32
    %84 = arith.select %82, %arg4, %arg4 : tensor<32xi1>, tensor<32xi32>
    %85 = arith.select %arg0, %arg4, %arg4 : tensor<32xi32>
    %86 = ub.poison : tensor<32x32xf32>
    gpu.barrier
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    llvm.intr.assume %arg0 : i1
    llvm.fence syncscope("workgroup") release
    %87 = builtin.unrealized_conversion_cast %arg1 : i32 to f32
    %88:2 = scf.for %arg5 = %arg1 to %0 step %arg1 iter_args(%arg6 = %arg3, %arg7 = %arg4) -> (f32, tensor<32xi32>)  : i32 {
      %91 = scf.if %arg0 -> (f32) {
        scf.yield %arg6 : f32
      } else {
        scf.yield %arg3 : f32
      }
      scf.yield %91, %arg7 : f32, tensor<32xi32>
    } {tt.num_stages = 2 : i32}
    scf.for unsigned %arg5 = %arg2 to %arg2 step %arg2  : i64 {
      scf.if %arg0 {
        cf.assert %arg0, "in range"
      }
    }
    %89 = scf.while (%arg5 = %arg1) : (i32) -> i32 {
      scf.condition(%arg0) %arg5 : i32
    } do {
    ^bb0(%arg5: i32):
      scf.yield %arg5 : i32
    }
    %90 = scf.execute_region -> i32 {
      cf.cond_br %arg0, ^bb1(%88#0 : f32), ^bb2
    ^bb1(%91: f32):  // pred: ^bb0
      cf.br ^bb2
    ^bb2:  // 2 preds: ^bb0, ^bb1
      scf.yield %89 : i32
    }
    tt.return
  }
}

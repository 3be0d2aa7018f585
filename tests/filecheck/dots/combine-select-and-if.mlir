// RUN: ttxform opt %s --split-input-file --tritongpu-combine-tensor-select-and-if --check-strict | filecheck %s

#line = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @merged
  // CHECK-NEXT: %[[R:.*]] = scf.if
  // CHECK-NEXT: tt.store %arg3, %arg1
  // CHECK-NEXT: scf.yield %arg1
  // CHECK-NEXT: else
  // CHECK-NEXT: scf.yield %arg2
  // CHECK: tt.return %[[R]]
  tt.func @merged(%c: i1, %x: tensor<128xf32, #line>, %y: tensor<128xf32, #line>, %out: tensor<128x!tt.ptr<f32>, #line>) -> tensor<128xf32, #line> {
    %s = arith.select %c, %x, %y : tensor<128xf32, #line>
    scf.if %c {
      tt.store %out, %s : tensor<128x!tt.ptr<f32>, #line>
    }
    tt.return %s : tensor<128xf32, #line>
  }

  // CHECK-LABEL: @read_before_the_branch
  // CHECK-NEXT: arith.select
  // CHECK: tt.store %arg3, %arg1
  tt.func @read_before_the_branch(%c: i1, %x: tensor<128xf32, #line>, %y: tensor<128xf32, #line>, %out: tensor<128x!tt.ptr<f32>, #line>) -> tensor<128xf32, #line> {
    %s = arith.select %c, %x, %y : tensor<128xf32, #line>
    %early = arith.addf %s, %s : tensor<128xf32, #line>
    scf.if %c {
      tt.store %out, %s : tensor<128x!tt.ptr<f32>, #line>
    }
    tt.return %early : tensor<128xf32, #line>
  }
}

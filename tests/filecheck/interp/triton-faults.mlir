// Miscompiles of Triton 3.9, which the interpreter must blame on the right pass, and which ours do not repeat.
// REQUIRES: triton
// RUN: not ttxform opt %s --split-input-file --check-each --tritongpu-optimize-thread-locality --in-triton all 2>&1 | filecheck %s --check-prefix=LOCALITY
// RUN: not ttxform opt %s --split-input-file --check-each --triton-combine --in-triton all 2>&1 | filecheck %s --check-prefix=COMBINE
// RUN: not ttxform opt %s --split-input-file --check-each --tritongpu-coalesce --in-triton all 2>&1 | filecheck %s --check-prefix=COALESCE
// RUN: ttxform opt %s --split-input-file --check-strict --tritongpu-optimize-thread-locality --triton-combine --tritongpu-coalesce

// acc -= sum(x, 1)
// LOCALITY: error: the pass 'tritongpu-optimize-thread-locality' changed the result: dst[
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#row = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @rows(%src: tensor<8x512x!tt.ptr<f32>, #tile>, %dst: tensor<8x!tt.ptr<f32>, #row>, %steps: i32) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %zero = arith.constant dense<0.0> : tensor<8xf32, #row>
    %total = scf.for %i = %c0 to %steps step %c1 iter_args(%acc = %zero) -> (tensor<8xf32, #row>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<8x512xi32, #tile>
      %at = tt.addptr %src, %shift : tensor<8x512x!tt.ptr<f32>, #tile>, tensor<8x512xi32, #tile>
      %x = tt.load %at : tensor<8x512x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%l: f32, %r: f32):
        %v = arith.addf %l, %r : f32
        tt.reduce.return %v : f32
      }) : (tensor<8x512xf32, #tile>) -> tensor<8xf32, #row>
      %next = arith.subf %acc, %part : tensor<8xf32, #row>
      scf.yield %next : tensor<8xf32, #row>
    }
    tt.store %dst, %total : tensor<8x!tt.ptr<f32>, #row>
    tt.return
  }
}

// -----

// acc += max(x, 1)
// LOCALITY: error: the pass 'tritongpu-optimize-thread-locality' changed the result: dst[
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#row = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @rows(%src: tensor<8x512x!tt.ptr<f32>, #tile>, %dst: tensor<8x!tt.ptr<f32>, #row>, %steps: i32) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %zero = arith.constant dense<0.0> : tensor<8xf32, #row>
    %total = scf.for %i = %c0 to %steps step %c1 iter_args(%acc = %zero) -> (tensor<8xf32, #row>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<8x512xi32, #tile>
      %at = tt.addptr %src, %shift : tensor<8x512x!tt.ptr<f32>, #tile>, tensor<8x512xi32, #tile>
      %x = tt.load %at : tensor<8x512x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%l: f32, %r: f32):
        %v = arith.maxnumf %l, %r : f32
        tt.reduce.return %v : f32
      }) : (tensor<8x512xf32, #tile>) -> tensor<8xf32, #row>
      %next = arith.addf %acc, %part : tensor<8xf32, #row>
      scf.yield %next : tensor<8xf32, #row>
    }
    tt.store %dst, %total : tensor<8x!tt.ptr<f32>, #row>
    tt.return
  }
}

// -----

// COMBINE: error: the pass 'triton-combine' changed the result: result 0[0] was
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func public @argmax(%x: tensor<32x64xf32>) -> i32 {
    %flat = tt.reshape %x : tensor<32x64xf32> -> tensor<2048xf32>
    %pos = tt.make_range {end = 2048 : i32, start = 0 : i32} : tensor<2048xi32>
    %best:2 = "tt.reduce"(%flat, %pos) <{axis = 0 : i32}> ({
    ^bb0(%lv: f32, %li: i32, %rv: f32, %ri: i32):
      %left = arith.cmpf ogt, %lv, %rv : f32
      %v = arith.select %left, %lv, %rv : f32
      %i = arith.select %left, %li, %ri : i32
      tt.reduce.return %v, %i : f32, i32
    }) : (tensor<2048xf32>, tensor<2048xi32>) -> (f32, i32)
    tt.return %best#1 : i32
  }
}

// -----

// COALESCE: error: the pass 'tritongpu-coalesce' changed the result: {{.*}} 'tt.load' is compiled to move 4 elements at once, but these are not adjacent: src[4], src[-27]
#one = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @gather(%src: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> tensor<1024xf32, #one> {
    %lane = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32, #one>
    %back = arith.constant dense<256> : tensor<1024xi32, #one>
    %period = arith.constant dense<32> : tensor<1024xi32, #one>
    %centred = arith.subi %lane, %back : tensor<1024xi32, #one>
    %index = arith.remsi %centred, %period : tensor<1024xi32, #one>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #one>
    %at = tt.addptr %base, %index : tensor<1024x!tt.ptr<f32>, #one>, tensor<1024xi32, #one>
    %x = tt.load %at : tensor<1024x!tt.ptr<f32>, #one>
    tt.return %x : tensor<1024xf32, #one>
  }
}

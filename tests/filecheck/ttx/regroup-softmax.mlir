// RUN: ttxform opt %s --split-input-file --ttx-regroup-softmax --check-each | filecheck %s

// The loop carries one maximum and one sum for each thread, and nothing of the old ones.
// CHECK-LABEL: @in_groups
// CHECK: scf.for {{.*}} -> (tensor<128xf32, #blocked{{.?}}>, tensor<32xf32, #ttg.slice<{{[^>]*}}>>, tensor<32xf32
// CHECK: math.exp {{.*}} : tensor<32x4xf32
// CHECK: math.exp {{.*}} : tensor<32xf32
// CHECK-NOT: math.exp
// CHECK: scf.yield
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @in_groups(%first: tensor<128xf32, #row>, %rest: tensor<128xf32, #row>, %mask: tensor<128xi1, #row>, %n: i32) -> (f32, f32) {
  %lowest = arith.constant dense<0xFF800000> : tensor<128xf32, #row>
  %zero = arith.constant dense<0.0> : tensor<128xf32, #row>
  %one = arith.constant dense<1.0> : tensor<128xf32, #row>
  %minus_inf = arith.constant 0xFF800000 : f32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %tops, %totals, %last = scf.for %i = %c0 to %n step %c1 iter_args(%top = %lowest, %total = %zero, %x = %first) -> (tensor<128xf32, #row>, tensor<128xf32, #row>, tensor<128xf32, #row>) : i32 {
    %above = arith.cmpf ogt, %top, %x : tensor<128xf32, #row>
    %nan = arith.cmpf une, %top, %top : tensor<128xf32, #row>
    %keep = arith.ori %above, %nan : tensor<128xi1, #row>
    %new = arith.select %keep, %top, %x : tensor<128xi1, #row>, tensor<128xf32, #row>
    %empty = arith.cmpf oeq, %new, %lowest : tensor<128xf32, #row>
    %a = arith.subf %top, %new : tensor<128xf32, #row>
    %b = arith.subf %x, %new : tensor<128xf32, #row>
    %exp_a = math.exp %a : tensor<128xf32, #row>
    %exp_b = math.exp %b : tensor<128xf32, #row>
    %scale = arith.select %empty, %one, %exp_a : tensor<128xi1, #row>, tensor<128xf32, #row>
    %term = arith.select %empty, %one, %exp_b : tensor<128xi1, #row>, tensor<128xf32, #row>
    %scaled = arith.mulf %total, %scale : tensor<128xf32, #row>
    %more = arith.addf %scaled, %term : tensor<128xf32, #row>
    %next_top = arith.select %mask, %new, %top : tensor<128xi1, #row>, tensor<128xf32, #row>
    %next_total = arith.select %mask, %more, %total : tensor<128xi1, #row>, tensor<128xf32, #row>
    scf.yield %next_top, %next_total, %rest : tensor<128xf32, #row>, tensor<128xf32, #row>, tensor<128xf32, #row>
  }
  %best = "tt.reduce"(%tops) <{axis = 0 : i32}> ({
  ^bb0(%p: f32, %q: f32):
    %r = arith.maximumf %p, %q : f32
    tt.reduce.return %r : f32
  }) : (tensor<128xf32, #row>) -> f32
  %none = arith.cmpf oeq, %best, %minus_inf : f32
  %bests = tt.splat %best : f32 -> tensor<128xf32, #row>
  %gap = arith.subf %tops, %bests : tensor<128xf32, #row>
  %safe = arith.select %none, %zero, %gap : tensor<128xf32, #row>
  %factor = math.exp %safe : tensor<128xf32, #row>
  %terms = arith.mulf %totals, %factor : tensor<128xf32, #row>
  %sum = "tt.reduce"(%terms) <{axis = 0 : i32}> ({
  ^bb0(%p: f32, %q: f32):
    %r = arith.addf %p, %q : f32
    tt.reduce.return %r : f32
  }) : (tensor<128xf32, #row>) -> f32
  tt.return %best, %sum : f32, f32
}
}

// -----

// CHECK-LABEL: @alone
// CHECK: scf.for
// CHECK: math.exp
// CHECK-NOT: math.exp
// CHECK: scf.yield
#row = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-warps" = 1 : i32} {
tt.func public @alone(%first: tensor<32xf32, #row>, %rest: tensor<32xf32, #row>, %mask: tensor<32xi1, #row>, %n: i32) -> (f32, f32) {
  %lowest = arith.constant dense<0xFF800000> : tensor<32xf32, #row>
  %zero = arith.constant dense<0.0> : tensor<32xf32, #row>
  %one = arith.constant dense<1.0> : tensor<32xf32, #row>
  %minus_inf = arith.constant 0xFF800000 : f32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %tops, %totals, %last = scf.for %i = %c0 to %n step %c1 iter_args(%top = %lowest, %total = %zero, %x = %first) -> (tensor<32xf32, #row>, tensor<32xf32, #row>, tensor<32xf32, #row>) : i32 {
    %above = arith.cmpf ogt, %top, %x : tensor<32xf32, #row>
    %nan = arith.cmpf une, %top, %top : tensor<32xf32, #row>
    %keep = arith.ori %above, %nan : tensor<32xi1, #row>
    %new = arith.select %keep, %top, %x : tensor<32xi1, #row>, tensor<32xf32, #row>
    %empty = arith.cmpf oeq, %new, %lowest : tensor<32xf32, #row>
    %a = arith.subf %top, %new : tensor<32xf32, #row>
    %b = arith.subf %x, %new : tensor<32xf32, #row>
    %exp_a = math.exp %a : tensor<32xf32, #row>
    %exp_b = math.exp %b : tensor<32xf32, #row>
    %scale = arith.select %empty, %one, %exp_a : tensor<32xi1, #row>, tensor<32xf32, #row>
    %term = arith.select %empty, %one, %exp_b : tensor<32xi1, #row>, tensor<32xf32, #row>
    %scaled = arith.mulf %total, %scale : tensor<32xf32, #row>
    %more = arith.addf %scaled, %term : tensor<32xf32, #row>
    %next_top = arith.select %mask, %new, %top : tensor<32xi1, #row>, tensor<32xf32, #row>
    %next_total = arith.select %mask, %more, %total : tensor<32xi1, #row>, tensor<32xf32, #row>
    scf.yield %next_top, %next_total, %rest : tensor<32xf32, #row>, tensor<32xf32, #row>, tensor<32xf32, #row>
  }
  %best = "tt.reduce"(%tops) <{axis = 0 : i32}> ({
  ^bb0(%p: f32, %q: f32):
    %r = arith.maximumf %p, %q : f32
    tt.reduce.return %r : f32
  }) : (tensor<32xf32, #row>) -> f32
  %none = arith.cmpf oeq, %best, %minus_inf : f32
  %bests = tt.splat %best : f32 -> tensor<32xf32, #row>
  %gap = arith.subf %tops, %bests : tensor<32xf32, #row>
  %safe = arith.select %none, %zero, %gap : tensor<32xf32, #row>
  %factor = math.exp %safe : tensor<32xf32, #row>
  %terms = arith.mulf %totals, %factor : tensor<32xf32, #row>
  %sum = "tt.reduce"(%terms) <{axis = 0 : i32}> ({
  ^bb0(%p: f32, %q: f32):
    %r = arith.addf %p, %q : f32
    tt.reduce.return %r : f32
  }) : (tensor<32xf32, #row>) -> f32
  tt.return %best, %sum : f32, f32
}
}

// -----

// CHECK-LABEL: @one_step
// CHECK-NOT: math.exp
// CHECK: tt.reduce
// CHECK: math.exp
// CHECK-NOT: math.exp
tt.func public @one_step(%first: tensor<128xf32>, %rest: tensor<128xf32>, %mask: tensor<128xi1>, %n: i32) -> (f32, f32) {
  %lowest = arith.constant dense<0xFF800000> : tensor<128xf32>
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  %one = arith.constant dense<1.0> : tensor<128xf32>
  %minus_inf = arith.constant 0xFF800000 : f32
  %above = arith.cmpf ogt, %lowest, %first : tensor<128xf32>
  %nan = arith.cmpf une, %lowest, %lowest : tensor<128xf32>
  %keep = arith.ori %above, %nan : tensor<128xi1>
  %new = arith.select %keep, %lowest, %first : tensor<128xi1>, tensor<128xf32>
  %empty = arith.cmpf oeq, %new, %lowest : tensor<128xf32>
  %a = arith.subf %lowest, %new : tensor<128xf32>
  %b = arith.subf %first, %new : tensor<128xf32>
  %exp_a = math.exp %a : tensor<128xf32>
  %exp_b = math.exp %b : tensor<128xf32>
  %scale = arith.select %empty, %one, %exp_a : tensor<128xi1>, tensor<128xf32>
  %term = arith.select %empty, %one, %exp_b : tensor<128xi1>, tensor<128xf32>
  %scaled = arith.mulf %zero, %scale : tensor<128xf32>
  %more = arith.addf %scaled, %term : tensor<128xf32>
  %tops = arith.select %mask, %new, %lowest : tensor<128xi1>, tensor<128xf32>
  %totals = arith.select %mask, %more, %zero : tensor<128xi1>, tensor<128xf32>
  %best = "tt.reduce"(%tops) <{axis = 0 : i32}> ({
  ^bb0(%p: f32, %q: f32):
    %r = arith.maximumf %p, %q : f32
    tt.reduce.return %r : f32
  }) : (tensor<128xf32>) -> f32
  %none = arith.cmpf oeq, %best, %minus_inf : f32
  %bests = tt.splat %best : f32 -> tensor<128xf32>
  %gap = arith.subf %tops, %bests : tensor<128xf32>
  %safe = arith.select %none, %zero, %gap : tensor<128xf32>
  %factor = math.exp %safe : tensor<128xf32>
  %terms = arith.mulf %totals, %factor : tensor<128xf32>
  %sum = "tt.reduce"(%terms) <{axis = 0 : i32}> ({
  ^bb0(%p: f32, %q: f32):
    %r = arith.addf %p, %q : f32
    tt.reduce.return %r : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %best, %sum : f32, f32
}

// -----

// CHECK-LABEL: @maximum
// CHECK: %[[LARGER:.*]] = arith.maximumf
// CHECK-NEXT: tt.reduce.return %[[LARGER]]
tt.func public @maximum(%x: tensor<128xf32>) -> f32 {
  %best = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %above = arith.cmpf ogt, %a, %b : f32
    %nan = arith.cmpf une, %a, %a : f32
    %keep = arith.ori %above, %nan : i1
    %larger = arith.select %keep, %a, %b : f32
    tt.reduce.return %larger : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %best : f32
}

// -----

// CHECK-LABEL: @drops_nans
// CHECK-NOT: arith.maximumf
tt.func public @drops_nans(%x: tensor<128xf32>) -> f32 {
  %best = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %above = arith.cmpf ogt, %a, %b : f32
    %nan = arith.cmpf une, %a, %a : f32
    %keep = arith.ori %above, %nan : i1
    %larger = arith.select %above, %a, %b : f32
    tt.reduce.return %larger : f32
  }) : (tensor<128xf32>) -> f32
  tt.return %best : f32
}

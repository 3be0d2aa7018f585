// RUN: ttxform opt %s | filecheck %s
// RUN: ttxform opt %s --mlir-print-op-generic | ttxform opt - | filecheck %s
// RUN: ttxform opt %s --strip-locations | filecheck %s --check-prefix BARE

// BARE-NOT: loc
// BARE: tt.func @f(%arg0: i32)
// BARE-NOT: loc

// Aliases that an argument needs stand above the module, and the others below.
// CHECK: #[[ARG:.*]] = loc("k.py":1:0)
// CHECK: tt.func @f(%n: i32 loc("n"(#[[ARG]])))
tt.func @f(%0: i32 loc("n"("k.py":1:0))) {
  // Values are named after their locations, made legal and distinct.
  // CHECK-NEXT: %sum = arith.addi %n, %n : i32 loc(#[[NAME:.*]])
  // CHECK-NEXT: %sum_0 = arith.addi %sum, %n : i32 loc(#[[CALL:.*]])
  // CHECK-NEXT: %_2_C3A9 = arith.addi
  // CHECK-NEXT: %0 = arith.addi {{.*}} loc(#[[FUSED:.*]])
  // CHECK-NEXT: %1 = arith.addi {{.*}} loc(#[[TAGGED:.*]])
  // CHECK-NEXT: tt.return loc(#[[UNKNOWN:.*]])
  %1 = arith.addi %0, %0 : i32 loc(#named)
  %2 = arith.addi %1, %0 : i32 loc(callsite(#named at "main.py":9:4))
  %3 = arith.addi %2, %0 : i32 loc("2 é")
  %4 = arith.addi %3, %0 : i32 loc(fused["k.py":3:1 to :8, unknown, "k.py":4:1 to 5:2, "k.py":3:1 to :8])
  %5 = arith.addi %4, %0 : i32 loc(fused<"why">["dir \22x\22/k.py":6:1])
  tt.return loc(unknown)
} loc("k.py":1:0)
#named = loc("sum"("k.py":2:8))

// CHECK-DAG: #[[LINE:.*]] = loc("k.py":2:8)
// CHECK-DAG: #[[CALLER:.*]] = loc("main.py":9:4)
// CHECK-DAG: #[[COLUMNS:.*]] = loc("k.py":3:1 to :8)
// CHECK-DAG: #[[LINES:.*]] = loc("k.py":4:1 to 5:2)
// CHECK-DAG: #[[QUOTED:.*]] = loc("dir \22x\22/k.py":6:1)
// CHECK-DAG: #[[UNKNOWN]] = loc(unknown)
// CHECK: #[[NAME]] = loc("sum"(#[[LINE]]))
// CHECK: #[[FUSED]] = loc(fused[#[[COLUMNS]], #[[LINES]]])
// CHECK: #[[TAGGED]] = loc(fused<"why">[#[[QUOTED]]])
// CHECK: #[[CALL]] = loc(callsite(#[[NAME]] at #[[CALLER]]))

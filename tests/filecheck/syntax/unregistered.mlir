// RUN: ttxform opt %s --allow-unregistered-dialect --canonicalize --cse | filecheck %s
// RUN: not ttxform opt %s 2>&1 | filecheck %s --check-prefix STRICT

// STRICT: unregistered.mlir:13:8: error: unknown op 'lab.make'{{.*}}--allow-unregistered-dialect

// CHECK: #shared = #ttg.swizzled_shared
// CHECK: %0 = "lab.make"() <{size = 2 : i64}> {kind = #lab<mode fast>} : () -> !lab.box<[#shared, "a>b"]>
// CHECK-NEXT: %1 = "lab.make"()
// CHECK-NEXT: "lab.scope"(%0) ({
// CHECK-NEXT: "lab.end"() : () -> ()
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
tt.func @f() {
  %a = "lab.make"() <{size = 2}> {kind = #lab<mode fast>} : () -> !lab.box<[#s, "a>b"]>
  %b = "lab.make"() <{size = 2}> {kind = #lab<mode fast>} : () -> !lab.box<[#s, "a>b"]>
  "lab.scope"(%a) ({
    "lab.end"() : () -> ()
  }) : (!lab.box<[#s, "a>b"]>) -> ()
  tt.return
}

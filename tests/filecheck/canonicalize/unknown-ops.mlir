// RUN: ttxform opt %s --allow-unregistered-dialect --canonicalize | filecheck %s
// RUN: ttxform opt %s --allow-unregistered-dialect --sccp | filecheck %s

// It is not dead, and its region may be isolated.
// CHECK: "other.scope"
// CHECK: %[[SUM:.*]] = arith.constant 6
// CHECK: "other.end"(%[[SUM]])
tt.func @unknown() {
  %unused = "other.scope"() ({
    %c3 = arith.constant 3 : i32
    %sum = arith.addi %c3, %c3 : i32
    "other.end"(%sum) : (i32) -> ()
  }) : () -> i32
  tt.return
}

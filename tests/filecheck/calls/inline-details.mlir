// RUN: ttxform opt %s --split-input-file --inline | filecheck %s
// RUN: ttxform opt %s --split-input-file --inline="inlining-threshold=1 default-pipeline=" | filecheck %s --check-prefix=NONE

// CHECK-LABEL: @hint_on_a_call
// CHECK-NEXT: arith.muli %arg0, %arg0 {tt.divisibility = 16 : i32}
// NONE-LABEL: @hint_on_a_call
// NONE-NEXT: tt.call @square
tt.func public @hint_on_a_call(%x: i32) -> i32 {
  %0 = tt.call @square(%x) {tt.divisibility = 16 : i32} : (i32) -> i32
  tt.return %0 : i32
}

// The hint holds only where the condition does.
// CHECK-LABEL: @hint_under_a_branch
// CHECK-NOT: tt.divisibility
// CHECK: tt.return
tt.func public @hint_under_a_branch(%aligned: i1, %p: !tt.ptr<i32>) -> i32 {
  %x = tt.load %p : !tt.ptr<i32>
  scf.if %aligned {
    %0 = tt.call @same(%x) {tt.divisibility = 16 : i32} : (i32) -> i32
    tt.store %p, %0 : !tt.ptr<i32>
  }
  tt.return %x : i32
}
tt.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  tt.return %0 : i32
}
tt.func private @same(%x: i32) -> i32 {
  tt.return %x : i32
}

// -----

// CHECK-LABEL: public @mutual_recursion
// CHECK-NEXT: tt.call @ping
// CHECK-NEXT: tt.call @declared
tt.func public @mutual_recursion() attributes {test.fallback = @named} {
  tt.call @ping() : () -> ()
  tt.call @declared() : () -> ()
  tt.return
}
// CHECK: private @ping
tt.func private @ping() {
  tt.call @pong() : () -> ()
  tt.return
}
// CHECK: private @pong
tt.func private @pong() {
  tt.call @ping() : () -> ()
  tt.return
}
// CHECK: private @declared
tt.func private @declared()
// CHECK: private @named
tt.func private @named() {
  tt.return
}

// -----

// CHECK-LABEL: public @locations
// CHECK-NEXT: arith.muli {{.*}} loc(#[[STACK:loc[0-9]*]])
// CHECK-DAG: #[[INNER:loc[0-9]*]] = loc("inner.py":3:0)
// CHECK-DAG: #[[MIDDLE:loc[0-9]*]] = loc("middle.py":2:0)
// CHECK-DAG: #[[OUTER:loc[0-9]*]] = loc("outer.py":1:0)
// CHECK: #[[CALLERS:loc[0-9]*]] = loc(callsite(#[[MIDDLE]] at #[[OUTER]]))
// CHECK: #[[STACK]] = loc(callsite(#[[INNER]] at #[[CALLERS]]))
tt.func public @locations(%x: i32) -> i32 {
  %0 = tt.call @middle(%x) : (i32) -> i32 loc("outer.py":1:0)
  tt.return %0 : i32
}
tt.func private @middle(%x: i32) -> i32 {
  %0 = tt.call @inner(%x) : (i32) -> i32 loc("middle.py":2:0)
  tt.return %0 : i32
}
tt.func private @inner(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32 loc("inner.py":3:0)
  tt.return %0 : i32
}

// RUN: ttxform opt %s --canonicalize=region-simplify=aggressive --check-strict | filecheck %s
// RUN: ttxform opt %s --canonicalize | filecheck %s --check-prefix=NORMAL
// RUN: not ttxform opt %s --canonicalize=region-simplify=wild 2>&1 | filecheck %s --check-prefix=ERROR

// ERROR: 'region-simplify' is one of disabled, normal, aggressive, not 'wild'

// CHECK-LABEL: @alike
// CHECK-NEXT: %[[S:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: tt.store %arg3, %[[S]]
// NORMAL-LABEL: @alike
// NORMAL-NEXT: cf.cond_br
tt.func @alike(%c: i1, %x: i32, %y: i32, %p: !tt.ptr<i32>) {
  cf.cond_br %c, ^first, ^second
^first:
  tt.store %p, %x : !tt.ptr<i32>
  tt.return
^second:
  tt.store %p, %y : !tt.ptr<i32>
  tt.return
}

// CHECK-LABEL: @unlike
// CHECK-NEXT: cf.cond_br
tt.func @unlike(%c: i1, %x: i32, %y: i32) -> i1 {
  cf.cond_br %c, ^first, ^second
^first:
  %less = arith.cmpi slt, %x, %y : i32
  tt.return %less : i1
^second:
  %more = arith.cmpi sgt, %x, %y : i32
  tt.return %more : i1
}

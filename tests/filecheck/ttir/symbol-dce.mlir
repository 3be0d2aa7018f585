// RUN: ttxform opt %s --symbol-dce | filecheck %s

// CHECK: tt.func public @kernel
// CHECK: tt.func private @called
// CHECK: tt.func private @declared
// CHECK: tt.func private @named_in_an_attribute
// CHECK-NOT: tt.func
tt.func public @kernel() attributes {my.hooks = [@named_in_an_attribute]} {
  tt.call @called() : () -> ()
  tt.return
}
tt.func private @called() {
  tt.call @declared() : () -> ()
  tt.return
}
tt.func private @declared()
tt.func private @named_in_an_attribute()
tt.func private @ping() {
  tt.call @pong() : () -> ()
  tt.return
}
tt.func private @pong() {
  tt.call @ping() : () -> ()
  tt.return
}
tt.func private @unused()

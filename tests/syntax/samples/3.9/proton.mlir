module {
  tt.func public @k(%arg0: !tt.ptr<f32>) attributes {noinline = false} {
    proton.record start "a"
    %cst = arith.constant 1.000000e+00 : f32
    tt.store %arg0, %cst : !tt.ptr<f32>
    proton.record end "a"
    %0 = proton.allocate_event "ev" : i32
    proton.event start %0 : i32
    proton.event end %0 : i32
    tt.return
  }
}

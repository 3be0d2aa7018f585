#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func @f(%arg0: i64, %arg1: !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, %arg2: !tt.tensordesc<32x32xf32, #shared>) {
    amdg.async_tdm_copy_local_to_global %arg2 from %arg1 : !ttg.memdesc<32x32xf32, #shared, #smem, mutable> -> !tt.tensordesc<32x32xf32, #shared>
    amdg.memory_counter_wait load(1) ds(3)
    %0 = tt.int_to_ptr %arg0 : i64 -> !tt.ptr<f32, 3>
    tt.return
  }
}

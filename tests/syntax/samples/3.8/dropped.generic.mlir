#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#smem = #ttg.shared_memory
"builtin.module"() ({
  "tt.func"() <{function_type = (i64, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, !tt.tensordesc<32x32xf32, #shared>) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: i64, %arg1: !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, %arg2: !tt.tensordesc<32x32xf32, #shared>):
    "amdg.async_tdm_copy_local_to_global"(%arg2, %arg1) <{cache = 1 : i32}> : (!tt.tensordesc<32x32xf32, #shared>, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>) -> ()
    "amdg.memory_counter_wait"() <{ds = 3 : i32, load = 1 : i32}> : () -> ()
    %0 = "tt.int_to_ptr"(%arg0) : (i64) -> !tt.ptr<f32, 3>
    "tt.return"() : () -> ()
  }) : () -> ()
}) {"ttg.num-warps" = 4 : i32} : () -> ()

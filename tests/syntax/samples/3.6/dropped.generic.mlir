#blocked = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#shared1 = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#shared2 = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 32}>
#smem = #ttg.shared_memory
#tmem = #ttng.tensor_memory_encoding<blockM = 128, blockN = 128, colStride = 1>
"builtin.module"() ({
  "tt.func"() <{function_type = (i1, i32, i64, !tt.ptr<f32>, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, !ttg.memdesc<1xi64, #shared1, #smem, mutable>, !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, !tt.tensordesc<tensor<32x32xf32, #shared>>) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: i1, %arg1: i32, %arg2: i64, %arg3: !tt.ptr<f32>, %arg4: !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, %arg5: !ttg.memdesc<1xi64, #shared1, #smem, mutable>, %arg6: !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, %arg7: !tt.tensordesc<tensor<32x32xf32, #shared>>):
    %0 = "tt.make_tensor_ptr"(%arg3, %arg2, %arg2, %arg1) <{order = array<i32: 0>}> : (!tt.ptr<f32>, i64, i64, i32) -> !tt.ptr<tensor<32xf32>>
    %1 = "tt.advance"(%0, %arg1) : (!tt.ptr<tensor<32xf32>>, i32) -> !tt.ptr<tensor<32xf32>>
    %2 = "tt.load"(%1) <{boundaryCheck = array<i32: 0>, cache = 1 : i32, evict = 1 : i32, isVolatile = false, operandSegmentSizes = array<i32: 1, 0, 0>, padding = 2 : i32}> : (!tt.ptr<tensor<32xf32>>) -> tensor<32xf32>
    "tt.store"(%1, %2) <{boundaryCheck = array<i32: 0>, cache = 1 : i32, evict = 1 : i32}> : (!tt.ptr<tensor<32xf32>>, tensor<32xf32>) -> ()
    %3 = "amdg.async_tdm_copy_global_to_local"(%arg7, %arg1, %arg1, %arg4, %arg0, %arg5) <{operandSegmentSizes = array<i32: 1, 2, 1, 1, 1>}> : (!tt.tensordesc<tensor<32x32xf32, #shared>>, i32, i32, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, i1, !ttg.memdesc<1xi64, #shared1, #smem, mutable>) -> !ttg.async.token
    "ttng.tc_gen5_commit"(%arg5) <{two_ctas}> : (!ttg.memdesc<1xi64, #shared1, #smem, mutable>) -> ()
    "amdg.async_tdm_copy_local_to_global"(%arg7, %arg1, %arg1, %arg4) : (!tt.tensordesc<tensor<32x32xf32, #shared>>, i32, i32, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>) -> ()
    "amdg.instruction_sched_hint"() <{variant = #amdg.SchedHintVariant<attention>}> : () -> ()
    %4 = "ub.poison"() <{value = #ub.poison}> : () -> !ttg.memdesc<128x128xf32, #shared2, #smem>
    "ttng.tmem_copy"(%4, %arg6, %arg5) : (!ttg.memdesc<128x128xf32, #shared2, #smem>, !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, !ttg.memdesc<1xi64, #shared1, #smem, mutable>) -> ()
    %5 = "ub.poison"() <{value = #ub.poison}> : () -> tensor<32x16xi8, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 4}>>
    %6 = "ub.poison"() <{value = #ub.poison}> : () -> tensor<32x1xi8, #blocked>
    %7 = "amdg.upcast_mxfp"(%5, %6) <{fastMath = false, fp_type = 4 : i32}> : (tensor<32x16xi8, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 4}>>, tensor<32x1xi8, #blocked>) -> tensor<32x32xbf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 8}>>
    "amdg.memory_counter_wait"() <{ds = 3 : i32, load = 1 : i32}> : () -> ()
    %8 = "tt.int_to_ptr"(%arg2) : (i64) -> !tt.ptr<f32, 3>
    "tt.return"() : () -> ()
  }) : () -> ()
}) {"ttg.num-warps" = 4 : i32} : () -> ()

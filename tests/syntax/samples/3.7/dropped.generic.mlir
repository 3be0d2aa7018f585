#blocked = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#shared1 = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#shared2 = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 32}>
#smem = #ttg.shared_memory
#tmem = #ttng.tensor_memory_encoding<blockM = 128, blockN = 128, colStride = 1>
"builtin.module"() ({
  "tt.func"() <{function_type = (i32, i64, !tt.ptr<f32>, tensor<32xi32, #ttg.slice<{dim = 0, parent = #blocked}>>, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, !ttg.memdesc<1xi64, #shared1, #smem, mutable>, !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, !tt.tensordesc<tensor<32x32xf32, #shared>>) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: i32, %arg1: i64, %arg2: !tt.ptr<f32>, %arg3: tensor<32xi32, #ttg.slice<{dim = 0, parent = #blocked}>>, %arg4: !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, %arg5: !ttg.memdesc<1xi64, #shared1, #smem, mutable>, %arg6: !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, %arg7: !tt.tensordesc<tensor<32x32xf32, #shared>>):
    %0 = "tt.make_tensor_ptr"(%arg2, %arg1, %arg1, %arg0) <{order = array<i32: 0>}> : (!tt.ptr<f32>, i64, i64, i32) -> !tt.ptr<tensor<32xf32>>
    %1 = "tt.advance"(%0, %arg0) : (!tt.ptr<tensor<32xf32>>, i32) -> !tt.ptr<tensor<32xf32>>
    %2 = "tt.load"(%1) <{boundaryCheck = array<i32: 0>, cache = 1 : i32, evict = 1 : i32, isVolatile = false, operandSegmentSizes = array<i32: 1, 0, 0>, padding = 2 : i32}> : (!tt.ptr<tensor<32xf32>>) -> tensor<32xf32>
    "tt.store"(%1, %2) <{boundaryCheck = array<i32: 0>, cache = 1 : i32, evict = 1 : i32}> : (!tt.ptr<tensor<32xf32>>, tensor<32xf32>) -> ()
    %3 = "amdg.async_tdm_copy_global_to_local"(%arg7, %arg0, %arg0, %arg4, %arg0) <{operandSegmentSizes = array<i32: 1, 2, 1, 1, 0>}> : (!tt.tensordesc<tensor<32x32xf32, #shared>>, i32, i32, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, i32) -> !ttg.async.token
    %4 = "amdg.async_tdm_gather"(%arg7, %arg3, %arg0, %arg4) : (!tt.tensordesc<tensor<32x32xf32, #shared>>, tensor<32xi32, #ttg.slice<{dim = 0, parent = #blocked}>>, i32, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>) -> !ttg.async.token
    %5 = "ttg.global_scratch_alloc"() <{alignment = 8 : i32, backend = "proton", nbytes = 8 : i32}> : () -> !tt.ptr<f32>
    "amdg.async_tdm_copy_local_to_global"(%arg7, %arg0, %arg0, %arg4) <{operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (!tt.tensordesc<tensor<32x32xf32, #shared>>, i32, i32, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>) -> ()
    "amdg.instruction_sched_hint"() <{variant = #amdg.SchedHintVariant<attention>}> : () -> ()
    %6 = "ub.poison"() <{value = #ub.poison}> : () -> !ttg.memdesc<128x128xf32, #shared2, #smem>
    "ttng.tmem_copy"(%6, %arg6, %arg5) : (!ttg.memdesc<128x128xf32, #shared2, #smem>, !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, !ttg.memdesc<1xi64, #shared1, #smem, mutable>) -> ()
    %7 = "ub.poison"() <{value = #ub.poison}> : () -> tensor<32x16xi8, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 4}>>
    %8 = "ub.poison"() <{value = #ub.poison}> : () -> tensor<32x1xi8, #blocked1>
    %9 = "amdg.upcast_mxfp"(%7, %8) <{fastMath = false, fp_type = 4 : i32}> : (tensor<32x16xi8, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 4}>>, tensor<32x1xi8, #blocked1>) -> tensor<32x32xbf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 8}>>
    "amdg.memory_counter_wait"() <{ds = 3 : i32, load = 1 : i32}> : () -> ()
    %10 = "tt.int_to_ptr"(%arg1) : (i64) -> !tt.ptr<f32, 3>
    "tt.return"() : () -> ()
  }) : () -> ()
}) {"ttg.num-warps" = 4 : i32} : () -> ()

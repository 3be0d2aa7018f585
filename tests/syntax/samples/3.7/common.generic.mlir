#blocked = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 32], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.amd_mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [32, 32, 16], isTransposed = true}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#shared1 = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#shared2 = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 32}>
#shared3 = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>
#smem = #ttg.shared_memory
#tmem = #ttng.tensor_memory_encoding<blockM = 128, blockN = 128, colStride = 1>
"builtin.module"() ({
  "tt.func"() <{function_type = (i1, i32, i64, !tt.ptr<f32>, !ttg.async.token, tensor<32x32xf32, #blocked>, tensor<32x32xi32, #blocked>, tensor<32x32xi1, #blocked>, tensor<32x32x!tt.ptr<f32>, #blocked>, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, !ttg.memdesc<1xi64, #shared1, #smem, mutable>, !ttg.memdesc<32x32xf32, #shared2, #smem, mutable>, !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, !tt.tensordesc<tensor<32x32xf32, #shared>>, !tt.tensordesc<tensor<32x32xf32, #shared2>>) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: i1, %arg1: i32, %arg2: i64, %arg3: !tt.ptr<f32>, %arg4: !ttg.async.token, %arg5: tensor<32x32xf32, #blocked>, %arg6: tensor<32x32xi32, #blocked>, %arg7: tensor<32x32xi1, #blocked>, %arg8: tensor<32x32x!tt.ptr<f32>, #blocked>, %arg9: !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, %arg10: !ttg.memdesc<1xi64, #shared1, #smem, mutable>, %arg11: !ttg.memdesc<32x32xf32, #shared2, #smem, mutable>, %arg12: !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, %arg13: !tt.tensordesc<tensor<32x32xf32, #shared>>, %arg14: !tt.tensordesc<tensor<32x32xf32, #shared2>>):
    %0 = "tt.load"(%arg8, %arg7) <{boundaryCheck = array<i32>, cache = 3 : i32, evict = 3 : i32, isVolatile = false, operandSegmentSizes = array<i32: 1, 1, 0>}> : (tensor<32x32x!tt.ptr<f32>, #blocked>, tensor<32x32xi1, #blocked>) -> tensor<32x32xf32, #blocked>
    "tt.store"(%arg8, %0) <{boundaryCheck = array<i32>, cache = 1 : i32, evict = 2 : i32}> : (tensor<32x32x!tt.ptr<f32>, #blocked>, tensor<32x32xf32, #blocked>) -> ()
    %1 = "tt.descriptor_load"(%arg13, %arg1, %arg1) <{cache = 2 : i32, evict = 1 : i32}> : (!tt.tensordesc<tensor<32x32xf32, #shared>>, i32, i32) -> tensor<32x32xf32, #blocked>
    %2 = "ttg.async_copy_global_to_local"(%arg8, %arg9) <{cache = 2 : i32, contiguity = 1 : i32, evict = 1 : i32, isVolatile = false, operandSegmentSizes = array<i32: 1, 1, 0, 0>}> : (tensor<32x32x!tt.ptr<f32>, #blocked>, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>) -> !ttg.async.token
    %3 = "amdg.buffer_load"(%arg3, %arg6, %arg1, %arg7) <{cache = 2 : i32, contiguity = 1 : i32, operandSegmentSizes = array<i32: 1, 1, 1, 1, 0>}> : (!tt.ptr<f32>, tensor<32x32xi32, #blocked>, i32, tensor<32x32xi1, #blocked>) -> tensor<32x32xf32, #blocked>
    "amdg.buffer_store"(%arg5, %arg3, %arg6) <{cache = 1 : i32, contiguity = 1 : i32, operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> : (tensor<32x32xf32, #blocked>, !tt.ptr<f32>, tensor<32x32xi32, #blocked>) -> ()
    %4 = "amdg.buffer_atomic_rmw"(%arg3, %arg6, %arg5, %arg7) <{atomic_rmw_op = 5 : i32, operandSegmentSizes = array<i32: 1, 1, 1, 0, 1>, scope = 1 : i32, sem = 4 : i32}> : (!tt.ptr<f32>, tensor<32x32xi32, #blocked>, tensor<32x32xf32, #blocked>, tensor<32x32xi1, #blocked>) -> tensor<32x32xf32, #blocked>
    %5 = "amdg.buffer_atomic_cas"(%arg3, %arg6, %arg5, %arg5) <{scope = 2 : i32, sem = 1 : i32}> : (!tt.ptr<f32>, tensor<32x32xi32, #blocked>, tensor<32x32xf32, #blocked>, tensor<32x32xf32, #blocked>) -> tensor<32x32xf32, #blocked>
    %6 = "amdg.buffer_load_to_local"(%arg9, %arg3, %arg6, %arg7) <{cache = 2 : i32, contiguity = 1 : i32, operandSegmentSizes = array<i32: 1, 1, 1, 1, 0, 0>}> : (!ttg.memdesc<32x32xf32, #shared, #smem, mutable>, !tt.ptr<f32>, tensor<32x32xi32, #blocked>, tensor<32x32xi1, #blocked>) -> !ttg.async.token
    %7 = "tt.int_to_ptr"(%arg2) : (i64) -> !tt.ptr<i8, 4>
    %8 = "ttng.tmem_subslice"(%arg12) <{N = 64 : i32}> : (!ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>) -> !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable, 128x128>
    "rocdl.sched.barrier"() <{mask = 6 : i32}> : () -> ()
    "rocdl.sched.group.barrier"() <{groupId = 0 : i32, mask = 8 : i32, size = 1 : i32}> : () -> ()
    %9 = "ub.poison"() <{value = #ub.poison}> : () -> !ttg.memdesc<16x64xi8, #shared3, #smem>
    %10 = "amdg.local_load_packed_tranposed"(%9) : (!ttg.memdesc<16x64xi8, #shared3, #smem>) -> tensor<32x32xi8, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 16}>>
    "ttg.barrier"() <{addrSpace = 1 : i32}> : () -> ()
    "gpu.barrier"() : () -> ()
    "ttng.async_tma_copy_global_to_local"(%arg14, %arg1, %arg1, %arg10, %arg11, %arg0) <{cache = 1 : i32, evict = 1 : i32, isVolatile = false, operandSegmentSizes = array<i32: 1, 2, 0, 1, 1, 1>}> : (!tt.tensordesc<tensor<32x32xf32, #shared2>>, i32, i32, !ttg.memdesc<1xi64, #shared1, #smem, mutable>, !ttg.memdesc<32x32xf32, #shared2, #smem, mutable>, i1) -> ()
    "ttng.tc_gen5_commit"(%arg10, %arg0) <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (!ttg.memdesc<1xi64, #shared1, #smem, mutable>, i1) -> ()
    %11:2 = "ttng.tmem_load"(%arg12, %arg4) <{resultSegmentSizes = array<i32: 1, 1, 0>}> : (!ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, !ttg.async.token) -> (tensor<128x128xf32, #blocked1>, !ttg.async.token)
    %12 = "ttg.global_scratch_alloc"() <{alignment = 8 : i32, backend = "default", nbytes = 8 : i32}> : () -> !tt.ptr<f32>
    "ttg.warp_specialize"() <{partitionNumWarps = array<i32: 4>}> ({
      "ttg.warp_yield"() : () -> ()
    }, {
      "ttg.warp_specialize.partitions"(%arg1) ({
      ^bb0(%arg15: i32):
        "ttg.warp_return"() : () -> ()
      }) : (i32) -> ()
    }) : () -> ()
    "tt.return"() : () -> ()
  }) : () -> ()
}) {"ttg.num-warps" = 4 : i32} : () -> ()

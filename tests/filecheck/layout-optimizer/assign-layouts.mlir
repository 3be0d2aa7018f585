// Accesses change their layouts where that costs less than a conversion.
// RUN: ttxform opt %s --ttx-assign-layouts --verify-each --check-each | filecheck %s
// CHECK: #[[$ONE:.*]] = #ttg.blocked<{sizePerThread = [1],

#a = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
!a = tensor<512xf32, #a>
!b = tensor<512xf32, #b>
!pa = tensor<512x!tt.ptr<f32>, #a>
!pb = tensor<512x!tt.ptr<f32>, #b>
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [16, 2], warpsPerCTA = [1, 4], order = [0, 1]}>
!by_row = tensor<64x64x!tt.ptr<f32>, #rows>
!by_column = tensor<64x64x!tt.ptr<f32>, #columns>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {

// The atomics gain nothing from their layout. The conversion's barrier stays, as %out may be %in.
// CHECK-LABEL: @scatter(
// CHECK: tt.load
// CHECK-NOT: {{ttg.convert_layout|tt.load}}
// CHECK: ttg.barrier
// CHECK-NOT: {{ttg.convert_layout|tt.load}}
// CHECK: tt.atomic_rmw
// CHECK-NOT: {{ttg.convert_layout|tt.atomic_rmw}}
// CHECK: tt.return
tt.func public @scatter(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  %pitch = arith.constant dense<7> : tensor<512xi32, #b>
  %far = arith.muli %to_i, %pitch : tensor<512xi32, #b>
  %bins = tt.addptr %to_s, %far : !pb, tensor<512xi32, #b>
  %old = tt.atomic_rmw fadd, relaxed, gpu, %bins, %y : (!pb, !b) -> !b
  tt.return
}

// The load gives up its vectors; the store stays coalesced.
// CHECK-LABEL: @unaligned_store(
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.store {{.*}} #[[$ONE]]>
tt.func public @unaligned_store(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  tt.store %to, %y : !pb
  tt.return
}

// Either access would touch a sector for each element, so the conversion stays.
// CHECK-LABEL: @transpose(
// CHECK: tt.load
// CHECK: ttg.convert_layout
// CHECK: tt.store
tt.func public @transpose(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %i = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32, #a>
  %rows = tt.reshape %i : tensor<4096xi32, #a> -> tensor<64x64xi32, #rows>
  %columns = tt.trans %rows {order = array<i32: 1, 0>} : tensor<64x64xi32, #rows> -> tensor<64x64xi32, #columns>
  %s = tt.splat %in : !tt.ptr<f32> -> !by_row
  %from = tt.addptr %s, %rows : !by_row, tensor<64x64xi32, #rows>
  %t = tt.splat %out : !tt.ptr<f32> -> !by_column
  %to = tt.addptr %t, %columns : !by_column, tensor<64x64xi32, #columns>
  %x = tt.load %from : !by_row
  %y = ttg.convert_layout %x : tensor<64x64xf32, #rows> -> tensor<64x64xf32, #columns>
  tt.store %to, %y : !by_column
  tt.return
}

}

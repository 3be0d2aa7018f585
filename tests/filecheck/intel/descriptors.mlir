// RUN: ttxform opt %s --tritonintelgpu-materialize-block-pointer | filecheck %s

!d = !tt.tensordesc<8x32xf16>
!t = tensor<8x32xf16>
module attributes {ttig.support_2d_block_io} {
  tt.func @kernel(%aligned: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %unknown: !tt.ptr<f16>, %pitch: i64, %n: i32, %c: i1, %host: !d) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c64 = arith.constant 64 : i32
    %one = arith.constant 1 : i64
    %odd_pitch = arith.constant 68 : i64
    %shifted = tt.addptr %aligned, %n : !tt.ptr<f16>, i32
    %good = tt.make_tensor_descriptor %aligned, [%n, %c64], [%pitch, %one] : <f16>, !d
    %trusted = tt.make_tensor_descriptor %unknown, [%n, %c64], [%pitch, %one] : <f16>, !d
    %either = arith.select %c, %good, %trusted : !d
    // CHECK: %[[V:.*]] = tt.descriptor_load %{{.*}} {ttig.block_io = "row_major", ttig.desc_padding = 1 : i32}
    %v = tt.descriptor_load %either[%n, %c2] : !d -> !t
    // CHECK-NEXT: tt.descriptor_store {{.*}} {ttig.block_io = "row_major", ttig.desc_padding = 1 : i32}
    tt.descriptor_store %good[%n, %c0], %v : !d, !t

    // Both columns start at 0, but only one stays even.
    %ends:2 = scf.for %i = %c0 to %n step %c1 iter_args(%even = %c0, %any = %c0) -> (i32, i32) : i32 {
      // CHECK: tt.descriptor_load {{.*}} {ttig.block_io = "row_major",
      // CHECK-NEXT: tt.descriptor_load {{.*}}] {ttig.desc_padding = 1 : i32}
      %0 = tt.descriptor_load %good[%i, %even] : !d -> !t
      %1 = tt.descriptor_load %good[%i, %any] : !d -> !t
      // CHECK: scf.for
      // CHECK-NEXT: tt.descriptor_load {{.*}}] {ttig.desc_padding = 1 : i32}
      scf.for %inner = %c0 to %n step %c64 : i32 {
        %2 = tt.descriptor_load %good[%i, %inner] : !d -> !t
      }
      %by_two = arith.addi %even, %c2 : i32
      %by_one = arith.addi %any, %c1 : i32
      scf.yield %by_two, %by_one : i32, i32
    }

    %bad_base = tt.make_tensor_descriptor %shifted, [%n, %c64], [%pitch, %one] {padding = 2 : i32} : <f16>, !d
    %bad_pitch = tt.make_tensor_descriptor %aligned, [%n, %c64], [%odd_pitch, %one] : <f16>, !d
    %bad_width = tt.make_tensor_descriptor %aligned, [%n, %n], [%pitch, %one] : <f16>, !d
    %bad_inner = tt.make_tensor_descriptor %aligned, [%n, %c64], [%pitch, %pitch] : <f16>, !d
    %two_paddings = arith.select %c, %good, %bad_base : !d
    %maybe_host = arith.select %c, %good, %host : !d
    // CHECK: tt.descriptor_load {{.*}}] {ttig.desc_padding = 2 : i32}
    // CHECK-COUNT-3: tt.descriptor_load {{.*}}] {ttig.desc_padding = 1 : i32}
    // CHECK-NOT: ttig
    %3 = tt.descriptor_load %bad_base[%c0, %c0] : !d -> !t
    %4 = tt.descriptor_load %bad_pitch[%c0, %c0] : !d -> !t
    %5 = tt.descriptor_load %bad_width[%c0, %c0] : !d -> !t
    %6 = tt.descriptor_load %bad_inner[%c0, %c0] : !d -> !t
    %7 = tt.descriptor_load %two_paddings[%c0, %c0] : !d -> !t
    %8 = tt.descriptor_load %maybe_host[%c0, %c0] : !d -> !t
    tt.return
  }
}

// RUN: ttxform opt %s | filecheck %s
// RUN: ttxform opt %s --mlir-print-op-generic | ttxform opt - | filecheck %s

// Constants keep every bit. xDSL's own reader changes each of the first three groups.

// CHECK:      dense<0xFF800000> : tensor<4xf32>
// CHECK-NEXT: dense<0xFFFF> : tensor<4xf16>
// CHECK-NEXT: dense<0xFF80> : tensor<4xbf16>
// CHECK-NEXT: dense<0xFFF0000000000000> : tensor<4xf64>
// CHECK-NEXT: dense<0xFC> : tensor<4xf8E5M2>
%0 = arith.constant dense<0xFF800000> : tensor<4xf32>
%1 = arith.constant dense<0xFFFF> : tensor<4xf16>
%2 = arith.constant dense<0xFF80> : tensor<4xbf16>
%3 = arith.constant dense<0xFFF0000000000000> : tensor<4xf64>
%4 = arith.constant dense<0xFC> : tensor<4xf8E5M2>

// CHECK-NEXT: dense<[0.000000e+00, -0.000000e+00]> : tensor<2xf32>
%5 = arith.constant dense<[0.0, -0.0]> : tensor<2xf32>

// CHECK-NEXT: 0x7FA00001 : f32
// CHECK-NEXT: 0xFFFF : f16
// CHECK-NEXT: 0xFF : f8E4M3FN
%6 = arith.constant 0x7FA00001 : f32
%7 = arith.constant 0xFFFF : f16
%8 = arith.constant 0xFF : f8E4M3FN

// Other spellings come back as Triton writes them.
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: dense<3> : tensor<2x2xi32>
// CHECK-NEXT: dense<[1, 258]> : tensor<2xi16>
// CHECK-NEXT: 1.000000e+00 : f32
// CHECK-NEXT: 1.44269502 : f32
// CHECK-NEXT: 9.997550e-02 : f16
%9 = arith.constant 255 : i8
%10 = arith.constant 1 : i1
%11 = arith.constant dense<[[3, 3], [3, 3]]> : tensor<2x2xi32>
%12 = arith.constant dense<"0x01000201"> : tensor<2xi16>
%13 = arith.constant 0x3F800000 : f32
%14 = arith.constant 1.4426950408889634 : f32
%15 = arith.constant 0.1 : f16

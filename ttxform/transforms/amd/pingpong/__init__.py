"""Ping-pong: two warps share a SIMD, and one multiplies while the other moves data."""

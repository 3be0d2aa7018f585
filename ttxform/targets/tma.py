"""The limits of NVIDIA's tensor memory accelerator (TMA), from sm_90 on."""

ALIGNMENT = 16
"""In bytes: of the base, each outer stride, each access's start within its row, and a block's row."""
MAX_RANK = 5
MAX_EXTENT = 1 << 32
STRIDE_LIMIT = 1 << 40
"""In bytes, and not itself allowed."""
MAX_BOX_SIDE = 256
"""Triton moves a larger block with several copies."""

# For fp4 data that is padded in shared memory.
PADDED_FP4_ALIGNMENT = 32
PADDED_FP4_ROW_BYTES = 64
PADDED_FP4_SWIZZLE = 128

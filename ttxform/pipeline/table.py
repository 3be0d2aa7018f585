"""The native passes: each flag, and its class under `ttxform.transforms`, imported on first use.

A pass of Triton's that has no row here runs in the installed Triton.
"""

NATIVE_PASSES: dict[str, str] = {
    # General. A row reads "cse": "common.cse:CSE".
    #
    # TTIR
    #
    # Layouts
    #
    # Dots and shared memory
    #
    # NVIDIA
    #
    # AMD
    #
    # Block memory hardware
    #
    # Beyond Triton
    #
}

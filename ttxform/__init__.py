"""Triton's middle end in Python, on xDSL."""

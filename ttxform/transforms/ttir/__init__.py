"""Triton's passes that need no layouts."""

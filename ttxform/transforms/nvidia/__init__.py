"""Triton's passes for NVIDIA."""

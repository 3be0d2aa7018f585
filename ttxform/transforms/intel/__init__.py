"""Passes for Intel GPUs."""

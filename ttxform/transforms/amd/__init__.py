"""Passes for AMD."""

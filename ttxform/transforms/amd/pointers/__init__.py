"""Pointers as a scalar base and an integer offset."""

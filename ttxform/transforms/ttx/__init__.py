"""Passes that go beyond Triton; `-O` turns them on."""

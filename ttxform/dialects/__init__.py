"""Ops, types and encodings: their fields, syntax, effects, inference and verifiers."""

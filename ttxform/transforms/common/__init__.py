"""MLIR's general passes."""

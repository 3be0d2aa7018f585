"""Finds accesses to one place that nothing orders. The model is in docs/races.md."""

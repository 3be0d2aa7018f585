"""The pass table, the standard pipelines, and running a list of passes."""

"""The folds of each dialect. `rewrite/folding.py` loads a file when it first meets one of its ops."""

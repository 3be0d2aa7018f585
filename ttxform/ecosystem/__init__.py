"""Where xDSL's world meets ours: contexts, users' IRDL dialects, and xDSL's own `arith` and `scf`."""

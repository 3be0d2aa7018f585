"""The global layout optimizer: `build` states the problem, `solve` answers it, `apply` rewrites the IR."""

"""How the CTAs of a cluster share the tensors of a program."""

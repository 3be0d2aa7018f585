"""The passes, one to a file. A pass never imports a pass."""

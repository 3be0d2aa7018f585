"""Shrinks IR while it still shows a fault."""

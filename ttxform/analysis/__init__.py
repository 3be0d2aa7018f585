"""Facts about IR that passes ask for. Nothing here changes the IR."""

"""`ttxform tune`: builds variants of recorded kernels, checks and times them, and keeps the fastest."""

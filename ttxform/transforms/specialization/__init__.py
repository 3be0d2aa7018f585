"""Warp specialization: groups of warps that each run their own slice of a kernel, and meet only at rings.

`scopes`, `slices`, `cuts`, `copier`, `rings` and `partitions` serve any target. The rest is Hopper's.
"""

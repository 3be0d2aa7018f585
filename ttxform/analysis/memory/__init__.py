"""Whether two accesses may touch one address, and what orders them."""

from ttxform.analysis.memory.bases import bases, is_allocation, may_alias
from ttxform.analysis.memory.indices import grid_axes, loaded_indices
from ttxform.analysis.memory.order import Earlier, by_first_thread, conflicts_before, in_one_thread
from ttxform.analysis.memory.overlap import Overlap, Overlaps, Separation, accesses_global, conflict, is_write

__all__ = [
    "Earlier",
    "Overlap",
    "Overlaps",
    "Separation",
    "accesses_global",
    "bases",
    "by_first_thread",
    "conflict",
    "conflicts_before",
    "grid_axes",
    "in_one_thread",
    "is_allocation",
    "is_write",
    "loaded_indices",
    "may_alias",
]

"""How an access lies in memory: the alignment of its base, and its stride along each dimension."""

from ttxform.analysis.addresses.analysis import AddressAnalysis
from ttxform.analysis.addresses.congruence import Congruence
from ttxform.analysis.addresses.grid import Grid, Stride

__all__ = ["AddressAnalysis", "Congruence", "Grid", "Stride"]

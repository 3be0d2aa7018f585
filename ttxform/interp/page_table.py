"""A number for each page of a buffer, in memory that grows with the pages in use and not with the buffer."""

import numpy as np

from ttxform.interp.numbers import Value

_LEAF_BITS = 11
_IN_LEAF = (1 << _LEAF_BITS) - 1


class PageTable:
    """Indexed like an array of zeros. Two levels, where leaf 0 stands for all that are not set yet."""

    def __init__(self, pages: int) -> None:
        self._leaf_of = np.zeros((pages >> _LEAF_BITS) + 1, np.int32)
        self._leaves = np.zeros((2, 1 << _LEAF_BITS), np.int32)
        self._used = 1

    def __getitem__(self, pages: Value) -> Value:
        if len(self._leaf_of) == 1:
            return self._leaves[self._leaf_of[0]][pages]
        return self._leaves[self._leaf_of[pages >> _LEAF_BITS], pages & _IN_LEAF]

    def __setitem__(self, pages: Value, numbers: Value) -> None:
        groups = pages >> _LEAF_BITS
        new = np.unique(groups[self._leaf_of[groups] == 0])
        first, self._used = self._used, self._used + len(new)
        if self._used > len(self._leaves):
            self._leaves = np.pad(self._leaves, ((0, self._used), (0, 0)))
        self._leaf_of[new] = np.arange(first, self._used)
        self._leaves[self._leaf_of[groups], pages & _IN_LEAF] = numbers

"""The latest accesses to a buffer in shared or tensor memory, a whole view at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation

from ttxform.interp.numbers import Value
from ttxform.interp.races.clocks import Agent, Group


class Use(NamedTuple):
    op: Operation
    slots: Value
    """Those of a view, so the first is the lowest and the last the highest."""
    writes: bool
    group: Group
    agent: Agent
    tick: int


class History:
    """Of one allocation, which has the same memory each time that its op runs."""

    def __init__(self, is_shared: bool) -> None:
        self.is_shared = is_shared
        self._uses: dict[tuple[int, int, Agent, bool], Use] = {}

    def add(self, new: Use) -> Iterator[Use]:
        """Yields the earlier uses that conflict with `new`, and whose end its group has not seen."""
        low, high = new.slots.item(0), new.slots.item(-1)
        for (start, end, agent, writes), old in self._uses.items():
            meets = (writes or new.writes) and start <= high and low <= end
            if meets and not new.group.has_seen(agent, old.tick):
                is_dense = old.slots.size > end - start and new.slots.size > high - low
                if is_dense or (start, end) == (low, high) or np.isin(old.slots, new.slots).any():
                    yield old
        self._uses[low, high, new.agent, new.writes] = new

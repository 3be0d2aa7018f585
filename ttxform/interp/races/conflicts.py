"""Pairs of accesses to one global address whose order matters.

Accesses are only listed while a program runs. Most buffers are then dismissed as never written, or as
accessed in ranges that do not meet. The rest is sorted by address, all accesses at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from xdsl.ir import Operation

from ttxform.interp.memory import ATOMIC, LOAD, SPAN_BITS, STORE
from ttxform.interp.numbers import UNSIGNED, Value
from ttxform.interp.races.clocks import Agent, Clock, Group

_COMMUTING = ("and", "or", "xor", "add", "fadd", "max", "min", "umax", "umin")


@dataclass(slots=True)
class AccessEvent:
    op: Operation
    kind: int
    addresses: Value
    """Of the elements that are not masked off, as are `values`."""
    values: Value
    mask: Value
    reach: range
    group: Group
    agent: Agent
    """The group itself, unless the access is asynchronous."""
    tick: int
    clock: Clock
    program: tuple[int, ...]
    cluster_barriers: int
    atomics: int
    """How many of each the program had passed."""

    @property
    def size(self) -> int:
        return len(self.addresses) if self.mask is None else self.mask.size


def _meeting(accesses: Sequence[AccessEvent], alone: bool) -> Iterator[list[AccessEvent]]:
    """Sets of accesses with overlapping ranges and a write among them, each in the order of the run."""
    spans = [range(a.reach.start >> SPAN_BITS, (a.reach.stop >> SPAN_BITS) + 1) for a in accesses]
    written = {span for a, reached in zip(accesses, spans) if a.kind != LOAD for span in reached}
    starts = sorted((a.reach.start, n) for n, a in enumerate(accesses) if not written.isdisjoint(spans[n]))
    sets: list[list[int]] = []
    end = 0
    for start, number in starts:
        if start >= end:
            sets.append([])
        sets[-1].append(number)
        end = max(end, accesses[number].reach.stop)
    for numbers in sets:
        if (alone or len(numbers) > 1) and any(accesses[n].kind != LOAD for n in numbers):
            yield [accesses[n] for n in sorted(numbers)]


class Conflicts:
    """The accesses are cut into pieces of one size. `earlier[n]` conflicts with `later[n]`."""

    def __init__(self, accesses: list[AccessEvent]) -> None:
        self.accesses = accesses
        piece = min(a.values.itemsize for a in accesses)
        self._cuts = [a.values.itemsize // piece for a in accesses]
        self.addresses = np.concatenate(
            [
                a.addresses if cuts == 1 else (a.addresses[:, None] + np.arange(cuts) * piece).reshape(-1)
                for a, cuts in zip(accesses, self._cuts)
            ]
        )
        order = np.argsort(self.addresses, kind="stable")
        repeats = np.diff(self.addresses[order]) == 0
        order = order[np.append(repeats, False) | np.append(False, repeats)]
        self.earlier = self.later = self.source = order
        if len(order):
            counts = [len(a.addresses) * cuts for a, cuts in zip(accesses, self._cuts)]
            self.source = np.repeat(np.arange(len(accesses)), counts)
            """For each piece, the number of its access."""
            values = np.concatenate([np.ascontiguousarray(a.values).view(UNSIGNED[piece]) for a in accesses])
            self._pair(order, values)

    def spread(self, per_element: Sequence[Value]) -> Value:
        """For each piece, its entry in the array of its access, which covers masked elements too."""
        active = (x if a.mask is None else x[a.mask.reshape(-1)] for a, x in zip(self.accesses, per_element))
        return np.concatenate([x.repeat(cuts) for x, cuts in zip(active, self._cuts)])

    def _pair(self, order: Value, values: Value) -> None:
        """Pairs each piece with the store before it and the one after it, and likewise for atomics."""
        kinds = np.array([a.kind for a in self.accesses], np.int8)[self.source]
        ranks, sorted_kinds, firsts, seconds = np.arange(len(order)), kinds[order], [order[:0]], [order[:0]]
        for kind in (STORE, ATOMIC):
            if len(writes := np.flatnonzero(is_write := sorted_kinds == kind)):
                passed = np.cumsum(is_write) - is_write
                follows, precedes = passed > 0, ~is_write & (passed < len(writes))
                firsts += [writes[passed[follows] - 1], ranks[precedes]]
                seconds += [ranks[follows], writes[passed[precedes]]]
        earlier, later = order[np.concatenate(firsts)], order[np.concatenate(seconds)]
        rewrites = (kinds[later] == STORE) & (kinds[earlier] != ATOMIC) & (values[earlier] == values[later])
        updates = np.array([_commuting_update(a) for a in self.accesses])[self.source]
        commutes = (updates[earlier] == updates[later]) & (updates[later] > 0)
        matters = (self.addresses[earlier] == self.addresses[later]) & ~rewrites & ~commutes
        self.earlier, self.later = earlier[matters], later[matters]

    def examples(self, chosen: Value) -> Iterator[tuple[int, int]]:
        """Of the chosen conflicts, the pieces of one for each two ops and each buffer."""
        earlier, later = self.earlier[chosen], self.later[chosen]
        numbers: dict[Operation, int] = {}
        ops = np.array([numbers.setdefault(a.op, len(numbers)) for a in self.accesses])[self.source]
        keys = ((self.addresses[later] >> SPAN_BITS) * len(numbers) + ops[earlier]) * len(numbers) + ops[
            later
        ]
        for at in np.unique(keys, return_index=True)[1]:
            yield int(earlier[at]), int(later[at])


def _commuting_update(access: AccessEvent) -> int:
    """A number that atomics share if their order does not change what memory holds in the end, or 0."""
    update = getattr(access.op, "atomic_rmw_op", None) or getattr(access.op, "kind", None)
    return _COMMUTING.index(update) + 1 if update in _COMMUTING else 0


def find_conflicts(accesses: Sequence[AccessEvent], within_ops: bool = False) -> Iterator[Conflicts]:
    """Finds accesses that meet at an address; with `within_ops`, also those that meet themselves."""
    for meeting in _meeting(accesses, within_ops):
        updates = set(map(_commuting_update, meeting))
        if (0 in updates or len(updates) > 1) and len((conflicts := Conflicts(meeting)).earlier):
            yield conflicts

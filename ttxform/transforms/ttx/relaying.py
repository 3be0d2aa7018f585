"""Keeps accesses in order while a pass on TTGIR gives them other layouts."""

from collections.abc import Iterator
from contextlib import contextmanager

from xdsl.ir import Operation

from ttxform.analysis.memory import Earlier, Overlaps, accesses_global, conflicts_before
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.barriers import in_other_threads, separate


def _unordered(function: Operation) -> dict[Operation, list[Earlier]]:
    """For each access, those before it that neither a barrier nor a single thread orders."""
    overlaps = Overlaps()
    return {
        access: [x for x in in_other_threads(access, conflicts_before(access), overlaps) if x.access]
        for access in filter(accesses_global, nested_ops(function))
    }


@contextmanager
def keeping_order(function: Operation) -> Iterator[None]:
    """Afterwards, separates by a barrier the accesses that are no longer ordered."""
    unordered = _unordered(function)
    yield
    for access, conflicts in _unordered(function).items():
        known = {earlier.access for earlier in unordered.get(access, ())}
        if lost := [earlier for earlier in conflicts if earlier.access not in known]:
            separate(access, lost)

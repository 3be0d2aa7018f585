"""Searches of any graph that is given by a function from a node to its neighbours. None of them recurses."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

Node = TypeVar("Node")


def reachable(roots: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> dict[Node, None]:
    """The roots and all that `neighbours` leads to, in the order in which they are met."""
    found = dict.fromkeys(roots)
    pending = list(found)
    while pending:
        for node in neighbours(pending.pop()):
            if node not in found:
                found[node] = None
                pending.append(node)
    return found


def inputs_first(roots: Sequence[Node], inputs: Callable[[Node], Sequence[Node]]) -> list[Node]:
    """The roots and all that `inputs` leads to, each after its inputs."""
    order: list[Node] = []
    seen: set[Node] = set()
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        node, expanded = pending.pop()
        if expanded:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending += [(operand, False) for operand in reversed(inputs(node))]
    return order

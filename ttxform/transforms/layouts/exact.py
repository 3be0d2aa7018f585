"""The cheapest answer for one part of a problem, where the part's graph is narrow enough to find it.

Nodes are placed from last to first. All that the earlier nodes have to know of the later ones is a
*frontier*: the layouts needed of the values that are still open. Of all the ways to reach one
frontier only the cheapest is kept, and none that already costs as much as the answer at hand. The
time is linear in the nodes, and exponential only in how many values are live at once.
"""

from itertools import combinations
from typing import Any

from ttxform.transforms.layouts.problem import (
    Answer,
    Layout,
    Need,
    Node,
    Placement,
    Value,
    cost,
    price_of,
    values_at,
)

Candidates = dict[Node, list[Placement]]
Placements = tuple[Placement, ...]
Frontier = frozenset[tuple[Value, Need | Placements]]
"""What is needed of each open value and, for one that a loop yields, how it was placed."""

MOST_CANDIDATES = 6


def candidates_of(nodes: list[Node], answer: Answer, most: int = MOST_CANDIDATES) -> Candidates | None:
    """All placements that follow by the rules from the layouts in use; None if a node has too many."""
    candidates = {node: list(answer[node]) for node in nodes}
    pending: list[tuple[Value, Layout]] = []
    for value in values_at(nodes):
        pending += [(value, made.gives[value.index]) for made in answer[value.node]]
        pending += [(value, used.needs[port].layout) for user, port in value.uses for used in answer[user]]
    seen: set[tuple[Value, Layout]] = set()
    for value, layout in pending:
        if value.node.free or (value, layout) in seen:
            continue
        seen.add((value, layout))
        for node, port in ((value.node, None), *value.uses):
            if node.rule is None:
                continue
            current = answer[node][0]
            if port is None:
                made = node.rule.backward(layout, current)
            elif value.prices[layout, current.needs[port]]:
                made = node.rule.forward(port, layout, current)
            else:
                continue
            if made is not None and made not in candidates[node]:
                if len(candidates[node]) >= most:
                    return None
                candidates[node].append(made)
                pending += [(source, wanted.layout) for source, wanted in zip(node.inputs, made.needs)]
                pending += zip(node.outputs, made.gives)
    return candidates


def solve_exactly(nodes: list[Node], answer: Answer, steps: int) -> bool:
    """Makes the answer the cheapest one over all candidates; False if the steps run out first."""
    if (candidates := candidates_of(nodes, answer)) is None:
        return False
    values = values_at(nodes)
    least_work = {node: node.weight * min(node.work[made] for made in candidates[node]) for node in nodes}
    slack = cost(nodes, values, answer) - sum(least_work.values())
    placed: Answer = {}
    fixed_needs: dict[Value, set[Need]] = {}
    closing: dict[Node, set[Value]] = {node: set() for node in nodes}
    position = {node: index for index, node in enumerate(nodes)}
    for value in values:
        fixed_needs[value] = {user.given.needs[port] for user, port in value.uses if user.rule is None}
        ends = [node for node in (value.node, *[user for user, _ in value.uses]) if node.rule is not None]
        closing[min(ends, key=position.__getitem__)].add(value)
        if value.node.rule is None:
            placed[value.node] = (value.node.given,)
            slack -= _price(value, placed[value.node], fixed_needs[value])

    # For each frontier: the cost beyond the least work, and the placements so far as a linked list.
    states: dict[Frontier, tuple[int, Any]] = {frozenset(): (0, None)}
    for node in reversed(nodes):
        reached: dict[Frontier, tuple[int, Any]] = {}
        for frontier, (spent, history) in states.items():
            options = _options(node, candidates[node], frontier, fixed_needs)
            if (steps := steps - len(options)) < 0:
                return False
            for option in options:
                price, facts = _place(node, option, frontier, fixed_needs, placed)
                total = spent + price - least_work[node]
                if total < slack:
                    after = frozenset([fact for fact in facts if fact[0] not in closing[node]])
                    if after not in reached or total < reached[after][0]:
                        reached[after] = total, (node, option, history)
        if not (states := reached):
            return True
    history = states[frozenset()][1]
    while history is not None:
        node, answer[node], history = history[0], history[1], history[2]
    return True


def _price(value: Value, placements: Placements, needs: set[Need]) -> int:
    return value.weight * sum([price_of(value, placements, wanted) for wanted in needs])


def _options(
    node: Node, candidates: list[Placement], frontier: Frontier, fixed_needs: dict[Value, set[Need]]
) -> list[Placements]:
    """The sets of placements to try: no more copies than needs, and one more for a carried value."""
    copies = 1
    if node.copyable:
        needs = sum([value.node is node for value, _ in frontier])
        needs += sum([len(fixed_needs[value]) for value in node.outputs])
        copies = max(1, needs + (node.required is not None) + (node.slot is not None))
    options = [option for count in range(copies) for option in combinations(candidates, count + 1)]
    return options if node.required is None else [option for option in options if node.required in option]


def _place(
    node: Node, option: Placements, frontier: Frontier, fixed_needs: dict[Value, set[Need]], placed: Answer
) -> tuple[int, set[tuple[Value, Any]]]:
    """What placing the node adds to the cost, and the frontier with what it adds to that."""
    price = node.weight * sum([node.work[made] for made in option])
    facts: set[tuple[Value, Any]] = set(frontier)
    for value in node.outputs:
        needs = {wanted for other, wanted in facts if other is value}
        price += _price(value, option, needs | fixed_needs[value])
        facts.add((value, option))
    for port, value in enumerate(node.inputs):
        if value.node.free:
            continue
        supply = placed.get(value.node) or next(
            (fact for other, fact in facts if other is value and type(fact) is tuple), None
        )
        for made in option:
            wanted = made.needs[port]
            if wanted in fixed_needs[value] or (value, wanted) in facts:
                continue
            due = price_of(value, supply, wanted) if supply else None
            if due != 0:
                facts.add((value, wanted))
                price += value.weight * (due or 0)
    return price, facts

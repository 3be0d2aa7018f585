"""Finds an answer that costs no more than the input, within a budget of steps."""

from collections.abc import Iterator
from functools import cache

from ttxform.linear import Shape
from ttxform.transforms.layouts.exact import solve_exactly
from ttxform.transforms.layouts.expansion import Expansion, spread
from ttxform.transforms.layouts.problem import (
    Answer,
    Layout,
    Node,
    Problem,
    Value,
    cost,
    needs_of,
    price_of,
    values_at,
)
from ttxform.transforms.layouts.start import propagated

_MANY_REGISTERS = 64
_STEPS_PER_NODE = 200
_LEAST_STEPS = 20_000
# In 166 real kernels no gain came after more than 427 steps without one. A chain of reshapes can offer a new
# layout to every op from each of its conversions, mostly in vain.
_LEAST_PATIENCE, _PATIENCE_PER_VALUE = 2_000, 8
# Keeps the time linear where a long function has many layouts.
_WIDE_REGION = 500
# Real kernels need up to five steps a node. A chain whose every link gains a little needs hundreds, so past
# this many steps offers reach only their neighbours.
_LEAST_WIDE_STEPS, _WIDE_STEPS_PER_NODE = 1_500, 6
_NARROW_REGION = 8
# On real kernels the exact search finishes within these limits for three parts in four. It ran out of
# steps on most larger ones, at as much time as the rest of the pass.
_LARGEST_EXACT_PART = 32
_EXACT_STEPS = 600


def solve(problem: Problem) -> Answer:
    answer, guess = problem.given(), None
    for nodes in independent_parts(problem):
        values = values_at(nodes)
        if next(_seeds(values, answer), None) is None:
            continue
        guess = guess or propagated(problem)
        if cost(nodes, values, guess) < cost(nodes, values, answer):
            answer.update({node: guess[node] for node in nodes})
        improve(values, answer, len(nodes))
        if len(nodes) <= _LARGEST_EXACT_PART and next(_seeds(values, answer), None):
            solve_exactly(nodes, answer, _EXACT_STEPS)
    return answer


def independent_parts(problem: Problem) -> list[list[Node]]:
    """The open nodes, in groups that share no value. Each group is in program order."""
    part_of: dict[Node, list[Node]] = {}
    parts: list[list[Node]] = []
    crossed: set[Value] = set()
    for first in problem.nodes:
        if not first.is_open:
            continue
        if first not in part_of:
            parts.append(part := [])
            part_of[first], pending = part, [first]
            for node in pending:
                for value in (*node.inputs, *node.outputs):
                    if value.node.free or value in crossed:
                        continue
                    crossed.add(value)
                    for other in (value.node, *[user for user, _ in value.uses]):
                        if other.rule is not None and other not in part_of:
                            part_of[other] = part
                            pending.append(other)
        part_of[first].append(first)
    return parts


def improve(values: list[Value], answer: Answer, nodes: int) -> None:
    """Offers the layouts on both sides of every conversion, until none helps, or none has for long."""
    improved, patience, fruitless = True, _LEAST_PATIENCE + _PATIENCE_PER_VALUE * len(values), 0
    steps = _LEAST_STEPS + _STEPS_PER_NODE * nodes
    narrow_from = steps - _LEAST_WIDE_STEPS - _WIDE_STEPS_PER_NODE * nodes
    while improved:
        improved = False
        seen: set[tuple[Value, Layout]] = set()
        for seed in _seeds(values, answer):
            if seed in seen:
                continue
            offers = spread(*seed, answer, seen, _WIDE_REGION if steps > narrow_from else _NARROW_REGION)
            expansion = Expansion(offers, answer)
            gained = expansion.take_best()
            spent = 1 + len(offers) + expansion.choices.steps // 16
            improved, steps, fruitless = improved or gained, steps - spent, 0 if gained else fruitless + spent
            if steps < 0 or fruitless > patience:
                return


@cache
def _piles_up(layout: Layout, given: Layout, shape: Shape) -> bool:
    """Whether saving a conversion made each thread hold far more of a tensor than it did."""
    now, before = (one.linear_layout(shape).distinct_registers for one in (layout, given))
    return now >= _MANY_REGISTERS and now >= 8 * before


def _seeds(values: list[Value], answer: Answer) -> Iterator[tuple[Value, Layout]]:
    """The layouts of each value that is converted, rematerialized, replicated or stored uncoalesced."""
    for value in values:
        made = answer[value.node]
        unmet = [wanted.layout for wanted in needs_of(value, answer) if price_of(value, made, wanted)]
        if value.node.rule is not None and not value.node.free:
            given = value.node.given.gives[value.index]
            if _piles_up(made[0].gives[value.index], given, value.type.dims):
                unmet.append(given)
        for user, port in () if value.node.free else value.uses:
            if (
                user.rule is not None
                and not user.outputs
                and user.work[answer[user][0]] > user.work[user.given]
            ):
                unmet.append(user.given.needs[port].layout)
        if unmet or len(made) > 1:
            for layout in (*unmet, *[one.gives[value.index] for one in made]):
                yield value, layout

"""A problem and its answer as text, for whoever wants to know what the optimizer saw."""

from ttxform.transforms.layouts.apply import with_free_nodes
from ttxform.transforms.layouts.exact import candidates_of
from ttxform.transforms.layouts.problem import (
    Answer,
    Fit,
    Layout,
    Node,
    Placement,
    Problem,
    Value,
    cost,
    needs_of,
    price_of,
    values_at,
)
from ttxform.transforms.layouts.solve import independent_parts

_MOST_LISTED = 32


def describe(problem: Problem, answer: Answer) -> str:
    """Lists the problem: under each node its candidates, with `*` on those chosen, then its conversions."""
    layouts: dict[Layout, str] = {}
    values: dict[Value, str] = {}
    candidates: dict[Node, list[Placement]] = {}
    for part in independent_parts(problem):
        candidates |= candidates_of(part, answer, _MOST_LISTED) or {}

    def layout_name(layout: Layout) -> str:
        return layouts.setdefault(layout, f"L{len(layouts)}")

    def value_names(of: list[Value]) -> str:
        return ", ".join(values.setdefault(value, f"v{len(values)}") for value in of)

    def spell(made: Placement) -> str:
        needs = (f"{n.fit.value} " * (n.fit is not Fit.EXACT) + layout_name(n.layout) for n in made.needs)
        return f"({', '.join(needs)}) -> ({', '.join(map(layout_name, made.gives))})"

    placed = [node for node in problem.nodes if not node.free]
    before, after = (cost(placed, values_at(placed), one) for one in (problem.given(), answer))
    lines = [f"cost {before} -> {after}"]
    answer = with_free_nodes(problem, answer)
    for node in problem.nodes:
        kind = "free" if node.free else "copyable" if node.copyable else "single" if node.rule else "pinned"
        head = f"{value_names(node.outputs)} = " * bool(node.outputs)
        lines.append(f"{head}{node.op.name}({value_names(node.inputs)}): {kind}, weight {node.weight}")
        for made in candidates.get(node, answer[node]):
            lines.append(f"  {'*' if made in answer[node] else ' '} {spell(made)}, work {node.work[made]}")
        for value in node.outputs:
            for wanted in needs_of(value, answer):
                if price := price_of(value, answer[node], wanted):
                    lines.append(f"  convert {values[value]} to {layout_name(wanted.layout)}, price {price}")
    return "\n".join(lines + [f"{name} = {layout}" for layout, name in layouts.items()])

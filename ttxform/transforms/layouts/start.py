"""A first answer in linear time. For most kernels it has no conversion left, and the search ends there."""

from ttxform.transforms.layouts.problem import Answer, Node, Placement, Problem, price_of, with_required

MOST_COPIES = 4


def propagated(problem: Problem) -> Answer:
    """A first answer: layouts go forward from pinned ops, and all other ops take what their users need."""
    answer: Answer = {}
    for node in problem.nodes:
        if node.free:
            continue
        if made := node.given if node.rule is None else node.required or _following(node, answer):
            answer[node] = (made,)
    followers = set(answer)
    _serve_users([(node, made) for node, (made,) in answer.items()], answer, followers)
    for node in reversed(problem.nodes):
        if not node.free and node not in answer:
            answer[node] = with_required(node, (node.given,))
            _serve_users([(node, node.given)], answer, followers)
    return answer


def _following(node: Node, answer: Answer) -> Placement | None:
    """The placement that follows an input, unless the op grows the tensor: converting first is cheaper."""
    assert node.rule is not None
    if node.copyable and node.inputs and node.outputs[0].type.size > node.inputs[0].type.size:
        return None
    for port, value in enumerate(node.inputs):
        if source := answer.get(value.node):
            layout = source[0].gives[value.index]
            if not value.prices[layout, node.given.needs[port]]:
                return node.given
            if made := node.rule.forward(port, layout, node.given):
                return made
    return None


def _serve_users(pending: list[tuple[Node, Placement]], answer: Answer, followers: set[Node]) -> None:
    for user, used in pending:
        for value, wanted in zip(user.inputs, used.needs):
            node = value.node
            if node.free or node in followers or node.rule is None:
                continue
            placements = answer.get(node, ())
            room = MOST_COPIES if node.copyable else 1
            if placements and (len(placements) == room or not price_of(value, placements, wanted)):
                continue
            suits = not value.prices[node.given.gives[value.index], wanted]
            if made := node.given if suits else node.rule.backward(wanted.layout, node.given):
                answer[node] = (*placements, made)
                pending.append((node, made))

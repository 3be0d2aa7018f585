"""Puts the conversion of a matrix operand right after its loads, whatever the prices say.

The software pipeliner turns a load followed by such a conversion into an asynchronous copy and a
read of shared memory, so in that form the conversion costs nothing. A kWidth widened for narrow
loads also pays off only there. After pipelining it stays so: a dot's scales move while they are bytes.
"""

from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.encodings import DotOperandEncoding, MmaEncoding
from ttxform.ir.effects import is_effect_free
from ttxform.ir.traits import Elementwise, UnpacksNibbles, View
from ttxform.linear.movement import stays_in_thread
from ttxform.transforms.layouts.problem import Layout, Node, Placement, Problem, Value


def require_operand_hoists(problem: Problem) -> None:
    for node in problem.nodes:
        if node.rule is not None:
            continue
        for value, wanted in zip(node.inputs, node.given.needs):
            layout = wanted.layout
            if isinstance(layout, DotOperandEncoding) and isinstance(layout.parent, MmaEncoding):
                for producer, made in _path_from_loads(value, layout).items():
                    producer.required = producer.required or made


def _splits_for(node: Node, layout: Layout) -> bool:
    """Whether `node` already cuts an operand in halves that the right threads hold, as the pipeliner does."""
    if not isinstance(node.op, tt.SplitOp):
        return False
    half = node.op.outLHS.type.dims
    return stays_in_thread(node.given.gives[0].linear_layout(half), layout.linear_layout(half))


def _path_from_loads(operand: Value, layout: Layout) -> dict[Node, Placement]:
    """The ops between the loads and the operand, placed to suit it; nothing if there are other leaves."""
    path: dict[Node, Placement] = {}
    pending = [(operand.node, layout)]
    while pending:
        node, layout = pending.pop()
        op = node.op
        if isinstance(op, (tt.LoadOp, tt.DescriptorLoadOp, ttg.LocalLoadOp, arith.ConstantOp)):
            continue
        moves_no_data = op.has_trait(Elementwise) or op.has_trait(View) or op.has_trait(UnpacksNibbles)
        if not (moves_no_data and node.rule and node.copyable and is_effect_free(op)):
            return {}
        made = node.given if _splits_for(node, layout) else node.rule.backward(layout, node.given)
        if made is None or path.get(node, made) is not made:
            return {}
        if node not in path:
            path[node] = made
            pending += [(value.node, wanted.layout) for value, wanted in zip(node.inputs, made.needs)]
    return {node: made for node, made in path.items() if not node.free}

"""Gives each use of a value a copy in the layout that it needs, through a conversion if there is none."""

from typing import Any, cast

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.dominance import Dominance
from ttxform.cost.work import fills_registers
from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.encodings import DotOperandEncoding, MmaEncoding
from ttxform.ir.types import bit_width
from ttxform.ir.walk import ancestors
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.layouts.problem import Fit, Layout, Need, Problem, Site, Value

_NEARBY_OPS = 128


class Connector:
    def __init__(self, problem: Problem) -> None:
        self.conversions = problem.conversions
        self.kept: set[Operation] = set()
        self.order = Dominance()
        self.old: dict[Value, list[ttg.ConvertLayoutOp]] = {}
        for conversion in problem.conversions:
            self.old.setdefault(problem.values[conversion.result], []).append(conversion)
        self.forced = {
            (op.result.type.dims, op.src.type.encoding, op.result.type.encoding)
            for op in problem.conversions
            if op.force_warp_shuffle
        }

    def connect(self, value: Value, copies: list[Any], uses: list[tuple[Site, Need]]) -> None:
        unmet: dict[Layout, tuple[SSAValue, list[Site]]] = {}
        for (user, index), wanted in uses:
            source = copies[0]
            if len(copies) > 1:
                source = min(copies, key=lambda copy: _distance(value, copy.type.encoding, wanted))
            if value.prices[source.type.encoding, wanted]:
                unmet.setdefault(wanted.layout, (source, []))[1].append((user, index))
            elif user.operands[index] is not source:
                user.operands[index] = source
        for layout, (source, sites) in unmet.items():
            converted = self._convert(value, source, layout, [user for user, _ in sites])
            for user, index in sites:
                user.operands[index] = converted

    def unused_conversions(self) -> list[Operation]:
        return [conversion for conversion in self.conversions if conversion not in self.kept]

    def _convert(self, value: Value, source: Any, layout: Layout, users: list[Operation]) -> SSAValue:
        """A conversion of the input stays in its place if that is no worse than the best one."""
        following = self._latest_place(source, users)
        if _is_hoisted_operand(value, layout) and following.parent is source.owner.parent:
            following = source.owner.next_op
        olds = self.old.get(value, [])
        same = [old for old in olds if old.result.type.encoding is layout]
        for old in same:
            if old.parent is following.parent and self.order.is_before(old, following):
                op = old
                op.operands[0] = source
                self.kept.add(op)
                break
        else:
            like = next(iter(same or olds), None)
            op = ttg.ConvertLayoutOp.create(
                operands=[source],
                result_types=[value.type.with_encoding(layout)],
                attributes=same[0].attributes if same else {},
                location=(like or value.node.op).location,
            )
            cast(Block, following.parent).insert_op_before(op, following)
        op.force_warp_shuffle = (value.type.dims, source.type.encoding, layout) in self.forced
        _rise_above_large_loads(op)
        return op.result

    def _latest_place(self, source: SSAValue, users: list[Operation]) -> Operation:
        """The op before which a conversion serves all users: inside a branch, but in no further loop."""
        owner = source.owner
        home = cast(Block, owner if isinstance(owner, Block) else owner.parent)
        paths = [_path_from(home, user) for user in users]
        depth = 0
        while isinstance(paths[0][depth], scf.IfOp) and all(
            len(path) > depth + 1 and path[depth + 1].parent is paths[0][depth + 1].parent for path in paths
        ):
            depth += 1
        first = paths[0][depth]
        for path in paths:
            if path[depth] is not first and self.order.is_before(path[depth], first):
                first = path[depth]
        return first


def _is_hoisted_operand(value: Value, layout: Layout) -> bool:
    """Whether loaded bytes are converted to be widened for a dot. Their buffer is then free for the next.

    Wider operands wait for their first user, so that their loads overlap.
    """
    is_operand = isinstance(value.node.op, tt.LOADS) and isinstance(layout, DotOperandEncoding)
    return is_operand and bit_width(value.type) <= 8 and any(user.required for user, _ in value.uses)


def _rise_above_large_loads(conversion: ttg.ConvertLayoutOp) -> None:
    """Moves a conversion above a large load: with both live, one kernel took 90 registers, not 74."""
    if not isinstance(conversion.src.type.encoding, MmaEncoding) or not fills_registers(conversion.src.type):
        return
    earlier, load = conversion.prev_op, None
    for _ in range(_NEARBY_OPS):
        if earlier is None or earlier.regions or earlier is conversion.src.owner:
            break
        load = earlier if isinstance(earlier, tt.LoadOp) and fills_registers(earlier.result.type) else load
        earlier = earlier.prev_op
    if load is not None:
        Rewriter(load).move_before(conversion, load)


def _distance(value: Value, layout: Layout, wanted: Need) -> tuple[int, bool]:
    return value.prices[layout, wanted], wanted.fit is not Fit.EXACT and layout is not wanted.layout


def _path_from(block: Block, op: Operation) -> list[Operation]:
    """The ops that lead from `block` down to `op`; its terminator if `op` is in a later block."""
    path = [op]
    for parent in ancestors(op):
        if path[-1].parent is block:
            return path[::-1]
        path.append(parent)
    return [cast(Operation, block.last_op)]

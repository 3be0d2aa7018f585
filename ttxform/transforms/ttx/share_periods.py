"""Computes once what repeats along a flat tile, as the sines of a rotary embedding do for every head.

With `i = pid * 1024 + range(1024)`, `sin(table[i % 32 + 32 * (i / 2048)])` has a period of 32. It is computed
for as many periods as give each thread one element, and repeated.
"""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.dimensions import DimensionGroup
from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.versions import is_rare
from ttxform.cost.demand import element_instructions
from ttxform.cost.work import SLOW_INSTRUCTION, element_price, per_thread
from ttxform.dialects import arith, tt
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.effects import is_pointwise
from ttxform.ir.types import TensorType, dims_of, encoding_of
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.dividends import assumed_divisions
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.resize import resize

_EXCHANGE = 32
"""The instructions that two barriers are worth. Each element is also stored and loaded."""


def _is_flat(op: Operation) -> bool:
    tensor = op.results[0].type if len(op.results) == 1 else None
    return isinstance(tensor, TensorType) and tensor.rank == 1 and not encoding_of(tensor)


def _period(op: Operation, periods: dict[SSAValue, int], axes: AxisAnalysis) -> int | None:
    """None if the first elements of the result cannot be computed without the others."""
    [result], [extent] = op.results, dims_of(op.results[0].type)
    if isinstance(op, tt.SplatOp) or (isinstance(op, arith.ConstantOp) and _is_splat(result)):
        return 1
    if isinstance(op, tt.MakeRangeOp):
        return extent
    plain = is_pointwise(op) or (isinstance(op, tt.LoadOp) and not op.isVolatile)
    if not plain or op.regions or not all(x in periods for x in op.operands if dims_of(x.type)):
        return None
    if axes[result].constancy[0] >= extent:
        return 1
    if isinstance(op, (arith.RemSIOp, arith.RemUIOp)) and axes[op.lhs].contiguity[0] >= extent:
        # The axis rules find whole runs only if the dividend is not negative.
        run = axes[result].contiguity[0]
        return run if run > 1 and run == arith.constant_int(op.rhs) else extent
    return max((periods.get(x, 1) for x in op.operands), default=extent)


def _is_splat(value: SSAValue) -> bool:
    return arith.constant_int(value) is not None or arith.constant_float(value) is not None


def _share(roots: list[Operation], period: int) -> None:
    """Each op is copied beside its original, so a load passes no store."""
    parts = inputs_first(
        list[SSAValue](op.results[0] for op in roots),
        lambda x: [y for y in x.owner.operands if dims_of(y.type)] if isinstance(x.owner, Operation) else [],
    )
    copies: ValueMap = {}
    for op in (x.owner for x in parts if isinstance(x.owner, Operation)):
        Rewriter(op).insert(clone(op, copies))
    resize(DimensionGroup([(copies[x], 0) for x in parts]), period)
    for op in roots:
        rewriter, tile = Rewriter(op), op.results[0].type
        assert isinstance(tile, TensorType)
        row = rewriter.add(tt.ExpandDimsOp(copies[op.results[0]], axis=0))
        rows = rewriter.add(tt.BroadcastOp(row, type=tile.with_dims((tile.size // period, period))))
        rewriter.replace_with(op, rewriter.add(tt.ReshapeOp(rows, type=tile)))


@dataclass(frozen=True)
class SharePeriods(KernelPass):
    """Computes a costly function for one period of its argument, and repeats the results."""

    name = "ttx-share-periods"

    def rewrite(self, function: tt.FuncOp) -> bool:
        flat = [op for op in nested_ops(function) if _is_flat(op)]
        costly = [op for op in flat if element_price(op) > SLOW_INSTRUCTION and not is_rare(op)]
        if not costly:
            return False
        axes, periods = AxisAnalysis(function, Mode.SHARP), dict[SSAValue, int]()
        unsigned = set(assumed_divisions(axes, flat))
        for op in flat:
            if op not in unsigned and (period := _period(op, periods, axes)):
                periods[op.results[0]] = period
        tiles: dict[object, list[Operation]] = {}
        for op in costly:
            if 1 < periods.get(op.results[0], 0) < dims_of(op.results[0].type)[0]:
                tiles.setdefault(dims_of(op.results[0].type), []).append(op)
        return any(
            [self._rewrite(roots, max(periods[op.results[0]] for op in roots)) for roots in tiles.values()]
        )

    def _rewrite(self, roots: list[Operation], period: int) -> bool:
        # The layout optimizer would repeat a load of fewer elements than threads, and all that follows it.
        held, period = per_thread(roots[0].results[0], self.threads), max(period, self.threads)
        spared = held - period // self.threads
        saved = sum(spared * element_instructions(op) - _EXCHANGE - 2 * held for op in roots)
        if taken := spared > 0 and bool(choose("share-periods", roots[0], instructions=saved)):
            _share(roots, period)
        return taken

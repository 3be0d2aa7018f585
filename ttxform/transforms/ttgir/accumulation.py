"""Finds the reductions that a loop accumulates."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.softmax import is_decay_factor
from ttxform.dialects import arith, scf, tt, ttg
from ttxform.ir.types import TensorType, bf16, bit_width, f16, f32, f64, is_int
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, find_all

# The associative and commutative ops. For integers, the identity at each width.
_FLOAT_IDENTITIES = {
    arith.AddFOp: -0.0,
    arith.MulFOp: 1.0,
    arith.MaximumFOp: -math.inf,
    arith.MinimumFOp: math.inf,
    arith.MaxNumFOp: math.nan,
    arith.MinNumFOp: math.nan,
}
_INT_IDENTITIES = {
    arith.AddIOp: lambda bits: 0,
    arith.MulIOp: lambda bits: 1,
    arith.AndIOp: lambda bits: -1,
    arith.OrIOp: lambda bits: 0,
    arith.XOrIOp: lambda bits: 0,
    arith.MaxUIOp: lambda bits: 0,
    arith.MinUIOp: lambda bits: -1,
    arith.MaxSIOp: lambda bits: -(1 << bits - 1),
    arith.MinSIOp: lambda bits: (1 << bits - 1) - 1,
}
# Triton's start values. They serve as well unless the accumulator starts from the true identity.
_PLAIN_IDENTITIES = {arith.AddFOp: 0.0, arith.MaxNumFOp: -math.inf, arith.MinNumFOp: math.inf}


@dataclass(frozen=True)
class Accumulation:
    """`acc = update(acc, reduce(x))` in a loop, where nothing else sees any of the three values."""

    loop: scf.ForOp
    slot: int
    reduce: tt.ReduceOp
    update: Operation
    conversions: tuple[Operation, ...]
    """Those on the way between them."""
    rescale: arith.MulFOp | None = None
    """The product in `acc = acc * factor + sum(x)`. The factor is from 0 to 1, or NaN."""

    @property
    def source(self) -> SSAValue[TensorType]:
        return self.reduce.srcs[0]

    @property
    def start(self) -> SSAValue:
        return self.loop.initArgs[self.slot]

    @property
    def factor(self) -> SSAValue | None:
        return next(filter(is_decay_factor, self.rescale.operands)) if self.rescale else None

    @property
    def identity(self) -> float:
        """A value that leaves `start` as it is under the update."""
        kind = type(self.update)
        if kind in _INT_IDENTITIES:
            return _INT_IDENTITIES[kind](bit_width(self.start.type))
        exact, known = _FLOAT_IDENTITIES[kind], arith.constant_float(self.start)
        if known is None or repr(known) == repr(exact):
            return exact
        return _PLAIN_IDENTITIES.get(kind, exact)


def accumulations(root: Operation) -> Iterator[Accumulation]:
    """Finds accumulations, inner loops first and lazily: deferring one may leave one in the outer loop."""
    for loop in reversed(find_all(root, scf.ForOp)):
        if any(isinstance(op, tt.ReduceOp) for op in block_ops(loop.body)):
            for slot in range(len(loop.results)):
                if found := _accumulation(loop, slot):
                    yield found


def _accumulation(loop: scf.ForOp, slot: int) -> Accumulation | None:
    conversions: list[Operation] = []

    def origin(value: SSAValue) -> SSAValue | None:
        """Looks through conversions; None if anything else sees a value on the way."""
        while len(users(value)) == 1:
            if not isinstance(value.owner, ttg.ConvertLayoutOp):
                return value
            conversions.append(value.owner)
            value = value.owner.operands[0]
        return None

    yielded = origin(loop.yield_op.operands[slot])
    update = yielded.owner if yielded else None
    if not isinstance(update, Operation) or type(update) not in _FLOAT_IDENTITIES | _INT_IDENTITIES:
        return None
    carried, part = map(origin, update.operands)
    if carried and isinstance(carried.owner, tt.ReduceOp):
        carried, part = part, carried
    if not carried or not part or not isinstance(reduce := part.owner, tt.ReduceOp):
        return None
    rescale = None
    if isinstance(update, arith.AddFOp) and isinstance(carried.owner, arith.MulFOp):
        rescale = carried.owner
        scaled = [operand for operand in rescale.operands if not is_decay_factor(operand)]
        carried = origin(scaled[0]) if len(scaled) == 1 else None
    if carried is not loop.iter_args[slot] or reduce.parent is not loop.body:
        return None
    element = reduce.srcs[0].type.element_type
    has_identity = is_int(element) or element in (f16, bf16, f32, f64)
    if not has_identity or type(reduce.single_combiner()) is not type(update):
        return None
    return Accumulation(loop, slot, reduce, update, tuple(conversions), rescale)

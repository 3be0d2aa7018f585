"""Which arithmetic may be taken not to overflow.

Integers wrap, and hashes do so on purpose. But if `pid * 1024 + lane` wraps and is added to a pointer, the
input itself accesses memory 2^31 elements before its buffer, and has no meaning left to keep.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import inf, log2

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from ttxform.analysis.flow import ForwardAnalysis, backward_slice
from ttxform.analysis.graphs import reachable
from ttxform.analysis.origins import is_kernel_argument
from ttxform.analysis.versions import MERGED, RARE, VERSIONS
from ttxform.dialects import arith, scf, tt
from ttxform.ir.constants import DenseAttr, splat_raw
from ttxform.ir.control_flow import sources
from ttxform.ir.traits import moved_elements
from ttxform.ir.types import IndexType, IntegerType, bit_width, element_type

_PROGRAM_BITS = 10
"""An overflow that a thousand programs reach is one that the constants show."""
_WIDE_ARGUMENT_BITS = 30
"""Triton passes an argument as i64 when it does not fit i32."""
_HASH_FACTOR, _HASHED_BITS = 1 << 24, 6
"""No pitch is this large. An argument that is multiplied by it has a few bits, not none."""
_LINEAR = (arith.AddIOp, arith.SubIOp, arith.MulIOp)
_COPIES = {VERSIONS, RARE, MERGED}


def is_integer(value: SSAValue) -> bool:
    return type(element_type(value.type)) in (IntegerType, IndexType)


def _bits(number: int) -> float:
    return log2(max(abs(number), 1))


def _is_hashing(product: arith.MulIOp) -> bool:
    factors = [arith.constant_int(operand) for operand in product.operands]
    return None in factors and any(abs(factor or 0) >= _HASH_FACTOR for factor in factors)


class Magnitudes(ForwardAnalysis[float]):
    """About how many bits each integer has in a small launch, going by the kernel's constants.

    Infinite for what comes from memory or a call, and for what fills its type even then, as a hash does.
    """

    def __init__(self, root: Operation) -> None:
        super().__init__()
        for region in root.regions:
            self.run(region)

    def is_modest(self, value: SSAValue) -> bool:
        return self[value] < inf

    def unknown(self, value: SSAValue) -> float:
        if not is_kernel_argument(value):
            return inf
        return _WIDE_ARGUMENT_BITS if bit_width(value.type) > 32 else 0

    def join(self, first: float, second: float, value: SSAValue) -> float:
        return max(first, second)

    def induction(self, loop: scf.ForOp) -> float:
        """The largest modest bound. A counter is no hash, wherever its bounds come from."""
        return max([self[bound] for bound in loop.bounds if self.is_modest(bound)], default=0)

    def around(self, argument: BlockArgument, arriving: float, rounds: int) -> float:
        """A sum settles at once. What keeps growing is multiplied in each iteration."""
        return inf if rounds > 2 and arriving > self[argument] else arriving

    def transfer(self, op: Operation) -> None:
        if op.results and is_integer(op.results[0]):
            bits = self._evaluate(op)
            fills = isinstance(op, (*_LINEAR, arith.ShLIOp, arith.TruncIOp))
            for result in op.results:
                self.facts[result] = inf if fills and bits >= bit_width(result.type) - 2 else bits

    def _evaluate(self, op: Operation) -> float:
        match op:
            case arith.ConstantOp():
                numbers = op.value.raw if isinstance(op.value, DenseAttr) else [splat_raw(op.value) or 0]
                return max(map(_bits, numbers), default=0)
            case tt.MakeRangeOp():
                return max(_bits(op.start), _bits(op.end))
            case tt.GetProgramIdOp() | tt.GetNumProgramsOp():
                return _PROGRAM_BITS
            case arith.CmpIOp() | arith.CmpFOp():
                return 0
            case arith.MulIOp():
                return self[op.lhs] + self[op.rhs] + _HASHED_BITS * _is_hashing(op)
            case arith.ShLIOp():
                return self[op.lhs] + (arith.constant_int(op.rhs) or 0)
            case arith.ShRSIOp() | arith.ShRUIOp():
                return max(0, self[op.lhs] - (arith.constant_int(op.rhs) or 0))
            case arith.RemSIOp() | arith.RemUIOp() if self.is_modest(op.lhs):
                divisor = arith.constant_int(op.rhs)
                return min(self[op.lhs], _bits(divisor)) if divisor else self[op.lhs]
            case arith.DivisionOp():
                return max(0, self[op.lhs] - _bits(arith.constant_int(op.rhs) or 1))
            case arith.SelectOp():
                return max(self[op.true_value], self[op.false_value])
            case arith.IntBinaryOp() | arith.ExtSIOp() | arith.ExtUIOp() | arith.TruncIOp():
                return max(self[operand] for operand in op.operands)
        return max((self[operand] for operand in moved_elements(op)), default=inf)


def _terms(value: SSAValue) -> Sequence[SSAValue]:
    """What `value` is made of by sums, products, moves and loops."""
    op = value.owner
    if not isinstance(op, Operation) or op.regions:
        return () if isinstance(op, scf.IfOp) else sources(value)
    return op.operands if isinstance(op, (*_LINEAR, arith.ExtSIOp, tt.AddPtrOp)) else moved_elements(op)


def _tested(masks: list[SSAValue]) -> tuple[set[SSAValue], set[SSAValue]]:
    """The terms that the masks test as `value < bound`, and those that they test in any other way.

    A sum that has wrapped below zero passes the first kind of test, whereas the second may catch it.
    """

    def conjuncts(mask: SSAValue) -> Sequence[SSAValue]:
        return mask.owner.operands if isinstance(mask.owner, arith.AndIOp) else _terms(mask)

    lesser: list[SSAValue] = []
    greater: list[SSAValue] = []
    others: list[SSAValue] = []
    for part in reachable(masks, conjuncts):
        if isinstance(op := part.owner, arith.CmpIOp) and op.predicate[0] == "s":
            lesser.append(op.lhs if op.predicate[1] == "l" else op.rhs)
            greater.append(op.rhs if op.predicate[1] == "l" else op.lhs)
        elif not conjuncts(part):
            others.append(part)
    greater += backward_slice(others, lambda op: bit_width(op.results[0].type) == 1)
    return set(reachable(lesser, _terms)), set(reachable(greater, _terms))


def _always_enters(op: Operation | None) -> bool:
    """Whether `op` surely runs its body. Both arms of a version do the same, so either counts."""
    if isinstance(op, scf.ForOp):
        lower, upper = arith.constant_int(op.lowerBound), arith.constant_int(op.upperBound)
        return lower is not None and upper is not None and 0 <= lower < upper
    return isinstance(op, scf.IfOp) and not _COPIES.isdisjoint(op.attributes)


def _branch_around(block: Block | None) -> Block | None:
    """The innermost block that may be skipped."""
    while block is not None and (holder := block.parent_op()) is not None and _always_enters(holder):
        block = holder.parent
    return block


def index_arithmetic(ops: list[Operation], magnitudes: Magnitudes) -> set[SSAValue]:
    """The integers whose overflow would send one of the accesses among `ops` out of bounds.

    They are modest, lead to its address by `+` and `*` alone, and are computed in the branch or loop
    that it stands in. If it has a mask, that tests them, and only from above.
    """
    branch_around = cache(_branch_around)

    def branch_of(value: SSAValue) -> Block | None:
        return branch_around(value.owner if isinstance(value.owner, Block) else value.owner.parent)

    def followed(accesses: list[tt.PointerAccessOp], caught: set[SSAValue]) -> set[SSAValue]:
        def inputs(value: SSAValue) -> list[SSAValue]:
            # In `h - h / n * n` the overflows cancel.
            if isinstance(op := value.owner, arith.SubIOp) and arith.constant_int(op.rhs) is None:
                return []
            if isinstance(op, arith.MulIOp) and not magnitudes.is_modest(value):
                return []
            return [x for x in _terms(value) if x not in caught and branch_of(x) is branch_of(value)]

        addresses = [op.ptr for op in accesses if branch_of(op.ptr) is branch_around(op.parent)]
        return set(reachable(addresses, inputs))

    accesses = [op for op in ops if isinstance(op, tt.PointerAccessOp)]
    masks = {op: mask for op in accesses if (mask := op.access_mask) is not None}
    unmasked = followed([op for op in accesses if op not in masks], set())
    passing, caught = _tested(list(masks.values()))
    masked = followed(list(masks), caught) & passing
    return {
        x for x in unmasked | masked if isinstance(x.owner, (*_LINEAR, Block)) and magnitudes.is_modest(x)
    }

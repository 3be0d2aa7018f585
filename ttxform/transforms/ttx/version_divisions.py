"""Versions a kernel that spends its time dividing indices, with cheap divisions on the fast path.

A GPU has no integer divider: signs cost extra instructions and 64 bits cost a subroutine. One test at
the top of the kernel shows that all dividends and divisors are positive and fit 31 bits.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.analysis.versions import is_rare
from ttxform.cost.work import instructions, per_thread, repeats
from ttxform.dialects import arith, tt
from ttxform.ir.clone import ValueMap
from ttxform.ir.types import bit_width
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.bounds import Bounds, UnboundedError
from ttxform.transforms.ttx.divisions import SIGNED_DIVISIONS, divide_in_32_bits
from ttxform.transforms.ttx.early_returns import nest_early_returns
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.versions import add_fast_path, all_of, usual_block, why_not_copied

_LARGEST = 2**31 - 1


def _saving(op: arith.DivisionOp, count: int) -> int:
    """Instructions for each element, against an unsigned 32-bit division."""
    divisor = arith.constant_int(op.rhs)
    if bit_width(op.result.type) == 64:
        return 60 if divisor is None else 0 if divisor.bit_count() == 1 else 8
    return 12 if divisor is None and count > 1 else 0


@dataclass(frozen=True)
class VersionDivisions(KernelPass):
    """Adds a path on which signed and 64-bit divisions of indices are unsigned and 32 bits wide."""

    name = "ttx-version-divisions"

    def rewrite(self, function: tt.FuncOp) -> bool:
        ops = [op for op in nested_ops(function) if not is_rare(op)]
        divisions = [op for op in ops if isinstance(op, SIGNED_DIVISIONS) and bit_width(op.result.type) >= 32]
        if not divisions:
            return False
        candidate = choose(
            "version-divisions",
            function,
            illegal=why_not_copied(ops),
            guard="dividends and divisors are positive and fit 31 bits",
            saved_instructions=lambda: self._saved_share(divisions, ops),
        )
        if candidate and not nest_early_returns(function):
            candidate.refuse("its branches do not nest")
        if not candidate:
            return False
        block = usual_block(function)
        start = cast(Operation, block.first_op)
        bounds = Bounds(start, RangeAnalysis(function, trust_indices=True))
        guards: dict[arith.DivisionOp, tuple[SSAValue, ...]] = {}
        # Only the usual block is copied.
        for op in filter(block.is_ancestor, divisions):
            try:
                dividend = bounds.within(bounds.of(op.lhs), Interval(0, _LARGEST))
                guards[op] = dividend.needs + bounds.within(bounds.of(op.rhs), Interval(1, _LARGEST)).needs
            except UnboundedError:
                continue
        if not guards:
            candidate.refuse("no guard can bound the operands")
        if candidate.weigh(saved_instructions=self._saved_share(guards, ops)):
            values: ValueMap = {}
            guard = all_of(bounds.rewriter, [test for tests in guards.values() for test in tests])
            add_fast_path(start, guard, values, rare=True)
            for op in guards:
                copy = cast(arith.DivisionOp, values[op.result].owner)
                divide_in_32_bits(copy, Rewriter(copy))
        return True

    def _saved_share(self, divisions: Collection[arith.DivisionOp], ops: list[Operation]) -> float:
        counts = [per_thread(op.result, self.threads) * repeats(op) for op in divisions]
        saved = sum(_saving(op, count) * count for op, count in zip(divisions, counts))
        return saved and saved / (saved + instructions(ops, self.threads))

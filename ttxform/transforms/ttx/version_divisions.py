"""A fast path for kernels that spend their time dividing indices.

A GPU has no integer divider: signs cost extra instructions and 64 bits cost a subroutine. One test at
the top of the kernel shows that all dividends and divisors are positive and fit 31 bits.
"""

from dataclasses import dataclass
from typing import cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.analysis.versions import is_rare
from ttxform.dialects import arith, tt
from ttxform.ir.clone import ValueMap
from ttxform.ir.types import bit_width
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.ttx.bounds import Bounds, UnboundedError
from ttxform.transforms.ttx.divisions import SIGNED_DIVISIONS, divide_in_32_bits
from ttxform.transforms.ttx.early_returns import nest_early_returns
from ttxform.transforms.ttx.estimates import instructions, per_thread, repeats
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.versions import add_fast_path, all_of, can_copy, usual_block

_LARGEST = 2**31 - 1
_MIN_SHARE = 0.2
"""Of the kernel's estimated instructions; a smaller saving does not pay for the second copy."""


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
        if not divisions or not self._pays(divisions, ops) or not can_copy(ops):
            return False
        if not nest_early_returns(function):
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
        if self._pays(list(guards), ops):
            values: ValueMap = {}
            guard = all_of(bounds.rewriter, [test for tests in guards.values() for test in tests])
            add_fast_path(start, guard, values, rare=True)
            for op in guards:
                copy = cast(arith.DivisionOp, values[op.result].owner)
                divide_in_32_bits(copy, Rewriter(copy))
        return True

    def _pays(
        self, divisions: list[arith.DivisionOp] | list[arith.DivSIOp | arith.RemSIOp], ops: list[Operation]
    ) -> bool:
        counts = [per_thread(op.result, self.threads) * repeats(op) for op in divisions]
        saved = sum(_saving(op, count) * count for op, count in zip(divisions, counts))
        return saved > 0 and saved >= _MIN_SHARE * (saved + instructions(ops, self.threads))

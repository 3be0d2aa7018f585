"""Decides the conditions that the TMA rules put on run-time values."""

from collections.abc import Iterable
from functools import cached_property

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.addresses import AddressAnalysis, Congruence
from ttxform.analysis.origins import Origins
from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.analysis.tma.findings import Condition, Multiple


class Facts:
    def __init__(self, module: Operation, wanted: Iterable[SSAValue]) -> None:
        self._module, self._addresses = module, AddressAnalysis(module, wanted)
        self.origins = Origins(module)

    @cached_property
    def _ranges(self) -> RangeAnalysis:
        return RangeAnalysis(self._module)

    def low_bits(self, value: SSAValue) -> Congruence:
        return self._addresses[value].every

    def constant(self, value: SSAValue) -> int | None:
        return self.low_bits(value).constant

    def holds(self, condition: Condition, user: Operation) -> bool | None:
        """Whether the condition is met; None where it depends on the run."""
        bits = self.low_bits(condition.value)
        if isinstance(condition, Multiple):
            return bits.is_multiple_of(condition.unit)
        if bits.constant is not None:
            return condition.low <= bits.constant <= condition.high
        known = self._ranges.at(condition.value, user)
        low, high = max(known.low, condition.low), min(known.high, condition.high)
        if low + (bits.residue - low) % bits.modulus > high:
            return False
        return known.within(Interval(low, high)) or None

"""Adds a copy of a kernel in which some integer arguments are constants, behind a test that they are.

The values come from recorded launches, by way of `ttxform tune`. Masks, divisions and trip counts then
fold in the copy, and any other value takes the original code.
"""

from dataclasses import dataclass
from typing import cast

from xdsl.ir import Operation

from ttxform.analysis.axis.info import constant_info
from ttxform.dialects import arith, tt
from ttxform.errors import TtxformError
from ttxform.ir.clone import ValueMap
from ttxform.ir.types import bit_width, is_int
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.ttx.bounds import UnboundedError
from ttxform.transforms.ttx.dividends import signs_needed
from ttxform.transforms.ttx.early_returns import nest_early_returns
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.versions import add_fast_path, all_of, usual_block, why_not_copied


@dataclass(frozen=True)
class SpecializeArguments(KernelPass):
    """Adds a guarded path for given values of integer arguments."""

    name = "ttx-specialize-arguments"
    values: str = ""
    """As in `3:4096/4:64`: an argument's number, and its value."""

    def _wanted(self) -> dict[int, int]:
        try:
            pairs = (pair.split(":") for pair in self.values.split("/") if pair)
            return {int(index): int(value) for index, value in pairs}
        except ValueError:
            raise TtxformError(f"expected values such as 3:4096/4:64, not '{self.values}'") from None

    def rewrite(self, function: tt.FuncOp) -> bool:
        wanted = self._wanted()
        values = {
            x: wanted[x.index]
            for x in function.args
            if x.index in wanted and x.first_use and is_int(x.type) and bit_width(x.type) >= 32
            if wanted[x.index].bit_length() < bit_width(x.type)
        }
        # Size is no obstacle: whoever asks for this has chosen to pay for the copy.
        if not (values and function.is_public) or any(why_not_copied([op]) for op in nested_ops(function)):
            return False
        if not nest_early_returns(function):
            return False
        start = cast(Operation, usual_block(function).first_op)
        try:
            tests = signs_needed(function, start, {x: constant_info(n, (1,)) for x, n in values.items()})
        except UnboundedError:
            return True
        rewriter = Rewriter(start)
        constants = ValueMap({x: rewriter.constant(x.type, value) for x, value in values.items()})
        tests += [rewriter.add(arith.CmpIOp(x, constants[x], predicate="eq")) for x in values]
        add_fast_path(start, all_of(rewriter, tests), constants, rare=True)
        return True

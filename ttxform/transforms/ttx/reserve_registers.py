"""States a register limit for loops whose loads ptxas would otherwise issue one after another.

Without a limit, ptxas aims at few registers. It then starts a small load only once an earlier one has been
used up, and a trip waits for memory twice. Given a limit, it spends what that allows on early loads.
"""

from dataclasses import dataclass
from math import prod

from xdsl.ir import SSAValue

from ttxform.analysis.waiting import programs_may_wait
from ttxform.cost.registers import MAXNREG, peak_registers
from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import threads_of
from ttxform.ir.constants import int_attr
from ttxform.ir.traits import Dot
from ttxform.ir.types import dims_of, element_type, is_int
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, find_all, nested_ops
from ttxform.transforms import policy
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose


def _size(value: SSAValue) -> int:
    return prod(dims_of(value.type))


def _gains(loop: scf.ForOp, function: tt.FuncOp) -> bool:
    """Whether the loop converts several vectors that it loads, and combines them with a larger tile."""
    ops = block_ops(loop.body)
    loaded = [op.result for op in ops if isinstance(op, tt.LoadOp)]
    converted = [x for x in loaded if any(isinstance(user, ttg.ConvertLayoutOp) for user in users(x))]
    tile = max((_size(op.result) for op in ops if isinstance(op, tt.BroadcastOp)), default=0)
    if sum(_size(x) < tile for x in converted) < 2:
        return False
    unpacks = any(_size(x) == tile and is_int(element_type(x.type)) for x in loaded)
    rewrite = "registers-for-unpacking" if unpacks else "registers-for-recurrences"
    return bool(
        choose(rewrite, loop, warps=threads_of(loop).warps, registers=lambda: peak_registers(function))
    )


@dataclass(frozen=True)
class ReserveRegisters(Pass):
    """Sets `maxnreg` where a loop converts several small loads, so that ptxas issues its loads together."""

    name = "ttx-reserve-registers"

    def run(self, module: ModuleOp) -> None:
        functions = list(tt.defined_functions(module))
        if len(functions) != 1 or MAXNREG in module.attributes:
            return
        loops = find_all(function := functions[0], scf.ForOp)
        if not loops or any(op.has_trait(Dot) or op.dialect_name() == "ttng" for op in nested_ops(function)):
            return
        # With more registers, programs that wait for each other might not all be resident.
        if not programs_may_wait(module) and any(_gains(loop, function) for loop in loops):
            module.attributes[MAXNREG] = int_attr(policy.RESERVED_REGISTERS)

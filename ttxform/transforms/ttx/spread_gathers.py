"""Gives neighbouring elements to neighbouring threads in a kernel that mostly gathers.

Coalescing lays a whole computation out for its widest access: with one vector store, each thread holds
eight neighbours. A load that cannot be widened then reads every eighth element across a warp and
touches eight times the cache lines. Here the wide accesses give way, by a weaker alignment hint.
"""

from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.axis import Axis, AxisAnalysis, AxisInfo, write_hints
from ttxform.analysis.memory import loaded_indices
from ttxform.analysis.versions import is_rare
from ttxform.cost.accesses import GlobalAccess
from ttxform.cost.work import repeats
from ttxform.dialects import tt
from ttxform.ir.walk import nested_ops
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.kernel_pass import KernelPass

_WORD = 4
"""The bytes for each thread with which a warp still fills a cache line."""
_MAX_ACCESSES = 128
"""Each has its addresses traced, which in a kernel of any length would take quadratic time."""


def _follows_data(axes: AxisAnalysis, access: tt.PointerAccessOp) -> bool:
    """Whether neighbouring addresses come from memory, and so need not be close in any layout."""
    return any(axes[index].constancy[-1] == 1 for index in loaded_indices(access))


def _spread(axes: AxisAnalysis, accesses: list[GlobalAccess]) -> None:
    wide = [x for x in accesses if x.width(axes, masked=False) * x.element_bytes > _WORD]
    gathers = [
        x
        for x in accesses
        if x.width(axes) == 1
        and axes[x.addresses].constancy[0] <= min(2, x.element_bytes)
        and not _follows_data(axes, x.op)
    ]
    excess = sum(x.held * repeats(x.op) * (1 if x in gathers else -(x in wide)) for x in accesses)
    if wide and gathers and choose("spread-gathers", gathers[0].op, gathered_less_wide_elements=excess):
        for x in wide:
            if isinstance(owner := x.addresses.owner, Operation) and not owner.regions:
                contiguity, _, constancy = axes[x.addresses].axes[0]
                write_hints(owner, AxisInfo((Axis(contiguity, max(_WORD, x.element_bytes), constancy),)))


@dataclass(frozen=True)
class SpreadGathers(KernelPass):
    """Narrows the few wide accesses of a flat kernel whose other loads are gathers."""

    name = "ttx-spread-gathers"

    def rewrite(self, function: tt.FuncOp) -> bool:
        flat = [x for x in self.accesses(nested_ops(function)) if x.tensor.rank == 1 and not is_rare(x.op)]
        flat = [x for x in flat if x.instruction_limit() > 1 and x.best_width * x.element_bytes > _WORD]
        if 1 < len(flat) <= _MAX_ACCESSES:
            axes = AxisAnalysis(function)
            for key in dict.fromkeys((x.op.parent, x.tensor.dims) for x in flat):
                _spread(axes, [x for x in flat if (x.op.parent, x.tensor.dims) == key])
        return False

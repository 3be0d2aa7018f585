"""Gives neighbouring elements to neighbouring threads in a kernel that mostly gathers.

Coalescing lays a whole computation out for its widest access: with one vector store, each thread holds
eight neighbours. A load that cannot be widened then reads every eighth element across a warp and
touches eight times the cache lines. Here the wide accesses give way, by a weaker alignment hint.
"""

from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.axis import Axis, AxisAnalysis, AxisInfo, write_hints
from ttxform.analysis.axis.info import step_of
from ttxform.analysis.memory import loaded_indices
from ttxform.analysis.versions import is_rare
from ttxform.dialects import tt
from ttxform.ir.types import dims_of
from ttxform.ir.walk import nested_ops
from ttxform.transforms.ttx.estimates import per_thread, repeats, tensor_accesses, widest, width
from ttxform.transforms.ttx.kernel_pass import KernelPass

_WORD = 4
"""The bytes for each thread with which a warp still fills a cache line."""
_MAX_ACCESSES = 128
"""Each has its addresses traced, which in a kernel of any length would take quadratic time."""


def _follows_data(axes: AxisAnalysis, access: tt.PointerAccessOp) -> bool:
    """Whether neighbouring addresses come from memory, and so need not be close in any layout."""
    return any(axes[index].constancy[-1] == 1 for index in loaded_indices(access))


@dataclass(frozen=True)
class SpreadGathers(KernelPass):
    """Narrows the few wide accesses of a flat kernel whose other loads are gathers."""

    name = "ttx-spread-gathers"

    def rewrite(self, function: tt.FuncOp) -> bool:
        flat = [op for op in tensor_accesses(nested_ops(function)) if len(dims_of(op.ptr.type)) == 1]
        flat = [
            op for op in flat if not is_rare(op) and widest(op, self.threads) * step_of(op.ptr.type) > _WORD
        ]
        if 1 < len(flat) <= _MAX_ACCESSES:
            axes = AxisAnalysis(function)
            for key in dict.fromkeys((op.parent, dims_of(op.ptr.type)) for op in flat):
                self._spread(axes, [op for op in flat if (op.parent, dims_of(op.ptr.type)) == key])
        return False

    def _spread(self, axes: AxisAnalysis, accesses: list[tt.PointerAccessOp]) -> None:
        threads = self.threads
        wide = [
            op for op in accesses if width(axes, op, threads, masked=False) * step_of(op.ptr.type) > _WORD
        ]
        gathers = [
            op
            for op in accesses
            if width(axes, op, threads) == 1
            and axes[op.ptr].constancy[0] <= min(2, step_of(op.ptr.type))
            and not _follows_data(axes, op)
        ]

        def elements(ops: list[tt.PointerAccessOp]) -> int:
            return sum(per_thread(op.ptr, threads) * repeats(op) for op in ops)

        if elements(gathers) > elements([op for op in wide if op not in gathers]):
            for op in wide:
                if isinstance(owner := op.ptr.owner, Operation) and not owner.regions:
                    contiguity, _, constancy = axes[op.ptr].axes[0]
                    write_hints(
                        owner, AxisInfo((Axis(contiguity, max(_WORD, step_of(op.ptr.type)), constancy),))
                    )

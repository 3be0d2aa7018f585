"""The dimension order and the vector width with which coalescing lays out each access."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.barriers import distributed_layout
from ttxform.analysis.connectivity import Connectivity
from ttxform.analysis.graphs import reachable
from ttxform.analysis.memory.affine import AffineForms, constant_of
from ttxform.analysis.versions import version_of
from ttxform.cost.accesses import access_of
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.history import release_of
from ttxform.dialects.threads import target_of
from ttxform.ir.types import TensorType
from ttxform.releases import Pipeline
from ttxform.targets import Target


class Coalesced(NamedTuple):
    dims: tuple[int, ...]
    order: tuple[int, ...]
    width: int
    """The neighbours that a thread holds, if the tensor has that many for each."""

    def within(self, threads: int) -> "Coalesced":
        """With no more neighbours than the tensor has for each of so many threads."""
        return self._replace(width=min(self.width, max(1, prod(self.dims) // threads)))


_SUMMING = (tt.AddPtrOp, arith.AddIOp, arith.ExtSIOp, tt.BroadcastOp, ttg.ConvertLayoutOp)
_FAR = 8
"""Elements so far apart share no sector."""


def _strides_along_rows(pointers: SSAValue) -> bool:
    """Whether some term of the addresses puts neighbours in the last dimension far apart."""
    forms = AffineForms()
    terms = reachable([pointers], lambda x: x.owner.operands if isinstance(x.owner, _SUMMING) else ())
    strides = (constant_of(form.strides[-1]) for x in terms if (form := forms[x]) and form.strides)
    return any(abs(stride or 0) >= _FAR for stride in strides)


def _order(op: Operation, axes: AxisAnalysis) -> tuple[int, ...]:
    """With no contiguous dimension, 3.6 takes the first. Kernels tuned for it count on that for columns."""
    pointers = op.operands[0]
    order = tuple(axes.memory_order(pointers))
    tied = len(order) > 1 and max(axes[pointers].contiguity) == 1
    first_wins = tied and release_of(op).has(Pipeline.FIRST_DIMENSION_WINS_TIES)
    return order[::-1] if first_wins and _strides_along_rows(pointers) else order


def _alone(op: Operation, axes: AxisAnalysis, target: Target | None) -> Coalesced:
    pointers = op.operands[0]
    tensor = cast(TensorType, pointers.type)
    order, layout = _order(op, axes), distributed_layout(tensor)
    extent = (layout.shape_per_cta if layout else tensor.dims)[order[0]]
    limit = access_of(op, target).instruction_limit(as_coalesced=True)
    return Coalesced(tensor.dims, order, min(axes.alignment(pointers, order[0]), extent, limit))


def coalesce(
    accesses: Sequence[Operation], axes: AxisAnalysis, target: Target | None = None
) -> dict[Operation, Coalesced]:
    """Lays out accesses through tensors of pointers. In TTIR, the module does not name the `target`.

    A load takes the width of the widest like access that it is connected to, which saves a conversion.
    """
    target = target or target_of(axes.root)
    own = {op: _alone(op, axes, target) for op in accesses}
    alike: dict[object, list[Operation]] = {}
    for op, (dims, order, _) in own.items():
        alike.setdefault((dims, order, version_of(op)), []).append(op)
    chosen, connectivity = dict(own), Connectivity(axes.root)
    for group in alike.values():
        widest = max(own[op].width for op in group)
        for op in group:
            if isinstance(op, tt.LoadOp) and isinstance(op.ptr.owner, Operation) and own[op].width < widest:
                wider = (x for x in group if own[x].width > own[op].width and connectivity.reaches(op, x))
                chosen[op] = max((own[x] for x in wider), default=own[op])
    return chosen

"""The dimension order and the vector width with which coalescing lays out each access."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple, cast

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.barriers import distributed_layout
from ttxform.analysis.connectivity import Connectivity
from ttxform.analysis.versions import version_of
from ttxform.cost.accesses import access_of
from ttxform.dialects import tt
from ttxform.dialects.threads import target_of
from ttxform.ir.types import TensorType
from ttxform.targets import Target


class Coalesced(NamedTuple):
    dims: tuple[int, ...]
    order: tuple[int, ...]
    width: int
    """The neighbours that a thread holds, if the tensor has that many for each."""

    def within(self, threads: int) -> "Coalesced":
        """With no more neighbours than the tensor has for each of so many threads."""
        return self._replace(width=min(self.width, max(1, prod(self.dims) // threads)))


def _alone(op: Operation, axes: AxisAnalysis, target: Target | None) -> Coalesced:
    pointers = op.operands[0]
    tensor = cast(TensorType, pointers.type)
    order, layout = tuple(axes.memory_order(pointers)), distributed_layout(tensor)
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

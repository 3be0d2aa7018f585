"""--triton-nvidia-gpu-plan-cta

A dot, a reduction or else a store decides the tiling, and it spreads along the data to the accesses. Indices
are left to the layout optimizer, which computes them anew for each. Unlike Triton's, it takes several dots.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import distributed_encoding
from ttxform.dialects.encodings.cga import (
    CGA,
    cga_replicated_along,
    cga_with_dim,
    cga_without_dim,
    permute_cga,
)
from ttxform.dialects.encodings.inference import inverse_permutation
from ttxform.dialects.threads import ctas_of
from ttxform.ir.control_flow import carried_with
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import dims_of
from ttxform.ir.values import users
from ttxform.ir.walk import nested_ops
from ttxform.transforms.base import Pass
from ttxform.transforms.nvidia.clusters.tilings import (
    dot_cga,
    is_blocked,
    move,
    move_dot,
    moved_tensor,
    unsplit_cga,
)

_KEEPING = (ttg.ConvertLayoutOp, tt.BroadcastOp, tt.PointerAccessOp, tt.ScanOp)


def _beyond(op: Operation, cga: CGA, forward: bool) -> CGA | None:
    """The layout on the other side of an op that changes the dimensions."""
    if isinstance(op, tt.TransOp):
        return permute_cga(cga, op.order if forward else inverse_permutation(op.order))
    if isinstance(op, (tt.ExpandDimsOp, tt.ReduceOp)):
        grows = forward == isinstance(op, tt.ExpandDimsOp)
        return (cga_with_dim if grows else cga_without_dim)(cga, op.axis)
    return cga if isinstance(op, _KEEPING) or op.has_trait(Elementwise) else None


def _neighbours(value: SSAValue, cga: CGA) -> Iterator[tuple[SSAValue, CGA]]:
    yield from ((other, cga) for other in carried_with(value))
    for op in [value.owner, *users(value)]:
        forward = op is not value.owner
        if isinstance(op, Operation) and (beyond := _beyond(op, cga, forward)) is not None:
            near, far = (op.operands, op.results) if forward else (op.results, op.operands)
            yield from ((other, cga) for other in near)
            yield from ((other, beyond) for other in far)


def _seeds(ops: list[Operation]) -> Iterator[list[tuple[SSAValue, CGA]]]:
    for op in ops:
        if isinstance(op, tt.DotOp) and is_blocked(op.d):
            cga, last = dot_cga(op), op.d.type.rank - 1
            operands = [(op.a, cga_replicated_along(cga, last)), (op.b, cga_replicated_along(cga, last - 1))]
            yield [(op.d, cga), (op.c, cga), *operands]
    for op in ops:
        if isinstance(op, tt.CombiningOp) and is_blocked(op.operands[0]):
            yield [(op.operands[0], unsplit_cga(op))]
    for op in ops:
        if not isinstance(op, tt.LoadOp) and (tensor := moved_tensor(op)) is not None:
            yield [(operand, distributed_encoding(tensor.type).cga) for operand in op.operands]


def _planned(ops: list[Operation]) -> dict[SSAValue, CGA]:
    """For the tensors that hold data. The first layout to reach one stays."""
    loaded: list[SSAValue] = [
        x for op in ops if moved_tensor(op) or isinstance(op, tt.DotOp) for x in op.results
    ]
    data = reachable(loaded, lambda x: [*carried_with(x), *(y for op in users(x) for y in op.results)])
    plan: dict[SSAValue, CGA] = {}
    for pending in map(deque, _seeds(ops)):
        while pending:
            value, cga = pending.popleft()
            if value in data and value not in plan and dims_of(value.type):
                plan[value] = cga
                pending += _neighbours(value, cga)
    return plan


def _planned_for(op: Operation, plan: dict[SSAValue, CGA]) -> CGA | None:
    tensors = [op.data] if isinstance(op, tt.DescriptorAccessOp) else [*op.operands, *op.results]
    return next((plan[x] for x in (tensors[:1] if op.regions else tensors) if x in plan), None)


@dataclass(frozen=True)
class PlanCTA(Pass):
    """Shares the tensors out among the CTAs, so that no reduction and little data crosses between them."""

    name = "triton-nvidia-gpu-plan-cta"

    def run(self, module: ModuleOp) -> None:
        ops = nested_ops(module) if ctas_of(module) > 1 else []
        plan = _planned(ops)
        wanted = {op: _planned_for(op, plan) for op in ops}
        for op in ops:
            if isinstance(op, tt.DotOp) and is_blocked(op.d):
                move_dot(op, dot_cga(op))
            elif isinstance(op, tt.CombiningOp) and is_blocked(op.operands[0]):
                cga = cga_replicated_along(wanted[op] or unsplit_cga(op), op.axis)
                move(op, op.operands[0], cga)
            elif (tensor := moved_tensor(op)) is not None and (cga := wanted[op]):
                move(op, tensor, cga)

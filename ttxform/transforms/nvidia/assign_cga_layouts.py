"""--triton-nvidia-gpu-assign-cga-layouts"""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import distributed_encoding
from ttxform.dialects.encodings.cga import CGA, permute_cga, split_cga
from ttxform.dialects.encodings.inference import inverse_permutation
from ttxform.dialects.threads import ctas_of, threads_of
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import dims_of
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass
from ttxform.transforms.nvidia.clusters.tilings import (
    dot_cga,
    is_blocked,
    move,
    move_dot,
    moved_tensor,
    unsplit_cga,
)


def _move_feeding_load(value: SSAValue, cga: CGA) -> None:
    while value.has_one_use() and isinstance(op := value.owner, Operation):
        if isinstance(op, tt.TransOp):
            cga = permute_cga(cga, inverse_permutation(op.order))
        elif (loaded := moved_tensor(op)) is not None and not isinstance(op, tt.AtomicOp):
            return move(op, loaded, cga)
        elif len(op.operands) != 1 or not (isinstance(op, ttg.ConvertLayoutOp) or op.has_trait(Elementwise)):
            return
        value = op.operands[0]


def _reduction_cga(op: tt.ReduceOp) -> CGA:
    if len(dims_of(op.operands[0].type)) > 2:
        return unsplit_cga(op)
    counts = [1 if dim == op.axis else threads_of(op).ctas for dim in range(2)]
    return split_cga(counts, counts, (1, 0))


@dataclass(frozen=True)
class AssignCGALayouts(Pass):
    """Shares each dot and reduction out among the CTAs, and lets the loads of a dot's operands follow."""

    name = "triton-nvidia-gpu-assign-cga-layouts"

    def run(self, module: ModuleOp) -> None:
        for op in find_all(module, (tt.DotOp, tt.ReduceOp)) if ctas_of(module) > 1 else ():
            if isinstance(op, tt.DotOp) and is_blocked(op.d):
                move_dot(op, dot_cga(op))
                for operand in (op.a, op.b):
                    _move_feeding_load(operand, distributed_encoding(operand.type).cga)
            elif isinstance(op, tt.ReduceOp) and is_blocked(op.operands[0]) and dims_of(op.results[0].type):
                move(op, op.operands[0], _reduction_cga(op))

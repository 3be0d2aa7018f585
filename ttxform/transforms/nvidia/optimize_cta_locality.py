"""--triton-nvidia-gpu-optimize-cta-locality"""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.induction import pure_inputs
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import distributed_encoding
from ttxform.dialects.threads import ctas_of
from ttxform.ir.traits import Elementwise, producer_with
from ttxform.ir.types import dims_of
from ttxform.ir.values import producer
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass
from ttxform.transforms.nvidia.clusters.tilings import move, moved_tensor


def _follow_from_scalars(values: list[SSAValue]) -> bool:
    """Whether each CTA can compute its own part of these tensors, in any layout."""

    def tensor_inputs(value: SSAValue) -> list[SSAValue]:
        return [operand for operand in pure_inputs(value) or () if dims_of(operand.type)]

    return all(pure_inputs(part) is not None for part in reachable(values, tensor_inputs))


def _last_conversion(data: SSAValue) -> ttg.ConvertLayoutOp | None:
    """The nearest that moves data, with only elementwise ops between."""

    def inputs(value: SSAValue) -> list[SSAValue]:
        return list(op.operands) if (op := producer_with(value, Elementwise)) else []

    found = (producer(part, ttg.ConvertLayoutOp) for part in reachable([data], inputs))
    return next((op for op in found if op and not _follow_from_scalars([op.src])), None)


def _store_where_computed(store: Operation, data: SSAValue) -> None:
    others = [x for x in store.operands if x is not data and dims_of(x.type)]
    conversion, tensor = _last_conversion(data), moved_tensor(store)
    if conversion and tensor is not None and _follow_from_scalars(others):
        move(store, tensor, distributed_encoding(conversion.src.type).cga)


@dataclass(frozen=True)
class OptimizeCTALocality(Pass):
    """Lets each CTA store the part that it has computed, instead of passing it to another."""

    name = "triton-nvidia-gpu-optimize-cta-locality"

    def run(self, module: ModuleOp) -> None:
        for op in find_all(module, (tt.StoreOp, tt.DescriptorStoreOp)) if ctas_of(module) > 1 else ():
            _store_where_computed(op, op.value if isinstance(op, tt.StoreOp) else op.data)

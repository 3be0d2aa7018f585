"""The layouts that the accesses of TTIR will get, and the note of those that they had before `-O`."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.ir import Attribute, Operation

from ttxform.analysis.axis import AxisAnalysis, Mode, pointee_bits
from ttxform.analysis.pipelining import LEAST_COPY_BITS, may_be_pipelined
from ttxform.cost.coalescing import Coalesced, coalesce
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import IntArray
from ttxform.ir.types import dims_of
from ttxform.ir.walk import enclosing, find_all
from ttxform.targets import parse_target
from ttxform.transforms.base import Pass

NOTED_LAYOUT = "ttx.layout"
"""On an access: its `Prediction.fingerprint` before `-O`. On the module: the accesses were noted."""


@dataclass(frozen=True)
class PredictingPass(Pass):
    target: str = "cuda:90"
    num_warps: int = 4
    num_ctas: int = 1

    @property
    def threads(self) -> int:
        return max(1, self.num_warps * self.num_ctas) * parse_target(self.target).warp_size


class Prediction:
    """The layouts that coalescing will give the accesses through tensors of pointers."""

    def __init__(self, module: ModuleOp, settings: PredictingPass, mode: Mode) -> None:
        accesses = [op for op in find_all(module, tt.PointerAccessOp) if dims_of(op.ptr.type)]
        self._axes, threads = AxisAnalysis(module, mode), settings.threads
        chosen = coalesce(accesses, self._axes, parse_target(settings.target))
        self.layouts: dict[Operation, Coalesced] = {op: x.within(threads) for op, x in chosen.items()}
        self._pipelined = {loop for loop in find_all(module, scf.ForOp) if may_be_pipelined(loop)}

    def fingerprint(self, access: Operation) -> Attribute:
        """What decides which thread accesses an element, and whether the pipeliner may move the access."""
        dims, order, width = self.layouts[access]
        early = (
            isinstance(access, tt.LoadOp)
            and enclosing(access, scf.ForOp) in self._pipelined
            and self._axes.vector_width(access.ptr, access.mask) * pointee_bits(access.ptr.type)
            >= LEAST_COPY_BITS
        )
        return IntArray((*dims, *order, width, int(early)))

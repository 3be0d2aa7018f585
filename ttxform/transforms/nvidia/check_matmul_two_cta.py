"""All `tcgen05` instructions of a kernel must agree on whether CTAs work in pairs."""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import bool_attr
from ttxform.ir.diagnostics import error_at
from ttxform.ir.traits import TensorMemoryDot
from ttxform.ir.walk import nested_ops
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class CheckMatmulTwoCTA(Pass):
    """Checks that all tcgen05 dots agree on two_ctas, and records the answer on the module."""

    name = "triton-nvidia-check-matmul-two-cta"

    def run(self, module: ModuleOp) -> None:
        dots = [op for op in nested_ops(module) if op.has_trait(TensorMemoryDot)]
        paired = ["two_ctas" in dot.properties for dot in dots]
        for dot, in_pairs in zip(dots, paired):
            if in_pairs != paired[0]:
                raise error_at(
                    dot, "this dot and the first differ in two_ctas, which a kernel sets for all or none"
                )
        if dots or "ttng.two-ctas" not in module.attributes:
            module.attributes["ttng.two-ctas"] = bool_attr(any(paired))

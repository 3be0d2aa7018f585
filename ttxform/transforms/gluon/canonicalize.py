"""--gluon-canonicalize"""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.rewrite.canonical import KEEPING_LAYOUTS, canonicalize
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class GluonCanonicalize(Pass):
    """Canonicalizes, but leaves the layout conversions where a Gluon kernel's author put them."""

    name = "gluon-canonicalize"

    def run(self, module: ModuleOp) -> None:
        canonicalize(module, rules=KEEPING_LAYOUTS)

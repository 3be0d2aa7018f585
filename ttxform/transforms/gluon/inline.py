"""--gluon-inline"""

from dataclasses import dataclass
from functools import partial

from ttxform.dialects.builtin import ModuleOp
from ttxform.rewrite.canonical import CONTROL_FLOW, canonicalize
from ttxform.rewrite.inliner import Inliner
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class GluonInline(Pass):
    """Inlines calls, and simplifies only control flow: most patterns need the layouts that are still open."""

    name = "gluon-inline"

    def run(self, module: ModuleOp) -> None:
        Inliner(module, partial(canonicalize, rules=CONTROL_FLOW)).run()

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.rewrite.cse import eliminate_common_subexpressions
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class CSE(Pass):
    """Merges ops that compute the same value."""

    name = "cse"

    def run(self, module: ModuleOp) -> None:
        eliminate_common_subexpressions(module)

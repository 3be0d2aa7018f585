"""`--tritongpu-coalesce`. The work is done in `coalescing.py`."""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.transforms.base import Pass
from ttxform.transforms.ttgir.coalescing import coalesce_accesses


@dataclass(frozen=True)
class Coalesce(Pass):
    """Chooses the layouts of loads, stores and atomics from the contiguity of their addresses."""

    name = "tritongpu-coalesce"

    def run(self, module: ModuleOp) -> None:
        coalesce_accesses(module)

"""`--tritongpu-remove-layout-conversions`. The work is done in `transforms/layouts`."""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.transforms.base import Pass
from ttxform.transforms.layouts.optimize import functions_with_conversions, optimize_layouts


@dataclass(frozen=True)
class RemoveLayoutConversions(Pass):
    """Chooses the layouts of a whole function at once, for the least conversion and rematerialization."""

    name = "tritongpu-remove-layout-conversions"

    disable_remat_splitting: bool = False
    print_problem: bool = False

    def run(self, module: ModuleOp) -> None:
        for function in functions_with_conversions(module):
            optimize_layouts(
                function, copies=not self.disable_remat_splitting, print_problem=self.print_problem
            )

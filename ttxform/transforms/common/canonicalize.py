"""--canonicalize"""

from dataclasses import dataclass
from typing import cast, get_args

from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.rewrite.canonical import canonicalize
from ttxform.rewrite.driver import MAX_SWEEPS, RegionSimplification
from ttxform.transforms.base import Pass

_UNLIMITED_SWEEPS = 1000


@dataclass(frozen=True)
class Canonicalize(Pass):
    """Folds constants, erases dead code, and brings ops and control flow into their simplest form."""

    name = "canonicalize"
    top_down: bool = True
    region_simplify: str = "normal"
    max_iterations: int = MAX_SWEEPS
    max_num_rewrites: int = -1
    test_convergence: bool = False
    cse_between_iterations: bool = False

    def run(self, module: ModuleOp) -> None:
        if self.region_simplify not in (levels := get_args(RegionSimplification)):
            raise TtxformError(
                f"'region-simplify' is one of {', '.join(levels)}, not {self.region_simplify!r}"
            )
        if self.max_num_rewrites != -1 or self.cse_between_iterations:
            raise TtxformError("'max-num-rewrites' and 'cse-between-iterations' take only their defaults")
        regions = cast(RegionSimplification, self.region_simplify)
        sweeps = self.max_iterations if self.max_iterations >= 0 else _UNLIMITED_SWEEPS
        canonicalize(module, top_down=self.top_down, regions=regions, max_sweeps=sweeps)
        if self.test_convergence and canonicalize(
            module, top_down=self.top_down, regions=regions, max_sweeps=1
        ):
            raise TtxformError(f"canonicalization does not converge with max-iterations={sweeps}")

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.releases import Release
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class FitLayouts(Pass):
    """Adds the register-only conversions that the release being written needs around views."""

    name = "ttx-fit-layouts"

    def run(self, module: ModuleOp) -> None:
        self.fit(module, module.release)

    @staticmethod
    def fit(module: ModuleOp, release: Release) -> None:
        if "ttg.num-warps" in module.attributes and not release.has_relaxed_layout_rules:
            from ttxform.rewrite.older_layouts import fit_layouts

            fit_layouts(module)

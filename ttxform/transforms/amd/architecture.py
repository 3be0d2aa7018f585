"""The `gfx-arch` option that several of AMD's passes take."""

from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of
from ttxform.errors import TtxformError
from ttxform.targets import Target, parse_target


def amd_target(module: ModuleOp, gfx_arch: str, pass_name: str) -> Target:
    """The target that the option names, or else the module's own."""
    target = parse_target(f"hip:{gfx_arch}") if gfx_arch else target_of(module)
    if target is None or not target.is_amd:
        raise TtxformError(f"the pass '{pass_name}' needs an option such as gfx-arch=gfx942")
    return target

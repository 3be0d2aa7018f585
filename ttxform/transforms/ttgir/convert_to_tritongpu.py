"""TTIR to TTGIR. The encodings come from `default_layouts.py`."""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import NUM_CTAS, NUM_WARPS, TARGET, THREADS_PER_WARP, Threads
from ttxform.errors import TtxformError
from ttxform.ir.constants import int_attr, string_attr
from ttxform.linear import is_power_of_two
from ttxform.targets import parse_target
from ttxform.transforms.base import Pass
from ttxform.transforms.ttgir.default_layouts import assign_default_layouts


@dataclass(frozen=True)
class ConvertTritonToTritonGPU(Pass):
    """Gives every tensor a default layout, and the module its target and warp count."""

    name = "convert-triton-to-tritongpu"

    target: str = ""
    num_warps: int = 4
    threads_per_warp: int = 32
    num_ctas: int = 1
    enable_source_remat: bool = False
    """Accepted for Triton's sake. Every user gets the default encoding here, so it changes nothing."""

    def run(self, module: ModuleOp) -> None:
        if not self.target:
            raise TtxformError(f"{self.name} needs a target, as in --{self.name}=target=cuda:90")
        parse_target(self.target)
        threads = Threads(self.num_warps, self.threads_per_warp, self.num_ctas)
        for name, count in zip((NUM_WARPS, THREADS_PER_WARP, NUM_CTAS), threads):
            if not is_power_of_two(count) or count > 1024:
                raise TtxformError(
                    f"{name.removeprefix('ttg.')} must be a power of two up to 1024, not {count}"
                )
            module.attributes[name] = int_attr(count)
        module.attributes[TARGET] = string_attr(self.target)

        assign_default_layouts(module, threads)

"""What a standard pipeline depends on."""

from dataclasses import dataclass

from ttxform.errors import TtxformError
from ttxform.releases import NEWEST, Release
from ttxform.targets import Target


@dataclass(frozen=True)
class Config:
    """Fields keep the names of Triton's compile options and knobs. None means the target's default."""

    target: Target
    num_warps: int = 4
    num_stages: int | None = None
    num_ctas: int = 1
    optimize: bool = False
    any_warps: bool = False
    """Whoever launches the kernel takes the number of warps from it, so `-O` may change that."""
    release: Release = NEWEST
    """Of the Triton that runs the passes that are not native, and lowers the result."""
    launch_cooperative_grid: bool = False
    gluon: bool = False
    """The input has its layouts already."""
    written_for_warps: int | None = None
    """With `optimize`: `num_warps` before tuning changed it. Accesses keep the order that it gave them."""
    argument_values: tuple[tuple[int, int], ...] = ()
    """With `optimize`: numbers of arguments, and the values for which the kernel gets a copy."""
    # NVIDIA
    maxnreg: int | None = None
    clc: bool = False
    # AMD
    matrix_instr_nonkdim: int = 0
    kpack: int = 1
    schedule_hint: str = "none"
    sched_strategy: str | None = None
    force_buffer_ops: bool = False
    use_buffer_ops: bool = True
    use_buffer_atomics: bool = True
    buffer_ops_analyze_small_tensor_range: bool = False
    use_async_copy: bool | None = None
    use_block_pingpong: bool | None = None
    use_in_thread_transpose: bool | None = None

    def __post_init__(self) -> None:
        for name, count in (("num-warps", self.num_warps), ("num-ctas", self.num_ctas)):
            if not 0 < count <= 64 or count.bit_count() != 1:
                raise TtxformError(f"{name} is a power of two up to 64, not {count}")
        if (self.sched_strategy or self.force_buffer_ops) and not self.target.is_amd:
            raise TtxformError(
                f"--schedule-hint and --force-buffer-ops are for AMD targets, not {self.target}"
            )
        if not 0 <= self.stages <= 64:
            raise TtxformError(f"num-stages is from 0 to 64, not {self.stages}")

    @property
    def stages(self) -> int:
        return (2 if self.target.is_amd else 3) if self.num_stages is None else self.num_stages

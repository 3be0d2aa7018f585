"""What a program needs of a multiprocessor: whether it can launch at all, and how many run at once."""

from functools import cached_property

from ttxform.cost.registers import least_registers, peak_registers, register_limit
from ttxform.cost.shared_memory import SharedMemory
from ttxform.cost.tensor_memory import tensor_memory_columns
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import Threads, target_of, threads_of
from ttxform.ir.walk import find_all
from ttxform.targets import Target


class Resources:
    """Of one kernel in final TTGIR. Each figure is computed when it is first asked for."""

    def __init__(self, kernel: tt.FuncOp, target: Target, shared_memory: SharedMemory) -> None:
        self.kernel, self.target, self._shared_memory = kernel, target, shared_memory

    @cached_property
    def shared_bytes(self) -> int:
        return self._shared_memory.bytes(self.kernel)

    @cached_property
    def tensor_memory_columns(self) -> int:
        return tensor_memory_columns(self.kernel) if self.target.tensor_memory_columns else 0

    @cached_property
    def _worker_warps(self) -> int:
        return max((op.worker_warps for op in find_all(self.kernel, ttg.WarpSpecializeOp)), default=0)

    @cached_property
    def warps(self) -> int:
        """The program's warps, with those that warp specialization adds."""
        threads: Threads = threads_of(self.kernel).inside(self.kernel, self.kernel.regions[0])
        return max(1, threads.warps) + self._worker_warps

    @property
    def register_limit(self) -> int:
        return register_limit(self.kernel, self.target, self.warps)

    @cached_property
    def registers(self) -> int:
        """An estimate for each thread. Specialized warps start with all there are, and trade them."""
        wanted = max(peak_registers(self.kernel), least_registers(self.kernel))
        return self.register_limit if self._worker_warps else min(wanted, self.register_limit)

    @property
    def programs_per_multiprocessor(self) -> int:
        """The occupancy. It rests on the estimate of the registers."""
        return 0 if self.excess() else min(self.occupancy_limits().values())

    def occupancy_limits(self) -> dict[str, int]:
        """The programs on a multiprocessor that each of its resources allows."""
        core, columns = self.target.multiprocessor, self.tensor_memory_columns
        warp_registers = -(-self.registers // core.register_unit) * core.register_unit * self.target.warp_size
        limits = {
            "program slots": core.programs,
            "warp slots": core.warps // self.warps,
            "registers": core.registers // core.schedulers // warp_registers * core.schedulers // self.warps,
        }
        if shared := self.shared_bytes + core.reserved_shared_bytes:
            limits["shared memory"] = (self.target.shared_memory_bytes + core.reserved_shared_bytes) // shared
        return limits | ({"tensor memory": self.target.tensor_memory_columns // columns} if columns else {})

    def excess(self) -> str | None:
        """Why the kernel cannot be built or launched, if it needs more of something than there is."""
        target = self.target
        needs = [
            (self.shared_bytes, target.shared_memory_bytes, "bytes of shared memory"),
            (self.tensor_memory_columns, target.tensor_memory_columns, "columns of tensor memory"),
        ]
        if not self._worker_warps:
            needs.append((least_registers(self.kernel), self.register_limit, "registers a thread"))
        return next(
            (
                f"'{self.kernel.sym_name}' needs {needed:,} {unit}, but may have {limit:,} on {target}"
                for needed, limit, unit in needs
                if needed > limit
            ),
            None,
        )


def kernel_resources(module: ModuleOp, target: Target | None = None) -> list[Resources]:
    """For each kernel, as `module.release` would lower it. Empty without an NVIDIA or AMD target."""
    if (target := target_of(module) or target) is None or target.is_intel:
        return []
    shared_memory = SharedMemory(module, target, module.release)
    return [
        Resources(kernel, target, shared_memory)
        for kernel in tt.defined_functions(module)
        if kernel.is_public
    ]


def excess(module: ModuleOp) -> str | None:
    """Why a kernel of this final TTGIR does not fit its target; None if all do."""
    return next(filter(None, (resources.excess() for resources in kernel_resources(module))), None)

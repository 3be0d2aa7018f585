"""One build of a kernel: what it takes of a multiprocessor, and where its time goes."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from ttxform.bridge.lowering import lower_with_usage
from ttxform.bridge.usage import Usage
from ttxform.bridge.wheel import installed_release, why_no_triton
from ttxform.cost.registers import peak_registers
from ttxform.cost.resources import Resources, kernel_resources
from ttxform.cost.timing import Timing
from ttxform.cost.workload import Workload
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.ir.clone import clone
from ttxform.linear import LayoutError
from ttxform.targets import Target
from ttxform.transforms.pipelining.remarks import Remark


def copy_of(module: ModuleOp) -> ModuleOp:
    copy = clone(module)
    copy.release, copy.source = module.release, module.source
    return copy


class Profile:
    """Of final TTGIR. `stages` is the `num_stages` that it was built with, if it was built here."""

    def __init__(
        self,
        module: ModuleOp,
        target: Target | None,
        workload: Workload = Workload(),
        stages: int | None = None,
        remarks: Iterable[Remark] = (),
    ) -> None:
        self.module, self.target, self.workload, self.stages = module, target, workload, stages
        self.remarks = list(remarks)
        self.usage: Usage | None = None
        self._was_lowered = False
        self.why_estimated = "the kernel was not lowered"
        self.resources: list[Resources] = []
        """Empty for a target or a layout that Triton does not lower."""
        with suppress(LayoutError):
            found = kernel_resources(module, target)
            # Asking shows whether the layouts are known.
            list(map(Resources.excess, found))
            self.resources = found

    def measure(self) -> None:
        """Has Triton lower the kernel, if it can, so that the figures are no estimates."""
        if self._was_lowered:
            return
        self._was_lowered = True
        if installed_release() is None:
            self.why_estimated = why_no_triton()
        elif len(self.resources) != 1 or self.target is None:
            self.why_estimated = "Triton compiles one kernel at a time"
        else:
            try:
                self.take(lower_with_usage(copy_of(self.module), self.target)[1])
            except TtxformError as failure:
                self.why_estimated = failure.message

    def take(self, usage: Usage | None) -> None:
        for resources in self.resources:
            if usage and resources.kernel.sym_name == usage.kernel:
                self.usage = usage
                resources.registers, resources.shared_bytes = usage.registers, usage.shared_bytes
        vars(self).pop("timing", None)

    def spilled_bytes(self, resources: Resources) -> int:
        if self.usage:
            return self.usage.spilled_bytes
        return 4 * max(peak_registers(resources.kernel) - resources.register_limit, 0)

    @property
    def as_given(self) -> bool:
        """Whether the input had its layouts, which may then be the author's."""
        return self.stages is None

    @property
    def fits(self) -> bool:
        return not any(resources.excess() for resources in self.resources)

    @cached_property
    def timing(self) -> Timing:
        resident = min((resources.programs_per_multiprocessor for resources in self.resources), default=1)
        # What is stored is loaded again.
        spilled = 2 * sum(map(self.spilled_bytes, self.resources))
        return Timing(self.module, self.target, resident, spilled, self.workload)

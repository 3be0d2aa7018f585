"""`--verify`: runs Triton's build and ours on copies of a kernel's first launches, and compares them."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from ttxform.bridge.builds import Binary, build_text
from ttxform.bridge.launches import LiveKernel
from ttxform.bridge.process import TritonFailure
from ttxform.devices.device import LaunchFailed, ShortOfMemory
from ttxform.devices.trial import Error, Trial, why_not_on_copies
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import Position, Source, TtxformError
from ttxform.interp.arrays import find_kernel
from ttxform.interp.compare import working_precision
from ttxform.ir.diagnostics import source_position
from ttxform.ir.traits import Dot
from ttxform.ir.walk import nested_ops
from ttxform.jit.blame import blame
from ttxform.jit.recipe import Recipe
from ttxform.jit.report import OUTCOME, Outcome, Reporter, Verdict, reason_of
from ttxform.syntax.parse import parse_module

if TYPE_CHECKING:
    from ttxform.jit.watching import LiveLaunch

FIRST_LAUNCHES, MOST_GRIDS = 2, 6
"""After the first launches of a kernel, the first with each new grid is verified, up to so many grids."""
_RERUNS = 3
_LEAVE_OUT = "CUDA cannot go on after that; `--record` with `opt --check-each` can name the pass"


class _NotVerified(TtxformError):
    pass


class _DeviceLost(TtxformError):
    pass


@dataclass
class _Subject:
    """A kernel under watch."""

    kernel: LiveKernel
    launches: int = 0
    grids: set[tuple[int, ...]] = field(default_factory=set)
    is_settled: bool = False
    """No further launch of it is compared."""
    differs: bool = False

    @cached_property
    def source(self) -> ModuleOp:
        return parse_module(Source(f"<{self.kernel.name}>", self.kernel.stages[self.kernel.first_stage]))

    @cached_property
    def tritons(self) -> Binary:
        return self.build(self.kernel.options["num_warps"])

    @cached_property
    def regrouped(self) -> Binary | None:
        """Triton's build for other warps, if that sums floats in another order."""
        if not any(isinstance(op, tt.CombiningOp) or op.has_trait(Dot) for op in nested_ops(self.source)):
            return None
        warps = self.kernel.options["num_warps"]
        try:
            binary = self.build(2 * warps if warps < 8 else warps // 2)
        except TritonFailure:
            return None
        return binary if binary["shared"] <= self.kernel.target.shared_memory_bytes else None

    def build(self, warps: int) -> Binary:
        kernel = self.kernel
        return build_text(
            kernel.stages[kernel.first_stage], "ttir", kernel.target, kernel.options | {"num_warps": warps}
        )

    def wants(self, launch: LiveLaunch) -> bool:
        if self.is_settled:
            return False
        if launch.grid not in self.grids and len(self.grids) < MOST_GRIDS:
            return True
        return self.launches < FIRST_LAUNCHES and not launch.is_benchmark


class Verifier:
    def __init__(self, recipe: Recipe, reporter: Reporter) -> None:
        self._recipe, self._reporter = recipe, reporter
        self._subjects: dict[str, _Subject] = {}
        self._findings: dict[tuple[str, Position | None], str] = {}
        self._lock = threading.Lock()

    def replacement(self, launch: LiveLaunch) -> Binary | None:
        """Triton's build, if ours is known to differ from it by now."""
        kernel = launch.kernel
        if kernel.metadata.get(OUTCOME) != Outcome.HANDLED:
            return None
        subject = self._subjects.get(kernel.hash) or self._subjects.setdefault(kernel.hash, _Subject(kernel))
        if subject.wants(launch):
            with self._lock:
                # Another thread may have settled it meanwhile.
                if subject.wants(launch) and (found := self._verify(subject, launch)):
                    self._reporter.verified(kernel, *found)
        return subject.tritons if subject.differs else None

    def _verify(self, subject: _Subject, launch: LiveLaunch) -> tuple[Verdict, str] | None:
        try:
            if launch.device.is_capturing():
                # An earlier launch may have been outside the graph, and a later one may be.
                return (
                    None if subject.grids else (Verdict.NOT_VERIFIED, "it was launched under graph capture")
                )
            subject.launches += not launch.is_benchmark
            subject.grids.add(launch.grid)
            return self._compare(subject, launch)
        except _DeviceLost:
            raise
        except ShortOfMemory:
            return Verdict.NOT_VERIFIED, "there is no memory for copies of its buffers"
        except Exception as failure:
            # Whatever went wrong on the copies, the program goes on.
            subject.is_settled = True
            return Verdict.NOT_VERIFIED, reason_of(failure)

    def _compare(self, subject: _Subject, launch: LiveLaunch) -> tuple[Verdict, str]:
        kernel = subject.kernel
        if kernel.first_stage == "ttgir":
            raise _NotVerified("it has no IR from before the passes")
        if obstacle := why_not_on_copies(subject.source):
            raise _NotVerified(obstacle)
        if subject.tritons["shared"] > kernel.target.shared_memory_bytes:
            raise _NotVerified("Triton's build of it does not fit the GPU")
        call = launch.call
        with Trial(
            launch.device, call.launch, call.types, working_precision(subject.source), call.addresses
        ) as trial:
            trial.expect(theirs := trial.load(subject.tritons))
            errors = self._errors(trial, kernel)
            for _ in range(_RERUNS):
                if trial.difference(errors):
                    trial.calibrate(theirs)
            if trial.difference(errors) and subject.regrouped:
                trial.calibrate(trial.load(subject.regrouped))
            if difference := trial.difference(errors):
                subject.differs = subject.is_settled = True
                return Verdict.DIFFERS, self._finding(subject, launch, trial, difference)
            if unsteady := [name for name in trial.unsteady() if name in errors]:
                names = ", ".join(f"'{name}'" for name in unsteady)
                raise _NotVerified(
                    f"Triton's own builds of it differ from each other in {names}; no other buffer differs"
                )
        return Verdict.ROUNDING if errors else Verdict.SAME_BITS, ""

    def _finding(self, subject: _Subject, launch: LiveLaunch, trial: Trial, difference: str) -> str:
        """One for each Python function: an autotuner's other configs mostly differ for the same reason."""
        function = subject.kernel.name, source_position(find_kernel(subject.source))
        if function not in self._findings:
            try:
                notes = blame(self._recipe, launch, trial)
            except Exception as failure:
                notes = [f"note: the search for the pass failed: {reason_of(failure)}"]
            self._findings[function] = "\n".join([difference, *notes])
        return self._findings[function]

    def _errors(self, trial: Trial, kernel: LiveKernel) -> dict[str, Error]:
        loaded = trial.load(kernel.binary)
        try:
            return trial.errors(loaded)
        except LaunchFailed as failure:
            if not trial.survives():
                message = f"ttxform's build of the kernel '{kernel.name}' faults where Triton's does not"
                raise _DeviceLost(f"{message}: {failure.message}", notes=[_LEAVE_OUT]) from None
            return {"": Error(inf, f"it faults: {failure.message}")}

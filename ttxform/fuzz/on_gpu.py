"""One case on a GPU, built by Triton alone and through ttxform. If they differ, the interpreter decides."""

import numpy as np

from ttxform.bridge.builds import Binary
from ttxform.bridge.process import TritonFailure
from ttxform.devices.device import LaunchFailed
from ttxform.errors import TtxformError
from ttxform.fuzz.builds import build, misfit, source_of, transform
from ttxform.fuzz.cases import Case
from ttxform.fuzz.device import Arena, Runner
from ttxform.fuzz.parameters import Program
from ttxform.fuzz.trial import judge
from ttxform.fuzz.verdicts import AGREEMENT, Ruling, Verdict
from ttxform.interp import Fault, Stop
from ttxform.interp.arrays import find_kernel
from ttxform.interp.execute import execute
from ttxform.interp.launch_file import parse_launch
from ttxform.interp.machine import Options
from ttxform.interp.numbers import F64, UNSIGNED, Value, is_float
from ttxform.interp.races.watch import Scope
from ttxform.syntax.parse import parse_module

_REPEATED_BYTES, _MOST_REPEATS = 1 << 25, 6
"""A launch is repeated, to hit races, until this much has been read back."""


def judge_on_gpu(case: Case, device: Runner) -> Ruling:
    try:
        theirs = build(source_of(case), case)
    except TritonFailure as failure:
        return Ruling(Verdict.TRITON_REFUSES, str(failure))
    if reason := misfit(theirs, case):
        return Ruling(Verdict.TRITON_REFUSES, reason)
    try:
        ours = build(transform(source_of(case), case), case)
    except (TtxformError, TritonFailure) as failure:
        return Ruling(Verdict.FAILED, f"only Triton's build compiles: {failure}")
    if reason := misfit(ours, case):
        return Ruling(Verdict.FAILED, f"only Triton's build fits: {reason}")
    worst = AGREEMENT
    for number in range(len(case.kernel.launches)):
        ruling = _Comparison(case, number, device).ruling(theirs, ours)._replace(launch=number)
        if ruling.verdict is Verdict.FAILED:
            return ruling
        worst = ruling if worst.verdict is Verdict.AGREES else worst
    return worst


def _unequal(a: Value, b: Value) -> Value:
    """The indices. The sign of a zero and the bits of a NaN may depend on the order of a reduction."""
    bits = UNSIGNED[a.itemsize]
    [at] = (a.view(bits) != b.view(bits)).nonzero()
    if not is_float(a.dtype):
        return at
    x, y = a[at].astype(F64), b[at].astype(F64)
    return at[(x != y) & ~(np.isnan(x) & np.isnan(y))]


class _Comparison:
    """Of the two builds on one launch."""

    def __init__(self, case: Case, number: int, device: Runner) -> None:
        self.case, self.number, self.device = case, number, device
        self.arena = Arena(parse_launch(case.kernel.launches[number]))
        self.programs: list[Program] = self.arena.launch.sampled_programs(2)  # pyright: ignore
        """Those that the interpreter runs."""
        self.disputed: dict[str, list[int]] = {}
        """Some of the elements about which two runs differ. Their owners are among `programs`."""

    def _run(self, binary: Binary) -> list[Value] | LaunchFailed:
        repeats = min(max(_REPEATED_BYTES // len(self.arena.initial), 2), _MOST_REPEATS)
        try:
            return self.device.run(binary, self.arena, repeats if self.number == 0 else 1)
        except LaunchFailed as failure:
            return failure

    def _difference(self, a: Value, b: Value) -> str | None:
        if np.array_equal(a.view(np.uint64), b.view(np.uint64)):
            return None
        first, outside = None, a != b
        for name in self.arena.starts:
            x, y = self.arena.elements(a, name), self.arena.elements(b, name)
            outside[self.arena.starts[name] :][: x.nbytes] = False
            if len(at := _unequal(x, y)):
                first = (
                    first or f"{name}[{at[0]}] is {x[at[0]]!s} and {y[at[0]]!s}; {len(at):,} elements differ"
                )
                chosen = at[[0, len(at) // 2, -1]].tolist()
                self.disputed.setdefault(name, []).extend(chosen)
                if owner := self.case.kernel.owners.get(name):
                    owners = [owner(self.number, element) for element in chosen]
                    grid = self.arena.launch.grid
                    self.programs += [p for p in owners if all(0 <= x < n for x, n in zip(p, grid))]
        return first or ("bytes between the buffers differ" if outside.any() else None)

    def _mistakes(self, *sides: list[Value]) -> list[str | None]:
        """For each side, where one of its runs departs from the interpreter's, if it does."""
        programs, arena = list(dict.fromkeys(self.programs)), self.arena
        memory = execute(find_kernel(source_of(self.case)), arena.launch, Options(), programs).memory
        expected: list[tuple[str, Value, Value]] = []
        for name, buffer in memory.named.items():
            at = np.append(buffer.written_indices(buffer.spec.dtype), self.disputed.get(name, [])).astype(int)
            expected += [(name, at, buffer.elements(at, buffer.spec.dtype))] if len(at) else []

        def mistake(runs: list[Value]) -> str | None:
            for run in runs:
                for name, at, right in expected:
                    if len(wrong := _unequal(got := arena.elements(run, name)[at], right)):
                        return f"{name}[{at[wrong[0]]}] is {got[wrong[0]]!s}, not {right[wrong[0]]!s}"
            return None

        return list(map(mistake, sides))

    def _defect(self, binary: Binary) -> Ruling | None:
        """What the interpreter finds in Triton's build: a race, or an access that is too wide."""
        module, programs = parse_module(binary["ttgir"]), dict.fromkeys(self.programs)
        module.release = self.case.release
        try:
            races = execute(
                find_kernel(module), self.arena.launch, Options(races=Scope.WARPS), programs
            ).races
        except Fault as fault:
            return Ruling(Verdict.TRITON_WRONG, fault.message)
        except Stop:
            return None
        return Ruling(Verdict.RACY, races[0].as_error().message) if races else None

    def ruling(self, their_binary: Binary, our_binary: Binary) -> Ruling:
        theirs, ours = self._run(their_binary), self._run(our_binary)
        if isinstance(ours, LaunchFailed):
            if isinstance(theirs, LaunchFailed):
                self._mistakes()
                return Ruling(Verdict.BOTH_WRONG, f"Triton's build: {theirs.message}; ours: {ours.message}")
            return Ruling(Verdict.FAILED, f"only Triton's build runs: {ours.message}")
        first, *others = ours if isinstance(theirs, LaunchFailed) else [*theirs, *ours]
        difference = next(filter(None, [self._difference(first, other) for other in others]), None)
        if isinstance(theirs, LaunchFailed):
            if mistake := self._mistakes(ours)[0]:
                verdict = Verdict.BOTH_WRONG if self.case.kernel.strains_rules else Verdict.FAILED
                return Ruling(verdict, f"{mistake}; Triton's build: {theirs.message}")
            return self._defect(their_binary) or Ruling(Verdict.UNEXPLAINED, theirs.message)
        their_mistake, our_mistake = self._mistakes(theirs, ours)
        if not difference and not our_mistake:
            return AGREEMENT
        varies = len(theirs) > 1 and self._difference(*theirs)
        defect = Ruling(Verdict.RACY, varies) if varies else self._defect(their_binary)
        if their_mistake and not our_mistake:
            return defect or Ruling(Verdict.UNEXPLAINED, their_mistake)
        if defect and defect.verdict is Verdict.RACY:
            # That excuses us only if the interpreter has nothing against our build.
            interpreted = judge(self.case)
            return interpreted if interpreted.verdict is Verdict.FAILED else defect
        if not difference or (their_mistake and self.case.kernel.strains_rules):
            return Ruling(Verdict.BOTH_WRONG, f"{our_mistake}")
        return Ruling(Verdict.FAILED, f"{our_mistake or difference}; Triton's {their_mistake or 'is right'}")

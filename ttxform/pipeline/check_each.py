"""Interprets the module after each pass, to name the first that changes its result."""

import warnings

from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError, TtxformWarning, format_diagnostic
from ttxform.interp import Baseline, Finding, Verdict
from ttxform.interp.launch import Launch
from ttxform.interp.precedents import Reference
from ttxform.pipeline.runner import Observer
from ttxform.pipeline.steps import Step
from ttxform.syntax.writer import write_module


class ResultChanged(TtxformError):
    pass


def _changed(culprit: str, finding: Finding) -> ResultChanged:
    return ResultChanged(f"{culprit} changed the result: {finding.reason}", finding.position, finding.notes)


class CheckEach(Observer):
    """Where the interpreter cannot tell, this warns; if `strict`, that is an error too.

    A race counts only if it is still there at the end, as later passes may yet add what orders it.
    """

    def __init__(
        self, launch: Launch | None = None, strict: bool = False, reference: Reference | None = None
    ) -> None:
        self.launch, self.strict, self.reference = launch, strict, reference

    def start(self, module: ModuleOp) -> None:
        self._baseline = Baseline(module, self.launch)
        self._text = write_module(module, locations=False)
        self._unchecked: list[str] = []
        self._doubts: list[str] = []
        self._race: tuple[str, Finding] | None = None
        for obstacle in self._baseline.obstacles:
            self._doubt("the passes keep", obstacle)

    def after_pass(self, step: Step, module: ModuleOp) -> None:
        previous, self._text = self._text, write_module(module, locations=False)
        if self._text == previous:
            return
        finding = self._baseline.compare(module, self.reference)
        culprit = f"the pass '{step.name}'"
        if self._unchecked:
            culprit += f", or one that could not be checked ({', '.join(self._unchecked)}),"
        if finding.is_race:
            self._race, self._unchecked = (self._race[0] if self._race else culprit, finding), []
        elif finding.verdict is Verdict.DIFFERENT:
            raise _changed(culprit, finding)
        elif finding.verdict is Verdict.SAME or finding in self._baseline.obstacles:
            self._race, self._unchecked = None, []
        else:
            self._unchecked.append(step.name)
            self._doubt(f"the pass '{step.name}' keeps", finding)

    def finish(self, module: ModuleOp) -> None:
        if self._race is not None:
            raise _changed(*self._race)

    def _doubt(self, subject: str, finding: Finding) -> None:
        message = f"cannot tell whether {subject} the result: {finding.reason}"
        if self.strict:
            raise TtxformError(message, finding.position, finding.notes)
        if finding.reason not in self._doubts:
            self._doubts.append(finding.reason)
            warnings.warn(
                format_diagnostic("warning", message, finding.position), TtxformWarning, stacklevel=2
            )

"""One case under the interpreter: the output verifies, computes the same, has no new race and compiles."""

import os
from unittest.mock import patch

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.process import TritonFailure, stop_workers
from ttxform.cost.resources import excess
from ttxform.errors import TtxformError
from ttxform.fuzz.builds import build, misfit, source_of, transform
from ttxform.fuzz.cases import Case
from ttxform.fuzz.promises import broken_promise
from ttxform.fuzz.verdicts import AGREEMENT, Ruling, Verdict
from ttxform.interp import Baseline
from ttxform.interp import Verdict as Comparison
from ttxform.interp.launch_file import parse_launch
from ttxform.pipeline.check_each import CheckEach
from ttxform.pipeline.reference import TritonBuild


def judge(case: Case, compiles: bool = False) -> Ruling:
    if case.switch is None:
        return _judge(case, compiles)
    # Triton's process takes its environment from ours when it starts.
    stop_workers()
    try:
        with patch.dict(os.environ, {case.switch: "1"}):
            ruling = _judge(case, compiles)
    finally:
        stop_workers()
    return ruling._replace(message=ruling.message and f"with {case.switch}=1: {ruling.message}")


def _judge(case: Case, compiles: bool) -> Ruling:
    module, launches = source_of(case), [parse_launch(launch) for launch in case.kernel.launches]
    # Dividends are negative in the first program, and tiles are ragged in the last.
    programs = launches[0].sampled_programs(2), launches[1].sampled_programs(2)[-1:]
    baselines = [
        Baseline(module, launch, vary=False, programs=ids) for launch, ids in zip(launches, programs)
    ]
    findings, reference = [], TritonBuild(TritonDelegate(save_reproducers=False), case.config)
    try:
        transform(module, case)
        for number, baseline in enumerate(baselines):
            findings.append(finding := baseline.compare(module, reference))
            if finding.verdict is Comparison.DIFFERENT:
                theirs = case.kernel.strains_rules and reference(source_of(case), module)
                if theirs and baseline.compare(theirs).verdict is Comparison.DIFFERENT:
                    return Ruling(Verdict.BOTH_WRONG, str(finding), number)
                culprit = _culprit(case, CheckEach(launches[number], reference=reference))
                return Ruling(Verdict.FAILED, culprit or str(finding), number)
        if reason := broken_promise(module, case):
            return Ruling(Verdict.FAILED, reason)
        if reason := misfit(build(module, case), case) if compiles else excess(module):
            raise TtxformError(reason)
    except (TtxformError, TritonFailure) as failure:
        return _unless_triton_fails_too(case, str(failure))
    if module.choices and (
        refused := [x for x in module.choices.candidates.values() if x.recorded and not x]
    ):
        return Ruling(Verdict.CANNOT_TELL, f"{refused[0].rewrite} is illegal: {refused[0].illegal}")
    if all(finding.verdict is Comparison.CANNOT_TELL for finding in findings):
        return Ruling(Verdict.CANNOT_TELL, str(findings[0]))
    return AGREEMENT


def _culprit(case: Case, check: CheckEach) -> str | None:
    try:
        transform(source_of(case), case, check)
    except TtxformError as failure:
        return str(failure)
    return None


def _unless_triton_fails_too(case: Case, message: str) -> Ruling:
    try:
        reason = misfit(build(source_of(case), case), case)
    except TritonFailure as failure:
        reason = str(failure)
    return Ruling(Verdict.TRITON_REFUSES, reason) if reason else Ruling(Verdict.FAILED, message)

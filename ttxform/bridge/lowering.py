"""Hands final TTGIR to Triton, which makes the binary. No GPU is needed."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ttxform.bridge.builds import gpu_fields
from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.process import TritonFailure, call_triton
from ttxform.bridge.usage import Usage, read_usage
from ttxform.bridge.wheel import prefer_installed_release, require_triton
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of
from ttxform.errors import TtxformError, TtxformWarning, format_diagnostic
from ttxform.ir.diagnostics import error_at
from ttxform.pipeline.build import Build, Origin
from ttxform.pipeline.config import Config
from ttxform.pipeline.gluon import gluon_steps, is_gluon_source
from ttxform.pipeline.retreat import plainer_builds
from ttxform.pipeline.runner import Runner
from ttxform.syntax.writer import write_module
from ttxform.targets import Target
from ttxform.transforms.ttx.fit_release import FitRelease


def finish_gluon(module: ModuleOp, from_front_end: bool = False) -> None:
    """Takes Gluon's front-end IR to final TTGIR, in place. Other modules stay as they are."""
    if is_gluon_source(module, from_front_end) and (target := target_of(module)):
        prefer_installed_release(module)
        Runner(gluon_steps(Config(target, release=module.release)), TritonDelegate()).run(module)


def lower_with_usage(
    module: ModuleOp, target: Target, options: Mapping[str, Any] = {}
) -> tuple[dict[str, bytes], Usage | None]:
    """The files by name (TTGIR, LLVM IR, assembly, binary, launch metadata), and what the binary takes."""
    release = require_triton("compiling")
    if not any(function.is_public for function in tt.defined_functions(module)):
        raise error_at(module, "there is no kernel to compile: the module has no public function")
    FitRelease.fit(module, release)
    text = write_module(module, release=release)
    try:
        files = call_triton("lower", text, gpu_fields(target), dict(options))
    except TritonFailure as failure:
        raise TtxformError(f"Triton {release} cannot compile this for {target}: {failure}") from None
    log = files.pop("log")
    return files, read_usage(files, log.decode())


def build_and_lower(
    module: ModuleOp, build: Build, origin: Origin, target: Target, options: Mapping[str, Any]
) -> tuple[dict[str, bytes], Usage | None]:
    """Builds `module` in place. If Triton or ptxas fails on the result, a plainer build takes its place."""
    build.run(module, origin)
    try:
        return lower_with_usage(module, target, options)
    except TtxformError as failure:
        for lost, steps in ({} if build.strict else plainer_builds(build.ran)).items():
            plainer = origin.read()
            plainer.release, plainer.choices = module.release, module.choices and module.choices.anew()
            with suppress(TtxformError):
                Build(steps, build.delegate).run(plainer)
                lowered = lower_with_usage(plainer, target, options)
                module.take_contents(plainer)
                notice = format_diagnostic("warning", f"{failure.message}; going on without {lost}", None)
                warnings.warn(notice, TtxformWarning, stacklevel=2)
                return lowered
        raise

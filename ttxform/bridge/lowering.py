"""Hands final TTGIR to Triton, which makes the binary. No GPU is needed."""

from collections.abc import Mapping
from typing import Any

from ttxform.bridge.process import TritonFailure, call_triton
from ttxform.bridge.wheel import require_triton
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.ir.diagnostics import error_at
from ttxform.syntax.writer import write_module
from ttxform.targets import Target
from ttxform.transforms.ttx.fit_release import FitRelease


def lower(module: ModuleOp, target: Target, options: Mapping[str, Any] = {}) -> dict[str, bytes]:
    """The kernel's files by name: TTGIR, LLVM IR, assembly, the binary and the launch metadata."""
    release = require_triton("compiling")
    if not any(function.is_public for function in tt.defined_functions(module)):
        raise error_at(module, "there is no kernel to compile: the module has no public function")
    FitRelease.fit(module, release)
    text = write_module(module, release=release)
    gpu = str(target.vendor), target.capability or target.arch, target.warp_size
    try:
        return call_triton("lower", text, gpu, dict(options))
    except TritonFailure as failure:
        raise TtxformError(f"Triton {release} cannot compile this for {target}: {failure}") from None

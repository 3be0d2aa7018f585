"""Hands final TTGIR to Triton, which makes the binary. No GPU is needed."""

from collections.abc import Mapping
from typing import Any

from ttxform.bridge.process import TritonFailure, call_triton
from ttxform.bridge.wheel import require_triton
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import AutoEncoding, CoalescedEncoding
from ttxform.dialects.threads import has_layouts
from ttxform.errors import Source, TtxformError
from ttxform.ir.diagnostics import error_at
from ttxform.ir.walk import nested_ops
from ttxform.syntax.writer import write_module
from ttxform.targets import Target
from ttxform.transforms.ttx.fit_release import FitRelease


def is_gluon_source(module: ModuleOp, file: str) -> bool:
    """Whether it is Gluon's front-end IR, which has layouts but is no final TTGIR."""
    types = (value.type for op in nested_ops(module) for value in op.results)
    undecided = (isinstance(getattr(of, "encoding", None), AutoEncoding | CoalescedEncoding) for of in types)
    return has_layouts(module) and (file.endswith((".source", ".glir")) or any(undecided))


def finish_gluon(module: ModuleOp, target: Target) -> Source:
    """The TTGIR that Triton makes of Gluon's front-end IR."""
    return Source("<after Triton's Gluon stage>", _call("finish_gluon", module, target))


def lower(module: ModuleOp, target: Target, options: Mapping[str, Any] = {}) -> dict[str, bytes]:
    """The kernel's files by name: TTGIR, LLVM IR, assembly, the binary and the launch metadata."""
    return _call("lower", module, target, dict(options))


def _call(name: str, module: ModuleOp, target: Target, *arguments: Any) -> Any:
    release = require_triton("compiling")
    if not any(function.is_public for function in tt.defined_functions(module)):
        raise error_at(module, "there is no kernel to compile: the module has no public function")
    FitRelease.fit(module, release)
    text = write_module(module, release=release)
    gpu = str(target.vendor), target.capability or target.arch, target.warp_size
    try:
        return call_triton(name, text, gpu, *arguments)
    except TritonFailure as failure:
        raise TtxformError(f"Triton {release} cannot compile this for {target}: {failure}") from None

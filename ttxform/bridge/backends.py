"""Triton's modules and options, as the stages of a live compile meet them."""

import tempfile
from typing import Any

import triton
import triton.knobs
from triton._C.libtriton import ir  # pyright: ignore[reportMissingImports, reportAttributeAccessIssue]

ASKED_WARPS = "ttxform_num_warps"
"""In a kernel's metadata, whose own `num_warps` becomes what is launched."""


def parse_like(text: str, other: Any) -> Any:
    """Triton's module for `text`, in the context of its module `other`."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".mlir") as file:
        file.write(text)
        file.flush()
        module = ir.parse_mlir_module(file.name, other.context)
    module.context = other.context
    return module


def compile_settings(backend: Any, options: Any) -> dict[str, Any]:
    """Triton's options and knobs for one compile, by their own names, with the target as text."""
    knobs = {
        name: getattr(triton.knobs.amd, name)
        for name in triton.knobs.amd.knob_descriptors
        if "path" not in name
    }
    vendor = backend.target.backend
    arch = options.arch.removeprefix("sm") if vendor == "cuda" else options.arch
    return knobs | vars(options) | {"target": f"{vendor}:{arch}"}


def is_sanitized(options: Any) -> bool:
    """Whether one of Triton's sanitizers is on. They share their option with Proton, the profiler."""
    modes = getattr(options, "instrumentation_mode", "").split(",")
    return any(mode.strip().endswith("san") for mode in modes)

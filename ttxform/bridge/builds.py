"""Binaries made by Triton's stages in the worker process, past every cache."""

from collections.abc import Mapping
from typing import Any

from ttxform.bridge.process import call_triton
from ttxform.targets import Target

Binary = dict[str, Any]
"""Triton's metadata, with the output of each stage."""


def gpu_fields(target: Target) -> tuple[str, int | str, int]:
    """Those of Triton's `GPUTarget`."""
    return str(target.vendor), target.capability or target.arch, target.warp_size


def build_text(
    text: str, first: str, target: Target, options: Mapping[str, Any], last: str | None = None
) -> Binary:
    """Runs the stages from `first` on. "ttir" gives Triton's own build, and "llir" lowers final TTGIR."""
    return {"ttgir": text} | call_triton("build", text, first, gpu_fields(target), dict(options), last)

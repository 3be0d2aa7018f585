"""Triton's middle end in Python, on xDSL. The names here are the public API; see docs/python-api.md.

Each is imported on first use, so that `import ttxform` and `ttxform --help` are quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ttxform.version import VERSION as __version__

if TYPE_CHECKING:
    from ttxform.analysis.axis import AxisAnalysis
    from ttxform.analysis.ranges import RangeAnalysis
    from ttxform.api import install, parse, run_passes, run_pipeline, to_text
    from ttxform.dialects import arith, cf, math, scf, tt, ttg
    from ttxform.dialects.builtin import ModuleOp
    from ttxform.dialects.encodings import layout_of
    from ttxform.errors import TtxformError, TtxformWarning
    from ttxform.interp import run_kernel
    from ttxform.ir.types import TensorType
    from ttxform.rewrite.driver import apply_patterns
    from ttxform.rewrite.rewriter import Rewriter
    from ttxform.rewrite.rules import rule
    from ttxform.tma import TmaPlan, plan_tma
    from ttxform.transforms.base import Pass

_DIALECTS = ("arith", "cf", "math", "scf", "tt", "ttg")
_HOMES = {
    "AxisAnalysis": "analysis.axis",
    "ModuleOp": "dialects.builtin",
    "Pass": "transforms.base",
    "RangeAnalysis": "analysis.ranges",
    "Rewriter": "rewrite.rewriter",
    "TensorType": "ir.types",
    "TmaPlan": "tma",
    "TtxformError": "errors",
    "TtxformWarning": "errors",
    "apply_patterns": "rewrite.driver",
    "install": "api",
    "layout_of": "dialects.encodings",
    "parse": "api",
    "plan_tma": "tma",
    "rule": "rewrite.rules",
    "run_kernel": "interp",
    "run_passes": "api",
    "run_pipeline": "api",
    "to_text": "api",
}

__all__ = [
    "AxisAnalysis",
    "ModuleOp",
    "Pass",
    "RangeAnalysis",
    "Rewriter",
    "TensorType",
    "TmaPlan",
    "TtxformError",
    "TtxformWarning",
    "__version__",
    "apply_patterns",
    "arith",
    "cf",
    "install",
    "layout_of",
    "math",
    "parse",
    "plan_tma",
    "rule",
    "run_kernel",
    "run_passes",
    "run_pipeline",
    "scf",
    "to_text",
    "tt",
    "ttg",
]


def __getattr__(name: str) -> Any:
    if name in _DIALECTS:
        return import_module(f"{__name__}.dialects.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")

"""Triton's middle end in Python, on xDSL. The names here are the public API; see docs/python-api.md.

Each is imported on first use, so that `import ttxform` and `ttxform --help` are quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ttxform.version import VERSION as __version__

if TYPE_CHECKING:
    from ttxform.analysis.axis import AxisAnalysis
    from ttxform.analysis.ranges import RangeAnalysis
    from ttxform.api import (
        check,
        compile,
        explain,
        install,
        parse,
        run_kernel,
        run_passes,
        run_pipeline,
        to_text,
    )
    from ttxform.dialects import amdg, arith, cf, encodings, math, scf, tt, ttg, ttng
    from ttxform.dialects.builtin import ModuleOp
    from ttxform.dialects.encodings import layout_of
    from ttxform.ecosystem.contexts import context, register_dialect
    from ttxform.errors import TtxformError, TtxformWarning
    from ttxform.interp import Verdict
    from ttxform.interp.user_rules import interpreter_rule
    from ttxform.ir.types import TensorType
    from ttxform.rewrite.driver import apply_patterns
    from ttxform.rewrite.rewriter import Rewriter
    from ttxform.rewrite.rules import rule
    from ttxform.tma import TmaPlan, plan_tma
    from ttxform.transforms.base import Pass

_DIALECTS = ("amdg", "arith", "cf", "encodings", "math", "scf", "tt", "ttg", "ttng")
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
    "Verdict": "interp",
    "apply_patterns": "rewrite.driver",
    "check": "api",
    "compile": "api",
    "context": "ecosystem.contexts",
    "explain": "api",
    "install": "api",
    "interpreter_rule": "interp.user_rules",
    "layout_of": "dialects.encodings",
    "parse": "api",
    "plan_tma": "tma",
    "register_dialect": "ecosystem.contexts",
    "rule": "rewrite.rules",
    "run_kernel": "api",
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
    "Verdict",
    "__version__",
    "amdg",
    "apply_patterns",
    "arith",
    "cf",
    "check",
    "compile",
    "context",
    "encodings",
    "explain",
    "install",
    "interpreter_rule",
    "layout_of",
    "math",
    "parse",
    "plan_tma",
    "register_dialect",
    "rule",
    "run_kernel",
    "run_passes",
    "run_pipeline",
    "scf",
    "to_text",
    "tt",
    "ttg",
    "ttng",
]


def __getattr__(name: str) -> Any:
    if name in _DIALECTS:
        return import_module(f"{__name__}.dialects.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")

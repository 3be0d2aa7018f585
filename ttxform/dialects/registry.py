"""Finds ops, types and attributes by name, importing a dialect when it is first met.

Classes register themselves as they are defined, so a dialect needs only its row here.
"""

from importlib import import_module
from typing import Any

from xdsl.ir import Dialect

from ttxform.dialects.history import RENAMED_OPS
from ttxform.errors import suggest
from ttxform.ir.attribute import ATTRIBUTE_CLASSES, Interned
from ttxform.ir.op import OP_CLASSES, Op

# The modules of this package that define each dialect's names, in the order in which they are tried.
DIALECT_MODULES: dict[str, tuple[str, ...]] = {
    "builtin": ("builtin",),
    "arith": ("arith",),
    "math": ("math",),
    "scf": ("scf",),
    "cf": ("cf",),
    "ub": ("intrinsics",),
    "gpu": ("intrinsics",),
    "llvm": ("intrinsics",),
    "tt": ("tt",),
    "ttg": ("encodings", "ttg"),
    "ttng": ("encodings", "ttng"),
    "gluon": ("encodings", "gluon"),
    "proton": ("proton",),
    "amdg": ("amdg",),
    "rocdl": ("rocdl",),
    "ttig": ("ttig",),
    "triton_intel_gpu": ("ttig",),
}
XDSL_HAS_TOO = ("builtin", "arith", "math", "scf", "cf", "ub", "gpu", "llvm")
DIALECTS: dict[str, Dialect] = {}
"""Those whose module has been imported."""
USER_CLASSES: dict[str, Any] = {}
"""Users' IRDL ops by name, and their types and attributes by spelling."""
# Only a few ops of these are defined; the others pass through like those of an unknown dialect.
_PARTIAL_DIALECTS = ("builtin", "gpu", "llvm", "rocdl")
_RENAMED = {"triton_gpu": "ttg", "triton_nvidia_gpu": "ttng", "amdgpu": "amdg"}


def _load_until(name: str, dialect: str, table: dict[str, type[Op]] | dict[str, type[Interned]]) -> None:
    for module in DIALECT_MODULES.get(dialect, ()):
        if name in table:
            return
        import_module(f"{__package__}.{module}")


def find_op(name: str) -> type[Op] | None:
    name = RENAMED_OPS.get(name, name)
    _load_until(name, name.partition(".")[0], OP_CLASSES)
    return OP_CLASSES.get(name)


def find_attribute(spelling: str) -> type[Interned] | None:
    _load_until(spelling, spelling[1:].partition(".")[0], ATTRIBUTE_CLASSES)
    return ATTRIBUTE_CLASSES.get(spelling)


def load_dialect(name: str) -> Dialect:
    _load_until("", name, OP_CLASSES)
    return DIALECTS[name]


def load_all_dialects() -> None:
    for name in DIALECT_MODULES:
        load_dialect(name)


def is_known_dialect(name: str) -> bool:
    """Whether every valid name with the prefix of `name` is defined here."""
    dialect = name.partition(".")[0]
    return dialect in DIALECT_MODULES and dialect not in _PARTIAL_DIALECTS


def _old_prefix_hint(name: str) -> str:
    old = name.partition(".")[0]
    if old not in _RENAMED:
        return ""
    return f": '{old}.' is how Triton spelled '{_RENAMED[old]}.' before 3.6, the oldest supported release"


def explain_unknown_op(name: str) -> str:
    hint = _old_prefix_hint(name) or suggest(name, OP_CLASSES | USER_CLASSES)
    if not hint and not is_known_dialect(name):
        hint = "; ops of other dialects pass through in generic form with --allow-unregistered-dialect"
    return f"unknown op '{name}'{hint}"


def explain_unknown_attribute(spelling: str) -> str:
    hint = _old_prefix_hint(spelling[1:]) or suggest(spelling, ATTRIBUTE_CLASSES | USER_CLASSES)
    return f"unknown {'type' if spelling[0] == '!' else 'attribute'} '{spelling}'{hint}"

"""The canonical form of IR. Each file holds the patterns of one topic, as `RULES`, for any pass to reuse."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from xdsl.ir import Operation

from ttxform.dialects.builtin import ModuleOp, inherited_attribute
from ttxform.ir.traits import IsolatedFromAbove
from ttxform.ir.walk import block_ops
from ttxform.rewrite.driver import MAX_SWEEPS, RegionSimplification, apply_patterns
from ttxform.rewrite.rules import RuleSet

_DIALECT_FILES = {
    "arith": ("integers", "floats", "selects"),
    "scf": ("branches", "whiles", "carried"),
    "cf": ("jumps",),
    "tt": ("views", "memory"),
    "ttg": ("layouts", "warps"),
    "ttng": ("nvidia",),
    "amdg": ("amd",),
}


class _CanonicalRules(RuleSet):
    """Loads a dialect's patterns when it first meets one of its ops."""

    def __init__(self, files: dict[str, tuple[str, ...]]) -> None:
        super().__init__()
        self.files = files

    def __missing__(self, kind: Any) -> list[Callable[[Any, Any], object]]:
        files = self.files.get(kind.name.partition(".")[0], ())
        rules = RuleSet(rule for file in files for rule in import_module(f"{__name__}.{file}").RULES)
        self[kind] = rules[kind]
        return self[kind]


_WITHOUT_LAYOUTS = _CanonicalRules(_DIALECT_FILES)
_WITH_LAYOUTS = _CanonicalRules(_DIALECT_FILES | {"tt": (*_DIALECT_FILES["tt"], "layouts")})
KEEPING_LAYOUTS = _CanonicalRules(_DIALECT_FILES | {"ttg": ("warps",), "ttng": ()})
CONTROL_FLOW = _CanonicalRules({name: _DIALECT_FILES[name] for name in ("scf", "cf")})


def canonicalize(
    root: Operation,
    *,
    rules: RuleSet | None = None,
    top_down: bool = True,
    regions: RegionSimplification = "normal",
    max_sweeps: int = MAX_SWEEPS,
) -> bool:
    """Brings all that `root` holds into canonical form, and tells whether anything changed."""
    if isinstance(root, ModuleOp):
        parts = block_ops(root.body.block)
        if all(part.has_trait(IsolatedFromAbove) for part in parts):
            # One by one, so that a function is not swept again because another changed.
            changes = [
                canonicalize(p, rules=rules, top_down=top_down, regions=regions, max_sweeps=max_sweeps)
                for p in parts
            ]
            return any(changes)
    if rules is None:
        plain = inherited_attribute(root, "ttg.num-warps") is None and not isinstance(root, ModuleOp)
        rules = _WITHOUT_LAYOUTS if plain else _WITH_LAYOUTS
    return apply_patterns(root, rules, top_down=top_down, regions=regions, max_sweeps=max_sweeps)

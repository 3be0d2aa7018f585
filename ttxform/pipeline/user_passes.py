"""Passes that users bring, in a file or in a package's entry point."""

import inspect
import sys
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import RewritePattern

from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import Position, TtxformError
from ttxform.pipeline.catalog import USER_PASSES, pass_class
from ttxform.pipeline.steps import Placed, Step
from ttxform.pipeline.table import NATIVE_PASSES, PASSES
from ttxform.transforms.base import Pass

ENTRY_POINT_GROUP = "ttxform.passes"


def register(kind: type[ModulePass]) -> str:
    """Gives the pass its flag, and returns that."""
    name = getattr(kind, "name", None)
    if not isinstance(name, str):
        raise TtxformError(f"the pass {kind.__name__} needs a `name`, which becomes its flag")
    if name in PASSES:
        raise TtxformError(f"the pass {kind.__name__} cannot be named '{name}': a built-in pass is")
    USER_PASSES[name] = kind
    return name


def apply_user_pass(user_pass: ModulePass, module: ModuleOp) -> None:
    """Runs a pass that may use xDSL's classes where we have our own."""
    from ttxform.ecosystem.contexts import lazy_context
    from ttxform.ecosystem.twins import adopt_module, guard_twins

    guard_twins()
    user_pass.apply(lazy_context(), module)
    adopt_module(module)


def placement(step: Step) -> Placed | None:
    """Where the pass's class asks to stand in the pipelines, with `before` or `after`."""
    kind = pass_class(step.name) if step.name in NATIVE_PASSES else USER_PASSES.get(step.name)
    after = getattr(kind, "after", None)
    anchor = after or getattr(kind, "before", None)
    return Placed(step, anchor, bool(after)) if anchor else None


def _pattern_pass(patterns: list[RewritePattern], module: ModuleType, default_name: str) -> type[ModulePass]:
    from ttxform.rewrite.driver import apply_patterns

    @dataclass(frozen=True)
    class PatternPass(Pass):
        name = getattr(module, "NAME", default_name)
        before = getattr(module, "BEFORE", None)
        after = getattr(module, "AFTER", None)

        def run(self, module: ModuleOp) -> None:
            apply_patterns(module, patterns)

    PatternPass.__doc__, PatternPass.__module__ = module.__doc__ or "", module.__name__
    return PatternPass


def _register_module(module: ModuleType, default_name: str) -> list[str]:
    """Registers a module's dialects and its passes, or else one pass of all its patterns."""
    from ttxform.ecosystem.contexts import register_dialects_of

    has_dialects = register_dialects_of(module)

    def own_classes(base: type) -> list[Any]:
        classes = [
            item for item in vars(module).values() if isinstance(item, type) and issubclass(item, base)
        ]
        return [
            kind for kind in classes if kind.__module__ == module.__name__ and not inspect.isabstract(kind)
        ]

    if passes := own_classes(ModulePass):
        return [register(kind) for kind in passes]
    patterns = [item for item in vars(module).values() if isinstance(item, RewritePattern)]
    patterns += [kind() for kind in own_classes(RewritePattern) if not any(type(p) is kind for p in patterns)]
    if not (patterns or has_dialects):
        raise TtxformError(f"{module.__file__} defines no ModulePass and no RewritePattern, nor a Dialect")
    return [register(_pattern_pass(patterns, module, default_name))] if patterns else []


def load_file(path: Path) -> list[str]:
    """Runs a Python file and registers its dialects and passes."""
    try:
        code = path.read_bytes()
    except OSError as failure:
        raise TtxformError(f"cannot read {path}: {failure.strerror}") from None
    module = ModuleType(f"ttxform_passes_{zlib.crc32(bytes(path.resolve())):x}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(code, str(path), "exec"), vars(module))
        return _register_module(module, path.stem.replace("_", "-"))
    except TtxformError:
        raise
    except SyntaxError as failure:
        position = Position(
            failure.filename or str(path),
            failure.lineno or 1,
            failure.offset or 1,
            (failure.text or "").rstrip(),
        )
        raise TtxformError(f"SyntaxError: {failure.msg}", position) from None
    except (Exception, SystemExit) as failure:
        import traceback

        frames = "".join(traceback.format_tb(failure.__traceback__)[1:]).rstrip()
        message = f"loading {path} raised {type(failure).__name__}: {failure}"
        raise TtxformError(message, notes=[f"its traceback:\n{frames}"]) from failure


@cache
def load_entry_points() -> list[str]:
    """Registers the passes of installed packages. Each entry point is a pass class or a module."""
    from importlib.metadata import entry_points

    names: list[str] = []
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            found = entry.load()
        except (Exception, SystemExit) as failure:
            raise TtxformError(
                f"the installed pass '{entry.name}' ({entry.value}) does not load: {failure!r}"
            ) from failure
        names += _register_module(found, entry.name) if isinstance(found, ModuleType) else [register(found)]
    return names

"""Finds a pass by its flag and builds it from its options."""

import dataclasses
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ttxform.dialects.threads import has_layouts
from ttxform.errors import TtxformError, suggest
from ttxform.pipeline.steps import Step
from ttxform.pipeline.table import NATIVE_PASSES, PASSES, TRITON_PASSES

USER_PASSES: dict[str, type[ModulePass]] = {}
_OLDER_OPTIONS = {"archgenerationname": "gfxarch", "hoistoutofif": "postpipeline"}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def pass_names() -> list[str]:
    return sorted({*PASSES, *USER_PASSES})


def depends_on_release(steps: Sequence[Step], module: Operation) -> bool:
    """Whether the steps may make what only some releases read or lower."""
    return any(step.stage or runs_in_triton(step) or has_layouts(module) for step in steps)


def runs_in_triton(step: Step) -> bool:
    """Given that Triton is installed."""
    if step.name not in TRITON_PASSES:
        return False
    return PASSES[step.name].prefers_triton if step.in_triton is None else step.in_triton


def pass_class(name: str) -> type[ModulePass]:
    if name in USER_PASSES:
        return USER_PASSES[name]
    if name not in NATIVE_PASSES:
        raise TtxformError(f"unknown pass '{name}'{suggest(name, pass_names())}")
    return _native_class(PASSES[name].native)


@cache
def _native_class(path: str) -> type[ModulePass]:
    module, _, attribute = path.partition(":")
    return getattr(import_module(f"ttxform.transforms.{module}"), attribute)


def option_key(spelling: str) -> str:
    """Normalizes an option's name. Triton spells them as `num-stages`, `num_stages` and `kPack`."""
    key = spelling.replace("-", "").replace("_", "").lower()
    return _OLDER_OPTIONS.get(key, key)


def option_fields(kind: type[ModulePass]) -> dict[str, "dataclasses.Field[Any]"]:
    """The pass's options by the spelling that is shown."""
    return {field.name.replace("_", "-"): field for field in dataclasses.fields(kind) if field.init}


def convert_option(step: Step, key: str, kind: str) -> Any:
    """The option's value as the type named in `kind`."""
    text = step.options[key]
    try:
        if "bool" in kind:
            return _BOOLEANS[text.lower()]
        return int(text) if "int" in kind else float(text) if "float" in kind else text
    except (KeyError, ValueError):
        wanted = "true or false" if "bool" in kind else "a number"
        raise TtxformError(f"the option '{key}' of '{step.name}' takes {wanted}, not {text!r}") from None


def match_options(step: Step, known: list[str]) -> dict[str, str]:
    """For each option that `step` gives: its spelling in `known`, and its spelling in the step."""
    spellings = {option_key(name): name for name in known}
    for key in step.options:
        if option_key(key) not in spellings:
            hint = suggest(key, known) or f"; it has {', '.join(known) or 'none'}"
            raise TtxformError(f"the pass '{step.name}' has no option '{key}'{hint}")
    return {spellings[option_key(key)]: key for key in step.options}


def build_pass(step: Step) -> ModulePass:
    if step.built is not None:
        return step.built
    # Native passes hold nothing but their options, so each is built once.
    build = _build if step.name in USER_PASSES else _build_once
    return build(pass_class(step.name), step.name, *step.options.items())


def _build(kind: type[ModulePass], flag: str, *options: tuple[str, str]) -> ModulePass:
    step = Step(flag, dict(options))
    fields = option_fields(kind)
    given = match_options(step, list(fields))
    for name, field in fields.items():
        if name not in given and field.default is field.default_factory is dataclasses.MISSING:
            raise TtxformError(f"the pass '{step.name}' needs the option '{name}'")
    return kind(
        **{
            fields[name].name: convert_option(step, key, str(fields[name].type))
            for name, key in given.items()
        }
    )


_build_once = lru_cache(maxsize=1024)(_build)

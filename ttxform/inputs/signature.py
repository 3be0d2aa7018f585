"""`--signature '*fp16:16,i32:16,128'`: types and constants, as `triton.tools.compile` spells them."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ttxform.bridge.front_end import (
    Specialized,
    configs_of,
    decorators_of,
    divisibility,
    dtype_named,
    heuristics_of,
)
from ttxform.errors import TtxformError, suggest
from ttxform.targets import Target

_SCALARS = (
    *(f"{sign}{bits}" for sign in "iu" for bits in (1, 8, 16, 32, 64)),
    *("fp16", "bf16", "fp32", "fp64", "fp8e4nv", "fp8e5", "fp8e4b8", "fp8e5b16", "fp8e4b15"),
)
_NAMED = re.compile(r"(\w+)\s*=\s*(.*)", re.DOTALL)
_PIECE = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)


class _Typed(NamedTuple):
    """An argument whose value is known only at the launch."""

    type: str
    is_multiple_of_16: bool = False


class _Unknown:
    """Stands for such an argument before a heuristic, which may only ask whether it is None."""

    def _refuse(self, *_: object) -> bool:
        raise TypeError("its value is not known")

    __eq__ = __ne__ = __bool__ = _refuse  # pyright: ignore[reportAssignmentType]


def split_entries(text: str) -> list[str]:
    """Cuts at the commas that no bracket or quote encloses.

    >>> split_entries("*fp16:16, tensordesc<fp16[64,64]>, 'a,b',")
    ['*fp16:16', 'tensordesc<fp16[64,64]>', "'a,b'"]
    """
    entries, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in "([<") - (piece in ")]>")
        if piece == "," and depth == 0:
            entries.append("")
        else:
            entries[-1] += piece
    entries = [entry.strip() for entry in entries]
    return entries if entries[-1] else entries[:-1]


def _entry(text: str, parameter: Any) -> Any:
    """A `_Typed`, a constant, or a tuple of those."""
    if text.startswith("(") and text.endswith(")"):
        return tuple(_entry(item, parameter) for item in split_entries(text[1:-1]))
    with suppress(ValueError, SyntaxError, MemoryError, RecursionError):
        return ast.literal_eval(text)
    with suppress(ValueError):
        return float(text)
    if text.startswith(("tl.", "gl.")) and (dtype := dtype_named(text[3:])) is not None:
        return dtype
    if parameter.is_constexpr:
        examples = "128, 0.5, True, None, 'relu' or tl.float16"
        raise ValueError(
            f"'{parameter.name}' is a constexpr and needs a value such as {examples}, not '{text}'"
        )
    spelled, _, hint = (part.strip() for part in text.partition(":"))
    element = spelled.removeprefix("*k").lstrip("*")
    if element not in _SCALARS and not spelled.startswith("tensordesc"):
        raise ValueError(f"'{text}' is no type or value for '{parameter.name}'{suggest(element, _SCALARS)}")
    if hint not in ("", "1", "16"):
        raise ValueError(f"the hint of '{parameter.name}' is :16 for a multiple of 16, or :1; not :{hint}")
    return 1 if hint == "1" else _Typed(spelled, hint == "16")


def _supplied(decorators: list[Any]) -> set[str]:
    """The parameters that an autotuner or a heuristic sets."""
    tuned = [name for each in decorators for config in configs_of(each)[:1] for name in config.kwargs]
    return {*tuned, *(name for each in decorators for name in heuristics_of(each))}


def _given(text: str, parameters: Mapping[str, Any], supplied: set[str]) -> dict[str, Any]:
    entries = split_entries(text)
    named = {found[1]: found[2] for entry in entries if (found := _NAMED.fullmatch(entry))}
    if unknown := next((name for name in named if name not in parameters), None):
        raise ValueError(f"there is no parameter '{unknown}'{suggest(unknown, parameters)}")
    in_order = [entry for entry in entries if not _NAMED.fullmatch(entry)]
    names = [name for name in parameters if name not in named]
    if len(in_order) > len(names):
        raise ValueError(f"it has {len(entries)} entries for {len(parameters)} parameters")
    if len(in_order) < len(names):
        names = [name for name in names if name not in supplied]
    if len(in_order) > len(names):
        raise ValueError(f"give all of {', '.join(sorted(supplied))} in their places, or some by name")
    if missing := [name for name in names[len(in_order) :] if not parameters[name].has_default]:
        raise ValueError(f"it has nothing for {', '.join(missing)}")
    return {
        name: _entry(entry, parameters[name]) for name, entry in (dict(zip(names, in_order)) | named).items()
    }


def _add_decorated(values: dict[str, Any], decorators: list[Any]) -> dict[str, Any]:
    """Adds the first config's constants and the heuristics' to `values`, and returns the compile options."""
    options: dict[str, Any] = {}
    names = decorators[-1].arg_names
    for decorator in decorators:
        added = next((config.all_kwargs() for config in configs_of(decorator)), {})
        for name, heuristic in heuristics_of(decorator).items():
            seen = {key: _Unknown() if isinstance(x, _Typed) else x for key, x in values.items()}
            try:
                added[name] = values[name] if name in values else heuristic(added | options | seen)
            except Exception:
                added[name] = _Unknown()
            if isinstance(added[name], _Unknown):
                if name in names:
                    raise ValueError(f"the heuristic for '{name}' needs a real launch; add {name}=VALUE")
                del added[name]
        for name, value in added.items():
            (values if name in names else options).setdefault(name, value)
    return options


def _listing(decorators: list[Any], text: str) -> list[str]:
    """Notes that show the parameters, and a signature that would do."""
    function, supplied = decorators[-1], _supplied(decorators)
    shown, example = list[str](), list[str]()
    for parameter in function.params:
        name = parameter.name
        shown.append(name + ": constexpr" * parameter.is_constexpr)
        if name in supplied:
            shown[-1] += " (set by a decorator)"
        elif parameter.has_default:
            shown[-1] += f" = {parameter.default!r}"
        else:
            example.append(f"{name}={64 if parameter.is_constexpr else 'TYPE'}")
    return [
        f"the parameters of '{function.__name__}' are {', '.join(shown)}",
        "give each a type (*fp16 for a pointer, i32, fp32; add :16 for a multiple of 16) or a value,",
        f"in order or by name: --signature '{','.join(example)}'",
    ][: 1 if text else 3]


def specialize_by_signature(kernel: Any, text: str | None, target: Target) -> Specialized:
    decorators = decorators_of(kernel)
    function = decorators[-1]
    parameters = {parameter.name: parameter for parameter in function.params}
    try:
        values = _given(text or "", parameters, _supplied(decorators))
        defaults = {name: each.default for name, each in parameters.items() if each.has_default}
        values = {name: x for name, x in defaults.items() if name not in _supplied(decorators)} | values
        options = _add_decorated(values, decorators)
    except ValueError as failure:
        problem = f"the signature does not fit: {failure}" if text else "a Python kernel needs a --signature"
        raise TtxformError(problem, notes=_listing(decorators, text or "")) from None
    found = Specialized(function, {}, {}, {}, options)

    def type_of(value: Any, path: tuple[int, ...]) -> Any:
        if isinstance(value, _Typed):
            found.attributes.update({path: divisibility(target)} if value.is_multiple_of_16 else {})
            return value.type
        if isinstance(value, tuple) and not function.params[path[0]].is_constexpr:
            return tuple(type_of(item, (*path, index)) for index, item in enumerate(value))
        found.constants[path] = value
        return "constexpr"

    found.signature.update({name: type_of(values[name], (index,)) for index, name in enumerate(parameters)})
    return found

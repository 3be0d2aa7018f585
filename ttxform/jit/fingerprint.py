"""A digest of what a user's pass does, taken from its live objects.

A file may have been edited since it was imported, and says nothing of closures and attributes. So this
follows what the pass can reach: its code, the globals that the code names, and the state of objects.
"""

import copyreg
import dis
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from ttxform.limits import MAX_FINGERPRINT_OBJECTS
from ttxform.rewrite.rules import RuleSet

_LIBRARIES = {"ttxform", "xdsl", "numpy", "triton", *sys.stdlib_module_names} - {"__main__"}
_PLAIN = (type(None), bool, int, float, complex, str, bytes, type(...))
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__annotations__", "__slotnames__", "_abc_impl"),
    *("__dataclass_fields__", "__dataclass_params__", "__firstlineno__"),
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__", "__warningregistry__"),
}


class _Opaque(Exception):
    """What an object does cannot be read from it."""


def fingerprint(root: object) -> str | None:
    """A digest that is equal for objects that behave alike, in any process; None if that is unknown."""
    digest = hashlib.sha256(sys.version.encode())
    # Holds each object, so that its id is not used again.
    seen: dict[int, tuple[int, object]] = {}
    pending = [root]
    try:
        for _ in range(MAX_FINGERPRINT_OBJECTS):
            if not pending:
                return digest.hexdigest()
            item = pending.pop()
            if type(item) in _PLAIN:
                label = ascii(item)
            elif id(item) in seen:
                label = f"again {seen[id(item)][0]}"
            else:
                # Whether two equal tuples are one object depends on how their module was loaded.
                if type(item) not in (tuple, frozenset, CodeType):
                    seen[id(item)] = len(seen), item
                parts = list(_parts(item))
                label = f"{type(item).__name__} of {len(parts)}"
                pending += parts
            digest.update(f"{label}\n".encode())
    except Exception:
        # Users' objects refuse to be taken apart in any way that they like.
        return None
    return None


def _in_a_library(module: object) -> bool:
    return isinstance(module, str) and module.partition(".")[0] in _LIBRARIES


def _library_name(item: Any) -> str | None:
    """The name of a class or function that a library defines once and for all."""
    module, name = getattr(item, "__module__", None), getattr(item, "__qualname__", None)
    if not (_in_a_library(module) and isinstance(name, str)):
        return None
    found = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), sys.modules[str(module)])
    built_in = isinstance(item, type) and module == "builtins"
    return f"{module}.{name}" if found is item or built_in else None


def _namespace(owner: object) -> dict[str, object]:
    return {name: value for name, value in vars(owner).items() if name not in _BOOKKEEPING}


def _parts(item: Any) -> Iterable[object]:
    if type(item) in (tuple, list):
        return item
    if type(item) in (dict, MappingProxyType):
        return item.items()
    if type(item) in (set, frozenset):
        return sorted(item, key=repr)
    if name := _library_name(item):
        return [name]
    match item:
        case ModuleType():
            return [item.__name__] if _in_a_library(item.__name__) else [_namespace(item)]
        case type():
            return item.__qualname__, type(item), item.__bases__, _namespace(item)
        case FunctionType():
            defaults = item.__defaults__, item.__kwdefaults__
            return item.__code__, defaults, item.__closure__, vars(item), *_globals_used(item)
        case CodeType():
            arguments = item.co_argcount, item.co_kwonlyargcount, item.co_varnames
            return (
                item.co_code,
                item.co_exceptiontable,
                item.co_consts,
                item.co_names,
                item.co_flags,
                arguments,
            )
        case CellType():
            return [item.cell_contents]
        case MethodType():
            return item.__func__, item.__self__
        case property():
            return item.fget, item.fset
        case cached_property():
            return [item.func]
        case MemberDescriptorType():
            return [item.__name__]
        case RuleSet():
            return item.patterns
        case staticmethod() | classmethod():
            return [item.__func__]
    return _pickled_parts(item)


def _pickled_parts(item: Any) -> Iterable[object]:
    reducer = copyreg.dispatch_table.get(type(item))
    state = reducer(item) if reducer else item.__reduce_ex__(4)
    if not isinstance(state, str):
        return [list(part) if isinstance(part, Iterator) else part for part in state]
    # It is pickled by name, as native code and cached functions are.
    if _in_a_library(getattr(item, "__module__", None)) and not isinstance(item, BuiltinFunctionType):
        return [state]
    if wrapped := getattr(item, "__wrapped__", None):
        return [wrapped]
    raise _Opaque


def _globals_used(function: FunctionType) -> Iterator[tuple[str, object]]:
    codes = [function.__code__]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for instruction in dis.get_instructions(code):
            kind, name = instruction.opname, instruction.argval
            reads_global = kind in ("LOAD_GLOBAL", "LOAD_NAME")
            if reads_global and name in function.__globals__:
                yield name, function.__globals__[name]
            elif (reads_global and name in ("globals", "eval", "exec", "__import__")) or (
                kind == "IMPORT_NAME" and not _in_a_library(name)
            ):
                raise _Opaque

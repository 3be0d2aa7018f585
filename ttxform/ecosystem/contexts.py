"""xDSL contexts that hold our dialects and users'."""

from functools import partial
from types import ModuleType

from xdsl.context import Context
from xdsl.ir import Dialect, Operation, TypeAttribute

from ttxform.dialects.registry import DIALECT_MODULES, USER_CLASSES, find_attribute, find_op, load_dialect
from ttxform.ecosystem.twins import guard_twins
from ttxform.errors import TtxformError
from ttxform.ir.op import Op

_USER_DIALECTS: dict[str, Dialect] = {}


def lazy_context() -> Context:
    """A context that loads each dialect when it is first met."""
    made = Context()
    for name in DIALECT_MODULES:
        made.register_dialect(name, partial(load_dialect, name))
    for dialect in _USER_DIALECTS.values():
        if dialect.name not in DIALECT_MODULES:
            made.load_dialect(dialect)
    return made


def context() -> Context:
    """A new xDSL context with our dialects loaded, and those given to `register_dialect`."""
    guard_twins()
    made = lazy_context()
    for name in DIALECT_MODULES:
        made.load_registered_dialect(name)
    return made


def register_dialect(dialect: Dialect) -> None:
    """From now on the reader knows the IRDL ops, types and attributes of `dialect`."""
    named = {kind.name: kind for kind in dialect.operations} | {
        "#!"[issubclass(kind, TypeAttribute)] + kind.name: kind for kind in dialect.attributes
    }
    for name, kind in named.items():
        if (ours := find_attribute(name) if name[0] in "#!" else find_op(name)) not in (None, kind):
            raise TtxformError(f"{kind.__name__} cannot be named '{name}': {ours.__name__} is")
    USER_CLASSES.update(named)
    _USER_DIALECTS[dialect.name] = dialect


def register_dialects_of(module: ModuleType) -> bool:
    """Registers each `Dialect` that the module defines or imports, and tells whether there is one.

    IRDL ops that it defines outside any dialect count too.
    """
    items = list(vars(module).values())
    found = {item.name: item for item in items if isinstance(item, Dialect) and not _is_built_in(item)}
    for kind in items:
        own = (
            isinstance(kind, type)
            and kind.__module__ == module.__name__
            and "." in str(getattr(kind, "name", ""))
        )
        if own and issubclass(kind, Operation) and not issubclass(kind, Op):
            known = found.get(name := kind.dialect_name(), Dialect(name))
            if kind not in known.operations:
                found[name] = Dialect(name, [*known.operations, kind], list(known.attributes))
    for dialect in found.values():
        register_dialect(dialect)
    return bool(found)


def _is_built_in(dialect: Dialect) -> bool:
    """Whether it is ours, or xDSL's of the same name."""
    packages = {kind.__module__.partition(".")[0] for kind in dialect.operations}
    return dialect.name in DIALECT_MODULES and packages <= {"ttxform", "xdsl"}

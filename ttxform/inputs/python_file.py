"""`FILE.py:KERNEL`: runs a Python file as a module, and takes a kernel from it."""

import linecache
import sys
import traceback
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ttxform.bridge.absent_gpu import compiling_for
from ttxform.bridge.front_end import decorators_of, front_end_ir, launches_replaced
from ttxform.errors import Position, TtxformError, TtxformWarning, format_diagnostic, suggest
from ttxform.inputs.signature import specialize_by_signature
from ttxform.targets import Target


class FrontEnd(NamedTuple):
    text: str
    options: dict[str, Any]


class _FarEnough(BaseException):
    """The file has defined the kernel, and goes on to launch something."""


def _module_at(path: Path) -> ModuleType:
    """An empty module, importing as a script there would, or as a member of the package around it."""
    names, folder = [path.stem], path.parent
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        names, folder = [folder.name, *names], folder.parent
    module = ModuleType(f"ttxform_kernels.{path.stem}")
    module.__file__, module.__package__ = str(path), ".".join(names[:-1])
    sys.modules[module.__name__] = module
    sys.path += [entry for entry in map(str, (path.parent, folder)) if entry not in sys.path]
    return module


def _run_file(file: str, wanted: str, target: Target) -> dict[str, Any]:
    """The file's globals. It need only run as far as the kernel: what follows often wants a GPU."""
    path = Path(file).resolve()
    try:
        code = compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
    except OSError as failure:
        raise TtxformError(f"cannot read {file}: {failure.strerror}") from None
    except (SyntaxError, ValueError) as failure:
        line, column = getattr(failure, "lineno", None) or 1, getattr(failure, "offset", None) or 1
        position = Position(file, line, max(column, 1), (getattr(failure, "text", None) or "").rstrip())
        raise TtxformError(f"this is not Python: {getattr(failure, 'msg', failure)}", position) from None
    names = vars(_module_at(path))

    def launch() -> None:
        if wanted in names:
            raise _FarEnough

    linecache.checkcache(str(path))
    arguments, sys.argv = sys.argv, [file]
    try:
        with compiling_for(target), launches_replaced(launch), redirect_stdout(sys.stderr):
            exec(code, names)
    except _FarEnough:
        pass
    except (Exception, SystemExit) as failure:
        frame = [f for f in traceback.extract_tb(failure.__traceback__) if f.filename == str(path)][-1]
        line = frame.lineno or 1
        position = Position(file, line, (frame.colno or 0) + 1, linecache.getline(str(path), line).rstrip())
        message = f"running the file raised {type(failure).__name__}: {failure}"
        if not (wanted in names if wanted else _kernels(names)):
            raise TtxformError(message, position) from failure
        message = format_diagnostic("warning", f"{message}; going on with what it had defined", position)
        warnings.warn(message, TtxformWarning, stacklevel=2)
    finally:
        sys.argv = arguments
    return names


def _kernels(names: dict[str, Any]) -> list[str]:
    chains = {name: decorators_of(value) for name, value in names.items()}
    return [name for name, chain in chains.items() if chain and not chain[-1].module.startswith("triton.")]


def read_kernel(
    file: str, name: str, signature: str | None, target: Target, finished: bool = True, **options: Any
) -> FrontEnd:
    """`options` are compile options, which win over an autotuner's."""
    names = _run_file(file, name, target)
    kernels = _kernels(names)
    if not name and len(kernels) == 1:
        name = kernels[0]
    if name not in kernels:
        if not kernels:
            raise TtxformError(f"{file} defines no @triton.jit or @gluon.jit kernel at its top level")
        problem = f"{file} has no kernel '{name}'{suggest(name, kernels)}"
        problem = (
            problem if name else f"{file} has {len(kernels)} kernels; name one, as in {file}:{kernels[0]}"
        )
        listed = [f"{each}({', '.join(decorators_of(names[each])[-1].arg_names)})" for each in kernels]
        raise TtxformError(problem, notes=listed)
    kernel = specialize_by_signature(names[name], signature, target)
    kernel.options.update(options)
    return FrontEnd(front_end_ir(kernel, target, finished), kernel.options)

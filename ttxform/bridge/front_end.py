"""Triton's front end: from a `@triton.jit` function to the IR that passes start from. No GPU is needed."""

import copy
import gc
import linecache
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import triton.language as tl
from triton._C.libtriton import ir  # pyright: ignore[reportMissingImports, reportAttributeAccessIssue]
from triton.compiler import ASTSource, make_backend
from triton.compiler.errors import CompilationError
from triton.runtime.autotuner import Autotuner, Heuristics
from triton.runtime.jit import JITFunction, create_function_from_signature

from ttxform.bridge.absent_gpu import compiling_for, gpu_target
from ttxform.errors import Position, Source, TtxformError, suggest
from ttxform.targets import Target

_MOST_WRAPPERS = 16
# The front end does not read this option, but Triton 3.9 warns if it is left open.
_QUIET = {"enable_fp_fusion": True}


class Specialized(NamedTuple):
    """A kernel with its types and constants fixed, in the terms of Triton's `ASTSource`."""

    function: Any
    signature: dict[str, Any]
    constants: dict[Any, Any]
    attributes: dict[Any, Any]
    options: dict[str, Any]
    """The compile options that were asked for, such as `num_warps`."""
    arguments: dict[str, Any] = {}
    """The example arguments by name, with those that decorators added."""


def decorators_of(kernel: Any) -> list[Any]:
    """`kernel`, what it wraps, and so on down to the `JITFunction`. Empty if it is no kernel."""
    chain = [kernel]
    while not isinstance(chain[-1], JITFunction):
        inner = getattr(chain[-1], "__dict__", {}).get("fn")
        if inner is None or len(chain) > _MOST_WRAPPERS:
            return []
        chain.append(inner)
    return chain


def configs_of(decorator: Any) -> list[Any]:
    return decorator.configs if isinstance(decorator, Autotuner) else []


def heuristics_of(decorator: Any) -> dict[str, Any]:
    return decorator.values if isinstance(decorator, Heuristics) else {}


def dtype_named(name: str) -> Any:
    """`tl.float16` for "float16"; None if there is no such type."""
    found = getattr(tl, name, None)
    return found if isinstance(found, tl.dtype) else None


def divisibility(target: Target) -> Any:
    """The attributes of an argument that is a multiple of 16."""
    return make_backend(gpu_target(target)).parse_attr("D")  # pyright: ignore[reportAttributeAccessIssue]


@contextmanager
def launches_replaced(instead: Any) -> Iterator[None]:
    """Meanwhile, launching any kernel calls `instead()`."""
    stock = JITFunction.run, Autotuner.run
    JITFunction.run = Autotuner.run = lambda *_, **__: instead()  # pyright: ignore[reportAttributeAccessIssue]
    try:
        yield
    finally:
        JITFunction.run, Autotuner.run = stock


class ArrayPointer:
    """Shows an array of NumPy, CuPy or JAX to Triton as a tensor."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("array"), name)

    def data_ptr(self) -> int:
        for name in ("__array_interface__", "__cuda_array_interface__"):
            if interface := getattr(self.array, name, None):
                return interface["data"][0]
        return 0

    def ptr_range(self) -> int:
        return self.array.size * self.dtype.itemsize


def as_triton_argument(value: Any) -> Any:
    if isinstance(value, tuple):
        items = [as_triton_argument(item) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if hasattr(value, "data_ptr") or not (hasattr(value, "dtype") and hasattr(value, "shape")):
        return value
    is_scalar = type(value).__module__ == "numpy" and type(value).__name__ != "ndarray"
    return value.item() if is_scalar else ArrayPointer(value)


def _decorated(kernel: Any, arguments: Sequence[Any], named: dict[str, Any]) -> tuple[list[Any], dict]:
    """Adds what autotuners and heuristics would. An autotuner gives its last winner or first config."""
    *decorators, function = decorators_of(kernel)
    arguments = [copy.copy(value) if hasattr(value, "block_shape") else value for value in arguments]
    for decorator in decorators:
        by_name = dict(zip(function.arg_names, arguments))
        if configs_of(decorator):
            decorator = copy.copy(decorator)
            decorator.nargs = by_name
            config = getattr(decorator, "best_config", None) or decorator.prune_configs(named)[0]
            named = config.all_kwargs() | named
            # Such a hook sets the descriptors' blocks. Any other would write to the caller's tensors.
            if config.pre_hook and any(hasattr(value, "block_shape") for value in arguments):
                config.pre_hook(by_name | named)
        for name, heuristic in heuristics_of(decorator).items():
            named = named if name in named else named | {name: heuristic(by_name | named)}
    return arguments, named


def specialize(
    kernel: Any, arguments: Sequence[Any], named: Mapping[str, Any], target: Target
) -> Specialized:
    """What `kernel[grid](*arguments, **named)` would compile."""
    function, backend = decorators_of(kernel)[-1], make_backend(gpu_target(target))
    bind = create_function_from_signature(function.signature, function.params, backend)
    try:
        with compiling_for(target):
            arguments, named = _decorated(kernel, arguments, dict(named))
            given = {name: as_triton_argument(value) for name, value in named.items()}
            known = [*function.arg_names, *vars(backend.parse_options(_QUIET))]
            if unknown := next((name for name in named if name not in known), None):
                raise TypeError(f"there is no parameter or option '{unknown}'{suggest(unknown, known)}")
            bound, kinds, options = bind(*map(as_triton_argument, arguments), **given)
            _, signature, constants, attributes = function._pack_args(
                backend, _QUIET | given, bound, kinds, options
            )
    except (TypeError, KeyError, ValueError, AssertionError) as failure:
        reason = str(failure).replace("dynamic_func()", "it").replace("it missing", "it lacks")
        raise TtxformError(
            f"these arguments do not fit the kernel '{function.__name__}': {reason}",
            notes=[f"its parameters are {', '.join(function.arg_names)}"],
        ) from failure
    return Specialized(function, signature, constants, attributes, options, bound)


def front_end_ir(kernel: Specialized, target: Target, finished: bool = True) -> str:
    """The IR before any pass. A Gluon kernel, whose layouts are its author's, may be `finished` as TTGIR."""
    function, gpu = kernel.function, gpu_target(target)
    backend: Any = make_backend(gpu)
    kind: Any = ASTSource
    if function.is_gluon():
        from triton.experimental.gluon._runtime import GluonASTSource as kind
    try:
        with compiling_for(target):
            source = kind(function, kernel.signature, kernel.constants, kernel.attributes)
            options, context = (
                backend.parse_options(_QUIET | {"debug": function.debug} | kernel.options),
                ir.context(),
            )
            ir.load_dialects(context)
            backend.load_dialects(context)
            hooks = backend.get_codegen_implementation(options), backend.get_module_map()
            module = source.make_ir(gpu, options, *hooks, context)
            text = str(module)
    except Exception as failure:
        raise _located(failure, function) from failure
    if not (finished and function.is_gluon()):
        return text
    from ttxform.bridge.lowering import finish_gluon
    from ttxform.syntax.parse import parse_module
    from ttxform.syntax.writer import write_module

    finish_gluon(ours := parse_module(Source(f"<{function.__name__}>", text)), from_front_end=True)
    return write_module(ours)


def _located(failure: BaseException, kernel: Any) -> TtxformError:
    """Triton counts lines from the `def`, and chains one error for each call that led there."""
    places: list[Position] = []
    reason = ""
    cause: BaseException | None = failure
    while cause is not None:
        if isinstance(cause, CompilationError):
            places += filter(None, [_position(cause, kernel)])
            reason = cause.error_message or reason or type(cause).__name__
        else:
            reason = str(cause) or type(cause).__name__
        cause = cause.__cause__
    message = f"Triton cannot compile '{kernel.__name__}': {reason.strip()}"
    notes = [f"called from {place}" for place in reversed(places[:-1])]
    return TtxformError(message, places[-1] if places else None, notes)


def _position(failure: CompilationError, kernel: Any) -> Position | None:
    others = (item for item in gc.get_objects() if issubclass(type(item), JITFunction))
    function = (
        kernel if kernel.src == failure.src else next((f for f in others if f.src == failure.src), None)
    )
    if (
        function is None
        or function.fn.__module__.startswith("triton.")
        or not hasattr(failure.node, "lineno")
    ):
        return None
    node: Any = failure.node
    skipped, head = next((n, line) for n, line in enumerate(function.raw_src) if line.lstrip()[:4] == "def ")
    file, line = function.fn.__code__.co_filename, function.starting_line_number + skipped + node.lineno - 1
    column = node.col_offset + len(head) - len(head.lstrip()) + 1
    return Position(file, line, column, linecache.getline(file, line).rstrip("\n"))

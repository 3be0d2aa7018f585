"""The child process in which Triton runs, so that an assertion in its C++ takes nothing else down.

It answers pickled requests on its standard streams, and imports nothing of ttxform.
"""

import json
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from operator import attrgetter
from pathlib import Path
from typing import Any

from triton._C import libtriton  # pyright: ignore[reportAttributeAccessIssue]


def _parse(text: str) -> Any:
    context = libtriton.ir.context()
    for dialects in (libtriton.ir, libtriton.nvidia, libtriton.amd, libtriton.proton):
        dialects.load_dialects(context)
    path = Path(tempfile.gettempdir(), "input.mlir")
    path.write_text(text, "utf-8")
    module = libtriton.ir.parse_mlir_module(str(path), context)
    module.context = context
    return module


def _hashable(options: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(x) if isinstance(x, list) else x for name, x in options.items()}


def run_passes(text: str, calls: list[tuple[str, list[Any]]]) -> str:
    module = _parse(text)
    manager = libtriton.ir.pass_manager(module.context)
    for path, arguments in calls:
        attrgetter(path)(libtriton)(manager, *arguments)
    manager.run(module, "ttxform")
    return module.str()


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """`subprocess` then stops ptxas."""
    previous = signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def lower(text: str, target: tuple[str, int | str, int], options: dict[str, Any]) -> dict[str, bytes]:
    """The files of a compile from TTGIR, by name. What ptxas reports is under the name "log"."""
    import triton
    from triton.backends.compiler import GPUTarget

    os.environ["TRITON_CACHE_DIR"] = tempfile.gettempdir()
    path = Path(tempfile.gettempdir(), "kernel.ttgir")
    path.write_text(text, "utf-8")
    options = _hashable(options)
    os.environ["TRITON_DUMP_PTXAS_LOG"] = "1"
    with _unwinding_on_sigterm(), redirect_stdout(StringIO()) as log:
        kernel: Any = triton.compile(str(path), target=GPUTarget(*target), options=options)
    files = {
        suffix: data if isinstance(data, bytes) else data.encode() for suffix, data in kernel.asm.items()
    }
    files["json"] = json.dumps(kernel.metadata._asdict(), default=vars, indent=1).encode()
    return {
        f"{kernel.metadata.name}.{suffix}": data
        for suffix, data in (files | {"ttgir": text.encode()}).items()
    } | {"log": log.getvalue().encode()}


def build(
    text: str,
    first: str,
    target: tuple[str, int | str, int],
    options: dict[str, Any],
    last: str | None = None,
) -> dict[str, Any]:
    """Runs the stages from `first` to `last`, past the cache. Gives the metadata, and each stage's output."""
    from triton.backends.compiler import GPUTarget, Language
    from triton.compiler.compiler import make_backend

    backend: Any = make_backend(GPUTarget(*target))
    module, parsed, stages = _parse(text), backend.parse_options(_hashable(options)), dict[str, Any]()
    backend.add_stages(stages, parsed, Language.TRITON)
    metadata, names = dict(vars(parsed)), list(stages)
    if first == "llir":
        metadata["tensordesc_meta"] = module.get_tensordesc_metadata()
    for name in names[names.index(first) : names.index(last or names[-1]) + 1]:
        module = stages[name](module, metadata)
        metadata[name] = module if isinstance(module, bytes) else str(module)
    return {name: x for name, x in metadata.items() if isinstance(x, int | str | bytes | list | None)}


_JOBS = {job.__name__: job for job in (run_passes, lower, build)}


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # Ctrl-C reaches the whole group, but the parent decides.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while sys.stdin.buffer.peek():  # pyright: ignore[reportAttributeAccessIssue]
        name, arguments, folder = pickle.load(sys.stdin.buffer)
        # The parent removes it, even if this process is killed.
        tempfile.tempdir = os.environ["TMPDIR"] = folder
        try:
            answer = _JOBS[name](*arguments)
        except Exception as failure:
            print(f"{type(failure).__name__}: {failure}", file=sys.stderr, flush=True)
            answer = None
        pickle.dump(answer, answers)
        answers.flush()
    os._exit(0)


if __name__ == "__main__":
    serve()

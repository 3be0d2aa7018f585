"""The child process in which Triton runs, so that an assertion in its C++ takes nothing else down.

It answers pickled requests on its standard streams, and imports nothing of ttxform.
"""

import json
import os
import pickle
import sys
import tempfile
from operator import attrgetter
from pathlib import Path
from typing import Any

from triton._C import libtriton  # pyright: ignore[reportAttributeAccessIssue]


def _parse(text: str, context: Any) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(text)
        file.flush()
        return libtriton.ir.parse_mlir_module(file.name, context)


def run_passes(text: str, calls: list[tuple[str, list[Any]]]) -> str:
    context = libtriton.ir.context()
    for dialects in (libtriton.ir, libtriton.nvidia, libtriton.amd, libtriton.proton):
        dialects.load_dialects(context)
    module = _parse(text, context)
    manager = libtriton.ir.pass_manager(context)
    for path, arguments in calls:
        attrgetter(path)(libtriton)(manager, *arguments)
    manager.run(module, "ttxform")
    return module.str()


def lower(text: str, target: tuple[str, int | str, int], options: dict[str, Any]) -> dict[str, bytes]:
    """The files of a compile from TTGIR, by name."""
    import triton
    from triton.backends.compiler import GPUTarget

    with tempfile.TemporaryDirectory() as folder:
        os.environ["TRITON_CACHE_DIR"] = folder
        path = Path(folder, "kernel.ttgir")
        path.write_text(text)
        kernel: Any = triton.compile(str(path), target=GPUTarget(*target), options=options)
        files = {
            suffix: data if isinstance(data, bytes) else data.encode() for suffix, data in kernel.asm.items()
        }
    files["json"] = json.dumps(kernel.metadata._asdict(), default=vars, indent=1).encode()
    return {
        f"{kernel.metadata.name}.{suffix}": data
        for suffix, data in (files | {"ttgir": text.encode()}).items()
    }


def build(
    text: str, first: str, target: tuple[str, int | str, int], options: dict[str, Any]
) -> dict[str, Any]:
    """Runs the stages from `first` on, past the cache. Gives the metadata, and each stage's output."""
    from triton.backends.compiler import GPUTarget, Language
    from triton.compiler.compiler import make_backend

    backend: Any = make_backend(GPUTarget(*target))
    context, parsed, stages = libtriton.ir.context(), backend.parse_options(options), dict[str, Any]()
    libtriton.ir.load_dialects(context)
    backend.load_dialects(context)
    backend.add_stages(stages, parsed, Language.TRITON)
    module = _parse(text, context)
    module.context = context
    metadata, names = dict(vars(parsed)), list(stages)
    for name in names[names.index(first) :]:
        module = stages[name](module, metadata)
        metadata[name] = module if isinstance(module, bytes) else str(module)
    return {name: value for name, value in metadata.items() if isinstance(value, (int, str, bytes))}


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek():  # pyright: ignore[reportAttributeAccessIssue]
        name, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = {"run_passes": run_passes, "lower": lower, "build": build}[name](*arguments)
        except Exception as failure:
            print(f"{type(failure).__name__}: {failure}", file=sys.stderr, flush=True)
            answer = None
        pickle.dump(answer, answers)
        answers.flush()
    os._exit(0)


if __name__ == "__main__":
    serve()

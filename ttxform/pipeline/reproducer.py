"""Reproducers in MLIR's format: a module, then the pipeline that fails on it."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ttxform.errors import Source, TtxformError
from ttxform.ir.strings import quote, unescape
from ttxform.pipeline.steps import Step, parse_pipeline, pipeline_text

_PIPELINE = re.compile(r'mlir_reproducer:\s*+\{[^"]*?pipeline:\s*+"((?:[^"\\\n]++|\\.)*+)"')
_TRAILER = """
{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: %s,
      disable_threading: false,
      verify_each: true
    }
  }
#-}
"""


def _folder() -> Path:
    return Path(os.environ.get("TTXFORM_REPRODUCER_DIR") or tempfile.gettempdir())


def write_reproducer(module_text: str, steps: Iterable[Step]) -> Path:
    """Writes one into TTXFORM_REPRODUCER_DIR or the temporary folder."""
    text = module_text + _TRAILER % quote(pipeline_text(steps))
    prefix = f"ttxform-{hashlib.sha256(text.encode()).hexdigest()[:8]}-"
    _folder().mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(
        "w", prefix=prefix, suffix=".repro.mlir", dir=_folder(), delete=False
    ) as file:
        file.write(text)
    return Path(file.name)


def reproducer_note(path: Path) -> str:
    return f"a reproducer for `ttxform opt --run-reproducer` is in {path}"


def save_reproducer(module_text: str, steps: Iterable[Step]) -> str:
    """Writes one if it can, and returns a note that says where."""
    try:
        return reproducer_note(write_reproducer(module_text, steps))
    except OSError as failure:
        return f"no reproducer could be written in {_folder()}: {failure.strerror}"


def reproducer_steps(source: Source) -> list[Step]:
    found = _PIPELINE.search(source.text)
    if found is None:
        raise TtxformError(
            "this is no reproducer: it has no 'mlir_reproducer' with a pipeline", source.position(0)
        )
    return parse_pipeline(unescape(found[1]))

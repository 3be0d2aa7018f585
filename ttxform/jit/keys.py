"""The cache keys that tell the results of some passes from all others."""

import hashlib
import os
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ttxform.jit.fingerprint import fingerprint
from ttxform.version import VERSION


@cache
def _own_digest() -> str:
    """Covers edits to an editable install, which leave the version as it is."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def cache_key(*deciding: object) -> str | None:
    digest = fingerprint((_own_digest(), *deciding))
    return digest and f"ttxform-{VERSION}-{digest}"


def unique_key() -> str:
    """For results that must never be found again."""
    return f"ttxform-{VERSION}-{uuid.uuid4().hex}"


class OuterKey(NamedTuple):
    """The key for the caches above Triton's, such as Inductor's and vLLM's.

    They keep whole graphs, and cannot be told to leave one kernel out. So a compile whose result
    `inner` does not stand for retires the key: it changes `file`, which is part of later runs' key.
    """

    inner: str
    file: str
    text: str

    @staticmethod
    def above(inner: str | None) -> "OuterKey":
        if inner is None:
            return OuterKey("", "", unique_key())
        home = os.environ.get("TRITON_HOME") or os.path.expanduser("~")
        folder = os.environ.get("TRITON_CACHE_DIR") or os.path.join(home, ".triton", "cache")
        file, generation = Path(folder, f"{inner}.retired").absolute(), ""
        with suppress(OSError):
            generation = file.read_bytes().hex()
        return OuterKey(inner, str(file), inner + generation)

    def retire(self) -> None:
        if self.file:
            with suppress(OSError):
                Path(self.file).parent.mkdir(parents=True, exist_ok=True)
                Path(self.file).write_bytes(uuid.uuid4().bytes)

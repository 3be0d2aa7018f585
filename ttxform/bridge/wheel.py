"""Which Triton is installed, found out without importing it."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.releases import NEWEST, OLDEST, Release, Span

INSTALL_HINT = f"`pip install 'triton=={NEWEST}.*'` installs it, and needs no GPU"


@cache
def installed_version() -> str | None:
    """Reads Triton's version from its source, as PyTorch ships it under other distribution names."""
    spec = find_spec("triton")
    if spec is None or spec.origin is None:
        return None
    version = re.search(
        r"""^__version__ = ['"](.+?)['"]""", Path(spec.origin).read_text("utf-8"), re.MULTILINE
    )
    return version[1] if version else "of an unknown version"


def installed_release() -> Release | None:
    """The release of the installed Triton; None if there is none, or it is not supported."""
    try:
        return Release.parse(installed_version() or "")
    except TtxformError:
        return None


def why_no_triton() -> str:
    version = installed_version()
    if version is None:
        return "Triton is not installed"
    return f"the installed Triton {version} is not supported: ttxform knows {OLDEST} to {NEWEST}"


def require_triton(purpose: str) -> Release:
    release = installed_release()
    if release is None:
        raise TtxformError(f"{purpose} needs Triton, but {why_no_triton()}", notes=[INSTALL_HINT])
    return release


def prefer_installed_release(module: ModuleOp) -> None:
    """Takes a module to be of the installed release if that could have written it. IR names none."""
    release = installed_release()
    if release is not None and release.has(Span(module.oldest_release, module.release)):
        module.release = release

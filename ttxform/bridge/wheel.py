"""Which Triton is installed, found out without importing it."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.releases import NEWEST, OLDEST, Release

INSTALL_HINT = f"install it with: pip install 'triton>={OLDEST},<={NEWEST}.99' (it needs no GPU)"


@cache
def installed_version() -> str | None:
    """From the package itself, because PyTorch ships it under other distribution names."""
    spec = find_spec("triton")
    if spec is None or spec.origin is None:
        return None
    version = re.search(
        r"""^__version__ = ['"](.+?)['"]""", Path(spec.origin).read_text("utf-8"), re.MULTILINE
    )
    return version[1] if version else "of an unknown version"


def installed_release() -> Release | None:
    """None if there is no Triton. One of an unsupported release is an error."""
    version = installed_version()
    return None if version is None else Release.parse(version)


def require_triton(purpose: str) -> Release:
    release = installed_release()
    if release is None:
        raise TtxformError(f"{purpose} needs Triton, which is not installed", notes=[INSTALL_HINT])
    return release


def prefer_installed_release(module: ModuleOp) -> None:
    """IR names no release. Where the installed one could have written the module, it is taken to have."""
    release = installed_release()
    if release is not None and module.oldest_release <= release <= module.release:
        module.release = release

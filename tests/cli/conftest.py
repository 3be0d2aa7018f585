from pathlib import Path
from typing import NamedTuple

import pytest

from ttxform.bridge import wheel
from ttxform.cli.main import invoke


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TTXFORM_REPRODUCER_DIR", str(tmp_path / "reproducers"))
    return lambda *words: Done(invoke([*map(str, words)]), *capsys.readouterr())


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture
def triton_version(monkeypatch):
    """Makes another Triton, or none, appear to be installed."""
    return lambda version: monkeypatch.setattr(wheel, "installed_version", lambda: version)

import os
from pathlib import Path

import pytest
from cli.conftest import cli  # noqa: F401

import ttxform
from ttxform.jit.installation import Installation
from ttxform.jit.settings import Settings

WRONG_PASS = """
from dataclasses import dataclass
import ttxform
from ttxform import arith

@dataclass(frozen=True)
class Subtract(ttxform.Pass):
    name = "subtract"
    after = "tritongpu-coalesce"
    with_warps: int = 4

    def run(self, module):
        if module.attributes["ttg.num-warps"].value.data == self.with_warps:
            for op in [op for op in module.walk() if isinstance(op, arith.AddFOp)]:
                ttxform.Rewriter(op).replace(op, [arith.SubFOp(op.lhs, op.rhs)])
"""


@pytest.fixture(autouse=True)
def surroundings(tmp_path_factory, tmp_path, monkeypatch):
    pytest.importorskip("triton")
    folders = Path(__file__).parent, Path(ttxform.__file__).parents[1], os.environ.get("PYTHONPATH", "")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, map(str, folders))))
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "tuning-cache"))
    monkeypatch.setenv("TTXFORM_REPRODUCER_DIR", str(tmp_path / "reproducers"))
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "1")
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def programs():
    import programs

    return programs


@pytest.fixture
def no_gpu():
    """What `exec --no-gpu --target cuda:90` sets up, in this process."""
    return lambda **settings: Installation(Settings(no_gpu="cuda:90", **settings))


@pytest.fixture
def wrong_pass(tmp_path):
    (tmp_path / "subtract.py").write_text(WRONG_PASS)
    return str(tmp_path / "subtract.py")


@pytest.fixture
def record(no_gpu, tmp_path):
    """Records what a function launches, and returns the kernels' folders."""
    from ttxform.jit.gathering import gather

    def recorded(work, room=1 << 20):
        for name in ("staging", "recording"):
            (tmp_path / name).mkdir(exist_ok=True)
        with no_gpu(record=str(tmp_path / "staging"), record_bytes=room):
            work()
        return gather(tmp_path / "staging", tmp_path / "recording")[0]

    return recorded

from pathlib import Path

import pytest

MARKING_PASS = """
from dataclasses import dataclass
from xdsl.dialects.builtin import StringAttr
import ttxform

@dataclass(frozen=True)
class Mark(ttxform.Pass):
    name = "mark"
    text: str = "first"
    # PLACE

    def run(self, module):
        layouts = "ttg.num-warps" in module.attributes
        module.attributes["test.mark"] = StringAttr(f"{self.text} layouts={layouts}")
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    pytest.importorskip("triton")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TTXFORM_REPRODUCER_DIR", str(tmp_path / "reproducers"))
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "1")
    monkeypatch.syspath_prepend(Path(__file__).parent)


@pytest.fixture
def build():
    from live_kernels import build

    return build


@pytest.fixture
def marking_pass(tmp_path):
    path = tmp_path / "mark.py"
    path.write_text(MARKING_PASS)
    return path

"""`ttxform layout`"""

import json
import re
from random import Random
from xml.etree import ElementTree

import pytest
from layouts import random_encodings as gen
from layouts.layout_oracle import ask

from ttxform.cli.main import invoke

BLOCKED = (
    "#ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [8, 4], warpsPerCTA = [2, 1], order = [1, 0]}>"
)
COLUMNS = (
    "#ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 2], order = [0, 1]}>"
)
PLAIN = "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>"
PADDED = "#ttg.padded_shared<[32:+1] {order = [1, 0], shape = [32, 32]}>"
KERNEL = f"""#rows = {BLOCKED}
#columns = {COLUMNS}
module attributes {{"ttg.num-warps" = 2 : i32, ttg.target = "cuda:80"}} {{
  tt.func @f(%x: tensor<32x32xf32, #rows>, %n: i32) {{
    %y = ttg.convert_layout %x : tensor<32x32xf32, #rows> -> tensor<32x32xf32, #columns>
    tt.return
  }}
  tt.func @g(%x: tensor<8x8xf32, #rows>) {{
    tt.return
  }}
}}
"""


@pytest.fixture
def layout(capsys):
    def run(*words, status=0):
        assert invoke(["layout", *map(str, words)]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in words else out

    return run


@pytest.fixture
def kernel(tmp_path):
    (tmp_path / "k.ttgir").write_text(KERNEL)
    return tmp_path / "k.ttgir"


def test_table_of_threads(layout):
    text = layout(f"#rows = {BLOCKED}", "16x8xf16")
    assert "2 warps of 32 lanes, 2 elements a thread" in text
    assert re.search(r"^ 9 +T36:0 +T36:1 +T37:0", text, re.MULTILINE)
    assert re.search(
        r"^T37 +9,2 +9,3$", layout(BLOCKED, "16x8xf16", "--hardware", "--rows", ":"), re.MULTILINE
    )


def test_colour_in_a_terminal(layout, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert len(set(re.findall(r"48;2;[\d;]+m", layout(BLOCKED, "16x8xf16")))) == 4


def test_offsets_and_banks_include_padding(layout):
    facts = layout(PADDED, "32x32xf32", "--json")
    assert facts["bytes"] == (32 * 33 - 1) * 4
    assert facts["elements"][2 * 32] == [{"offset": 66, "block": 0, "bank": 2}]
    assert re.search(r"^ *128 +pad +1,0 ", layout(PADDED, "32x32xf32", "--hardware"), re.MULTILINE)


def test_costs(layout):
    assert layout(COLUMNS, "32x32xf32", "--to", PLAIN, "--json")["cost"]["degree"] == 32
    assert "Load on cuda:90: no bank conflicts" in layout(PADDED, "32x32xf32", "--to", COLUMNS)
    assert "Conversion: register-only" in layout(BLOCKED, "32x32xf32", "--to", BLOCKED)


def test_values_and_aliases_of_a_file(layout, kernel):
    assert layout(kernel, "%y", "--json")["cost"]["kind"] == "shared memory"
    assert layout(kernel, "%x:8", "--json")["shape"] == [8, 8]
    assert layout("#columns", "32x2xi8", "--file", kernel, "--json")["encoding"] == COLUMNS
    assert "%x:4, %x:8" in layout(kernel, "%x", status=1)
    assert "i32 has no layout" in layout(kernel, "%n", status=1)


def test_svg(layout, tmp_path):
    layout(BLOCKED, "tensor<8x8x!tt.ptr<f32>>", "--svg", tmp_path / "out.svg")
    picture = ElementTree.parse(tmp_path / "out.svg")
    hints = [title.text for title in picture.iter("{http://www.w3.org/2000/svg}title")]
    assert len(hints) == 64
    assert hints[9] == "(1,1): T4:1 T36:1"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([BLOCKED], "expected an encoding and a type"),
        ([BLOCKED, "16xf16"], "rank 2 cannot lay out"),
        ([BLOCKED, "3x4xf16"], "powers of two"),
        ([BLOCKED, "65536x65536xf16"], "1,048,576 elements"),
        (["#mma", "8x8xf16"], "the alias '#mma' is not defined"),
        (["#ttg.shared_memory", "8x8xf16"], "is not an encoding"),
        (["tensor<8xf16>"], "has no encoding"),
        ([PLAIN, "32x32xf16", "--to", PADDED], "a cost is known only"),
        ([BLOCKED, "8x8xf16", "--rows", "9:"], "nothing to draw"),
        ([BLOCKED, "8x8xf16", "--target", "gpu"], "unknown target"),
    ],
)
def test_errors(layout, words, message):
    assert message in layout(*words, status=1)


def test_holders_agree_with_tritons_view(layout):
    pytest.importorskip("triton")
    rng = Random(0)
    cases = [(e, gen.factors(rng, 256, e.rank)) for e, _ in (gen.distributed(rng) for _ in range(40))]
    cases = [(e, shape) for e, shape in cases if e.linear_layout(shape).size("register") <= 32]
    views = ask([["view", gen.type_text(encoding, shape), shape] for encoding, shape in cases])
    for (encoding, shape), view in zip(cases, views, strict=True):
        facts = layout(gen.type_text(encoding, shape), "--json")
        lanes = facts["sizes"]["lane"]
        ours = [
            sorted((p["block"], p["warp"] * lanes + p["lane"], p["register"]) for p in e)
            for e in facts["elements"]
        ]
        cells = [re.findall(r"(?:B(\d+): *)?T(\d+):(\d+)", cell) for cell in re.split(r"[,\]]", view)]
        assert ours == [sorted(tuple(int(n or 0) for n in place) for place in cell) for cell in cells if cell]

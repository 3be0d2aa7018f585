"""The files under `samples/` hold every op, as the release that names their folder writes it."""

import re
import subprocess
import sys
from importlib.metadata import version
from itertools import product
from pathlib import Path

import pytest

from ttxform.dialects.registry import load_all_dialects
from ttxform.errors import TtxformError
from ttxform.fuzz.text import damaged_text, seed_texts, try_text
from ttxform.ir.op import OP_CLASSES
from ttxform.releases import Release
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module

FOLDER = Path(__file__).parent / "samples"
ALL = sorted(FOLDER.glob("*/*.mlir"))
CUSTOM = [path for path in ALL if ".generic" not in path.name]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=[str(path.relative_to(FOLDER)) for path in paths])


def release_of(path):
    return Release.parse(path.parent.name)


@each(CUSTOM)
def test_written_back_byte_for_byte(path):
    assert write_module(parse_module(path.read_text())) == path.read_text()


@each(CUSTOM)
def test_the_generic_form_loses_nothing(path):
    generic = write_module(parse_module(path.read_text()), generic=True)
    assert write_module(parse_module(generic), release=release_of(path)) == path.read_text()


@each([path for path in ALL if path not in CUSTOM])
def test_the_generic_form_is_tritons(path):
    custom, release = path.with_name(path.name.replace(".generic", "")).read_text(), release_of(path)
    assert write_module(parse_module(custom), generic=True, release=release) == path.read_text()
    assert write_module(parse_module(path.read_text()), release=release) == custom


@pytest.mark.parametrize(("source", "target"), list(product(Release, repeat=2)), ids=str)
def test_translation_gives_what_the_other_release_writes(source, target):
    text, wanted = ((FOLDER / str(release) / "common.mlir").read_text() for release in (source, target))
    assert write_module(parse_module(text), release=target) == wanted


@pytest.mark.parametrize(
    ("name", "release"),
    [("3.6/common", "3.6"), ("3.7/common", "3.7"), ("3.8/common", "3.8"), ("3.9/common", "3.9"),
     ("3.6/dropped", "3.6"), ("3.7/dropped", "3.7"), ("3.8/dropped", "3.8"), ("3.7/common.generic", "3.7")],
)  # fmt: skip
def test_the_release_is_recognised(name, release):
    assert str(parse_module((FOLDER / f"{name}.mlir").read_text()).release) == release


@each([path for path in CUSTOM if path.stem == "dropped"])
def test_what_was_dropped_is_refused_for_the_newest(path):
    with pytest.raises(TtxformError, match=r"Triton 3\.9 cannot express") as refusal:
        write_module(parse_module(path.read_text()), release=Release.V3_9)
    assert refusal.value.position


def test_every_op_has_a_sample():
    load_all_dialects()
    written = set(re.findall(r"[a-z]\w+\.[\w.]+", "".join(path.read_text() for path in ALL)))
    ours = {name for name, kind in OP_CLASSES.items() if kind.__module__.startswith("ttxform.dialects")}
    # Intel's ops are in no wheel of Triton's, and have their own tests.
    missing = {name for name in ours - written if not name.startswith(("ttig.", "triton_intel_gpu."))}
    assert not missing


REPRINT = """
import sys
from triton._C.libtriton import amd, ir, nvidia, proton
context = ir.context()
for dialects in ir, nvidia, amd, proton:
    dialects.load_dialects(context)
for path in sys.argv[1:]:
    print(ir.parse_mlir_module(path, context).str_nodebug(), end="")
"""


def test_the_installed_triton_reads_our_generic_form_as_the_sample(tmp_path):
    pytest.importorskip("triton")
    release = Release.parse(version("triton"))
    samples = [path for path in CUSTOM if release_of(path) == release]
    for path in samples:
        module = parse_module(path.read_text())
        (tmp_path / path.name).write_text(write_module(module, generic=True, release=release))
    command = [sys.executable, "-c", REPRINT, *(tmp_path / path.name for path in samples)]
    reprinted = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert reprinted == "".join(path.read_text() for path in samples)


def test_damaged_samples_are_read_or_refused_with_a_position():
    texts = seed_texts(CUSTOM)
    outcomes = {try_text(damaged_text(texts, seed), generic=seed % 2 == 1) for seed in range(600)}
    assert outcomes == {True, False}

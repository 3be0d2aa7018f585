"""Runs what the docs show.

On each page, in order and in one scratch folder: a block after "Put this in `NAME`" is saved as
NAME, `sh` blocks are run, and so are the other `python` blocks of the pages about the API. An `output`
block is what the commands before it print, however it is wrapped; `...` stands for what is left out.
Commands that need a GPU or the user's own files stand in `text` blocks.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ttxform

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:Put this in `([\w.]+)`[^`]*?)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Installing and testing are what got us here.
SET_UP = re.compile(r"^pip install .*?(?:&& (?!pytest)|$)|^pytest.*", re.MULTILINE)
ENVIRONMENT = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


def is_shown(shown, printed):
    parts = (re.escape(" ".join(part.split())) for part in re.split(r"(?m)^ *\.\.\.$", shown))
    return re.fullmatch(".*".join(parts), " ".join(printed.split())) is not None


def test_output_is_compared_word_for_word():
    assert is_shown("a b\n  c\n...\nz\n", "a b c\nd\nz\n")
    assert not is_shown("a b\n...\nz\n", "a c\nz\n") and not is_shown("a\n", "a b\n")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sh" in page.read_text()], ids=lambda page: page.name
)
def test_commands_run(page, tmp_path):
    pytest.importorskip("triton")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    printed = ""
    for name, language, text in BLOCK.findall(page.read_text()):
        if name:
            (tmp_path / name).write_text(text)
        elif language == "output":
            assert is_shown(text, printed), printed
        elif language == "sh":
            done = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", SET_UP.sub("", text)],
                cwd=tmp_path,
                env=ENVIRONMENT | {"TRITON_CACHE_DIR": str(tmp_path / "cache")},
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, f"{text}\n{done.stderr}"
            printed = done.stderr + done.stdout


def test_the_api_page_runs_and_names_everything(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/python-api.md").read_text()
    for _, _, code in BLOCK.findall(page):
        exec(code, {})
    for name in set(ttxform.__all__) - {"__version__"}:
        assert getattr(ttxform, name) and re.search(rf"`@?{name}\b", page), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    index = PAGES[0].read_text().partition("## Documentation")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in index] == []


def test_the_reference_pages_are_up_to_date(tmp_path):
    subprocess.run([sys.executable, shutil.copy(ROOT / "docs/generate.py", tmp_path)], check=True)
    for name in ("passes.md", "dialects.md"):
        assert (tmp_path / name).read_text() == (ROOT / "docs" / name).read_text(), "run docs/generate.py"

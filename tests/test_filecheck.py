"""Runs the `RUN:` lines of the files under `filecheck/`.

A line is a pipeline of `ttxform` and `filecheck` commands. `%s` is the file and `%t` a scratch path;
`not` expects a command to fail and `2>&1` pipes its errors on. Both tools run in this process,
which spares their start-up. `REQUIRES: triton` skips a file where Triton is not installed.
"""

import re
import shlex
import sys
from pathlib import Path

import pytest
from filecheck.main import main as filecheck

from ttxform.cli.main import invoke

FOLDER = Path(__file__).parent / "filecheck"
FILES = sorted(FOLDER.rglob("*.mlir"))


def run_filecheck(arguments):
    try:
        return filecheck(["filecheck", *arguments])
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize("path", FILES, ids=[str(path.relative_to(FOLDER)) for path in FILES])
def test_run_lines(path, tmp_path, capsys, monkeypatch):
    text = path.read_text()
    for package in re.findall(r"REQUIRES: (\w+)", text):
        pytest.importorskip(package)
    lines = "\n".join(re.findall(r"// RUN: (.*)", text)).replace("\\\n", " ").splitlines()
    assert lines, "the file has no RUN line"
    for line in lines:
        piped = ""
        for command in line.split(" | "):
            words = [
                word.replace("%s", str(path))
                .replace("%S", str(path.parent))
                .replace("%t", str(tmp_path / "t"))
                for word in shlex.split(command)
            ]
            must_fail, with_errors = words[0] == "not", "2>&1" in words
            tool, *arguments = [word for word in words[must_fail:] if word != "2>&1"]
            (tmp_path / "stdin").write_text(piped)
            with open(tmp_path / "stdin") as stdin:
                monkeypatch.setattr(sys, "stdin", stdin)
                status = {"ttxform": invoke, "filecheck": run_filecheck}[tool.lower()](arguments)
            out, err = capsys.readouterr()
            assert bool(status) == must_fail, f"{command}\n{err}{out[-3000:]}"
            piped = err + out if with_errors else out

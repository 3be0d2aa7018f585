"""One signal ends a command quietly, with its children and its temporary files."""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

KERNEL = "tt.func public @k() {\n  tt.return\n}\n"
# Each holds the pipe `alive` open for as long as it lives.
HANGING_PASS = """
import time
from ttxform import Pass

class Hang(Pass):
    name = "hang"

    def run(self, module):
        with open("alive", "wb", buffering=0) as alive:
            alive.write(b"x")
            time.sleep(60)
            alive.write(b"survived")
"""
HANGING_PROGRAM = f"""#!{sys.executable}
import sys, tempfile, time
if "--version" in sys.argv:
    sys.exit(print("release 12.8"))
with tempfile.NamedTemporaryFile(), open("alive", "wb", buffering=0) as alive:
    alive.write(b"x")
    time.sleep(60)
    alive.write(b"survived")
"""


@pytest.mark.parametrize(
    ("words", "children", "number"),
    [
        ("opt a.mlir b.mlir --load hang.py --hang -j2 -o out", 2, signal.SIGTERM),
        ("opt a.mlir b.mlir --load hang.py --hang -j2 -o out", 2, signal.SIGINT),
        ("reduce a.mlir --test ./program", 1, signal.SIGTERM),
        ("compile a.mlir --target cuda:80 -o out", 1, signal.SIGTERM),
        ("compile a.mlir b.mlir --target cuda:80 -j2 -o out", 2, signal.SIGHUP),
    ],
)
def test_one_signal_leaves_nothing_behind(tmp_path, monkeypatch, words, children, number):
    if words.startswith("compile"):
        pytest.importorskip("triton")
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "a.mlir": KERNEL,
        "b.mlir": KERNEL,
        "hang.py": HANGING_PASS,
        "program": HANGING_PROGRAM,
    }.items():
        Path(name).write_text(text)
    os.chmod("program", 0o755)
    os.mkfifo("alive")
    os.mkdir("tmp")
    process = subprocess.Popen(
        [sys.executable, "-m", "ttxform", *words.split()],
        env=os.environ | {"TMPDIR": f"{tmp_path}/tmp", "TRITON_PTXAS_PATH": f"{tmp_path}/program"},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    with process, open(os.open("alive", os.O_RDONLY | os.O_NONBLOCK), "rb") as alive:
        assert select.select([alive], [], [], 100)[0], "no child got as far as hanging"
        os.set_blocking(alive.fileno(), True)
        assert alive.read(children) == b"x" * children
        process.send_signal(number)
        assert alive.read() == b""
        assert process.stderr.read().strip() == b""
    assert process.returncode == (130 if number == signal.SIGINT else -number)
    assert os.listdir("tmp") == []


def test_exit_handlers_of_a_loaded_file_run(tmp_path):
    (tmp_path / "hang.py").write_text(HANGING_PASS + "import atexit; atexit.register(print, 'the end')")
    command = [sys.executable, "-m", "ttxform", "opt", "--load", tmp_path / "hang.py"]
    assert subprocess.check_output(command, input=KERNEL, text=True).endswith("the end\n")

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import ttxform

EXEC = [sys.executable, "-m", "ttxform", "exec"]
IN_A_WORKER = """
import multiprocessing

def compile_one():
    from live_kernels import build
    return "test.mark" in build().asm["ttgir"]

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(compile_one))
"""


@pytest.fixture(autouse=True)
def search_path(monkeypatch, tmp_path):
    folders = [
        tmp_path,
        Path(__file__).parent,
        Path(ttxform.__file__).parents[1],
        os.environ.get("PYTHONPATH"),
    ]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, filter(None, folders))))


def run(*words):
    return subprocess.run([*map(str, words)], capture_output=True, text=True, timeout=300)


def test_workers_are_reached_with_a_cold_and_a_warm_cache(tmp_path, marking_pass):
    (tmp_path / "program.py").write_text(IN_A_WORKER)
    cold, warm = (
        run(*EXEC, "--load", marking_pass, "--", sys.executable, tmp_path / "program.py") for _ in "12"
    )
    assert (cold.stdout, warm.stdout) == ("True\n", "True\n")
    assert cold.stderr == "ttxform: handled 1 kernel\n"
    assert warm.stderr == "ttxform: handled 1 kernel (1 from the cache)\n"


def test_install_reaches_workers_and_inductors_cache_key(tmp_path, marking_pass):
    (tmp_path / "program.py").write_text(IN_A_WORKER)
    with ttxform.install(load=marking_pass):
        assert "ttxform" in os.environ["TORCH_COMPILE_CACHE_KEY_TAG"]
        assert run(sys.executable, tmp_path / "program.py").stdout == "True\n"


def test_status_arguments_and_sitecustomize_pass_through(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("FOUND = 'mine'")
    code = "import sitecustomize as s, sys; print(s.FOUND, sys.argv[1:], 'xdsl' in sys.modules); sys.exit(7)"
    done = run(*EXEC, sys.executable, "-c", code, "-O", "--cse")
    assert (done.returncode, done.stdout) == (7, "mine ['-O', '--cse'] False\n")
    assert done.stderr == "ttxform: handled 0 kernels\n"


def test_signals_pass_both_ways():
    code = "import time; print(flush=True); time.sleep(100)"
    with subprocess.Popen([*EXEC, "--", sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.stdout.read() == b""
        assert process.wait(60) == -signal.SIGTERM


def test_a_missing_program_is_named():
    done = run(*EXEC, "--", "no-such-program")
    assert (done.returncode, done.stderr) == (
        127,
        "error: cannot run no-such-program: No such file or directory\n",
    )

"""Loops in which the fuzzer once found a race."""

import subprocess
import sys


def test_two_tcgen05_dots_wait_before_their_shared_operand_is_refilled(tmp_path):
    words = "-m ttxform.fuzz --loops --first 12865 --count 1 --compile-every 0 -j 1"
    done = subprocess.run(
        [sys.executable, *words.split(), "--keep", tmp_path], capture_output=True, text=True
    )
    assert "1 agree, 0 failed" in done.stdout + done.stderr

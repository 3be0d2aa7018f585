"""Loops in which the fuzzer once found a race."""

import subprocess
import sys

import pytest

SEEDS = {
    "two tcgen05 dots share an operand that is refilled": 12865,
    "the next trip loads a stored dot": 10963,
    "the same, past a conversion that peeling moves": 13294,
}


@pytest.mark.parametrize("seed", SEEDS.values(), ids=SEEDS)
def test_the_loop_has_no_race(seed, tmp_path):
    words = f"-m ttxform.fuzz --loops --first {seed} --count 1 --compile-every 0 -j 1"
    done = subprocess.run(
        [sys.executable, *words.split(), "--keep", tmp_path], capture_output=True, text=True
    )
    assert "1 agree, 0 failed" in done.stdout + done.stderr

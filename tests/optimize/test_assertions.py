"""An assertion that has left its loop still stops a bad launch, before any stray load or any store."""

from pathlib import Path

import numpy as np
import pytest

import ttxform
from ttxform.errors import TtxformError
from ttxform.interp import run_kernel
from ttxform.transforms.ttx.divisions import SMALL_DIVIDENDS, reciprocal

CHUNKS = (Path(__file__).parents[1] / "filecheck/ttx/defer-assertions.mlir").read_text().split("// -----")


def run(name, places, passes):
    # With the index itself as the offset, a bad one leads out of the table.
    module = ttxform.parse(next(x for x in CHUNKS if f"@{name}(" in x).replace("%xs, %at", "%xs, %i"))
    ttxform.run_passes(module, passes)
    sums = np.zeros(128, np.float32)
    run_kernel(module, places, np.arange(100, dtype=np.float32), sums)
    return sums


def test_every_good_index():
    places = np.arange(300, dtype=np.int32) % 200 - 100
    old, new = (run("counts_from_the_end", places, x) for x in ("cse", "ttx-defer-assertions"))
    assert old.any()
    np.testing.assert_array_equal(new, old)


@pytest.mark.parametrize("bad", [100, -101, 2**31 - 1, -(2**31)])
@pytest.mark.parametrize("place", [0, 299])
def test_a_bad_index(bad, place):
    places = np.where(np.arange(300) == place, bad, 5).astype(np.int32)
    with pytest.raises(TtxformError, match="index out of bounds"):
        run("counts_from_the_end", places, "ttx-defer-assertions")


@pytest.mark.parametrize("end", [1, 9, 56, 1000, SMALL_DIVIDENDS])
def test_reciprocals(end):
    dividends = np.arange(end, dtype=np.uint32)
    for divisor in (*range(2, 70), 641, SMALL_DIVIDENDS - 1, SMALL_DIVIDENDS):
        factor, shift = reciprocal(divisor, end)
        np.testing.assert_array_equal(dividends * np.uint32(factor) >> shift, dividends // divisor)

"""`ttx-regroup-softmax` on rows with infinities and NaNs, and on near misses of its pattern."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest

import ttxform
from ttxform.interp import run_kernel

FILE = Path(__file__).parents[1] / "filecheck" / "ttx" / "regroup-softmax.mlir"
KERNELS = dict(zip(["in_groups", "alone", "one_step"], FILE.read_text().split("// -----"), strict=False))


def rewritten(text):
    module = ttxform.parse(text)
    ttxform.run_passes(module, "ttx-regroup-softmax")
    return module


def rows(size):
    random = np.random.default_rng(0)
    plain, empty = 30 * random.standard_normal(size, np.float32), np.full(size, -np.inf, np.float32)
    place = np.arange(size)
    special = [np.where(place == 5, np.float32(x), plain) for x in (np.inf, np.nan)]
    return [plain, empty, np.where(place % 16 < 9, empty, plain), *special]


@pytest.mark.parametrize("name", KERNELS)
def test_special_values(name):
    modules, size = (ttxform.parse(KERNELS[name]), rewritten(KERNELS[name])), 32 if name == "alone" else 128
    masks = [np.arange(size) < end for end in (0, 5, 6, size)]
    for first, rest, mask, trips in itertools.product(rows(size), rows(size), masks, [2]):
        old, new = (np.ravel(run_kernel(module, first, rest, mask, trips)) for module in modules)
        np.testing.assert_array_equal(new[0], old[0])
        np.testing.assert_allclose(new[1], old[1], rtol=1e-6)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("%total = %zero", "%total = %one"),
        ("%top = %lowest", "%top = %zero"),
        ("arith.select %keep", "arith.select %above"),  # drops a NaN
        ("arith.maximumf", "arith.maxnumf"),
        ("%exp_b = math.exp", "%exp_b = math.exp2"),
        ("arith.subf %x, %new", "arith.subf %x, %top"),
        ("%term = arith.select %empty, %one", "%term = arith.select %empty, %zero"),
        ("%next_total = arith.select %mask", "%next_total = arith.select %keep"),
        ("%mask, %more, %total", "%mask, %more, %zero"),
        ("%gap = arith.subf %tops", "%gap = arith.subf %last"),
        ("arith.addf %p, %q", "arith.mulf %p, %q"),
        ("%next_total, %rest", "%next_total, %scale"),  # the old steps would stay
    ],
)
def test_near_misses(old, new):
    assert old in KERNELS["in_groups"]
    text = KERNELS["in_groups"].replace(old, new)
    assert ttxform.to_text(rewritten(text)) == ttxform.to_text(ttxform.parse(text))


def test_a_maximum_that_precedes_the_last_sum():
    text = KERNELS["in_groups"]
    step = text[text.index("    %above =") : text.index("    %next_top =")]
    step = re.sub(r"%(?!lowest|one|top|total|x)(\w+)", r"%\1_2", step)
    step = re.sub(r"%(top|total)\b", r"%\1s", step).replace("%x", "%last")
    maximum, total = step[: step.index("    %empty")], step[step.index("    %empty") :]
    head, finish = text[: text.index("  %best =")], text[text.index("  %best =") :]
    finish = finish.replace("%tops", "%new_2").replace("%totals", "%more_2")
    assert "%none =" in finish
    early, late = (
        head + maximum + finish.replace("%none =", total + "%none ="),
        head + maximum + total + finish,
    )
    assert ttxform.to_text(rewritten(early)) == ttxform.to_text(ttxform.parse(early))
    assert ttxform.to_text(rewritten(late)) != ttxform.to_text(ttxform.parse(late))

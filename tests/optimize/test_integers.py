"""Negative and wrapping indices keep their meaning through `-O`, under each release's own axis rules."""

import numpy as np
import pytest
from optimize.index_kernels import compiled, kernel, stored

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.versions import is_rare
from ttxform.dialects import tt
from ttxform.interp.stops import FalseClaim
from ttxform.ir.types import dims_of
from ttxform.ir.walk import find_all
from ttxform.releases import NEWEST, OLDEST, Release
from ttxform.syntax.parse import parse_module

MAX = 2**31 - 1


def assert_kept(text, module, a, n):
    np.testing.assert_array_equal(stored(module, a, n), stored(parse_module(text), a, n))


@pytest.mark.parametrize(
    "parts",
    [
        {"read": "(i - a) % 64"},
        {"read": "(i + a * -1) % 64"},
        {"read": "(i + d * 64) % 64"},
        {"read": "(pid * 1640531520 + lane) % 64"},
        {"read": "i32(i64(a) * 8388608 + lane) % 64"},
        {"read": "(a - 512 - j + lane) % 64", "loop": True},
        {"value": "(i - a) // 16"},
        {"value": "(i - a) // 16", "tile": 128},
    ],
    ids=str,
)
def test_a_dividend_that_may_be_negative(parts):
    text = kernel(**parts)
    assert_kept(text, compiled(text), 256, 1300)
    with pytest.raises(FalseClaim):
        stored(compiled(text, without=["ttx-correct-hints"]), 256, 1300)


@pytest.mark.parametrize(
    ("last", "parts"),
    [
        (Release.V3_6, {"mask": "lane < 128 - pid", "tile": 128}),
        (Release.V3_6, {"read": "pid + pid + lane", "tile": 128}),
        (Release.V3_7, {"read": "(pid if pid < n else pid + 64) + lane", "tile": 128}),
        (Release.V3_8, {"read": "pid % 2 % a + lane", "tile": 128}),
        (Release.V3_8, {"read": "(pid << n % 2) + lane", "tile": 128}),
    ],
    ids=str,
)
def test_what_an_older_release_overclaims(last, parts):
    text = kernel(**parts)
    for release in Release:
        assert_kept(text, compiled(text, release), 256, 1300)
    with pytest.raises(FalseClaim):
        stored(compiled(text, last, without=["ttx-correct-hints"]), 256, 1300)
    stored(compiled(text, Release(last + 1), without=["ttx-correct-hints"]), 256, 1300)


@pytest.mark.parametrize(
    ("parts", "a", "n"),
    [
        # Triton is right here by luck: a ragged mask or a small tile keeps the elements apart.
        ({"read": "(i + a) % 64", "mask": "i < n"}, -256, 2101),
        ({"read": "(j + lane + a) % 64", "mask": "j + lane < n", "loop": True}, -256, 1301),
        ({"value": "(i + a) // 16", "tile": 128}, -256, 0),
        # Only the upper end of the tile wraps.
        ({"mask": "(i + n) % 64 >= 0"}, 0, MAX - 100),
        # Both sides move alike, until one of them wraps.
        ({"mask": "j * 4194303 + lane < j * 4194303 + n", "loop": True}, 0, 1301),
        # Hashes
        ({"read": "i * 1640531 % 1000", "value": "i * 1640531 < 0"}, 0, 0),
        ({"read": "i * 2097152 - i * 2097152 // 1000 * 1000"}, 0, 0),
        ({"read": "(d & 1048575) * 4096 % 1000"}, 0, 0),
    ],
    ids=str,
)
@pytest.mark.parametrize("release", [OLDEST, NEWEST], ids=str)
def test_signs_and_overflows_are_guarded(parts, a, n, release):
    text = kernel(**parts)
    assert_kept(text, compiled(text, release), a, n)


@pytest.mark.parametrize(
    "parts",
    [
        {"read": "(pid * 512 + lane) % a"},
        {"read": "(pid // min(n - pid // 8, 8) * 512 + lane) % a"},
        {"read": "(max(d * 16, 0) % 1024 + lane) % 64"},
        {"read": "(j + lane + a) % 64", "mask": "j + lane < n", "loop": True},
    ],
    ids=str,
)
def test_the_usual_dividends_stay_wide(parts):
    module = compiled(kernel(**parts))
    axes = AxisAnalysis(module, Mode.TRITON)
    loads = [op for op in find_all(module, tt.LoadOp) if dims_of(op.ptr.type) and not is_rare(op)]
    assert {axes.vector_width(op.ptr, op.mask) for op in loads} == {4}

"""Runs the kernels of the FileCheck tests on both sides of each guard, before and after `-O`."""

import itertools
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from ttxform.interp import Baseline, Verdict, run_kernel
from ttxform.pipeline.catalog import build_pass
from ttxform.pipeline.config import Config
from ttxform.pipeline.steps import parse_pipeline
from ttxform.pipeline.ttir import optimizing_steps
from ttxform.syntax.parse import parse_module
from ttxform.syntax.verify import verify
from ttxform.syntax.writer import write_module
from ttxform.targets import parse_target

FOLDER = Path(__file__).parents[1] / "filecheck" / "ttx"
MAX = 2**31 - 1
SIZES = [0, 1, 7, 510, 511, 512, 513, 1000, 1024, 1535, -1, -8, MAX, -MAX - 1]


@cache
def versions(file, name, passes=None):
    chunks = (FOLDER / f"{file}.mlir").read_text().split("// -----")
    text = next(chunk for chunk in chunks if f"public @{name}(" in chunk)
    after = parse_module(text)
    for step in parse_pipeline(passes) if passes else optimizing_steps(Config(parse_target("cuda:90"))):
        build_pass(step).run(after)
    verify(after)
    return parse_module(text), after


def assert_same_stores(modules, *scalars, grid=(3,), aliased=False):
    outcomes = []
    for module in modules:
        x, y = np.arange(1 << 14, dtype=np.float32), np.full(1 << 14, -1, np.float32)
        run_kernel(module, x, x if aliased else y, *scalars, grid=grid)
        outcomes.append([x, y])
    np.testing.assert_array_equal(*outcomes, err_msg=f"with {scalars}")


def assert_same_returns(modules, *arguments):
    np.testing.assert_array_equal(*[run_kernel(module, *arguments) for module in modules], str(arguments))


@pytest.mark.parametrize("name", ["rows", "strided"])
def test_guessed_arguments(name):
    for stride, n in itertools.product([0, 1, 2, 4, 7, 8], SIZES):
        assert_same_stores(versions("version-arguments", name), stride, n)


def test_guesses_that_hold_in_part():
    for k, n in itertools.product([32, 33], repeat=2):
        assert_same_stores(versions("version-arguments", "operands"), k, n, grid=(1,))


def test_full_tiles():
    for n in SIZES:
        assert_same_stores(versions("version-full-tiles", "flat"), n)


@pytest.mark.parametrize("name", ["sum", "countdown"])
def test_split_loops(name):
    for end, n in itertools.product([-5, 0, 1, 512, 1025, 2048], SIZES[:-1]):
        assert_same_stores(versions("version-full-tiles", name), end, n, grid=(1,))


def test_narrowed_divisions():
    edges = [0, 1, 510, 511, -3, MAX - 511, MAX - 510, MAX]
    divisors = [1, 2, 3, 100, -7, MAX]
    for start, divisor in itertools.product([*edges, 2**32 + 5, 2**63 - 9], [*divisors, MAX + 1, 2**32 + 3]):
        assert_same_returns(versions("version-divisions", "split"), start, divisor)
    for start, divisor in itertools.product([*edges, -MAX], divisors):
        assert_same_returns(versions("version-divisions", "wrapping"), start, divisor)


def test_division_by_a_reciprocal():
    values = np.random.default_rng(0).integers(0, 2**32, 512).astype(np.uint32)
    for divisor in [1, 2, 3, 7, 641, 65536, 65537, MAX, MAX + 1, MAX + 2, 2**32 - 1]:
        multiple = (2**32 - 1) // divisor * divisor
        values[:6] = [0, divisor - 1, divisor, multiple - 1, multiple, 2**32 - 1]
        assert_same_returns(versions("invariant-divisions", "by_scalar"), values.view(np.int32), divisor)


def test_scalar_bases():
    for n in [-1, 0, 1, 5]:
        assert_same_stores(versions("scalar-bases", "together", "ttx-scalar-bases"), n)


@pytest.mark.parametrize("name", ["copy", "in_place"])
def test_batched_loads_see_earlier_stores(name):
    modules = versions("batch-loads", name, "ttx-batch-loads,ttx-prefetch-loads")
    for shift, n, aliased in itertools.product(
        [0, 16, 512, 8192], [-16, 0, 16, 4080, 4096, 5008], [False, True]
    ):
        assert_same_stores(modules, shift, n, grid=(1,), aliased=aliased)


@pytest.mark.parametrize("name", ["copy", "sum"])
def test_split_tiles(name):
    modules = versions("split-tiles", name, "ttx-split-tiles{num-warps=1}")
    for shift, n, aliased in itertools.product([0, 1, 3000], [-1, 0, 1, 1025, 5000], [False, True]):
        assert_same_stores(modules, shift, n, grid=(1,), aliased=aliased)


def test_guessed_divisors_widen_only_non_negative_dividends():
    passes = "ttx-version-arguments,convert-triton-to-tritongpu{target=cuda:90},tritongpu-coalesce"
    for start, n in itertools.product([-1008, -16, 0, 992], [1, 7, 1000, -8]):
        assert_same_stores(versions("version-arguments", "ring", passes), start, n, grid=(1,))


@pytest.mark.parametrize("name", ["rows", "flat", "columns", "early_return", "views"])
def test_merged_programs(name):
    modules = versions("merge-programs", name, "ttx-merge-programs{num-warps=1 min-warps=2}")
    for programs, n in itertools.product([0, 1, 7, 8, 11, 16, 23], [-1, 0, 1, 6, 9]):
        assert_same_stores(modules, n, grid=(programs,))


def test_check_reaches_the_merged_path_of_a_large_grid():
    before, after = versions("merge-programs", "rows", "ttx-merge-programs{num-warps=1}")
    assert Baseline(before).compare(after).verdict is Verdict.SAME
    broken = write_module(after).replace("arith.addf", "arith.subf", 1)
    finding = Baseline(before).compare(parse_module(broken))
    assert finding.verdict is Verdict.DIFFERENT
    assert "a grid of 32768" in str(finding)

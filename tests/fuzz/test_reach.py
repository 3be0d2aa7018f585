"""The generator reaches the guards: with one of them switched off, a seed that agrees must fail.

A change to the generator may move these seeds. Then find others, by running the fuzzer with the same patch.
"""

import pytest

from ttxform.analysis.ranges.signs import Sign
from ttxform.bridge.wheel import installed_release
from ttxform.fuzz import trial
from ttxform.fuzz.builds import source_of, transform
from ttxform.fuzz.cases import case_for
from ttxform.fuzz.verdicts import AGREEMENT, Verdict
from ttxform.releases import NEWEST
from ttxform.transforms.choices import Choices
from ttxform.transforms.ttx import skip_masks

pytestmark = pytest.mark.skipif(
    installed_release() != NEWEST, reason="the seeds were found with this release"
)


@pytest.mark.parametrize(
    ("guard", "answer", "seed"),
    [
        ("transforms.ttx.order_accesses._Orderer._races_once_moved", False, 62),
        ("transforms.ttx.early_loads.order_arrivals", None, 126),
        ("transforms.ttx.early_stores.order_arrivals", None, 1040),
        ("transforms.ttx.defer_reductions.order_without", None, 124),
        ("transforms.ttx.version_full_tiles._may_wrap", [], 133),
        ("transforms.ttx.program_groups._assume_no_signs", True, 236),
        ("analysis.axis.analysis.AxisAnalysis._sign_of_dividend", Sign.NATURAL, 74),
        ("pipeline.build._fits", True, 394),
        ("transforms.ttx.order_accesses._Orderer._races_unmoved", False, 579),
        ("transforms.ttx.early_loads._loops", False, 1370),
        ("analysis.waiting.programs_may_wait", False, 895),
        ("transforms.ttx.correct_hints._drop_senseless_hints", None, 160),
        ("analysis.tensor_cores._unavailable", None, 1793),
        ("interp.rules.libdevice._fused_multiply_add", 0.0, 245),
        ("transforms.ttx.align_rows._hides_places", True, 437),
    ],
)
def test_a_guard_is_missed(guard, answer, seed, monkeypatch):
    case = case_for(seed, NEWEST)
    assert trial.judge(case) == AGREEMENT
    monkeypatch.setattr(f"ttxform.{guard}", lambda *_: answer)
    # Naming the pass takes longer than all the rest.
    monkeypatch.setattr(trial, "_culprit", lambda *_: None)
    assert trial.judge(case).verdict is Verdict.FAILED


def test_the_barrier_before_a_batch_is_missed(monkeypatch):
    """`ttx-order-accesses` would separate this store from the loop's loads as well."""
    monkeypatch.setattr("ttxform.transforms.ttx.order_accesses._Orderer._races_unmoved", lambda *_: False)
    test_a_guard_is_missed("transforms.ttx.batch_loads.conflicts_before", [], 464, monkeypatch)


@pytest.mark.parametrize(
    ("rewrites", "seed"),
    [
        (["regroup-softmax", "lay-out-tiles"], 818),
        (["widen-products", "align-rows"], 156),
        (["asserted-ranges", "defer-assertions"], 308),
        (["share-periods"], 680),
        (["version-some-arguments"], 529),
        (["recombine-divisions", "layouts-for-atomics"], 2634),
        (["fold-scales", "skip-masks", "longest-first"], 271),
    ],
)
def test_idioms_are_rewritten(rewrites, seed):
    case = case_for(seed, NEWEST)
    module = source_of(case)
    module.choices = Choices({})
    transform(module, case)
    assert {x.rewrite for x in module.choices.candidates.values() if x}.issuperset(rewrites)
    assert trial.judge(case) == AGREEMENT


def test_a_mask_that_is_skipped_one_element_early_is_missed(monkeypatch):
    case, tests = case_for(271, NEWEST), skip_masks.full_tile_tests
    assert trial.judge(case) == AGREEMENT
    monkeypatch.setattr(
        skip_masks,
        "full_tile_tests",
        lambda bounds, found: tests(bounds, [x._replace(slack=x.slack + 1) for x in found]),
    )
    monkeypatch.setattr(trial, "_culprit", lambda *_: None)
    assert trial.judge(case).verdict is Verdict.FAILED

"""What launched with Triton still launches inside a live compile, whose two stages run apart."""

import pytest

import ttxform
from ttxform.pipeline.catalog import pass_class


@pytest.fixture(autouse=True)
def no_ptxas(own_cache, monkeypatch):
    from triton.backends.nvidia.compiler import CUDABackend

    monkeypatch.setattr(
        CUDABackend, "make_ptx", lambda _, ir, metadata, *rest: metadata.update(name="k") or ""
    )
    monkeypatch.setattr(CUDABackend, "make_cubin", lambda *_: b"")


def test_triton_takes_over_if_its_allocator_finds_more_than_was_foreseen(build, monkeypatch):
    monkeypatch.setattr("ttxform.cost.resources.excess", lambda _: None)
    with ttxform.install(optimize=True), pytest.warns(ttxform.TtxformWarning, match="did not foresee"):
        assert build("ragged_product", num_stages=15).metadata.shared <= 227 * 1024


def test_a_choice_of_the_first_stage_is_undone_in_the_second(build):
    with ttxform.install(strict=True, optimize=True) as installation:
        assert build("ragged_product", num_stages=2).asm["ttir"].count("tt.dot ") > 1
        kernel = build("ragged_product", num_stages=15)
    assert installation.kernels[-1] == ("k", "handled")
    assert kernel.metadata.shared <= 227 * 1024
    assert kernel.asm["ttir"].count("tt.dot ") == 1


def test_a_cooperative_launch_is_not_optimized(build, monkeypatch):
    ran = []
    monkeypatch.setattr(pass_class("ttx-merge-programs"), "run", lambda *_: ran.append(1))
    with ttxform.install(strict=True, optimize=True):
        build(launch_cooperative_grid=True)
        assert not ran
        build()
        assert ran


@pytest.mark.parametrize("name", ["ttx-merge-programs", "ttx-batch-loads"])
def test_a_crash_is_skipped_unless_strict(build, monkeypatch, name):
    monkeypatch.setattr(pass_class(name), "run", lambda *_: 1 / 0)
    with ttxform.install(optimize=True) as installation, pytest.warns(ttxform.TtxformWarning) as caught:
        build()
    assert installation.kernels == [("k", "handled")]
    assert [name in str(warning.message) for warning in caught] == [True]
    with ttxform.install(optimize=True, strict=True), pytest.raises(ttxform.TtxformError, match=name):
        build()

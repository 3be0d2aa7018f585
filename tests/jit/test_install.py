import gc
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

import ttxform


@dataclass(frozen=True)
class Broken(ttxform.Pass):
    name = "broken"

    def run(self, module):
        raise KeyError("no such thing")


@dataclass(frozen=True)
class Unlowerable(ttxform.Pass):
    name = "unlowerable"

    def run(self, module):
        for op in list(module.walk()):
            if op.name == "arith.mulf":
                ttxform.Rewriter(op).replace(op, ttxform.math.CopySignOp(op.lhs, op.rhs))


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("target", ["HOPPER", "CDNA3"])
def test_a_pipelined_matmul_compiles_through_ttxform(build, target, optimize):
    with ttxform.install(strict=True, optimize=optimize) as installation:
        kernel = build("product", getattr(sys.modules["live_kernels"], target))
    assert installation.kernels == [("product", "handled")]
    assert re.search(r"wgmma|v_mfma", kernel.asm.get("ptx") or kernel.asm["amdgcn"])
    assert "ttg.memdesc_index" in kernel.asm["ttgir"]


def test_subtracted_sums_are_subtracted_once(build):
    assert build("subtract_sums").asm["ttgir"].count("arith.subf") == 2, "Triton's wrong sign"
    with ttxform.install(strict=True):
        assert build("subtract_sums").asm["ttgir"].count("arith.subf") == 1


def test_no_result_leaks_in_or_out_of_the_cache(build, marking_pass):
    environment, path = dict(os.environ), list(sys.path)
    stock = build()
    with ttxform.install(load=marking_pass):
        assert "test.mark" in build().asm["ttgir"]
    assert build().hash == stock.hash
    assert "test.mark" not in build().asm["ttgir"]
    assert (dict(os.environ), sys.path) == (environment, path)


def test_the_key_follows_options_and_source(build, marking_pass):
    def mark(**options):
        with ttxform.install(load=marking_pass, **options):
            return re.search(r'test.mark = "(\w+)', build().asm["ttgir"])[1]

    assert mark() == "first"
    assert mark(passes=["--mark=text=other"]) == "other"
    edit(marking_pass, "first", "edited")
    assert mark() == "edited"


@pytest.mark.parametrize("keep_triton", [False, True])
@pytest.mark.parametrize(
    ("place", "layouts"),
    [
        ("", True),
        ('after = "ttir"', False),
        ('before = "tritongpu-coalesce"', True),
        ('after = "cse"', False),
    ],
)
def test_a_pass_runs_in_its_place(build, marking_pass, place, layouts, keep_triton):
    edit(marking_pass, "# PLACE", place)
    with ttxform.install(load=marking_pass, keep_triton=keep_triton, strict=True):
        text = build("subtract_sums").asm["ttgir"]
    assert f"layouts={layouts}" in text
    assert text.count("arith.subf") == 1 + keep_triton


def test_kernels_are_chosen_by_name_and_saved(build, tmp_path):
    with ttxform.install(kernels="dou*", dump_dir=tmp_path / "ir") as installation:
        build(), build("subtract_sums")
    assert installation.kernels == [("double", "handled"), ("subtract_sums", "skipped")]
    saved = sorted(path.name for path in (tmp_path / "ir").glob("*/*"))
    assert saved == ["double.json", "double.source", "double.ttgir", "double.ttir"]


@pytest.mark.parametrize(("broken", "cause"), [(Broken, "no such thing"), (Unlowerable, "cannot lower")])
def test_a_failure_falls_back_with_one_warning(build, tmp_path, broken, cause):
    stock = build()
    with ttxform.install(passes=[broken]), pytest.warns(ttxform.TtxformWarning, match=cause) as caught:
        kernels = [build(), build()]
    assert len(caught) == 1
    assert kernels[0].asm["ptx"] == stock.asm["ptx"]
    (reproducer,) = (tmp_path / "reproducers").iterdir()
    assert str(reproducer) in str(caught[0].message)


def test_strict_raises_with_the_users_traceback(build):
    with ttxform.install(passes=[Broken], strict=True), pytest.raises(ttxform.TtxformError) as caught:
        build()
    assert "the pass 'broken' raised KeyError" in str(caught.value)
    assert 'raise KeyError("no such thing")' in str(caught.value)


def test_an_existing_hook_still_runs(build, monkeypatch):
    from triton import knobs

    seen = []

    def hook(backend=None, stages=None, *_):
        if stages is None:
            return "hook", "hook"
        stage = stages["ttgir"]
        stages["ttgir"] = lambda module, metadata: (
            seen.append(metadata["ttxform"]),
            stage(module, metadata),
        )[1]

    monkeypatch.setattr(knobs.runtime, "add_stages_inspection_hook", hook)
    with ttxform.install():
        build()
    assert seen == ["handled"]


def test_launch_metadata_is_recomputed(build):
    stock = build("copy_block", maxnreg=64)
    with ttxform.install(strict=True):
        ours = build("copy_block", maxnreg=64)
    assert ours.metadata.tensordesc_meta == stock.metadata.tensordesc_meta != []
    assert ".maxnreg 64" in ours.asm["ptx"]


def test_gluon_kernels_keep_their_layouts(build, marking_pass):
    with ttxform.install(optimize=True, load=marking_pass, strict=True):
        text = build("gluon_double").asm["ttgir"]
    assert re.findall(r"sizePerThread = \[(\d+)\]", text) == ["2"]
    assert "test.mark" in text


def test_several_threads_compile_at_once(build):
    with ttxform.install(strict=True), ThreadPoolExecutor(3) as pool:
        kernels = list(pool.map(lambda warps: build(num_warps=warps), [1, 2, 4]))
    assert [(kernel.metadata.ttxform, kernel.metadata.num_warps) for kernel in kernels] == [
        ("handled", warps) for warps in (1, 2, 4)
    ]


def test_installations_nest(build, marking_pass):
    with ttxform.install(load=marking_pass):
        with ttxform.install():
            assert "test.mark" not in build().asm["ttgir"]
        assert "test.mark" in build().asm["ttgir"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"passes": ["csee"]}, "did you mean 'cse'"),
        ({"disable": "inlin"}, "did you mean 'inline'"),
        ({"load": "missing.py"}, "cannot read"),
        ({"optimize": True, "keep_triton": True}, "cannot be used while keeping"),
    ],
)
def test_mistakes_are_reported_at_once(options, message):
    with pytest.raises(ttxform.TtxformError, match=message):
        ttxform.install(**options)


def test_switching_off_wgmma_takes_effect_with_a_warm_cache(build, monkeypatch):
    with ttxform.install(strict=True):
        assert "wgmma" in build("product").asm["ptx"]
        monkeypatch.setenv("DISABLE_MMA_V3", "1")
        assert "mma.sync" in build("product").asm["ptx"]


def test_installing_freezes_no_objects(monkeypatch):
    """Python 3.12 starts with some frozen. Freezing the rest would keep them from ever being collected."""
    frozen = gc.get_freeze_count()
    monkeypatch.setattr(gc, "get_freeze_count", lambda: frozen + 1)
    ttxform.install().uninstall()
    monkeypatch.undo()
    assert gc.get_freeze_count() == frozen

"""A violation stops a live compile: falling back to Triton would compile the same illegal kernel."""

import pytest

import ttxform

triton = pytest.importorskip("triton")
tl = triton.language


@triton.jit
def shifted_copy(source, target):
    blocks = tl.make_tensor_descriptor(source, [64, 64], [64, 1], [8, 32])
    tl.make_tensor_descriptor(target, [64, 64], [64, 1], [8, 32]).store([0, 3], blocks.load([0, 0]))


def build():
    aligned = {(index,): [["tt.divisibility", 16]] for index in (0, 1)}
    source = triton.compiler.ASTSource(shifted_copy, {"source": "*fp16", "target": "*fp16"}, {}, aligned)
    return triton.compile(source, target=triton.backends.compiler.GPUTarget("cuda", 90, 32))


def test_a_violation_raises_until_it_is_legalized(monkeypatch, tmp_path):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    with (
        ttxform.install(),
        pytest.raises(ttxform.TtxformError, match=r"offset-alignment(.|\n)*test_live.py:14"),
    ):
        build()
    with ttxform.install(passes=["--ttx-legalize-tma"], strict=True):
        ttgir = build().asm["ttgir"]
    assert "async_tma_copy_global_to_local" in ttgir and "tt.store" in ttgir

"""What happens if ptxas crashes on our kernel. The stand-in for it does so on specialized ones."""

import pytest

import ttxform
from ttxform.bridge.process import stop_workers
from ttxform.transforms import policy


@pytest.fixture
def crash_on(tmp_path, monkeypatch):
    from triton.backends.nvidia.compiler import get_ptxas

    monkeypatch.setitem(policy.LIMITS["specialize-warps"], "tensor_core_cycles", (0, 768))
    real, script = get_ptxas(90).path, tmp_path / "ptxas"

    def install(word):
        check = f'for x; do case "$x" in *.ptx) grep -q {word} "$x" && kill -SEGV $$;; esac; done'
        script.write_text(f'#!/bin/sh\n{check}\nexec "{real}" "$@"\n')
        script.chmod(0o755)
        for name in ("TRITON_PTXAS_PATH", "TRITON_PTXAS_BLACKWELL_PATH", "TRITON_PTXAS-BLACKWELL_PATH"):
            monkeypatch.setenv(name, str(script))
        stop_workers()

    yield install
    stop_workers()


def test_a_live_compile_gets_tritons_kernel(build, crash_on):
    crash_on("setmaxnreg")
    stock = build("tall_product", num_warps=8)
    with ttxform.install(optimize=True), pytest.warns(ttxform.TtxformWarning, match="ptxas cannot compile"):
        kernel = build("tall_product", num_warps=8)
    assert (kernel.metadata.num_warps, kernel.metadata.shared) == (8, stock.metadata.shared)
    assert kernel.asm["ptx"] == stock.asm["ptx"]
    assert "warp_specialize" not in kernel.asm["ttgir"]


@pytest.mark.parametrize("strict", [False, True])
def test_tritons_own_failure_is_raised(build, crash_on, strict):
    from triton.runtime.errors import PTXASError

    crash_on("entry")
    with ttxform.install(strict=strict), pytest.raises(PTXASError):
        build()


def test_compile_goes_on_without_optimizations(build, crash_on):
    source = build("tall_product", num_warps=8).asm["source"]
    crash_on("setmaxnreg")
    with pytest.warns(ttxform.TtxformWarning, match="going on without -O"):
        files = ttxform.compile(source, "cuda:90", num_warps=8, optimize=True, any_warps=True)
    assert b"warp_specialize" not in files["tall_product.ttgir"]
    assert files["tall_product.cubin"].startswith(b"\x7fELF")

"""Overrides, plugins and profilers work as they do without ttxform."""

import inspect
import re
from dataclasses import dataclass

import pytest

import ttxform


@dataclass(frozen=True)
class Broken(ttxform.Pass):
    name = "broken"

    def run(self, module):
        raise KeyError("no such thing")


def tripling(kernel, stage):
    return kernel.asm[stage].replace("2.000000e+00", "3.000000e+00")


THREE_IN_PTX = "0f40400000"


def test_a_fallback_keeps_ir_override(build, tmp_path):
    (override := tmp_path / "mine.ttir").write_text(tripling(build(), "ttir"))
    with ttxform.install(passes=[Broken]), pytest.warns(ttxform.TtxformWarning):
        assert THREE_IN_PTX in build(ir_override=str(override)).asm["ptx"]


def test_a_fallback_keeps_the_override_folder(build, tmp_path):
    from triton import knobs

    with knobs.compilation.scope(), knobs.cache.scope():
        knobs.cache.dump_dir = knobs.cache.override_dir = str(tmp_path / "ir")
        knobs.compilation.dump_ir = True
        text = tripling(build(), "ttir")
        for file in tmp_path.glob("ir/*/*"):
            file.write_text(text) if file.suffix == ".ttir" else file.unlink()
        knobs.compilation.dump_ir, knobs.compilation.override = False, True
        with ttxform.install(passes=[Broken]), pytest.warns(ttxform.TtxformWarning):
            assert THREE_IN_PTX in build().asm["ptx"]


def test_an_override_that_cannot_be_lowered_is_not_replaced(build, tmp_path):
    (override := tmp_path / "mine.ttgir").write_text(
        build().asm["ttgir"].replace("arith.mulf", "math.copysign")
    )
    with ttxform.install(), pytest.raises(RuntimeError):
        build(ir_override=str(override))


def test_a_fallback_shows_the_ir_that_was_compiled(build, marking_pass):
    marking_pass.write_text(marking_pass.read_text().replace("# PLACE", 'after = "ttir"'))
    stock = build()
    with ttxform.install(load=marking_pass, passes=[Broken]), pytest.warns(ttxform.TtxformWarning):
        assert build().asm["ttir"] == stock.asm["ttir"]


def test_the_backend_classes_stay_as_they_are(build, tmp_path):
    from live_kernels import HOPPER
    from triton._C.libtriton import ir
    from triton.backends.nvidia.compiler import CUDABackend
    from triton.compiler import IRSource

    (path := tmp_path / "kernel.ttir").write_text(build().asm["ttir"])
    backend, context = CUDABackend(HOPPER), ir.context()
    module = IRSource(str(path), context, backend).module
    module.context = context
    with ttxform.install():
        CUDABackend.make_ttgir(module, {}, backend.parse_options({}), 90)
        assert "add_coalesce" in inspect.getsource(CUDABackend.make_ttgir)
    assert "#ttg.blocked" in str(module)


def test_a_stage_hook_sees_tritons_source(build, monkeypatch):
    from triton import knobs

    sources = []

    def hook(backend=None, *_):
        return sources.append(inspect.getsource(backend.make_ttgir)) if backend else ("hook", "hook")

    monkeypatch.setattr(knobs.runtime, "add_stages_inspection_hook", hook)
    with ttxform.install():
        build()
    assert "add_coalesce" in sources[0]


# With the second, the marks travel to the process that runs Triton's own passes.
@pytest.mark.parametrize("options", [{"optimize": True}, {"keep_triton": True, "disable": "cse"}])
def test_a_kernel_under_proton_is_ours(build, monkeypatch, marking_pass, options):
    import triton.profiler.language as pl
    from triton._C.libtriton import proton
    from triton.backends.nvidia.compiler import CUDABackend
    from triton.profiler import mode
    from triton.profiler.flags import flags

    class Lowering(Exception):
        """Proton's own lowering needs a GPU."""

    def stop(_, module, *rest):
        raise Lowering(str(module))

    load = CUDABackend.load_dialects
    monkeypatch.setattr(
        CUDABackend, "load_dialects", lambda *both: (load(*both), proton.load_dialects(both[1]))
    )
    monkeypatch.setattr(CUDABackend, "make_llir", stop)
    monkeypatch.setattr(flags, "instrumentation_on", True)
    monkeypatch.setattr(pl, "_SEMANTICS", set(pl._ALL_SEMANTICS.values()))
    with ttxform.install(strict=True, **options, load=marking_pass), pytest.raises(Lowering) as caught:
        build("double_in_a_scope", instrumentation_mode=str(mode.Default()))
    found = re.findall(r'test.mark|proton.record \w+ "doubling"|tt.load|tt.store', str(caught.value))
    assert found == [
        "test.mark",
        'proton.record start "doubling"',
        "tt.load",
        "tt.store",
        'proton.record end "doubling"',
    ]


def test_a_sanitized_kernel_is_tritons(build):
    with ttxform.install():
        assert build(instrumentation_mode="consan").metadata.ttxform == "skipped"


def test_an_unwritable_dump_folder_is_one_warning(build, tmp_path):
    (tmp_path / "file").touch()
    with ttxform.install(dump_dir=tmp_path / "file" / "ir"), pytest.warns(ttxform.TtxformWarning) as caught:
        kernels = [build(), build(num_warps=2)]
    assert [kernel.metadata.ttxform for kernel in kernels] == ["handled"] * 2
    assert [str(warning.message) for warning in caught] == [
        f"ttxform cannot save IR in {tmp_path}/file/ir: Not a directory"
    ]

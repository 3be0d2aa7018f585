"""What `Build` does about crashes, kernels that do not fit, and programs that wait for each other."""

import re
import warnings
from pathlib import Path

import pytest

import ttxform
from ttxform.bridge.delegate import TritonDelegate
from ttxform.cli.main import invoke
from ttxform.cost.resources import excess
from ttxform.ir.constants import UNIT
from ttxform.ir.walk import nested_ops
from ttxform.pipeline.build import Build
from ttxform.pipeline.catalog import pass_class
from ttxform.pipeline.config import Config
from ttxform.pipeline.retreat import fitting_steps, without_crashed, without_optimizations
from ttxform.pipeline.standard import standard_pipeline
from ttxform.targets import parse_target

EXAMPLES = Path(__file__).parents[2] / "examples"
SOFTMAX, MATMUL = EXAMPLES / "softmax.source", EXAMPLES / "matmul.source"
VERSIONED = Path(__file__).parents[1] / "filecheck/limits/versioned-matmul.mlir"


def pipeline(target="cuda:90", **options):
    return standard_pipeline("ttgir", Config(parse_target(target), **options))


def built(ir, target="cuda:90", **options):
    module = ttxform.parse(ir)
    ttxform.run_pipeline(module, target, **options)
    return ttxform.to_text(module)


def stores(module):
    return [op for op in nested_ops(module) if op.name == "tt.store"]


def raises_midway(self, module):
    ttxform.Rewriter(stores(module)[0]).erase(stores(module)[0])
    raise KeyError("lost")


def leaves_invalid_ir(self, module):
    store = stores(module)[0]
    store.operands = [store.value, *store.operands[1:]]


def refuses(self, module):
    raise ttxform.TtxformError("no layout")


@pytest.mark.parametrize("fault", [raises_midway, leaves_invalid_ir, refuses])
@pytest.mark.parametrize("name", ["ttx-version-arguments", "ttx-early-stores"])
def test_an_optional_pass_that_crashes_is_skipped(monkeypatch, name, fault):
    expected = built(SOFTMAX, optimize=True, disable=name)
    monkeypatch.setattr(pass_class(name), "run", fault)
    with pytest.warns(ttxform.TtxformWarning, match=f"the pass '{name}'.*going on without it") as caught:
        assert built(SOFTMAX, optimize=True) == expected
    assert len(caught) == 1


def test_the_pass_that_trips_over_invalid_ir_is_not_blamed(monkeypatch):
    monkeypatch.setattr(pass_class("ttx-shrink-tiles"), "run", leaves_invalid_ir)
    monkeypatch.setattr(
        pass_class("ttx-simplify-indices"),
        "run",
        lambda _, module: stores(module)[0].ptr.type.element_type.pointee,
    )
    with pytest.warns(ttxform.TtxformWarning, match="'ttx-shrink-tiles' left invalid IR") as caught:
        built(SOFTMAX, optimize=True)
    assert len(caught) == 1


def test_without_a_pass_that_the_others_need_there_is_no_optimizing(monkeypatch):
    expected = built(SOFTMAX)
    monkeypatch.setattr(pass_class("ttx-note-layouts"), "run", raises_midway)
    with pytest.warns(ttxform.TtxformWarning, match="going on without -O"):
        assert built(SOFTMAX, optimize=True) == expected


def test_a_needed_pass_that_only_crashes_on_optimized_ir_gets_plain_ir(monkeypatch):
    expected, coalesce = built(SOFTMAX), pass_class("tritongpu-coalesce").run

    def trips_over_the_mark(self, module):
        if "test.mark" in module.attributes:
            raise KeyError("test.mark")
        coalesce(self, module)

    monkeypatch.setattr(pass_class("tritongpu-coalesce"), "run", trips_over_the_mark)
    monkeypatch.setattr(
        pass_class("ttx-split-tiles"), "run", lambda _, module: module.attributes.update({"test.mark": UNIT})
    )
    with pytest.warns(ttxform.TtxformWarning, match="'tritongpu-coalesce' crashed.*without -O"):
        assert built(SOFTMAX, optimize=True) == expected


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("ttx-shrink-tiles", ["-O", "--strict"]),
        ("ttx-shrink-tiles", ["--ttx-shrink-tiles"]),
        ("tritongpu-coalesce", ["-O"]),
    ],
)
def test_other_crashes_are_errors(monkeypatch, capsys, name, flags):
    monkeypatch.setattr(pass_class(name), "run", raises_midway)
    assert invoke(["opt", str(SOFTMAX), "--pipeline", "ttgir", "--target", "cuda:90", *flags]) == 1
    out, err = capsys.readouterr()
    assert not out and f"error: the pass '{name}' crashed" in err and "warning" not in err


def test_when_the_pipeliner_dies_its_schedule_goes_too(monkeypatch):
    assert "ttg.memdesc_index" in built(MATMUL)
    monkeypatch.setattr("ttxform.transforms.pipelining.lowering.expand", None)
    with pytest.warns(ttxform.TtxformWarning, match="without it and .*'tritongpu-schedule-loops'") as caught:
        text = built(MATMUL)
    assert len(caught) == 1
    assert "ttng.warp_group_dot" in text and not re.search("memdesc_index|loop.stage", text)


def test_the_pipeliner_outlives_warp_specialization():
    steps = pipeline("cuda:100")
    crashed = next(step for step in steps if step.name == "tritongpu-automatic-warp-specialization")
    lost = {step.name for step in steps} - {step.name for step in without_crashed(steps, crashed)}
    assert lost == {crashed.name, "tritongpu-optimize-partition-warps"}


@pytest.mark.parametrize("target", ["cuda:75", "cuda:90", "cuda:100", "hip:gfx942", "hip:gfx950"])
def test_every_step_that_optimizing_adds_is_marked(target):
    assert without_optimizations(pipeline(target, optimize=True)) == pipeline(target)
    cooperative = pipeline(target, optimize=True, launch_cooperative_grid=True)
    assert cooperative == [step for step in pipeline(target) if step.name != "ttx-reserve-registers"]


def test_only_the_pass_that_made_it_too_large_is_undone():
    pytest.importorskip("triton")
    steps, module = pipeline(optimize=True, num_warps=8, num_stages=4), ttxform.parse(VERSIONED)
    build = Build(steps, TritonDelegate())
    with warnings.catch_warnings(action="error"):
        build.run(module)
    assert excess(module) is None
    assert [step.name for step in steps if step not in build.ran] == ["ttx-version-arguments"]


def test_each_culprit_is_found():
    steps, culprits = pipeline(optimize=True), {"ttx-legalize-tma", "ttx-write-hints", "ttx-share-fences"}
    kept = fitting_steps(steps, lambda tried: not culprits & {step.name for step in tried})
    assert kept == [step for step in steps if step.name not in culprits]


def test_layouts_are_left_to_triton_only_if_that_helps():
    def fits(tried):
        return all(step.in_triton for step in tried if step.name == "tritongpu-remove-layout-conversions")

    kept = fitting_steps(pipeline(), fits)
    assert {step.name for step in kept if step.in_triton} == {"tritongpu-remove-layout-conversions"}


@pytest.mark.parametrize(("optimize", "builds"), [(False, 1), (True, 2)])
def test_what_cannot_fit_is_soon_given_up(optimize, builds):
    tried = []
    assert fitting_steps(pipeline(optimize=optimize), tried.append) is None
    assert len(tried) == builds


WAITING = """
tt.func private @peek(%flag: !tt.ptr<i32>) -> i32 {
  %seen = tt.load %flag {isVolatile = true} : !tt.ptr<i32>
  tt.return %seen : i32
}
tt.func public @kernel(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %flag: !tt.ptr<i32>, %n: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %before = tt.atomic_rmw add, acq_rel, gpu, %flag, %one : (!tt.ptr<i32>, i32) -> i32
  %last = scf.while (%count = %before) : (i32) -> i32 {
    %seen = READ
    %go = arith.cmpi slt, %seen, %count : i32
    scf.condition(%go) %count : i32
  } do {
  ^bb0(%count: i32):
    %next = arith.subi %count, %one : i32
    scf.yield %next : i32
  }
  tt.store %flag, %last : !tt.ptr<i32>
  %range = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
  %size = tt.splat %n : i32 -> tensor<1024xi32>
  %mask = arith.cmpi slt, %range, %size : tensor<1024xi32>
  %base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %at = tt.addptr %base, %range : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %value = tt.load %at, %mask : tensor<1024x!tt.ptr<f32>>
  %twice = arith.addf %value, %value : tensor<1024xf32>
  tt.store %at, %twice, %mask : tensor<1024x!tt.ptr<f32>>
  tt.return
}
"""


@pytest.mark.parametrize(
    ("read", "waits"),
    [
        ("tt.load %flag {isVolatile = true} : !tt.ptr<i32>", True),
        ("tt.atomic_cas acquire, gpu, %flag, %zero, %one : (!tt.ptr<i32>, i32, i32) -> i32", True),
        ("tt.call @peek(%flag) : (!tt.ptr<i32>) -> i32", True),
        ("tt.load %flag : !tt.ptr<i32>", False),
    ],
)
def test_programs_that_wait_are_not_optimized(read, waits):
    kernel = WAITING.replace("READ", read)
    assert (built(kernel, optimize=True) == built(kernel)) == waits

"""Pipelined loops compute what their input does, for any number of trips, and have no races."""

import pytest

import ttxform
from ttxform.interp import Baseline, Verdict
from ttxform.interp.launch_file import parse_launch
from ttxform.ir.clone import clone
from ttxform.pipeline.build import Build
from ttxform.pipeline.config import Config
from ttxform.pipeline.standard import standard_pipeline
from ttxform.releases import Release
from ttxform.targets import parse_target
from ttxform.transforms.pipelining.remarks import collecting

KERNEL = """
!half = tensor<32x32xf16>
!float = tensor<32x32xf32>
!ints = tensor<32x32xi32>
!halves = tensor<32x32x!tt.ptr<f16>>
!floats = tensor<32x32x!tt.ptr<f32>>
tt.func public @loop(%a: !tt.ptr<f16> ALIGNED, %b: !tt.ptr<f16> ALIGNED, %c: !tt.ptr<f16> ALIGNED,
                     %index: !tt.ptr<i32>, %out: !tt.ptr<f32> ALIGNED, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %size = arith.constant 1024 : i32
  %zeros = arith.constant dense<0.0> : !float
  %ones = arith.constant dense<1.0> : !half
  %step = arith.constant dense<1024> : !ints
  %flat = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %column = tt.expand_dims %flat {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %row = tt.expand_dims %flat {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %pitch = arith.constant dense<32> : !ints
  %rows = tt.broadcast %column : tensor<32x1xi32> -> !ints
  %columns = tt.broadcast %row : tensor<1x32xi32> -> !ints
  %starts = arith.muli %rows, %pitch : !ints
  %tile = arith.addi %starts, %columns : !ints
  %as = tt.splat %a : !tt.ptr<f16> -> !halves
  %bs = tt.splat %b : !tt.ptr<f16> -> !halves
  %cs = tt.splat %c : !tt.ptr<f16> -> !halves
  %outs = tt.splat %out : !tt.ptr<f32> -> !floats
  %a0 = tt.addptr %as, %tile : !halves, !ints
  %b0 = tt.addptr %bs, %tile : !halves, !ints
  %c00 = tt.addptr %cs, %tile : !halves, !ints
  %out0 = tt.addptr %outs, %tile : !floats, !ints
  BEFORE
  %q = tt.load %c00 : !halves
  %end:3 = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zeros, %bi = %b0, %flag = %c1)
      -> (!float, !halves, i32) : i32 {
    POSITION
    %offset = arith.muli %at, %size : i32
    %offsets = tt.splat %offset : i32 -> !ints
    %ai = tt.addptr %a0, %offsets : !halves, !ints
    LOAD
    %y = tt.load %bi : !halves
    DOT
    AFTER
    %next = tt.addptr %bi, %step : !halves, !ints
    scf.yield %sum, %next, %c0 : !float, !halves, i32
  }
  tt.store %out0, %end#0 : !floats
  tt.return
}
"""
PLAIN = {
    "ALIGNED": "{tt.divisibility = 16 : i32, tt.pointer_range = 32 : i32}",
    "BEFORE": "",
    "POSITION": "%at = arith.addi %i, %c0 : i32",
    "LOAD": "%x = tt.load %ai : !halves",
    "DOT": "%sum = tt.dot %x, %y, %acc : !half * !half -> !float",
    "AFTER": "",
}
CHAIN = """%s = tt.dot %q, %x, %zeros : !half * !half -> !float
    BIAS
    %t = math.absf %biased : !float
    %u = arith.addf %t, %t : !float
    %p = arith.truncf %u : !float to !half
    %sum = tt.dot %p, %y, %acc : !half * !half -> !float"""
VARIANTS = {
    "plain": {},
    "masked": {
        "LOAD": """%limit = tt.splat %i : i32 -> !ints
            %mask = arith.cmpi sgt, %rows, %limit : !ints
            %x = tt.load %ai, %mask, %ones : !halves"""
    },
    "indirect": {
        "POSITION": "%entry = tt.addptr %index, %i : !tt.ptr<i32>, i32 %at = tt.load %entry : !tt.ptr<i32>"
    },
    "flag": {"POSITION": "%at = arith.addi %i, %flag : i32"},
    "chained": {"DOT": CHAIN, "BIAS": "%biased = arith.addf %s, %zeros : !float"},
    "bias": {
        "DOT": CHAIN,
        "BIAS": """%ci = tt.addptr %c00, %offsets : !halves, !ints
            %bias = tt.load %ci : !halves
            %wide = arith.extf %bias : !half to !float
            %biased = arith.subf %s, %wide : !float""",
    },
    "one_chained_load": {
        "DOT": CHAIN.replace("%p, %y", "%p, %q"),
        "BIAS": "%biased = arith.addf %s, %zeros : !float",
    },
    "written_before": {"BEFORE": "tt.store %a0, %ones : !halves"},
    "else": {
        "AFTER": """%is_first = arith.cmpi eq, %i, %c1 : i32
            %log = tt.addptr %out0, %step : !floats, !ints
            %here = tt.addptr %log, %offsets : !floats, !ints
            scf.if %is_first { tt.store %here, %zeros : !floats } else { tt.store %here, %sum : !floats }"""
    },
    "assumption": {"AFTER": "%below = arith.cmpi slt, %i, %n : i32  llvm.intr.assume %below : i1"},
    "recurrence": {"AFTER": "%ahead = tt.addptr %ai, %step : !halves, !ints  tt.store %ahead, %y : !halves"},
}


def kernel(*variants):
    text, parts = KERNEL, dict(PLAIN)
    for variant in variants:
        parts |= VARIANTS[variant]
    for hole, part in parts.items():
        text = text.replace(hole, part)
    return ttxform.parse(text)


def launch(trips):
    small = {"dtype": "fp16", "numel": 8 * 1024, "fill": {"randint": [0, 3]}}
    buffers = dict.fromkeys("abc", small) | {
        "index": {"dtype": "i32", "numel": max(trips, 1), "fill": {"randint": [0, 7]}},
        "out": {"dtype": "fp32", "numel": 8 * 1024, "fill": {"randint": [1, 9]}},
    }
    pointers = [{"name": name, "type": "*" + of["dtype"], "buffer": name} for name, of in buffers.items()]
    arguments = [*pointers, {"name": "n", "type": "i32", "value": trips}]
    return parse_launch({"kernel": "loop", "grid": [1, 1, 1], "args": arguments, "buffers": buffers})


def pipelined(source, arch, stages, release=Release.V3_9):
    """The final TTGIR, and what the pipeliner said of the loop and of each load."""
    module = clone(source)
    module.release = release
    config = Config(parse_target(f"hip:{arch}"), release=release, num_stages=stages)
    with collecting() as remarks:
        Build([step._replace(optional=False) for step in standard_pipeline("ttgir", config)], None).run(
            module
        )
    return module, list(remarks.values())


def assert_same(source, module):
    for trips in range(6):
        finding = Baseline(source, launch(trips), vary=False).compare(module)
        assert finding.verdict is Verdict.SAME, f"{trips} trips: {finding}"


@pytest.mark.parametrize(
    ("variant", "arch", "stages"),
    [
        ("plain", "gfx90a", 2),
        ("plain", "gfx950", 3),
        ("plain", "gfx1100", 3),
        ("masked", "gfx950", 4),
        ("masked", "gfx1250", 2),
        ("indirect", "gfx942", 3),
        ("indirect", "gfx950", 5),
        ("flag", "gfx942", 3),
        ("chained", "gfx942", 4),
        ("bias", "gfx950", 4),
        ("one_chained_load", "gfx950", 4),
        ("written_before", "gfx942", 2),
        ("else", "gfx942", 3),
        ("assumption", "gfx950", 3),
    ],
)
def test_a_pipelined_loop_keeps_its_meaning(variant, arch, stages):
    source = kernel(variant)
    module, remarks = pipelined(source, arch, stages)
    assert {remark.stages for remark in remarks} == {stages}
    assert_same(source, module)


def test_the_oldest_release_gets_a_chained_schedule_with_a_load_in_registers():
    source = kernel("bias")
    module, remarks = pipelined(source, "gfx942", 4, Release.V3_6)
    assert {remark.stages for remark in remarks} == {4}
    assert_same(source, module)


def test_a_load_of_what_the_last_trip_stored_stays_in_place():
    source = kernel("recurrence")
    module, remarks = pipelined(source, "gfx950", 3)
    assert ["may write the same addresses" in remark.reason for remark in remarks if remark.stages == 1] == [
        True
    ]
    assert_same(source, module)


def test_a_slot_is_not_refilled_without_a_barrier_since_its_read():
    """With rings for one dot only, no wait of the other dot brings that barrier."""
    text = ttxform.to_text(pipelined(kernel("one_chained_load"), "gfx950", 4)[0])
    body = text[text.index("scf.for") :]
    assert body.index("ttg.barrier") < body.index("buffer_load_to_local") < body.index("ttg.async_wait")

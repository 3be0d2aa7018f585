import json
from dataclasses import replace
from pathlib import Path

import pytest

from ttxform.pipeline.catalog import pass_class
from ttxform.targets import parse_target
from ttxform.transforms import policy

CASES = Path(__file__).parents[1] / "filecheck/ttx"
HEADER = '{"ttxform_choices": 1}'
OPTIMIZED = ("--pipeline", "ttgir", "--target", "cuda:90", "-O")
PREFETCH = {"rewrite": "prefetch-loads", "function": "copy", "taken": True}


def saved():
    return [json.loads(line) for line in Path("saved").read_text().splitlines()[1:]]


def record(*entries):
    Path("choices").write_text("\n".join([HEADER, *map(json.dumps, entries)]))
    return "--choices", "choices"


def chunks(name):
    for text in (CASES / f"{name}.mlir").read_text().split("// -----"):
        Path("kernel.mlir").write_text(text)
        yield "kernel.mlir"


def test_candidates_are_printed_on_their_source_lines(cli, examples):
    done = cli("opt", examples / "add_bias.source", *OPTIMIZED, "--print-choices")
    assert "add_bias.py:12:1: version-arguments: taken\n  estimates: saved_accesses=0.58 " in done.err
    assert "guard: argument 3 is a multiple of 8" in done.err
    assert "merge-small-programs group=4: declined: elements is 8, over 4" in done.err
    assert done.out == cli("opt", examples / "add_bias.source", *OPTIMIZED).out


def test_saved_choices_replay_and_can_be_declined(cli, examples):
    command = ("opt", examples / "add_bias.source", *OPTIMIZED)
    first = cli(*command, "--save-choices", "saved")
    assert "ttx.versions" in first.out and cli(*command, "--choices", "saved") == first
    declined = cli(*command, *record(*(x | {"taken": False} for x in saved() if "version" in x["rewrite"])))
    assert declined.status == 0 and "ttx.versions" not in declined.out


@pytest.mark.parametrize(
    "flag",
    [
        "batch-loads",
        "early-loads",
        "early-stores",
        "invariant-divisions",
        "merge-programs=num-warps=1 min-warps=2",
        "prefetch-loads",
        "share-fences",
    ],
)
def test_what_the_policy_declines_is_still_right_when_taken(cli, flag):
    forced = 0
    for kernel in chunks(flag.partition("=")[0]):
        default = cli("opt", kernel, f"--ttx-{flag}", "--save-choices", "saved")
        assert cli("opt", kernel, f"--ttx-{flag}", "--choices", "saved") == default
        if declined := [x | {"taken": True} for x in saved() if x["verdict"].startswith("declined")]:
            done = cli("opt", kernel, f"--ttx-{flag}", *record(*declined), "--check-each")
            assert done.status == 0, done.err
            forced += done.out != default.out
    assert forced


@pytest.mark.parametrize(
    ("flag", "parameters"),
    [
        ("prefetch-loads", {"distance": 4}),
        ("batch-loads", {"iterations": 2}),
        ("split-tiles=num-warps=1", {"piece": 64}),
        ("merge-programs=num-warps=1 min-warps=2", {"group": 2}),
    ],
)
def test_a_recorded_parameter_is_used(cli, flag, parameters):
    command = ("opt", next(chunks(flag.partition("=")[0])), f"--ttx-{flag}")
    default = cli(*command, "--save-choices", "saved")
    choices = record(*(x | {"parameters": parameters} for x in saved() if x["taken"]))
    done = cli(*command, *choices, "--check-each", "--print-choices")
    assert done.status == 0 and done.out != default.out and "taken, as recorded" in done.err


def test_each_simplification_of_an_index_can_be_declined(cli):
    heeded = set()
    for kernel in chunks("simplify-indices"):
        command = ("opt", kernel, "--ttx-simplify-indices")
        default = cli(*command, "--save-choices", "saved")
        for rewrite in {x["rewrite"] for x in saved() if x["taken"]}:
            done = cli(*command, *record(*(x | {"taken": False} for x in saved() if x["rewrite"] == rewrite)))
            assert done.status == 0 and done.out != default.out
            heeded.add(rewrite)
    assert heeded == {"recombine-divisions", "fold-by-range", "narrow-indices"}


def test_a_broken_descriptor_stays_if_that_is_recorded(cli):
    command = ("opt", CASES.parent / "tma/legalize.mlir", "--ttx-legalize-tma")
    default = cli(*command, "--save-choices", "saved")
    kept = cli(*command, *record(*(x | {"taken": False} for x in saved())))
    assert kept.out == cli(*command[:2]).out != default.out


def test_an_unproven_descriptor_leaves_if_that_is_recorded(cli):
    Path("kernel.mlir").write_text("""tt.func @row(%p: !tt.ptr<f32>) -> tensor<64xf32> {
      %zero = arith.constant 0 : i32
      %size = arith.constant 64 : i32
      %one = arith.constant 1 : i64
      %d = tt.make_tensor_descriptor %p, [%size], [%one] : !tt.ptr<f32>, !tt.tensordesc<64xf32>
      %x = tt.descriptor_load %d[%zero] : !tt.tensordesc<64xf32> -> tensor<64xf32>
      tt.return %x : tensor<64xf32>
    }""")
    command = ("opt", "kernel.mlir", "--ttx-legalize-tma")
    assert "tt.descriptor_load" in cli(*command, "--save-choices", "saved").out
    assert [x["verdict"] for x in saved()] == ["declined: may_be_legal"]
    assert "tt.load" in cli(*command, *record(*(x | {"taken": True} for x in saved()))).out


def test_prefetching_follows_the_target():
    hopper = parse_target("cuda:90")
    slower = replace(hopper, saturating_bytes=1 << 20)
    assert [policy.prefetching_programs(target, 4096) for target in (hopper, slower)] == [832, 256]


def test_choices_hold_when_the_build_starts_again(cli, examples, monkeypatch):
    choices = record({"rewrite": "version-arguments", "function": "add_bias", "line": 12, "taken": False})
    command = ("opt", examples / "add_bias.source", *OPTIMIZED, *choices, "--save-choices", "saved")
    expected, candidates = cli(*command, "--disable", "ttx-batch-loads").out, saved()
    monkeypatch.setattr(pass_class("ttx-batch-loads"), "run", lambda *_: 1 / 0)
    assert cli(*command).out == expected and saved() == candidates
    assert "declined, as recorded" in [x["verdict"] for x in candidates]


def test_what_is_illegal_cannot_be_taken(cli):
    refused = 0
    for kernel in chunks("shrink-tiles"):
        default = cli("opt", kernel, "--ttx-shrink-tiles", "--save-choices", "saved")
        done = cli("opt", kernel, "--ttx-shrink-tiles", *record(*(x | {"taken": True} for x in saved())))
        assert done.out == default.out
        refused += "warning: this choice is ignored: the rest may be written" in done.err
    assert refused


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"parameters": {"distance": -1}}, "distance cannot be -1"),
        ({"parameters": {"depth": 2}}, "it has no parameter 'depth'"),
        ({"number": 7}, "there is no such candidate"),
    ],
)
def test_a_choice_that_cannot_be_followed_is_named(cli, change, reason):
    command = ("opt", next(chunks("prefetch-loads")), "--ttx-prefetch-loads")
    cli(*command, "--save-choices", "saved")
    done = cli(*command, *record(saved()[0] | change))
    assert done.status == 0 and f"choices:2:1: warning: this choice is ignored: {reason}" in done.err


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (['{"ttxform_choices": 2}'], "1:1: error: expected"),
        ([HEADER, "", '{"rewrite": }'], "3:13: error: this is not JSON"),
        ([HEADER, "[]"], "2:1: error: a choice needs 'rewrite'"),
        ([HEADER, json.dumps(PREFETCH | {"taken": "yes"})], "2:1: error: a choice needs 'taken'"),
        ([HEADER, json.dumps(PREFETCH | {"rewrite": "prefetch-load"})], "2:1: error: unknown rewrite"),
        ([HEADER, json.dumps(PREFETCH | {"parameters": {"distance": 1.5}})], "2:1: error: parameters must"),
        ([HEADER, json.dumps(PREFETCH), json.dumps(PREFETCH)], "3:1: error: an earlier line"),
    ],
)
def test_a_damaged_file_is_refused_at_its_line(cli, lines, message):
    Path("choices").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    done = cli("opt", next(chunks("prefetch-loads")), "--ttx-prefetch-loads", "--choices", "choices")
    assert done.status == 1 and f"choices:{message}" in done.err and not done.out


def test_merging_keeps_half_of_the_gpu_busy():
    busy = {name: policy.busy_warps(parse_target(f"cuda:{name}")) for name in (75, 80, 86, 90, 100, 120)}
    assert busy == {75: 1024, 80: 4096, 86: 2048, 90: 4096, 100: 4096, 120: 4096}

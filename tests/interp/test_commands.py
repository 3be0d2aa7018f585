"""`ttxform run`, `ttxform check` and `--check-each`, as a user meets them."""

import json
from pathlib import Path

import numpy as np
import pytest

from ttxform.cli.main import invoke

FIRST_PROGRAM_CLEARS = """tt.func public @clear(%y: !tt.ptr<f32>) {
  %id = tt.get_program_id x : i32
  %one = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  %first = arith.cmpi slt, %id, %one : i32
  %to = tt.addptr %y, %id : !tt.ptr<f32>, i32
  tt.store %to, %zero, %first : !tt.ptr<f32>
  tt.return
}
"""
SCALE = """tt.func public @scale(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
  %c64 = arith.constant 64 : i32
  %factor = arith.constant dense<3.0> : tensor<64xf32>
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %c64 : i32
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %lane = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
  %at = arith.addi %starts, %lane : tensor<64xi32>
  %ns = tt.splat %n : i32 -> tensor<64xi32>
  %mask = arith.cmpi slt, %at, %ns : tensor<64xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %xs, %at : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %old = tt.load %from, %mask : tensor<64x!tt.ptr<f32>>
  %new = arith.mulf %old, %factor : tensor<64xf32>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %to = tt.addptr %ys, %at : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  tt.store %to, %new, %mask : tensor<64x!tt.ptr<f32>>
  tt.return
}
"""
PRODUCT = "arith.mulf %old, %factor : tensor<64xf32>"


def launch(size=1000, fill="normal", **changes):
    arguments = [{"buffer": "a"}, {"buffer": "b"}, {"value": size}]
    buffers = {name: {"dtype": "fp32", "numel": size, "fill": fill} for name in "ab"}
    return json.dumps({"grid": [-(-size // 64)], "args": arguments, "buffers": buffers} | changes)


@pytest.fixture
def ttxform(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("k.mlir").write_text(SCALE)
    Path("launch.json").write_text(launch())

    def run(line):
        status = invoke(line.split())
        return status, "".join(capsys.readouterr())

    return run


def test_run_on_files_saves_the_output(ttxform):
    x = np.arange(100, dtype=np.float32).reshape(4, 25)
    np.save("x.npy", x)
    assert ttxform("run k.mlir x.npy x.npy 100 --grid 2 -o out")[0] == 0
    np.testing.assert_array_equal(np.load("out/y.npy"), 3 * x)
    assert [path.name for path in Path("out").iterdir()] == ["y.npy"]
    assert "nothing was stored" in ttxform("run k.mlir x.npy x.npy -5")[1]


def test_large_launch_runs_a_sample_with_the_last_program(ttxform):
    Path("launch.json").write_text(launch(2_000_000_001))
    status, text = ttxform("run k.mlir --launch launch.json -o out")
    assert (status, text.splitlines()[0]) == (0, "ran 5 of 31,250,001 programs")
    assert np.load("out/b.indices.npy")[[0, -1]].tolist() == [0, 2_000_000_000]


def test_run_makes_up_a_launch(ttxform):
    status, text = ttxform("run k.mlir")
    assert status == 0 and "made-up launch: grid 3x1x1, n = " in text and "y: " in text


@pytest.mark.parametrize(
    ("old", "new", "flags", "status", "message"),
    [
        ("", "", "", 0, "same: "),
        ("3.0", "3.000001", "", 0, "same: "),
        ("3.0", "3.001", "--launch launch.json", 1, "different: b[0] was "),
        ("%new, %mask", "%new", "", 1, "different: y["),
        ("%from, %mask", "%from", "--launch launch.json", 1, "'tt.load' reads out of bounds: element 1023"),
        ("%from, %mask", "%from", "", 1, "reads x[64], which need not exist: the original stays between"),
        (PRODUCT, '"my.op"(%old) : (tensor<64xf32>) -> tensor<64xf32>', "", 3, "'my.op' is an op that"),
        ("@scale", "@other", "", 3, "there is no @scale"),
        ("%n: i32", "%n: i32, %extra: i32", "", 3, "takes 4 arguments"),
        ("tt.return", "tt.retrun", "", 2, "after.mlir:18:3: error: "),
    ],
)
def test_check(ttxform, old, new, flags, status, message):
    Path("after.mlir").write_text(SCALE.replace(old, new))
    result = ttxform(f"check k.mlir after.mlir {flags}")
    assert result[0] == status and message in result[1]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("tt.store", "// ", "stores and returns nothing"),
        ("3.0", "0x7FC00000", "only NaNs"),
        ("%from, %mask", "%from", "before the change, 'tt.load' reads out of bounds"),
    ],
)
def test_a_run_that_shows_nothing_is_no_pass(ttxform, old, new, reason):
    Path("k.mlir").write_text(SCALE.replace(old, new))
    status, text = ttxform("check k.mlir k.mlir --launch launch.json")
    assert status == 3 and reason in text
    status, text = ttxform("opt k.mlir --cse --check-each --launch launch.json")
    assert status == 0 and "warning: cannot tell" in text
    assert ttxform("opt k.mlir --cse --check-strict --launch launch.json")[0] == 1


def test_nan_results_are_tried_again_on_positive_inputs(ttxform):
    Path("k.mlir").write_text(SCALE.replace(PRODUCT, "math.sqrt %old : tensor<64xf32>"))
    Path("launch.json").write_text(launch(fill={"uniform": [-2, -1]}))
    status, text = ttxform("check k.mlir k.mlir --launch launch.json")
    assert status == 0 and "positive" in text


def test_a_dropped_mask_shows_although_the_launch_has_round_sizes(ttxform):
    Path("after.mlir").write_text(SCALE.replace("%new, %mask", "%new"))
    Path("launch.json").write_text(launch(1024))
    status, text = ttxform("check k.mlir after.mlir --launch launch.json")
    assert status == 1 and "b[1021]" in text and "a ragged variant of the launch: n = 1021" in text


def test_made_up_launches_respect_hints(ttxform):
    """Where n is a multiple of 64, so that the hint holds, the mask is the same for a whole block."""
    hinted = (
        "%size = arith.maxsi %n, %n {tt.divisibility = dense<64> : tensor<1xi32>} : i32\n%ns = tt.splat %size"
    )
    Path("k.mlir").write_text(SCALE.replace("%ns = tt.splat %n", hinted))
    Path("after.mlir").write_text(SCALE.replace("slt, %at", "slt, %starts"))
    assert ttxform("check k.mlir after.mlir")[0] == 0
    Path("k.mlir").write_text(SCALE)
    assert ttxform("check k.mlir after.mlir")[0] == 1


def test_a_kernel_that_amplifies_rounding_is_cannot_tell(ttxform):
    text = """tt.func @f(%a: tensor<16x16xf32>, %b: tensor<16x16xf32>) -> tensor<16x16xf32> {
      %zero = arith.constant dense<0.0> : tensor<16x16xf32>
      %large = arith.constant dense<1.0e5> : tensor<16x16xf32>
      %product = tt.dot %a, %b, %zero : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
      %sum = arith.addf %product, %b : tensor<16x16xf32>
      %angle = arith.mulf %sum, %large : tensor<16x16xf32>
      %wave = math.sin %angle : tensor<16x16xf32>
      tt.return %wave : tensor<16x16xf32>
    }"""
    Path("k.mlir").write_text(text)
    status, output = ttxform("opt k.mlir --triton-combine --check-each")
    assert status == 0 and "moves as much when its sums are rounded another way" in output


def test_programs_that_wait_for_earlier_ones_run_in_order(ttxform):
    Path("k.mlir").write_text("""tt.func @relay(%turn: !tt.ptr<i32>) {
      %one = arith.constant 1 : i32
      %pid = tt.get_program_id x : i32
      %next = arith.addi %pid, %one : i32
      scf.while : () -> () {
        %seen = tt.atomic_cas acq_rel, gpu, %turn, %pid, %next : (!tt.ptr<i32>, i32, i32) -> i32
        %not_yet = arith.cmpi ne, %seen, %pid : i32
        scf.condition(%not_yet)
      } do {
        scf.yield
      }
      tt.return
    }""")
    buffers = {"turn": {"dtype": "i32", "numel": 1}}
    Path("launch.json").write_text(launch(args=[{"buffer": "turn"}], buffers=buffers))
    assert ttxform("run k.mlir --launch launch.json") == (
        0,
        "ran 5 of 16 programs\nturn: 1 int32 in [0, 0]: [5]\n",
    )


def test_endless_loop_is_cannot_tell(ttxform, monkeypatch):
    monkeypatch.setattr("ttxform.interp.trials.MAX_TRIAL_STEPS", 500)
    Path("k.mlir").write_text("tt.func @f() {\ncf.br ^again\n^again:\ncf.br ^again\n}")
    status, text = ttxform("check k.mlir k.mlir")
    assert status == 3 and "has not finished after 500 steps" in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "launch.json:1:2: error: this is not JSON"),
        ("[]", "needs an object as its 'buffers'"),
        (launch(grid=[1, 2, 3, 4]), "a grid is one to three counts"),
        (launch(args=[{"buffer": "c"}]), "points into 'c'"),
        (launch(args=[{"value": 1}] * 3), "'x' has the type !tt.ptr<f32>, and cannot be given 1"),
        (launch(args=[]), "takes 3 arguments, but the launch has 0"),
        (launch(fill={"values": [1]}), "with 1000 values"),
        (launch().replace("fp32", "f32"), "did you mean 'fp32'"),
        (launch(10**15), "a buffer holds"),
    ],
)
def test_bad_launch(ttxform, text, message):
    Path("launch.json").write_text(text)
    result = ttxform("check k.mlir k.mlir --launch launch.json")
    assert result[0] == 2 and message in result[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x.npy x.npy", "takes 3 arguments (x, y, n), but got 2"),
        ("x.npy x.npy 1", "its array holds float64"),
        ("k.npy x.npy 1", "cannot read k.npy"),
        ("x.npy x.npy many", "neither a number nor a .npy file"),
    ],
)
def test_bad_arguments(ttxform, arguments, message):
    np.save("x.npy", np.zeros(4))
    status, text = ttxform(f"run k.mlir {arguments}")
    assert status == 1 and message in text


def test_a_stray_store_shows_although_it_writes_what_was_there(ttxform):
    Path("before.mlir").write_text(FIRST_PROGRAM_CLEARS)
    Path("after.mlir").write_text(FIRST_PROGRAM_CLEARS.replace(", %first :", " :"))
    buffers = {"y": {"dtype": "fp32", "numel": 1, "fill": "zeros"}}
    Path("launch.json").write_text(json.dumps({"grid": [1], "args": [{"buffer": "y"}], "buffers": buffers}))
    status, text = ttxform("check before.mlir after.mlir --launch launch.json")
    assert status == 1 and "y[1] is now written" in text


@pytest.mark.parametrize(("flags", "limit"), [("", "500,000"), ("--launch launch.json", "20,000,000")])
def test_a_loop_of_too_many_trips_is_stopped_long_before_the_limit(ttxform, flags, limit):
    loop = """%far = arith.constant 2000000000 : i32
  scf.for %i = %start to %far step %c64 : i32 {
    tt.store %to, %new, %mask : tensor<64x!tt.ptr<f32>>
  }
  tt.return"""
    Path("k.mlir").write_text(SCALE.replace("tt.return", loop))
    status, text = ttxform(f"run k.mlir {flags}")
    assert status and f"would not finish within {limit} steps" in text


@pytest.mark.parametrize(
    ("before", "after", "variant"),
    [
        ("%far = arith.constant 64 : i32", "%far = arith.constant 65 : i32", "n = 121"),
        ("dense<20.0>", "dense<21.0>", "numbers of up to 24"),
    ],
)
def test_a_change_shows_although_the_launch_is_too_tame_for_it(ttxform, before, after, variant):
    blocks_of_a_row = """%far = arith.constant 64 : i32
  %last = arith.divsi %n, %c64 : i32
  %block = arith.minsi %pid, %last : i32
  %start = arith.muli %block, %far : i32"""
    clamp = """%top = arith.constant dense<20.0> : tensor<64xf32>
  %new = arith.minnumf %old, %top : tensor<64xf32>"""
    kernel = SCALE.replace("%start = arith.muli %pid, %c64 : i32", blocks_of_a_row)
    kernel = kernel.replace(f"%new = {PRODUCT}", clamp)
    Path("before.mlir").write_text(kernel)
    Path("after.mlir").write_text(kernel.replace(before, after))
    Path("launch.json").write_text(launch(60, grid=[2]))
    status, text = ttxform("check before.mlir after.mlir --launch launch.json")
    assert status == 1 and variant in text

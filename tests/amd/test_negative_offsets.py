"""Accesses below a pointer that is marked as small, as through a view into the middle of a storage."""

import json

import pytest

import ttxform
from ttxform.cli.main import invoke

INTS, POINTERS = "tensor<64xi32>", "tensor<64x!tt.ptr<i32>>"
MARKED = "!tt.ptr<i32> {tt.divisibility = 16 : i32, tt.pointer_range = 32 : i32}"


def kernel(body):
    """Copies `x[at]` to `y[i]`. `body` defines `%at`, and may define `%mask`; `T` is their tensor type."""
    mask = ", %mask, %zeros" * ("%mask" in body)
    return f"""
tt.func public @copy(%x: {MARKED}, %y: {MARKED}, %n: i32) {{
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %zeros = arith.constant dense<0> : T
  %ones = arith.constant dense<1> : T
  %i = tt.make_range {{start = 0 : i32, end = 64 : i32}} : T
  %ns = tt.splat %n : i32 -> T
  %xs = tt.splat %x : !tt.ptr<i32> -> {POINTERS}
  %ys = tt.splat %y : !tt.ptr<i32> -> {POINTERS}
  %to = tt.addptr %ys, %i : {POINTERS}, T
  %loaded = tt.load %to : {POINTERS}
  {body}
  %from = tt.addptr %xs, %at : {POINTERS}, T
  %value = tt.load %from{mask} : {POINTERS}
  tt.store %to, %value : {POINTERS}
  tt.return
}}""".replace(" T", f" {INTS}").replace("(T", f"({INTS}")


@pytest.fixture
def launch(tmp_path):
    def write(n=5, start=4096, size=8192):
        buffers = {
            "x": {"dtype": "i32", "numel": size, "fill": {"randint": [1, 1 << 20]}},
            "y": {"dtype": "i32", "numel": 64, "fill": {"randint": [0, 9]}},
        }
        arguments = [{"buffer": "x", "offset": start}, {"buffer": "y"}, {"value": n}]
        (path := tmp_path / "launch.json").write_text(
            json.dumps({"grid": [1, 1, 1], "args": arguments, "buffers": buffers})
        )
        return path

    return write


def built(text):
    module = ttxform.parse(text)
    ttxform.run_pipeline(module, "hip:gfx942", num_warps=1)
    return module


def treatment(module):
    """What became of the load from `x`."""
    names = [op.name for op in module.walk()]
    return "plain" if "tt.load" in names else "rebased" if "tt.addptr" in names else "kept"


QUOTIENT = "%w = arith.constant dense<64> : T \n %row = arith.divsi %loaded, %w : T"
REBASED = {
    "minus one": "%at = arith.subi %i, %ones : T",
    "backwards": "%at = arith.subi %ns, %i : T",
    "negative factor": "%f = arith.constant dense<-3> : T \n %at = arith.muli %i, %f : T",
    "row above": "%row = arith.subi %i, %ones : T \n %at = arith.muli %row, %ns : T",
    "known by its range": """%eights = arith.constant dense<8> : T
        %r = arith.remsi %i, %eights : T
        %at = arith.subi %r, %ns : T""",
    "64 bits": """%wide = arith.extsi %i : T to tensor<64xi64>
        %far = arith.constant dense<-4294967303> : tensor<64xi64>
        %sum = arith.addi %wide, %far : tensor<64xi64>
        %at = arith.trunci %sum : tensor<64xi64> to T""",
    "for": """%at = scf.for %t = %zero to %n step %one iter_args(%old = %i) -> T : i32 {
          %new = arith.subi %old, %ns : T
          scf.yield %new : T
        }""",
    "while": """%at, %trips = scf.while (%old = %i, %t = %zero) : (T, i32) -> (T, i32) {
          %more = arith.cmpi slt, %t, %n : i32
          scf.condition(%more) %old, %t : T, i32
        } do {
        ^bb0(%old: T, %t: i32):
          %new = arith.subi %old, %ns : T
          %next = arith.addi %t, %one : i32
          scf.yield %new, %next : T, i32
        }""",
    "select": """%low = arith.subi %i, %ns : T
        %many = arith.cmpi sgt, %n, %three : i32
        %at = arith.select %many, %low, %i : T""",
    "quotient with no stride": f"{QUOTIENT} \n %at = arith.subi %row, %ns : T",
}
PLAIN = {
    "shifted gather": "%at = arith.subi %loaded, %ns : T",
    "quotient": "%row = arith.divsi %i, %ns : T \n %up = arith.subi %row, %ones : T \n"
    "%far = arith.muli %loaded, %ns : T \n %at = arith.addi %up, %far : T",
    "masked from above": "%at = arith.subi %loaded, %ns : T \n %mask = arith.cmpi slt, %i, %ns : T",
    "masked by a scalar": """%at = arith.subi %loaded, %ns : T
        %runs = arith.cmpi sgt, %n, %zero : i32
        %mask = tt.splat %runs : i1 -> tensor<64xi1>""",
    "quotient by a constant": f"{QUOTIENT} \n %up = arith.subi %row, %ones : T \n"
    "%at = arith.muli %up, %ns : T",
    "less a sum": """%sum = "tt.reduce"(%loaded) <{axis = 0 : i32}> ({
        ^bb0(%a: i32, %b: i32):
          %both = arith.addi %a, %b : i32
          tt.reduce.return %both : i32
        }) : (T) -> i32
        %sums = tt.splat %sum : i32 -> T
        %at = arith.subi %i, %sums : T""",
    "spreading": """%at = scf.for %t = %zero to %n step %one iter_args(%old = %ns) -> T : i32 {
          %down = arith.subi %old, %ones : T
          %new = arith.subi %down, %i : T
          scf.yield %new : T
        }""",
}
KEPT = {
    "sum": "%at = arith.addi %i, %ns : T",
    "gather": "%at = arith.addi %loaded, %ns : T",
    "in range": "%last = arith.constant dense<63> : T \n %at = arith.subi %last, %i : T",
    "masked": "%at = arith.subi %i, %ns : T \n %mask = arith.cmpi sge, %at, %zeros : T",
    "clamped": "%low = arith.subi %loaded, %ns : T \n %at = arith.maxsi %low, %zeros : T",
    "remainder": "%q = arith.divsi %loaded, %ns : T \n %p = arith.muli %q, %ns : T \n"
    "%at = arith.subi %loaded, %p : T",
    "scalar under its own test": """%last = arith.subi %n, %one : i32
        %lasts = tt.splat %last : i32 -> T
        %at = arith.addi %loaded, %lasts : T
        %some = arith.cmpi sgt, %n, %zero : i32
        %mask = tt.splat %some : i1 -> tensor<64xi1>""",
    "masked from below": "%at = arith.subi %loaded, %ones : T \n %mask = arith.cmpi ne, %loaded, %zeros : T",
}
CASES = {"rebased": REBASED, "plain": PLAIN, "kept": KEPT}


@pytest.mark.parametrize(("wanted", "name"), [(kind, name) for kind in CASES for name in CASES[kind]])
def test_the_elements_before_a_view_are_reached(launch, wanted, name):
    text = kernel(CASES[wanted][name])
    module = built(text)
    assert treatment(module) == wanted
    assert ttxform.check(text, module, launch=launch()).verdict.name == "SAME"


def test_a_negative_stride_is_followed_where_the_base_moves(launch):
    text = kernel(REBASED["row above"])
    assert ttxform.check(text, built(text), launch=launch(n=-7)).verdict.name == "SAME"


PITCH_FROM_A_TENSOR = """%place = arith.constant dense<1> : tensor<1xi32>
    %start = tt.splat %y : !tt.ptr<i32> -> tensor<1x!tt.ptr<i32>>
    %second = tt.addptr %start, %place : tensor<1x!tt.ptr<i32>>, tensor<1xi32>
    %small = tt.load %second : tensor<1x!tt.ptr<i32>>
    %large = tt.splat %n : i32 -> tensor<1xi32>
    %positive = arith.maxsi %small, %place : tensor<1xi32>
    %single = arith.maxsi %positive, %large : tensor<1xi32>
    %pitch = tt.unsplat %single : tensor<1xi32>
    %pitches = tt.splat %pitch : i32 -> T
    %row = arith.subi %i, %ones : T
    %at = arith.muli %row, %pitches : T"""


@pytest.mark.parametrize(
    ("rows", "wanted"), [(REBASED["row above"], "rebased"), (PITCH_FROM_A_TENSOR, "plain")], ids=["n", "item"]
)
def test_masked_lanes_far_below_do_not_pull_the_window_off_the_others(launch, rows, wanted):
    pitch = 5 << 25
    text = kernel(f"""{rows}
        %fives = arith.constant dense<5> : T
        %row_is_real = arith.cmpi ne, %i, %zeros : T
        %row_is_near = arith.cmpi slt, %i, %fives : T
        %mask = arith.andi %row_is_real, %row_is_near : tensor<64xi1>""")
    module = built(text)
    assert ttxform.check(text, module, launch=launch(pitch, 0, 3 * pitch + 1)).verdict.name == "SAME"
    assert treatment(module) == wanted


def test_forcing_buffer_ops_promises_that_no_offset_is_negative(tmp_path, capsys):
    (path := tmp_path / "copy.ttir").write_text(kernel(PLAIN["shifted gather"]))
    assert not invoke(["opt", str(path), "--pipeline=ttgir", "--target=hip:gfx942", "--force-buffer-ops"])
    assert treatment(ttxform.parse(capsys.readouterr().out)) == "kept"


def test_check_names_the_offset_that_breaks_the_assumption(launch):
    text = kernel(KEPT["sum"])
    found = ttxform.check(text, built(text), launch=launch(n=-5))
    assert found.verdict.name == "DIFFERENT"
    assert "gets the offset -5" in found.notes[0]


@pytest.mark.parametrize(("n", "codes"), [(-5, ["outside-window"]), (5, [])])
def test_explain_finds_the_offset_that_breaks_the_assumption(launch, tmp_path, capsys, n, codes):
    (path := tmp_path / "copy.ttir").write_text(kernel(KEPT["sum"]))
    flags = ["--target", "hip:gfx942", "--launch", str(launch(n)), "--json", "--estimate", "--no-compare"]
    assert not invoke(["explain", str(path), *flags])
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [found["causes"][0]["code"] for found in findings if found["kind"] == "overflow"] == codes

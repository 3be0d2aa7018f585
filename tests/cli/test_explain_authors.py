"""From a Python kernel to its true finding, and no alarm on its correct twin."""

import json
from pathlib import Path

import pytest

pytest.importorskip("triton")

KERNELS = Path(__file__).with_name("authored_kernels.py")
HALF, FLOAT, INT, SIZE = "*fp16:16,", "*fp32:16,", "*i32:16,", "i32:16,"
MATMUL = 3 * HALF + 3 * SIZE
TILE = "128,128,64"
SPARSE = 3 * HALF + INT + 3 * SIZE + TILE


@pytest.fixture
def explain(cli):
    def document(kernel, signature, *flags, target="cuda:90", measure=False):
        flags += ("--no-compare", "--json", *["--estimate"] * (not measure))
        done = cli("explain", f"{KERNELS}:{kernel}", "--signature", signature, "--target", target, *flags)
        assert done.status == 0, done.err
        return json.loads(done.out)

    return document


def of_kind(document, kind):
    return [finding for finding in document["findings"] if finding["kind"] == kind]


def alarms(document):
    return [x["causes"][0]["code"] for x in document["findings"] if x["severity"] in ("unsafe", "slow")]


@pytest.mark.parametrize(
    ("kernel", "signature"),
    [("mm", MATMUL + TILE), ("flash", 4 * HALF + FLOAT + "fp32," + 3 * SIZE + "128,64,64")],
)
def test_a_good_kernel_is_not_slow(explain, kernel, signature):
    document = explain(kernel, signature)
    assert alarms(document) == []
    (loop,) = of_kind(document, "loop")
    assert (loop["facts"]["stages"], loop["facts"]["loads_ahead"]) == (3, 2)
    assert document["resources"][0]["matrix_instructions"] == ["wgmma"]


def test_a_loop_that_triton_pipelines_shows_its_stages(explain):
    (loop,) = of_kind(explain("mm", MATMUL + TILE, "--in-triton", "tritongpu-pipeline"), "loop")
    assert loop["facts"]["stages"] == 3


@pytest.mark.parametrize(
    ("kernel", "signature", "flags", "code", "cure"),
    [
        ("mm_while", MATMUL + TILE, (), "while-loop", "`for` loop"),
        ("mm_barrier", MATMUL + TILE, (), "ordered-loop", "out of the loop"),
        ("mm_sparse", SPARSE, (), "load-behind", "before the `if`"),
        ("mm", MATMUL + TILE, ("--num-stages=1",), "one-stage", "num_stages=3"),
    ],
)
def test_a_serial_loop_comes_first(explain, kernel, signature, flags, code, cure):
    top = explain(kernel, signature, *flags)["findings"][0]
    assert (top["severity"], top["facts"]["pipelined"], top["causes"][0]["code"]) == ("slow", False, code)
    assert (
        cure in str([x["cure"] for x in top["causes"]]) and "the loop is pipelined" in top["trial"]["outcome"]
    )


def test_the_cure_for_a_branch_works_as_it_is_worded(explain):
    (loop,) = of_kind(explain("mm_sparse_cured", SPARSE), "loop")
    assert loop["facts"]["pipelined"] and loop["facts"]["loads_ahead"] >= 2


@pytest.mark.parametrize(
    ("kernel", "signature", "expected"),
    [
        ("ln_bwd_racy", 2 * HALF + FLOAT + 2 * HALF + 2 * FLOAT + SIZE + "1024", "shared-address"),
        ("last_wins", 3 * INT + "i32,'none'", "shared-address"),
        ("last_wins", 3 * INT + "i32,'bound'", "shared-address"),
        ("last_wins", 3 * INT + "i32,'first'", None),
        ("last_wins", 3 * INT + "i32,'same'", None),
        ("last_wins", 3 * INT + "i32,'lock'", None),
        ("reverse_through_memory", 3 * FLOAT + "128,0", "unordered-warps"),
        ("reverse_through_memory", 3 * FLOAT + "128,1", None),
        ("clear_positive", FLOAT + "i32," + "i32:16", None),
        ("moe_gather_oob", HALF + INT + HALF + "i32," + SIZE + "32,128", "forgotten-mask"),
        ("scale", 3 * FLOAT + SIZE + "512,'bare'", "forgotten-mask"),
        ("scale", 3 * FLOAT + SIZE + "512,'wrapped'", None),
        ("scale", 3 * FLOAT + SIZE + "512,'branch'", None),
        ("copy_rows", 2 * FLOAT + SIZE + "i64:16,'late'", "late-widening"),
        ("copy_rows", 2 * FLOAT + SIZE + "i64:16,'early'", None),
        ("copy_rows", 2 * FLOAT + SIZE + "i64:16,'promoted'", None),
        ("copy_async", 2 * FLOAT + "0", "missing-wait"),
        ("copy_async", 2 * FLOAT + "1", None),
    ],
)
def test_unsafe(explain, kernel, signature, expected):
    unsafe = [found for found in explain(kernel, signature)["findings"] if found["severity"] == "unsafe"]
    assert [found["causes"][0]["code"] for found in unsafe] == [expected] * bool(expected)


def test_what_was_not_examined_is_not_called_safe(cli):
    flags = "--signature", 3 * INT + "i32,'lock'", "--target", "cuda:90", "--estimate", "--no-compare"
    examined, skipped = " ".join(cli("explain", f"{KERNELS}:last_wins", *flags).out.split()).split(
        "Not examined"
    )
    assert "stores that programs share" in skipped and "stores that programs share" not in examined


def test_too_many_stages(explain):
    document = explain("mm", MATMUL + "128,128,128", "--num-stages=4")
    figures, top = document["resources"][0], document["findings"][0]
    assert (figures["shared_bytes"], figures["programs_per_multiprocessor"]) == (256 * 1024, 0)
    assert (
        top["severity"] == "unsafe" and "num_stages=3" in top["causes"][0]["cure"] and top["trial"]["works"]
    )


def test_spills_are_those_of_ptxas(explain):
    document = explain("centre", 2 * FLOAT + SIZE + "8192", "--num-warps=1", measure=True)
    figures, top = document["resources"][0], document["findings"][0]
    assert (figures["measured_by"], figures["registers"]) == ("ptxas", 255) and figures["spilled_bytes"] > 0
    assert (top["kind"], top["trial"]["outcome"]) == ("spills", "nothing spills")


def test_without_triton_the_figures_are_called_estimates(cli, examples, triton_version):
    triton_version(None)
    shown = cli("explain", examples / "softmax.source", "--target", "cuda:90", "--no-compare").out
    assert "estimated: Triton is not installed" in " ".join(shown.split())


@pytest.mark.parametrize(("target", "source"), [("cuda:90", "ptxas"), ("hip:gfx942", "the code object")])
def test_compile_prints_the_whole_kernel(cli, examples, target, source):
    done = cli("compile", examples / "add_bias_cured.source", "--target", target)
    assert f"registers, no spills (from {source})" in done.err and "programs at once" in done.err
    assert not Path("log").exists()


def test_atomics_on_one_address(explain):
    top = explain("add_up", 2 * FLOAT + SIZE + "512,0")["findings"][0]
    assert (top["severity"], top["facts"], top["trial"]["works"]) == ("slow", {"on_one_address": 512}, True)
    assert "reduce first with `tl.sum(x)`" in top["causes"][0]["cure"]
    assert alarms(explain("add_up", 2 * FLOAT + SIZE + "512,1")) == []


def test_the_mask_and_the_address_are_told_apart(explain):
    stores = of_kind(explain("fill_ragged", FLOAT + INT + SIZE + "i32,512"), "access")
    causes = {cause["code"]: cause for store in stores for cause in store["causes"]}
    assert causes["unaligned-argument"]["text"].startswith("the mask steps by `per_program`")
    assert "`start = tl.multiple_of(start, 4)`" in causes["loaded-offset"]["cure"]


def test_a_cure_that_does_not_work_is_not_given(explain):
    (loop,) = of_kind(explain("mm_while", MATMUL + "256,128,256", "--num-warps=8"), "loop")
    assert loop["trial"] == {
        "works": False,
        "gain": 0,
        "outcome": "the kernel then needs more than the GPU has",
    }
    assert (loop["severity"], loop["causes"][0]["cure"]) == ("note", None)


def test_a_launch_gives_the_trips(explain):
    buffers = {"b": {"dtype": "fp16", "numel": 1}}
    arguments = [{"buffer": "b"}] * 3 + [{"value": 640}] * 3
    Path("launch.json").write_text(json.dumps({"grid": [5, 5], "args": arguments, "buffers": buffers}))
    document = explain("mm", MATMUL + TILE, "--launch", "launch.json")
    (loop,) = of_kind(document, "loop")
    assert (loop["facts"]["trips"], loop["facts"]["trips_assumed"]) == (10, False)
    assert 4 < document["time"]["microseconds"] < 20


def test_strides_are_cured_together(explain):
    for access in of_kind(explain("copy_strided", 2 * HALF + "i32,i32"), "access"):
        assert "`x_stride`, `out_stride` are all 1" in access["causes"][0]["cure"]
        assert access["severity"] == "slow" and access["trial"]["outcome"].startswith("8 of 8")


def test_a_needless_fence_and_idle_warps(explain):
    (fenced,) = of_kind(explain("count", INT + "'acq_rel'"), "atomic")
    assert fenced["causes"][0]["tried"] and 'sem="relaxed"' in fenced["causes"][0]["cure"]
    relaxed = explain("count", INT + "'relaxed'", "--num-warps=16")
    assert of_kind(relaxed, "atomic") == []
    assert of_kind(relaxed, "warps")[0]["causes"][0]["cure"] == "use num_warps=4"


def test_programs_with_too_little_work(explain):
    assert of_kind(explain("last_wins", 3 * INT + "i32,'first'", "--num-warps=1"), "grid")
    assert not of_kind(explain("mm", MATMUL + TILE), "grid")

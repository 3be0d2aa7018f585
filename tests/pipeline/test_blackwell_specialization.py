"""Blackwell's marked loops: their meaning under the race check, their resources, and whose pass runs."""

import re
from pathlib import Path

import pytest

import ttxform
from ttxform.bridge.delegate import TritonDelegate
from ttxform.interp import Baseline, Verdict
from ttxform.interp.launch import Launch, Pointer, Tiled
from ttxform.interp.launch_file import DTYPES
from ttxform.interp.memory import BufferSpec, Random
from ttxform.pipeline.config import Config
from ttxform.pipeline.plan import Plan
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.steps import Step
from ttxform.targets import parse_target
from ttxform.transforms.choices import Choices

FOLDER = Path(__file__).parents[1] / "filecheck/blackwell"
PASS = "tritongpu-automatic-warp-specialization"


def kernels(file):
    text = (FOLDER / file).read_text()
    aliases = "".join(re.findall(r"(?m)^!.*\n", text))
    return {x[1]: aliases + x[0] for x in re.finditer(r"(?ms)^tt.func public @(\w+).*?^}", text)}


KERNELS = kernels("specialized-loops.mlir")


def compiled(text, target="cuda:100", in_triton=("none",), **options):
    module = ttxform.parse(text)
    module.choices = Choices({})
    steps = Plan(["ttgir"], in_triton=in_triton).steps(lambda: Config(parse_target(target), **options), [])
    Runner(steps, TritonDelegate()).run(module)
    return module


def refusals(module):
    found = module.choices.candidates.values()
    return [candidate.illegal for candidate in found if candidate.rewrite == "specialize-marked-loop"]


def launch(text, trips, tiles):
    """Every matrix is 192 x 192."""
    arguments, buffers = [], []
    for name, kind in re.findall(r"%(\w+): ([^ ,)]+)", re.search(r"tt.func.*", text)[0]):
        if kind == "i32":
            arguments.append({"n": trips, "m": tiles}[name])
            continue
        dtype = {"c": "fp32", "indices": "i32"}.get(name, "fp16")
        fill = Random("randint", 0, 192) if dtype == "i32" else Random("normal")
        buffers.append(BufferSpec(name, DTYPES[dtype], 192 * 192, fill))
        arguments.append(Pointer(name) if "tt.ptr" in kind else Tiled(Pointer(name), (192, 192), (192, 1)))
    return Launch((1, 1, 1), arguments, buffers)


def finding(text, module, trips, tiles=3):
    return Baseline(ttxform.parse(text), launch(text, trips, tiles), vary=False).compare(module)


@pytest.mark.parametrize(("name", "stages"), [*((name, 3) for name in KERNELS), ("attention", 1)])
def test_meaning_is_kept_for_any_number_of_trips(name, stages):
    module = compiled(KERNELS[name], num_stages=stages)
    assert refusals(module) == [""]
    # With no trip, the running sum stores nothing that could be compared.
    for trips in (0, 1, 2, 5)[name == "running_sum" :]:
        assert (found := finding(KERNELS[name], module, trips)).verdict is Verdict.SAME, found


def test_the_check_sees_a_missing_wait():
    text = ttxform.to_text(compiled(KERNELS["persistent"]))
    broken = ttxform.parse(re.sub(r"ttng.wait_barrier .*", "", text, count=1))
    assert finding(KERNELS["persistent"], broken, 5).verdict is Verdict.DIFFERENT


def resized(rows, columns, depth):
    shapes = {"64x32xf16": f"{rows}x{depth}xf16", "32x32xf16": f"{depth}x{columns}xf16"}
    shapes["64x32xf32"] = f"{rows}x{columns}xf32"
    text = re.sub(r"\d+x\d+xf\d+", lambda shape: shapes[shape[0]], KERNELS["persistent"])
    # A descriptor store of such tiles would take the shared memory that is under test.
    text = text.replace("%c: !C", f"%c: tensor<{rows}x{columns}x!tt.ptr<f32>>")
    return re.sub(
        r"tt.descriptor_store .*", f"tt.store %c, %sum : tensor<{rows}x{columns}x!tt.ptr<f32>>", text
    )


def test_rings_are_as_deep_as_fits():
    text = ttxform.to_text(compiled(resized(256, 256, 64), num_stages=5, num_warps=8))
    assert "memdesc<3x256x64xf16" in text and "memdesc<256x256xf32" in text and "2x256x256" not in text


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (KERNELS["product"], {"num_ctas": 2}, "it has several CTAs"),
        (KERNELS["product"], {"num_warps": 2}, "it has 2 warps"),
        (resized(128, 128, 256), {}, "its rings do not fit in shared memory"),
        (resized(512, 256, 16), {"num_warps": 8}, "its buffers do not fit in tensor memory"),
    ],
    ids=["ctas", "warps", "shared memory", "tensor memory"],
)
def test_a_kernel_that_does_not_suit_is_left_alone(text, options, reason):
    module = compiled(text, **options)
    assert refusals(module) == [reason] and "ttg.warp_specialize" not in ttxform.to_text(module)


class NoTriton(TritonDelegate):
    def release(self):
        return None


def test_ours_stands_in_where_triton_is_missing():
    module = ttxform.parse(KERNELS["product"])
    runner = Runner([Step(PASS)], NoTriton())
    runner.run(module)
    assert [where for _, where, _ in runner.timings] == ["native"]


def test_tritons_pass_runs_by_default_and_its_pointer_operand_is_waited_for():
    """The loads are too narrow for a ring, so each trip fills the buffer that the last dot reads."""
    pytest.importorskip("triton")
    text = kernels("unspecialized-loops.mlir")["pointers"].replace(" {tt.divisibility = 16 : i32}", "")
    module = compiled(text := text.replace("tt.num_stages = 3 : i32, ", ""), in_triton=())
    assert refusals(module) == [] and "ttg.warp_specialize" in ttxform.to_text(module)
    assert (found := finding(text, module, 5)).verdict is Verdict.SAME, found

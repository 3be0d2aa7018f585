"""The judge of GPU runs, with the interpreter in the place of the GPU."""

from dataclasses import replace
from itertools import cycle

import pytest

from ttxform.bridge.wheel import installed_release
from ttxform.devices.device import LaunchFailed
from ttxform.fuzz.cases import Case
from ttxform.fuzz.device import Arena, DeviceRunner, IsolatedRunner
from ttxform.fuzz.on_gpu import judge_on_gpu
from ttxform.fuzz.parameters import Kernel
from ttxform.fuzz.verdicts import Verdict
from ttxform.interp.launch import Pointer
from ttxform.interp.launch_file import parse_launch
from ttxform.pipeline.config import Config
from ttxform.targets import parse_target

pytest.importorskip("triton")

COPY = """
tt.func public @kernel(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %c128 = arith.constant 128 : i32
  %c127 = arith.constant dense<127> : tensor<128xi32>
  %program = tt.get_program_id x : i32
  %start = arith.muli %program, %c128 : i32
  %lanes = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32>
  %back = arith.subi %c127, %lanes : tensor<128xi32>
  %x0 = tt.addptr %SOURCE, %start : !tt.ptr<f32>, i32
  %y0 = tt.addptr %y, %start : !tt.ptr<f32>, i32
  %x1 = tt.splat %x0 : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %y1 = tt.splat %y0 : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %from = tt.addptr %x1, %back : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %to = tt.addptr %y1, %lanes : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %v = tt.load %from : tensor<128x!tt.ptr<f32>>
  tt.store %to, %v : tensor<128x!tt.ptr<f32>>
  tt.return
}
"""
BUFFER = {"dtype": "fp32", "numel": 9 * 128, "fill": {"randint": [-4, 5]}}
LAUNCH = {"grid": [9], "args": [{"buffer": "x"}, {"buffer": "y"}], "buffers": {"x": BUFFER, "y": BUFFER}}


class Interpreted:
    """Triton's build is run first, then ours. Each may be given a defect."""

    target = parse_target("cuda:90")

    def __init__(self, *defects):
        self.defects = cycle(defects)

    def run(self, binary, arena, repeats):
        assert binary["cubin"].startswith(b"\x7fELF")
        [result] = DeviceRunner(self.target).run(binary, arena, repeats=1)
        return next(self.defects)(arena, result)


def right(arena, result):
    return [result]


def wrong(arena, result):
    """In a program that is neither the first nor the last."""
    arena.elements(result, "y")[4 * 128 + 5] = 77
    return [result]


def wrong_everywhere(arena, result):
    arena.elements(result, "y")[:] = 77
    return [result]


def varies(arena, result):
    return [result.copy(), *wrong(arena, result)]


def strays(arena, result):
    result[-1] += 1
    return [result]


def flips_zeros(arena, result):
    y = arena.elements(result, "y")
    y[y == 0] = -0.0
    return [result]


def faults(arena, result):
    raise LaunchFailed("misaligned address")


def ruling(theirs, ours, source="x"):
    kernel = Kernel(COPY.replace("SOURCE", source), [LAUNCH] * 2, {"y": lambda _, at: (at // 128, 0, 0)})
    config = Config(Interpreted.target, optimize=True, release=installed_release())
    return judge_on_gpu(Case(0, "dense", kernel, config, config.release), Interpreted(theirs, ours))


@pytest.mark.parametrize(
    ("theirs", "ours", "verdict"),
    [
        (right, right, Verdict.AGREES),
        (right, flips_zeros, Verdict.AGREES),
        (right, wrong, Verdict.FAILED),
        (right, varies, Verdict.FAILED),
        (right, strays, Verdict.FAILED),
        (right, faults, Verdict.FAILED),
        (wrong, right, Verdict.UNEXPLAINED),
        (faults, right, Verdict.UNEXPLAINED),
        (faults, wrong_everywhere, Verdict.FAILED),
        (wrong, wrong_everywhere, Verdict.FAILED),
        (varies, right, Verdict.RACY),
        (varies, wrong, Verdict.RACY),
        (wrong_everywhere, wrong_everywhere, Verdict.BOTH_WRONG),
        (faults, faults, Verdict.BOTH_WRONG),
    ],
)
def test_blame(theirs, ours, verdict):
    assert ruling(theirs, ours).verdict is verdict


def test_a_race_in_tritons_build_need_not_be_hit():
    assert ruling(right, wrong, source="y").verdict is Verdict.RACY


def test_a_fault_ends_only_the_runners_process():
    runner, arena = IsolatedRunner(Interpreted.target), Arena(parse_launch(LAUNCH))
    binary = {"name": "kernel", "ttgir": COPY.replace("SOURCE", "x")}
    with pytest.raises(LaunchFailed, match="out of bounds"):
        runner.run(binary, Arena(replace(arena.launch, arguments=[Pointer("x", 3), Pointer("y")])), 1)
    [result] = runner.run(binary, arena, 2)
    assert (arena.elements(result, "y")[:128] == arena.elements(arena.initial, "x")[127::-1]).all()

"""The interpreter against NumPy and against Triton's own interpreter, before and after the pipelines."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

pytest.importorskip("triton")

from interp import sample_kernels
from interp.sample_kernels import SAMPLES

from ttxform.bridge.delegate import TritonDelegate
from ttxform.interp import run_kernel
from ttxform.pipeline.config import Config
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.standard import standard_pipeline
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module
from ttxform.targets import parse_target


@cache
def front_end_ir(name):
    return SAMPLES[name].front_end_ir()


def output_of(module, name):
    arguments = SAMPLES[name].arguments()
    run_kernel(module, *arguments, grid=SAMPLES[name].grid)
    return arguments[0]


def assert_agree(actual, expected):
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-6 * abs(expected).max())
    else:
        np.testing.assert_array_equal(actual, expected)


@pytest.fixture(scope="module")
def tritons_outputs(tmp_path_factory):
    saved = tmp_path_factory.mktemp("triton") / "outputs.npz"
    environment = os.environ | {"TRITON_INTERPRET": "1"}
    subprocess.run([sys.executable, sample_kernels.__file__, saved], env=environment, check=True)
    return dict(np.load(saved))


@pytest.mark.parametrize("name", SAMPLES)
def test_front_end_ir(name, tritons_outputs):
    output = output_of(front_end_ir(name), name)
    assert_agree(output, SAMPLES[name].expected)
    assert_agree(output, tritons_outputs[name])


@pytest.mark.parametrize(
    ("name", "target", "op"),
    [
        ("matmul", "cuda:80", "ttg.async_copy_global_to_local"),
        ("matmul", "cuda:90", "ttng.warp_group_dot"),
        ("matmul", "cuda:100", "ttng.tc_gen5_mma"),
        ("matmul", "hip:gfx950", "ttg.local_load"),
        ("softmax", "hip:gfx942", "tt.reduce"),
        ("rearrangements", "hip:gfx942", "amdg.buffer_load"),
        ("descriptors", "cuda:90", "ttng.async_tma_copy_local_to_global"),
        ("descriptors", "cuda:80", "tt.store"),
        ("specialized", "cuda:100", "ttg.warp_specialize"),
        ("scaled_dot", "cuda:90", "ttg.fp4_to_fp"),
        ("scaled_dot", "cuda:100", "ttng.tc_gen5_mma_scaled"),
        ("scaled_dot", "hip:gfx950", "tt.dot_scaled"),
    ],
)
def test_final_ttgir(name, target, op):
    module = parse_module(front_end_ir(name))
    Runner(standard_pipeline("ttgir", Config(parse_target(target))), TritonDelegate()).run(module)
    assert op in write_module(module)
    assert_agree(output_of(module, name), SAMPLES[name].expected)

import json
import subprocess
import sys

import numpy as np
import pytest

from ttxform import TtxformError, plan_tma
from ttxform.cli.main import invoke


@pytest.mark.parametrize(
    ("shape", "dtype", "width", "strides"),
    [
        ((1000, 701), "f16", 704, (704, 1)),
        ((3, 5, 7), np.float32, 8, (40, 8, 1)),
        ((32, 466), "int8", 480, (480, 1)),
        ((8, 64), "torch.bfloat16", 64, (64, 1)),
        ((3,), np.dtype("float64"), 4, (1,)),
        ((2, 17), "fp8e4nv", 32, (32, 1)),
        ((2, 33), "i4", 64, (64, 1)),
        ((2, 3), "bool", 16, (16, 1)),
    ],
)
def test_padding(shape, dtype, width, strides):
    plan = plan_tma(shape, dtype)
    assert (plan.padded_shape, plan.strides) == ((*shape[:-1], width), strides)
    assert plan_tma(shape, dtype, strides).strides == strides
    array = plan.empty_numpy()
    assert array.shape[:-1] == shape[:-1] and array.shape[-1] * array.itemsize == -(
        -shape[-1] * plan.bits // 8
    )
    assert array.ctypes.data % 16 == 0 and all(stride % 16 == 0 for stride in array.strides[:-1])
    assert array.base.nbytes >= plan.nbytes == np.prod(plan.padded_shape) * plan.bits // 8


def test_packed_types_are_stored_as_bytes():
    plan = plan_tma((5, 701), "fp4")
    assert (plan.storage_dtype, plan.storage_shape, plan.storage_strides) == ("uint8", (5, 352), (352, 1))
    assert plan.slices == (slice(5), slice(351))


def test_an_empty_tensor():
    plan = plan_tma((0, 701), "f16")
    assert plan.empty_numpy().shape == (0, 701) and "needs no descriptor" in plan.notes[0]


def test_an_unused_stride_is_replaced():
    plan = plan_tma((1, 16), "f16", (17, 1))
    assert plan.strides == (16, 1) and "in place of 17" in plan.notes[0]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"strides": (701, 1)}, "dimension 0 has the stride 701 .1402 bytes.*such as 704"),
        ({"strides": (1, 1000)}, "dimension 1, the innermost"),
        ({"strides": (-704, 1)}, "dimension 0 has the stride -704"),
        ({"strides": (2**39, 1)}, r"2\*\*40"),
        ({"strides": (1,)}, "1 strides for 2 dimensions"),
        ({"strides": (1024, 1), "is_slice": True}, "3 elements after each row of dimension 1"),
        ({"address": 0x1002}, "0x1002"),
        ({"block": (48, 64)}, "dimension 0, but needs a power of two"),
        ({"block": (64, 4)}, "dimension 1, but needs at least 8"),
        ({"block": (64,)}, "1 sides"),
        ({"shape": (1,) * 6}, "rank 1 to 5"),
        ({"shape": (4, -1)}, "dimension 1 has the extent -1"),
        ({"dtype": "flaot16"}, "did you mean 'float16'"),
    ],
)
def test_faults_are_named(changes, words):
    with pytest.raises(TtxformError, match=words):
        plan_tma(**{"shape": (1000, 701), "dtype": "f16"} | changes)


def test_the_command(capsys):
    words = ["tma", "--shape", "1000,701", "--dtype", "f16"]
    assert invoke([*words, "--json", "--block", "512,64"]) == 0
    plan = json.loads(capsys.readouterr().out)
    assert (plan["padded_shape"], plan["strides"]) == ([1000, 704], [704, 1])
    assert "several copies" in plan["notes"][0]
    assert invoke([*words, "--strides", "1024,1"]) == 0
    assert "they must be padding" in capsys.readouterr().out
    assert invoke([*words, "--strides", "701,1"]) == 1
    assert "dimension 0" in capsys.readouterr().err
    assert invoke([*words, "--strides", "a,b"]) == 2


def test_planning_imports_no_array_library():
    code = "import sys, ttxform; ttxform.plan_tma([3], 'f16');"
    code += "print({'numpy', 'torch', 'xdsl'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"

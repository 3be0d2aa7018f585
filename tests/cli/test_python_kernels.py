import importlib
import json

import numpy as np
import pytest

import ttxform

pytest.importorskip("triton")

KERNELS = """
import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl

@triton.jit
def add(x, out, n, BLOCK: tl.constexpr, STEP: tl.constexpr = 1):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < n) + STEP, i < n)

@triton.jit
def add_twice(x, out, n, BLOCK: tl.constexpr):
    add(x, out, n, BLOCK, 2)

@triton.autotune([triton.Config({"BLOCK": 256}, num_warps=2), triton.Config({"BLOCK": 512})], key=["n"])
@triton.heuristics({"EVEN": lambda a: a["n"] % a["BLOCK"] == 0, "SHIFTED": lambda a: a["shift"] is not None})
@triton.jit
def tuned(x, shift, n, BLOCK: tl.constexpr, EVEN: tl.constexpr, SHIFTED: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + i, tl.load(shift) if SHIFTED else 7, None if EVEN else i < n)

@triton.jit
def odd(pair, rows, KIND: tl.constexpr, TYPE: tl.constexpr):
    if KIND == "a,b" and tl.target_info.is_cuda():
        tl.store(pair[0] + pair[1], tl.sum(rows.load([0, 0]).to(TYPE)))

@gluon.jit
def by_hand(x, WARPS: gl.constexpr):
    i = gl.arange(0, 256, gl.BlockedLayout([1], [32], [WARPS], [0]))
    gl.store(x + i, i)
"""
ADD = "*fp32:16,*fp32:16,i32:16,128"


@pytest.fixture(autouse=True)
def kernels(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "1")
    (tmp_path / "k.py").write_text(KERNELS)
    spec = importlib.util.spec_from_file_location("k", tmp_path / "k.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def test_types_hints_and_constants(cli):
    text = cli("opt", "k.py:add", "--signature", "*fp16:16,*fp16,i32:1,STEP=3,64", "--strip-locations").out
    assert "(%arg0: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f16>)" in text
    assert "tensor<64xf16>" in text and "dense<3.000000e+00>" in text


def test_tuples_descriptors_strings_and_the_target(cli):
    words = "opt", "k.py:odd", "--signature", "(*fp32,i32),tensordesc<fp16[16,32]>,'a,b',tl.float32"
    assert "tensor<16x32xf16> to tensor<16x32xf32>" in cli(*words, "--target", "cuda:90").out
    on_amd = cli(*words, "--target", "hip:gfx942")
    assert on_amd.status == 0 and "tt.store" not in on_amd.out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["k.py"], "name one, as in k.py:add\nnote: add(x, out, n, BLOCK, STEP)\n"),
        (["k.py:adds"], "no kernel 'adds'; did you mean 'add'?"),
        (["k.py:add"], "are x, out, n, BLOCK: constexpr, STEP: constexpr = 1"),
        (["k.py:add", "--signature", "*fp32,*fp32"], "nothing for n, BLOCK\nnote: the parameters"),
        (["k.py:add", "--signature", ADD + ",1,1"], "6 entries for 5 parameters"),
        (["k.py:add", "--signature", "*f32,*fp32,i32,8"], "for 'x'; did you mean 'fp32'?"),
        (["k.py:add", "--signature", "*fp32:8,*fp32,i32,8"], "not :8"),
        (["k.py:add", "--signature", "*fp32,*fp32,i32,i32"], "'BLOCK' is a constexpr"),
        (["k.py:add", "--signature", ADD + ",STOP=1"], "no parameter 'STOP'; did you mean 'STEP'?"),
        (["k.py:add_twice", "--signature", "*fp32,*fp32,i32,100"], "k.py:9:36: error: Triton cannot compile"),
        (["k.py:tuned", "--signature", "*i32,None,i32"], "add EVEN=VALUE"),
        (["none.py:add"], "cannot read none.py"),
        (["k.mlir", "--signature", ADD], "--signature is for a kernel in a Python file"),
    ],
)
def test_mistakes(cli, words, said):
    done = cli("opt", *words)
    assert done.status == 1 and said in done.err


def test_decorators_set_constants_and_warps(cli):
    words = "opt", "k.py:tuned", "--pipeline", "ttgir", "--target", "cuda:90", "--signature"
    text = cli(*words, "*i32,None,i32,EVEN=True").out
    assert '"ttg.num-warps" = 2' in text and "dense<7> : tensor<256xi32" in text and "cmpi" not in text
    text = cli(*words, "*i32,*i32,1000,BLOCK=128", "--num-warps", "1").out
    assert '"ttg.num-warps" = 1' in text and "tt.load" in text and "dense<1000> : tensor<128xi32" in text


def test_every_command(cli, tmp_path):
    add = "k.py:add", "--signature", ADD
    assert json.loads(cli("explain", *add, "--target", "cuda:90", "--json").out)["findings"]
    np.save("x.npy", np.arange(16, dtype=np.float32))
    assert "out: 16 float32 in [0, 15]: [ 1.  2.  3." in cli("run", *add, "x.npy", "x.npy", 16).out
    assert cli("check", "k.py:add", "k.py:add_twice", "--signature", ADD).status == 1
    assert (
        cli("check", "k.py:add", "k.py:add_twice", "--signature", ADD + ",2", "--signature", ADD).status == 0
    )
    assert cli("reduce", *add, "--test", "grep -q tt.load {}").status == 0
    assert "tt.load" in (tmp_path / "add.reduced.mlir").read_text()
    shown = cli("layout", *add, "%i_3", "--target", "hip:gfx942")
    assert shown.status == 0 and "64 lanes" in shown.out
    assert cli("opt", *add, "-o", "k.py").status == 1 and (tmp_path / "k.py").read_text() == KERNELS


def test_gluon_compiles(cli, tmp_path):
    assert cli("compile", "k.py:by_hand", "--signature", "*i32,8", "--num-warps", 8).status == 0
    assert ".reqntid 256" in (tmp_path / "by_hand.ptx").read_text()


def test_a_script_runs_only_as_far_as_needed(cli, tmp_path):
    script = tmp_path / "naïve script.py"
    tail = "print('hello')\nadd[(1,)](None, None, 1, 1)\nopen('ran', 'w')\n"
    script.write_bytes(("\ufeff" + KERNELS + tail).replace("\n", "\r\n").encode())
    done = cli("opt", f"{script}:add", "--signature", ADD, "--strip-locations")
    assert done.out == cli("opt", "k.py:add", "--signature", ADD, "--strip-locations").out
    assert done.err == "hello\n" and not (tmp_path / "ran").exists()
    script.write_text(KERNELS + "1 / 0\n")
    done = cli("opt", f"{script}:add", "--signature", ADD)
    assert done.status == 0 and "warning: running the file raised ZeroDivisionError" in done.err
    script.write_text("import absent\n" + KERNELS)
    assert "script.py:1:1: error: running the file raised" in cli("opt", f"{script}:add").err


def test_python_functions_take_example_arguments(kernels):
    x = np.zeros(1024, np.int32)
    text = ttxform.to_text(ttxform.parse(kernels.add, x, x[1:], np.int32(1000), BLOCK=64), locations=False)
    assert "(%arg0: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<i32>, %arg2: i32)" in text
    files = ttxform.compile(kernels.tuned, x, None, 1024, target="cuda:90")
    assert b".reqntid 64" in files["tuned.ptx"] and b"cmpi" not in files["tuned.ttgir"]
    explained = ttxform.explain(kernels.add, x, x, 1000, 128, target="cuda:90", optimize=True, grid=(8,))
    assert explained["findings"] and explained["time"]["microseconds"]
    assert ttxform.check(kernels.add, kernels.add_twice, x, x, 1000, 64).verdict is ttxform.Verdict.DIFFERENT
    with pytest.raises(ttxform.TtxformError, match=r"(?s)'BLOCK'.*its parameters are x, out, n, BLOCK"):
        ttxform.parse(kernels.add, x, x, 5)

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ttxform
from ttxform.ir.clone import clone
from ttxform.pipeline.catalog import build_pass
from ttxform.pipeline.steps import Step

pytest.importorskip("triton")

# Triton's sum-of-products rule makes invalid IR of this.
HALF_PRODUCTS = """tt.func public @f(%a: tensor<16x16x1xf16>, %b: tensor<1x16x16xf16>) -> tensor<16x16xf16> {
  %x = tt.broadcast %a : tensor<16x16x1xf16> -> tensor<16x16x16xf16>
  %y = tt.broadcast %b : tensor<1x16x16xf16> -> tensor<16x16x16xf16>
  %p = arith.mulf %x, %y : tensor<16x16x16xf16>
  %s = "tt.reduce"(%p) <{axis = 1 : i32}> ({
  ^bb0(%l: f16, %r: f16):
    %t = arith.addf %l, %r : f16
    tt.reduce.return %t : f16
  }) : (tensor<16x16x16xf16>) -> tensor<16x16xf16>
  tt.return %s : tensor<16x16xf16>
}
"""


def ttgir(cli, source, target="cuda:90", *flags):
    return cli("opt", source, "--pipeline", "ttgir", "--target", target, *flags)


@pytest.mark.parametrize(
    ("target", "binary"), [("cuda:80", "cubin"), ("cuda:100", "cubin"), ("hip:gfx942", "hsaco")]
)
def test_compile_from_source(cli, examples, target, binary):
    assert cli("compile", examples / "matmul.source", "--target", target, "-o", "out").status == 0
    assert Path(f"out/matmul.{binary}").read_bytes().startswith(b"\x7fELF")
    assert json.loads(Path("out/matmul.json").read_text())["shared"] > 0


def test_compile_takes_the_target_from_ttgir(cli, examples):
    ttgir(cli, examples / "softmax.source", "cuda:80", "--num-warps=2", "-o", "k.ttgir")
    assert cli("compile", "k.ttgir").status == 0
    assert ".target sm_80" in Path("softmax.ptx").read_text()
    assert json.loads(Path("softmax.json").read_text())["num_warps"] == 2
    assert "has layouts for cuda:80" in cli("compile", "k.ttgir", "--target", "cuda:90").err


def test_hand_overs_are_batched_or_skipped(cli, examples):
    def hand_overs(*flags):
        timing = ttgir(cli, examples / "matmul.source", "cuda:90", "--timing", *flags).err
        return [line for line in timing.splitlines() if "Triton" in line]

    assert hand_overs() == []
    (line,) = hand_overs("--in-triton", "tritongpu-schedule-loops", "--in-triton", "tritongpu-pipeline")
    assert line.endswith("tritongpu-schedule-loops, tritongpu-pipeline")


def test_a_failure_in_triton_names_the_pass_and_replays(cli):
    Path("k.mlir").write_text(HALF_PRODUCTS)
    status, _, err = cli("opt", "k.mlir", "--cse", "--triton-combine", "--symbol-dce", "--in-triton", "all")
    assert status == 1 and err.startswith("error: Triton's pass 'triton-combine' failed")
    (reproducer,) = Path("reproducers").iterdir()
    assert reproducer.name in err
    assert "'triton-combine' failed" in cli("opt", reproducer, "--run-reproducer", "--in-triton", "all").err
    assert cli("opt", reproducer, "--run-reproducer").status == 0


def test_without_triton_only_optional_passes_of_its_own_are_left_out(cli, examples, triton_version):
    triton_version(None)
    source = (examples / "matmul.source").read_text()
    Path("marked.source").write_text(re.sub(r"(scf.yield .*\n *})", r"\1 {tt.warp_specialize}", source))
    assert ttgir(cli, "marked.source", "cuda:100").err == ""
    specialization = "tritongpu-automatic-warp-specialization"
    status, out, err = ttgir(cli, "marked.source", "cuda:100", "--in-triton", specialization)
    assert status == 0 and "ttg.warp_specialize" not in out and err.count("Triton is not installed") == 1
    status, out, err = ttgir(cli, examples / "matmul.source")
    assert (status, err) == (0, "") and "async_copy" in out
    Path("k.ttgir").write_text(out)
    triton_version("3.9.0")
    assert cli("compile", "k.ttgir").status == 0


def test_without_triton_needed_passes_refuse(cli, examples, triton_version):
    triton_version(None)
    status, out, err = ttgir(cli, examples / "matmul.source", "cuda:100", "--in-triton", "cse")
    assert (status, out) == (1, "") and "'cse'" in err
    assert "pip install" in cli("compile", examples / "softmax.source", "--target", "cuda:90").err


def test_another_release_is_named(cli, examples, triton_version):
    triton_version("3.2.0")
    assert (
        "Triton 3.2.0 is not supported"
        in cli("compile", examples / "softmax.source", "--target", "cuda:90").err
    )
    assert cli("opt", examples / "softmax.source", "--pipeline", "ttir").status == 0


@pytest.mark.parametrize("target", ["cuda:90", "hip:gfx950"])
def test_output_does_not_depend_on_hashing(examples, target):
    command = [
        sys.executable,
        "-m",
        "ttxform",
        "opt",
        examples / "attention.source",
        "--pipeline=ttgir",
        "--target",
        target,
        "-O",
    ]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second


def test_each_kernel_of_a_module_is_pipelined():
    text = (Path(__file__).parents[2] / "examples" / "matmul.source").read_text()
    one, many = ttxform.parse(text), ttxform.parse(text)
    ttxform.run_pipeline(many, "cuda:90", to="ttir")
    kernel = many.body.block.first_op
    for number in range(2):
        many.body.block.add_op(copy := clone(kernel))
        copy.sym_name = f"copy{number}"
    for module in (one, many):
        ttxform.run_pipeline(module, "cuda:90")
    assert many.attributes == one.attributes
    copies = [ttxform.to_text(module).count("async_copy_global_to_local") for module in (one, many)]
    assert copies[1] == copies[0] * 3 > 0


def test_compile_needs_a_kernel(cli):
    Path("k.mlir").write_text("module {}")
    status, _, err = cli("compile", "k.mlir", "--target", "cuda:90", "-o", "out")
    assert status == 1 and "k.mlir:1:1: error: there is no kernel" in err and not Path("out").exists()


def test_triton_is_not_blamed_for_invalid_ir_of_ours(cli, monkeypatch):
    def drop_terminator(self, ctx, module):
        next(op for op in module.walk() if op.name == "tt.return").detach()

    monkeypatch.setattr(type(build_pass(Step("cse"))), "apply", drop_terminator)
    Path("k.mlir").write_text(HALF_PRODUCTS)
    status, _, err = cli("opt", "k.mlir", "--cse", "--symbol-dce", "--in-triton", "symbol-dce")
    assert status == 1 and "the pass 'cse' left invalid IR" in err


GLUON = """
#b = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [2], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 2 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @k(%x: !tt.ptr<i32>) {
    %i = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32, #gluon.auto_encoding>
    %j = gluon.set_auto_layout %i : tensor<128xi32, #gluon.auto_encoding> -> tensor<128xi32, #b>
    %s = tt.splat %x : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>, #b>
    %p = tt.addptr %s, %j : tensor<128x!tt.ptr<i32>, #b>, tensor<128xi32, #b>
    tt.store %p, %j : tensor<128x!tt.ptr<i32>, #b>
    tt.return
  }
}
"""  # noqa: E501


@pytest.mark.parametrize("name", ["k.source", "pasted.mlir"])
def test_gluon_with_automatic_layouts_compiles(cli, name):
    pytest.importorskip("triton")
    Path(name).write_text(GLUON)
    assert cli("compile", name, "-o", "out").status == 0
    assert (
        "auto_encoding" not in Path("out/k.ttgir").read_text()
        and ".reqntid 64" in Path("out/k.ptx").read_text()
    )

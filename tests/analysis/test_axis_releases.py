"""The axis rules of the installed Triton's release, held against that wheel's own trace."""

import ast
import itertools
import os
import re
import subprocess
import sys

import pytest

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.bridge.wheel import installed_release
from ttxform.ir.walk import nested_ops
from ttxform.syntax.parse import parse_module

T, P, M = "tensor<16xi32>", "tensor<16x!tt.ptr<f32>>", "tensor<16xi1>"
FACTS = [(1, 8, 1), (4, 8, 1), (16, 64, 1), (1, 8, 2), (1, 64, 16)]
COALESCE = """
import sys
from triton._C.libtriton import ir, passes
context = ir.context()
ir.load_dialects(context)
manager = ir.pass_manager(context)
manager.enable_debug()
passes.ttgpuir.add_coalesce(manager)
manager.run(ir.parse_mlir_module(sys.argv[1], context), "trace")
"""


def probes():
    for a in range(len(FACTS)):
        yield f"tt.bitcast %p{a} ID : {P} -> tensor<16x!tt.ptr<i8>>"
        yield f"tt.reshape %a{a} ID : {T} -> tensor<4x4xi32>"
    for a, b in itertools.product(range(len(FACTS)), repeat=2):
        for name in ["addi", "subi", "divsi", "remsi", "shli"]:
            yield f"arith.{name} %a{a}, %a{b} ID : {T}"
        yield f"tt.addptr %p{a}, %a{b} ID : {P}, {T}"
        yield f"arith.select %m, %a{a}, %a{b} ID : {M}, {T}"


def probing_module():
    hints = "{{tt.contiguity = {} : i32, tt.divisibility = {} : i32, tt.constancy = {} : i32}}"
    arguments = [f"%m: {M} {hints.format(1, 1, 2)}"]
    for n, facts in enumerate(FACTS):
        arguments += [f"%a{n}: {T} {hints.format(*facts)}", f"%p{n}: {P} {hints.format(*facts)}"]
    lines = [f"%r{n} = " + probe.replace("ID", f"{{id = {n} : i32}}") for n, probe in enumerate(probes())]
    sizes = '"ttg.num-warps" = 1 : i32, "ttg.num-ctas" = 1 : i32, "ttg.threads-per-warp" = 32 : i32'
    head = f"module attributes {{{sizes}}} {{ tt.func public @f({', '.join(arguments)}) {{"
    return "\n".join([head, *lines, "tt.return } }"])


@pytest.mark.skipif(installed_release() is None, reason="needs Triton")
def test_the_rules_are_those_of_the_wheel(tmp_path):
    (path := tmp_path / "probes.mlir").write_text(probing_module())
    settings = os.environ | {"TRITON_LLVM_DEBUG_ONLY": "dataflow"}
    trace = subprocess.run(
        [sys.executable, "-c", COALESCE, path], env=settings, capture_output=True, text=True
    )
    update = r"AxisInfo> of .*id = (\d+) .*\n.*contiguity = (.*), divisibility = (.*), constancy = (.*\]), "
    theirs = {
        int(n): list(zip(*map(ast.literal_eval, facts))) for n, *facts in re.findall(update, trace.stderr)
    }
    module = parse_module(path.read_text())
    module.release = installed_release()
    axes, ops = AxisAnalysis(module, Mode.TRITON), [op for op in nested_ops(module) if op.results]
    assert {n: list(axes[op.results[0]].axes) for n, op in enumerate(ops)} == theirs

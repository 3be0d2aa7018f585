"""A user's IRDL dialect, from a `--load` file."""

from pathlib import Path

import numpy as np
import pytest
from xdsl.dialects import arith as xdsl_arith
from xdsl.ir import Dialect
from xdsl.parser import Parser

import ttxform
from ttxform.cli.main import invoke

DIALECT = """
from dataclasses import dataclass
from typing import ClassVar

from xdsl.dialects.builtin import Float32Type, FloatAttr, IntAttr, TensorType
from xdsl.ir import Attribute, Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import *
from xdsl.traits import IsTerminator, Pure

from ttxform import Pass, Rewriter, arith, interpreter_rule


@irdl_op_definition
class Sub(IRDLOperation):
    name = "my.sub"
    a = operand_def(TensorType[Float32Type] | Float32Type)
    b = operand_def()
    res = result_def()
    traits = traits_def(Pure())


@irdl_op_definition
class Scale(IRDLOperation):
    name = "my.scale"
    T: ClassVar = VarConstraint("T", base(TensorType) | base(Float32Type))
    x = operand_def(T)
    factor = prop_def(FloatAttr)
    res = result_def(T)
    assembly_format = "$x `by` $factor attr-dict `:` type($x)"


@irdl_attr_definition
class Token(ParametrizedAttribute, TypeAttribute):
    name = "my.token"
    of: Attribute


@irdl_op_definition
class Scope(IRDLOperation):
    name = "my.scope"
    body = region_def()
    token = result_def(Token)
    assembly_format = "$body attr-dict `:` type($token)"


@irdl_op_definition
class End(IRDLOperation):
    name = "my.end"
    traits = traits_def(IsTerminator())


My = Dialect("my", [Sub, Scale, Scope, End], [Token])


@interpreter_rule
def subtract(op: Sub, a, b):
    return a - b


@interpreter_rule
def scale(op: Scale, x):
    return x.astype("float64") * op.factor.value.data


@dataclass(frozen=True)
class Raise(Pass):
    name = "my-raise"

    def run(self, module):
        for op in [op for op in module.walk() if isinstance(op, arith.SubFOp)]:
            Rewriter(op).replace(op, Sub(operands=[op.lhs, op.rhs], result_types=[op.result.type]))


@dataclass(frozen=True)
class Lower(Pass):
    name = "my-lower"

    def run(self, module):
        for op in [op for op in module.walk() if isinstance(op, Sub)]:
            Rewriter(op).replace(op, arith.SubFOp(op.a, op.b))
"""

KERNEL = """\
module {
  tt.func public @f(%arg0: !tt.ptr<f32>) {
    %0 = tt.make_range {end = 4 : i32, start = 0 : i32} : tensor<4xi32>
    %1 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<4x!tt.ptr<f32>>
    %2 = tt.addptr %1, %0 : tensor<4x!tt.ptr<f32>>, tensor<4xi32>
    %3 = tt.load %2 : tensor<4x!tt.ptr<f32>>
    %4 = my.scale %3 by 3.000000e+00 : f32 : tensor<4xf32>
    %5 = "my.sub"(%4, %3) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tt.store %2, %5 : tensor<4x!tt.ptr<f32>>
    tt.return
  }
}
"""
SCOPE = """\
#blocked = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func public @f(%arg0: tensor<128xf32, #blocked>) {
    %0 = my.scope {
      %1 = arith.addf %arg0, %arg0 : tensor<128xf32, #blocked>
      %2 = my.scale %1 by 2.000000e+00 : f32 : tensor<128xf32, #blocked>
      "my.end"() : () -> ()
    } : !my.token<!tt.ptr<f32>>
    tt.return
  }
}
"""
SOFTMAX = Path(__file__).parents[2] / "examples/softmax.source"


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command on texts, with the dialect loaded, and forgets the dialect afterwards."""
    from ttxform.dialects.registry import USER_CLASSES
    from ttxform.ecosystem.contexts import _USER_DIALECTS

    monkeypatch.chdir(tmp_path)

    def run(command, *words, dialect=DIALECT, status=0):
        Path("my.py").write_text(dialect)
        texts = {f"{n}.mlir": word for n, word in enumerate(words) if "\n" in word}
        for name, text in texts.items():
            Path(name).write_text(text)
        flags = [word for word in words if "\n" not in word]
        ended, (out, err) = invoke([command, *texts, *flags, "--load", "my.py"]), capsys.readouterr()
        assert ended == status, out + err
        return out + err

    yield run
    USER_CLASSES.clear()
    _USER_DIALECTS.clear()


def test_raising_and_lowering_gives_the_input(cli):
    raised = cli("opt", SOFTMAX.read_text(), "--my-raise", "--check-each")
    assert '"my.sub"' in raised and "arith.subf" not in raised
    assert cli("opt", raised, "--my-lower") == SOFTMAX.read_text()


@pytest.mark.parametrize("text", [KERNEL, SCOPE], ids=["kernel", "scope"])
def test_custom_and_generic_syntax_are_read_and_written(cli, text):
    assert cli("opt", text) == text
    generic = cli("opt", text, "--mlir-print-op-generic")
    assert '"my.scale"' in generic and cli("opt", generic) == text
    assert ttxform.to_text(Parser(ttxform.context(), generic).parse_module()) == text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(%4, %3) : (tensor<4xf32>,", "(%0, %3) : (tensor<4xi32>,", "8:10: error: 'my.sub' operand 'a'"),
        ("(%4, %3) : (tensor<4xf32>,", "(%3) : (", "8:10: error: 'my.sub' Expected 2 operands"),
        (" by ", " times ", "7:22: error: Expected 'by'"),
        ("my.scale %3", "my.scale %0", "7:19: error: '%0' is used as tensor<4xf32>"),
        ("my.scale %3", "my.scale %5", "7:10: error: 'my.scale' uses a value whose definition"),
        ("my.scale", "my.scal", "unknown op 'my.scal'; did you mean 'my.scale'"),
    ],
)
def test_faults_are_located(cli, old, new, message):
    assert message in cli("opt", KERNEL.replace(old, new), status=1)


def test_traits_count(cli):
    unused = KERNEL.replace("tt.store %2, %5", "tt.store %2, %3")
    left = cli("opt", unused, "--canonicalize")
    assert "my.sub" not in left and "my.scale" in left


def test_the_users_rule_interprets(cli):
    assert "same" in cli("check", KERNEL, KERNEL.replace('"my.sub"', '"arith.subf"'))
    assert "different" in cli("check", KERNEL, KERNEL.replace('"my.sub"', '"arith.addf"'), status=1)
    assert "arg0" in cli("run", KERNEL)
    data = np.arange(4, dtype=np.float32)
    ttxform.run_kernel(KERNEL, data)
    assert data.tolist() == [0, 2, 4, 6]


def test_ops_need_neither_a_dialect_nor_a_pass(cli):
    assert cli("opt", KERNEL, dialect=DIALECT.partition("My = ")[0]) == KERNEL


def test_a_name_of_ours_cannot_be_taken(cli):
    taken = DIALECT.replace('"my.end"', '"tt.return"')
    assert "End cannot be named 'tt.return': ReturnOp is" in cli("opt", KERNEL, dialect=taken, status=1)
    with pytest.raises(ttxform.TtxformError, match=r"cannot be named 'arith\.muli'"):
        ttxform.register_dialect(Dialect("mine", [xdsl_arith.MuliOp]))
    with pytest.raises(ValueError, match=r"'arith\.subf' is built in"):

        @ttxform.interpreter_rule
        def subtract(op: ttxform.arith.SubFOp, a, b):
            return b - a

import re
from pathlib import Path

import pytest

from ttxform import parse
from ttxform.pipeline.catalog import USER_PASSES
from ttxform.reduce.search import count_ops

SWAPPING_PASS = """
from dataclasses import dataclass
from ttxform import Pass, arith

@dataclass(frozen=True)
class Swap(Pass):
    name = "swap"

    def run(self, module):
        for op in module.walk():
            if isinstance(op, arith.SubFOp):
                op.operands = op.operands[::-1]
"""


@pytest.fixture(autouse=True)
def forget_passes():
    yield
    USER_PASSES.clear()


def test_a_command_keeps_what_it_looks_for(cli, examples):
    Path("a b'$(x).mlir").write_text((examples / "attention.source").read_text())
    status, _, err = cli("reduce", "a b'$(x).mlir", "--test", "grep -q tt.dot '{}' && grep -q math.exp {}")
    text = Path("a b'$(x).reduced.mlir").read_text()
    assert status == 0 and "tt.dot" in text and "math.exp" in text
    assert "scf.for" not in text and "loc(" not in text
    assert count_ops(parse(text)) <= 6
    assert re.search(r"reduced \d{3} ops to \d in \d+ tries", err)


@pytest.mark.parametrize("wrong", ["op.operands[::-1]", "1 // 0"])
def test_a_pass_keeps_changing_the_result_or_crashing(cli, examples, wrong):
    Path("swap.py").write_text(SWAPPING_PASS.replace("op.operands[::-1]", wrong))
    assert (
        cli("reduce", examples / "softmax.source", "--load", "swap.py", "--swap", "-o", "small.mlir").status
        == 0
    )
    assert count_ops(parse(Path("small.mlir"))) <= 8
    assert cli("opt", "small.mlir", "--load", "swap.py", "--swap", "--check-each").status == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--test", "false"], "the test exits with 1"),
        (["--test", "sleep 100; : {}", "--timeout", "0.1"], "takes over 0.1 s"),
        (["--cse"], "the passes do not fail, and the interpreter says: same"),
        ([], "give either --test"),
    ],
)
def test_an_input_without_the_fault_is_refused(cli, examples, flags, message):
    status, _, err = cli("reduce", examples / "softmax.source", *flags, "-o", "small.mlir")
    assert status and message in err and not Path("small.mlir").exists()


def test_an_interrupt_leaves_the_best_so_far(cli, examples):
    test = "grep -q math.exp {} && if [ $(wc -l < {}) -lt 30 ]; then kill -INT $PPID; sleep 9; fi"
    assert cli("reduce", examples / "softmax.source", "--test", test, "-o", "small.mlir").status == 130
    assert 20 < count_ops(parse(Path("small.mlir"))) < count_ops(parse(examples / "softmax.source"))

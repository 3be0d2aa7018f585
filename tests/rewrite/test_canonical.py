"""Canonicalization and constant propagation keep the meaning of random programs; inlining has limits."""

import pytest
from rewrite.scalar_programs import scalar_program

from ttxform.dialects import arith
from ttxform.errors import TtxformError
from ttxform.interp.check import Baseline, Verdict
from ttxform.ir.walk import find_all, nested_ops
from ttxform.rewrite.canonical import canonicalize
from ttxform.syntax.parse import parse_module
from ttxform.syntax.verify import verify
from ttxform.syntax.writer import write_module
from ttxform.transforms.common.inline import Inline
from ttxform.transforms.common.sccp import SCCP


@pytest.mark.parametrize("seed", range(30))
def test_meaning_is_kept(seed):
    module = parse_module(scalar_program(seed))
    baseline = Baseline(module)
    for transform in (SCCP().run, canonicalize)[seed % 2 :]:
        transform(module)
        verify(module)
        finding = baseline.compare(module)
        assert finding.verdict is Verdict.SAME, str(finding)
    assert not canonicalize(module)


def test_long_chain_collapses():
    steps = "\n".join(f'%v{n + 1} = arith.addi %v{n}, %one : i32 loc("k.py":{n}:0)' for n in range(3000))
    module = parse_module(
        f"tt.func @f(%v0: i32) -> i32 {{\n%one = arith.constant 1 : i32\n{steps}\ntt.return %v3000 : i32\n}}"
    )
    canonicalize(module)
    assert "arith.addi %v0, %c3000_i32" in write_module(module)
    # A location that named the whole chain would take quadratic time to build.
    assert len(find_all(module, arith.AddIOp)[0].location.parts) < 20


def call_tower(height, body):
    """Each function runs `body`, in which CALL calls the one below."""
    functions = ['tt.func private @f0(%c: i1) {\ntt.assert %c, "" : i1 loc("k.py":1:0)\ntt.return\n}']
    for level in range(1, height + 1):
        text = body.replace("CALL", f'tt.call @f{level - 1}(%c) : (i1) -> () loc("k.py":{level + 1}:0)')
        visibility = "public" if level == height else "private"
        functions.append(f"tt.func {visibility} @f{level}(%c: i1) {{\n{text}\ntt.return\n}}")
    return parse_module("\n".join(functions))


def test_inlining_refuses_exponential_growth():
    with pytest.raises(TtxformError, match="copies over 500,000 ops"):
        Inline().run(call_tower(60, "CALL\nCALL"))


def test_inlining_refuses_deep_nesting():
    with pytest.raises(TtxformError, match="nests regions over 500 deep"):
        Inline().run(call_tower(520, "scf.if %c {\nCALL\n}"))


def test_deep_calls_give_ir_that_reads_back():
    module = call_tower(600, "CALL")
    Inline().run(module)
    names = [op.name for op in nested_ops(parse_module(write_module(module)))]
    assert names == ["tt.func", "tt.assert", "tt.return"]

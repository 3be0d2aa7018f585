from pathlib import Path

import pytest

from ttxform.pipeline.catalog import USER_PASSES
from ttxform.pipeline.user_passes import load_entry_points

IR = """tt.func @f(%a: i32) -> i32 {
  %0 = arith.addi %a, %a {tt.divisibility = 2 : i32} : i32 loc("k.py":3:4)
  tt.return %0 : i32
}
"""
XDSL_PATTERN = """
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern
from ttxform import arith

class ShiftInsteadOfAdd(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: arith.AddIOp, rewriter: PatternRewriter, /):
        one = arith.ConstantOp.number(op.lhs.type, 1)
        rewriter.replace(op, [one, arith.ShLIOp(op.lhs, one)])
"""
XDSL_PASS = """
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriteWalker

class Shifts(ModulePass):
    name = "shifts"

    def apply(self, ctx, op):
        PatternRewriteWalker(ShiftInsteadOfAdd()).rewrite_module(op)
"""


@pytest.fixture(autouse=True)
def forget_passes():
    yield
    USER_PASSES.clear()
    load_entry_points.cache_clear()


@pytest.fixture
def run(cli):
    def run(code, *flags):
        Path("k.mlir").write_text(IR)
        Path("my_pass.py").write_text(code)
        return cli("opt", "k.mlir", "--load", "my_pass.py", *flags)

    return run


def test_an_xdsl_pattern_keeps_location_and_hints(run):
    out = run(XDSL_PATTERN, "--my-pass").out
    assert "arith.shli %a, %c1_i32 {tt.divisibility = 2 : i32} : i32 loc(#loc1)" in out
    assert '#loc1 = loc("k.py":3:4)' in out


def test_an_xdsl_pass_runs_with_xdsls_own_driver(run):
    assert "arith.shli" in run(XDSL_PATTERN + XDSL_PASS, "--shifts").out


def test_only_a_placed_pass_joins_the_pipeline(run):
    assert "arith.shli" not in run(XDSL_PATTERN, "--pipeline=ttir").out
    assert "arith.shli" in run(XDSL_PATTERN + "BEFORE = 'cse'", "--pipeline=ttir").out
    assert "did you mean 'cse'" in run(XDSL_PATTERN + "BEFORE = 'csee'", "--pipeline=ttir").err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("op.lhs.type, 1", "op.lhs.type, 1 // 0", 'my_pass.py", line 8, in match_and_rewrite'),
        (
            "[one, arith.ShLIOp(op.lhs, one)]",
            "[arith.ShLIOp(op.lhs, one)]",
            "the pass 'my-pass' left invalid IR",
        ),
        ("arith.ShLIOp(op.lhs, one)", "arith.AddIOp(op.lhs, op.rhs)", "rewriting does not end"),
        ("(RewritePattern):", "(RewritePattern)", "my_pass.py:5:40: error: SyntaxError"),
        ("import arith", "import nothing", "loading my_pass.py raised ImportError"),
        ("(RewritePattern):", ":", "defines no ModulePass and no RewritePattern"),
    ],
)
def test_a_faulty_pass_is_blamed(run, old, new, message):
    status, out, err = run(XDSL_PATTERN.replace(old, new), "--my-pass")
    assert (status, out) == (1, "") and message in err


def test_a_package_offers_passes_through_entry_points(cli, tmp_path, monkeypatch):
    Path("k.mlir").write_text(IR)
    Path("offered.py").write_text(XDSL_PATTERN)
    Path("offered-1.dist-info").mkdir()
    Path("offered-1.dist-info/METADATA").write_text("Name: offered\nVersion: 1\n")
    Path("offered-1.dist-info/entry_points.txt").write_text("[ttxform.passes]\nuse-shifts = offered\n")
    monkeypatch.syspath_prepend(tmp_path)
    load_entry_points.cache_clear()
    assert "arith.shli" in cli("opt", "k.mlir", "--use-shifts").out

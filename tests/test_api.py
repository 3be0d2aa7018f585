"""The public functions and constructors."""

import inspect
import json
from pathlib import Path

import numpy as np
import pytest
from xdsl.dialects.builtin import i32

import ttxform
from ttxform import Rewriter, TtxformError, Verdict, arith, encodings, scf, tt
from ttxform.cli.main import invoke
from ttxform.syntax.verify import verify

EXAMPLES = Path(__file__).parents[1] / "examples"
STORE = "tt.func public @f(%p: !tt.ptr<i32>, %n: i32) {\n  tt.store %p, %n : !tt.ptr<i32>\n  tt.return\n}"


def parameters(kind):
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(kind).parameters.values()]
    return str(inspect.Signature(bare))


def test_constructors_have_signatures():
    assert parameters(arith.CmpIOp) == "(lhs, rhs, *, predicate, type=None, attributes={})"
    assert parameters(tt.SplatOp) == "(src, *, type, attributes={})"
    assert parameters(tt.LoadOp).startswith("(ptr, mask=None, other=None, *, ")
    assert parameters(scf.ForOp).startswith("(lowerBound, upperBound, step, initArgs=(), *, ")
    assert parameters(encodings.SliceEncoding) == "(dim, parent)"
    assert "Literal['eq', 'ne', 'slt'" in str(inspect.signature(arith.CmpIOp))
    for kind in ttxform.context().loaded_ops:
        assert {field.name for field in kind.operand_fields} <= inspect.signature(kind).parameters.keys()


def test_a_number_is_no_operand():
    with pytest.raises(TypeError, match=r"not 1: see `Rewriter\.constant`"):
        arith.AddIOp(arith.ConstantOp.number(i32, 1), 1)


def test_loops_and_branches_are_built_from_functions():
    module = ttxform.parse(STORE)
    store = next(op for op in module.walk() if isinstance(op, tt.StoreOp))
    build, n = Rewriter(store), store.value
    zero, one = build.constant(i32, 0), build.constant(i32, 1)

    def add_if_odd(counter, total):
        odd = build.add(arith.CmpIOp(build.add(arith.AndIOp(counter, one)), one, predicate="eq"))
        return build.build_if(odd, lambda: build.add(arith.AddIOp(total, counter)), lambda: [total]).results

    def store_the_sum():
        build.insert(tt.StoreOp(store.ptr, build.build_for(zero, n, one, [zero], add_if_odd).results[0]))

    build.build_if(build.add(arith.CmpIOp(n, zero, predicate="sgt")), store_the_sum)
    build.erase(store)
    verify(module)
    for count, wanted in ((6, 1 + 3 + 5), (0, -1)):
        ttxform.run_kernel(module, data := np.array([-1], np.int32), count)
        assert data[0] == wanted


def test_check_tells_same_from_different():
    assert ttxform.check(STORE, ttxform.parse(STORE)).verdict is Verdict.SAME
    doubled = STORE.replace("tt.store %p, %n", "%x = arith.addi %n, %n : i32\n  tt.store %p, %x")
    assert ttxform.check(STORE, doubled).verdict is Verdict.DIFFERENT


def test_explain_gives_what_the_command_prints(capsys):
    path = EXAMPLES / "add_bias.source"
    module = ttxform.parse(path)
    report = ttxform.explain(module, "cuda:90", num_warps=8)
    invoke(["explain", str(path), "--target", "cuda:90", "--num-warps", "8", "--json"])
    assert report["findings"] and json.loads(json.dumps(report)) == json.loads(capsys.readouterr().out)
    assert ttxform.to_text(module) == path.read_text()
    with pytest.raises(TtxformError, match="needs a target"):
        ttxform.explain(module)


def test_compile_gives_the_files():
    pytest.importorskip("triton")
    assert ttxform.compile(STORE, "cuda:90", num_warps=2)["f.cubin"].startswith(b"\x7fELF")
    ttxform.run_pipeline(module := ttxform.parse(STORE), "cuda:80")
    assert b".target sm_80" in ttxform.compile(module)["f.ptx"]
    with pytest.raises(TtxformError, match="has layouts for cuda:80, not for cuda:90"):
        ttxform.compile(module, "cuda:90")

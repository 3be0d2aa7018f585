"""xDSL's own context, parser, printer and `xdsl-opt`, on our dialects."""

import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

import pytest
import xdsl.universe
from xdsl.context import Context
from xdsl.dialects.builtin import f16
from xdsl.ir import Dialect
from xdsl.parser import Parser
from xdsl.utils.exceptions import ParseError
from xdsl.xdsl_opt_main import xDSLOptMain

import ttxform
from ttxform import arith, tt, ttg
from ttxform.dialects.registry import DIALECT_MODULES
from ttxform.ir.op import OP_CLASSES
from ttxform.pipeline.table import NATIVE_PASSES
from ttxform.syntax.verify import verify

ROOT = Path(__file__).parents[2]
SAMPLES = [
    path for path in sorted(ROOT.glob("tests/syntax/samples/3.9/*.mlir")) if ".generic" not in path.name
]
SOFTMAX = ROOT / "examples/softmax.source"


@pytest.mark.parametrize("name", DIALECT_MODULES)
def test_each_dialect_module_has_a_dialect(name):
    module = import_module(f"ttxform.dialects.{DIALECT_MODULES[name][-1]}")
    (dialect,) = [item for item in vars(module).values() if isinstance(item, Dialect) and item.name == name]
    assert list(dialect.operations) and all(op.dialect_name() == name for op in dialect.operations)


def test_the_context_has_everything_loaded():
    context = ttxform.context()
    assert {dialect.name for dialect in context.loaded_dialects} >= set(DIALECT_MODULES)
    assert set(context.loaded_ops) >= {
        op for op in OP_CLASSES.values() if op.__module__.startswith("ttxform.")
    }
    assert context.get_op("arith.muli") is arith.MulIOp


def test_a_dialect_loads_into_a_plain_context():
    context = Context()
    context.load_dialect(tt.TT)
    context.load_dialect(ttg.TTG)
    assert Parser(context, "!tt.ptr<f16>").parse_type() is tt.PointerType(f16)


@pytest.mark.parametrize("path", [*SAMPLES, SOFTMAX], ids=lambda path: path.name)
def test_xdsls_parser_reads_the_generic_form(path):
    module = ttxform.parse(path)
    # One sample has a float in hex before any type of ours, which the manual warns of.
    text = "!pointer = !tt.ptr<f32>\n" * (path.stem == "mlir") + ttxform.to_text(module, generic=True)
    read = Parser(ttxform.context(), text).parse_module()
    read.verify()
    verify(read)
    assert ttxform.to_text(read, locations=module.has_locations) == ttxform.to_text(module)


def test_what_xdsls_printer_writes_is_read_back():
    module = ttxform.parse(SOFTMAX)
    ttxform.run_passes(module, ["inline", "--convert-triton-to-tritongpu=target=cuda:90"])
    wanted = ttxform.to_text(module, locations=False)
    assert "dense<0xFF800000>" in wanted
    assert ttxform.to_text(Parser(ttxform.context(), str(module)).parse_module()) == wanted
    assert ttxform.to_text(ttxform.parse(str(module)), locations=False) == wanted


def test_a_bad_encoding_is_a_parse_error():
    with pytest.raises(ParseError, match="the field 'sizePerThread' is missing"):
        Parser(ttxform.context(), "#ttg.blocked<{order = [0]}>").parse_attribute()


def test_an_older_generic_form_is_refused():
    text = ttxform.to_text(ttxform.parse(SOFTMAX), generic=True, release="3.7")
    with pytest.raises(ttxform.TtxformError, match="of an older release"):
        Parser(ttxform.context(), text).parse_module()


@pytest.fixture
def xdsl_opt(monkeypatch, capsys, tmp_path):
    """`xdsl-opt` with the entry points of pyproject.toml, which an older installation may lack."""
    group = "xdsl.universe"
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"][group]
    found = [*entry_points(group=group), *(EntryPoint(*entry, group) for entry in declared.items())]
    monkeypatch.setattr(
        "importlib.metadata.entry_points",
        lambda **asked: found if asked == {"group": group} else entry_points(**asked),
    )

    def run(name, text, *words):
        (tmp_path / name).write_text(text)
        xDSLOptMain(args=[str(tmp_path / name), *words]).run()
        return capsys.readouterr().out

    return run


def test_xdsl_opt_runs_our_passes_on_tritons_text(xdsl_opt):
    module = ttxform.parse(SOFTMAX)
    ttxform.run_passes(module, "inline,canonicalize,convert-triton-to-tritongpu{target=cuda:90 num-warps=8}")
    passes = 'ttxform-inline,ttxform-canonicalize,convert-triton-to-tritongpu{target="cuda:90" num-warps=8}'
    assert xdsl_opt("k.ttir", SOFTMAX.read_text(), "-p", passes, "-t", "triton") == ttxform.to_text(module)


def test_xdsl_opt_runs_its_own_passes_on_our_ops(xdsl_opt):
    text = SOFTMAX.read_text()
    written = xdsl_opt("k.mlir", text, "-f", "triton", "-p", "cse,dce,canonicalize", "-t", "triton")
    assert written.count("\n") < text.count("\n")
    assert ttxform.check(text, written).verdict is ttxform.Verdict.SAME


def test_xdsl_opt_mixes_our_dialects_with_its_own(xdsl_opt):
    text = """
    "tt.func"() <{sym_name = "f", function_type = (!tt.ptr<i32>, i32) -> ()}> ({
    ^bb0(%p: !tt.ptr<i32>, %n: i32):
      %zero = arith.constant 0 : i32
      %same = arith.addi %n, %zero : i32
      %twice = arith.addi %same, %n : i32
      "tt.store"(%p, %twice) : (!tt.ptr<i32>, i32) -> ()
      "tt.return"() : () -> ()
    }) : () -> ()"""
    assert "arith.addi %n, %zero" in xdsl_opt("k.mlir", text)
    written = xdsl_opt("k.mlir", text, "-p", "ttxform-canonicalize", "-t", "triton")
    assert "%0 = arith.addi %arg1, %arg1 : i32\n    tt.store %arg0, %0" in written


def test_every_native_pass_is_offered_under_a_free_name():
    from ttxform.universe import UNIVERSE

    assert len(UNIVERSE.all_passes) == len(NATIVE_PASSES)
    assert not UNIVERSE.all_passes.keys() & xdsl.universe.XDSL_UNIVERSE.all_passes.keys()
    assert all(load().name == name for name, load in UNIVERSE.all_passes.items())


def test_a_plain_run_loads_none_of_this():
    script = f"""
import sys
from ttxform.cli.main import invoke
invoke(["opt", {str(SOFTMAX)!r}, "-p", "inline,canonicalize,cse"])
print([name for name in sys.modules if "ecosystem" in name or name in ("xdsl.parser", "xdsl.universe")])"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("[]\n")

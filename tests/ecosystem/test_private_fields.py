"""xDSL's private fields are touched only under `ir/`, so that a new version of it breaks one folder."""

import ast
from pathlib import Path

import pytest
from xdsl import builder, context, pattern_rewriter, printer
from xdsl.ir import core
from xdsl.parser import attribute_parser, generic_parser
from xdsl.parser import core as parser

import ttxform

ROOT = Path(ttxform.__file__).parent
TREES = [
    ast.parse(Path(module.__file__).read_text())
    for module in (
        core,
        builder,
        context,
        pattern_rewriter,
        printer,
        parser,
        attribute_parser,
        generic_parser,
    )
]
NODES = [node for tree in TREES for node in ast.walk(tree)]
CLASSES = {node.name for node in NODES if isinstance(node, ast.ClassDef)} | {"Op", "Rewriter"}
NAMES = {node.attr for node in NODES if isinstance(node, ast.Attribute)}
PRIVATE = {name for name in NAMES if name.startswith("_") and not name.endswith("__")}


def touched(node, own_self=False):
    """The private names of xDSL's under `node`. In a class that is not xDSL's, `self._x` is its own."""
    if isinstance(node, ast.ClassDef):
        bases = [ast.unparse(base).partition("[")[0].rpartition(".")[2] for base in node.bases]
        own_self = not any(base in CLASSES or base.endswith("Op") for base in bases)
    is_private = isinstance(node, ast.Attribute) and node.attr in PRIVATE
    if is_private and not (own_self and ast.unparse(node.value) == "self"):
        yield f"{node.lineno}: {node.attr}"
    for child in ast.iter_child_nodes(node):
        yield from touched(child, own_self)


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("op._operands[0]._type", 2),
        ("class A(Op):\n def f(self): self._next_op", 1),
        ("class A:\n def f(self): self._name", 0),
    ],
)
def test_the_search_finds_them(code, count):
    assert len(list(touched(ast.parse(code)))) == count


def test_only_ir_touches_them():
    paths = [path for path in ROOT.rglob("*.py") if path.parent != ROOT / "ir"]
    assert [f"{path}:{use}" for path in paths for use in touched(ast.parse(path.read_text()))] == []

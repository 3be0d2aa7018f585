"""Holds the source to the conventions of docs/architecture.md that a pattern can see."""

import re
from collections import Counter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "ttxform"
SOURCES = {path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
PASSES_AND_ANALYSES = ("analysis/", "rewrite/", "cost/", "transforms/")


def files_with(pattern, folders=""):
    return sorted(
        name for name, text in SOURCES.items() if name.startswith(folders) and re.search(pattern, text)
    )


def test_only_release_tables_know_release_numbers():
    assert files_with(
        r"\bV\d_\d|\bRelease\(|\brelease(\.value)? *[<>]=? |[<>]=? [\w.]*release\b(?![._(])"
    ) == ["releases.py"]
    tables = ["analysis/axis/releases.py", "dialects/history.py", "releases.py"]
    assert files_with(r"\b(SINCE|ONLY|UP_TO)_\d_\d") == tables


def test_passes_ask_ops_for_traits_and_not_for_their_names():
    by_name = r'\b(op|user|owner|dot)\.name(\.(starts|ends)with| [!=]= "| in \(")|" in (op|user|dot)\.name\b'
    assert files_with(by_name, PASSES_AND_ANALYSES) == []


def test_only_an_op_knows_where_its_carried_values_start():
    offsets = r"\b3 \+ (slot|index)|operands\[(:3|3:)\]|\.index - 1\b|args\[1:\]"
    assert files_with(offsets) == ["dialects/scf.py"]


def test_rule_and_access_mean_one_thing_each():
    defined = Counter(
        name for text in SOURCES.values() for name in re.findall(r"(?m)^(?:class )?(Rule|Access)\b", text)
    )
    assert defined["Rule"] == 1 and defined["Access"] <= 1

"""Writes the reference pages from the code: `python docs/generate.py`."""

from itertools import groupby
from pathlib import Path

from ttxform.dialects.registry import load_all_dialects
from ttxform.ir.attribute import ATTRIBUTE_CLASSES
from ttxform.ir.fields import Arity
from ttxform.ir.op import OP_CLASSES
from ttxform.ir.properties import REQUIRED
from ttxform.pipeline.listing import describe_passes

NOTICE = "Generated from the code by `python docs/generate.py`."
BRIDGED = "See [Blackwell](blackwell.md#warp-specialization) for what the native version lacks."
MARKS = {Arity.ONE: "", Arity.OPTIONAL: "?", Arity.MANY: "..."}


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |\n" for line in lines)


def code(text):
    return f"`{text}`" if text else ""


def passes_page():
    passes = describe_passes()
    native = [
        (code(f"--{p.name}"), p.summary, code(p.spelled_options())) for p in passes if p.runs == "native"
    ]
    bridged = [
        (code(f"--{p.name}"), p.summary, code(p.spelled_options())) for p in passes if p.runs == "Triton"
    ]
    head = ["Flag", "What it does", "Options"]
    return (
        f"# Passes\n\n{NOTICE}\n\n## Native\n\n{table(head, native)}\n"
        f"## Run in the installed Triton\n\n{BRIDGED}\n\n{table(head, bridged)}"
    )


def op_row(kind):
    operands, results = (
        [f.name + MARKS[f.arity] for f in fs] for fs in (kind.operand_fields, kind.result_fields)
    )
    properties = [
        name + "?" * (field.default is not REQUIRED) for name, field in kind.property_fields.items()
    ]
    return [
        code(kind.name),
        code(kind.__name__),
        *(", ".join(names) for names in (operands, results, properties)),
    ]


def dialects_page():
    load_all_dialects()
    page = f"# Dialects\n\n{NOTICE} `?` marks what is optional, and `...` a list.\n"
    ours = sorted(name for name, kind in OP_CLASSES.items() if kind.__module__.startswith("ttxform."))
    for dialect, names in groupby(ours, lambda name: name.partition(".")[0]):
        rows = [op_row(OP_CLASSES[name]) for name in names]
        page += f"\n## {dialect}\n\n{table(['Op', 'Class', 'Operands', 'Results', 'Properties'], rows)}"
    known = sorted(
        (name, kind) for name, kind in ATTRIBUTE_CLASSES.items() if kind.__module__.startswith("ttxform.")
    )
    rows = [(code(name), code(kind.__name__), ", ".join(kind.field_names)) for name, kind in known]
    return f"{page}\n## Types and attributes\n\n{table(['Name', 'Class', 'Fields'], rows)}"


PAGES = {"passes.md": passes_page, "dialects.md": dialects_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page())

"""Damaged copies of valid files, for the reader: `python -m ttxform.fuzz.text FILE...`.

Each copy must either get an error with a position, or be read, written, and read back the same.
"""

import re
import sys
import traceback
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import click
from xdsl.ir import Block, Operation, Region

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.ir.clone import clone
from ttxform.ir.types import FunctionType
from ttxform.ir.values import types_of
from ttxform.ir.walk import is_defined_inside, nested_ops
from ttxform.syntax.parse import load_source, parse_module, split_source
from ttxform.syntax.writer import write_module

_TOKEN = re.compile(r'"[^"\n]*"|\d+|[%#!^@]?[A-Za-z_][\w.]*|%\d+|->|\S')
_NUMBERS = ("0", "1", "2", "3", "-1", "7", "64", "1.5", "0x7F", "4294967296", "9" * 30)
_STRAYS = (*'<>[]{}(),:=%#!^@"\\?x-\0\n', "é", "loc(", "unit", "[]", "{}", "()", "tensor<f32>", "index")
_LONGEST_SEED = 2000


def _alone(op: Operation, module: ModuleOp) -> ModuleOp:
    """`op` in a function of its own, whose arguments are the values that it uses."""
    operands = [value for user in (op, *nested_ops(op)) for value in user.operands]
    outside = [value for value in dict.fromkeys(operands) if not is_defined_inside(value, op)]
    body = Block(arg_types=types_of(outside))
    body.add_ops([clone(op, dict(zip(outside, body.args))), tt.ReturnOp(type=[])])
    signature = FunctionType(tuple(body.arg_types), ())
    function = tt.FuncOp(regions=[Region(body)], sym_name="f", function_type=signature)
    return ModuleOp(regions=[Region(Block([function]))], attributes=module.attributes)


def _small_texts(text: str) -> list[str]:
    """Cuts a long text into single ops: those are read fast, and more of the damage lands in an op."""
    module = parse_module(text, allow_unregistered=True)
    if len(text) <= _LONGEST_SEED:
        return [text]
    ops = [op for op in nested_ops(module) if isinstance(op.parent_op(), tt.FuncOp) and op.next_op]
    return [
        write_module(_alone(op, module), generic=generic, release=module.release)
        for op in ops
        for generic in (False, True)
    ]


def _change_token(text: str, random: Random) -> str:
    tokens = list(_TOKEN.finditer(text))
    if not tokens:
        return text
    token, other = random.choice(tokens), random.choice(tokens)[0]
    alike = [found[0] for found in tokens if found[0][0] == token[0][0]]
    fitting = random.choice(_NUMBERS if token[0].isdigit() else alike)
    new = random.choice(["", other, f"{token[0]} {other}", random.choice(_STRAYS), *[fitting] * 5])
    if len(token[0]) > 1 and random.random() < 0.3:
        # Changing every use alike gets past the reader's type checks, to the verifiers.
        return re.sub(rf"(?<!\d){re.escape(token[0])}(?!\d)", lambda _: new, text)
    return text[: token.start()] + new + text[token.end() :]


def _change_line(text: str, random: Random) -> str:
    lines = text.split("\n")
    line = lines.pop(at := random.randrange(len(lines)))
    for place in random.choice([[], [at, at], [random.randint(0, len(lines))]]):
        lines.insert(place, line)
    return "\n".join(lines)


def _cut(text: str, random: Random) -> str:
    start = random.randint(0, len(text))
    return text[:start] + random.choice(["", "", text[start + random.randint(1, 30) :]])


def mutate(text: str, random: Random) -> str:
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        text = random.choices([_change_token, _change_line, _cut], [7, 1, 2])[0](text, random)
    return text


def try_text(text: str, generic: bool = False) -> bool:
    """Whether the text is valid. Raises if we mishandle it."""
    try:
        module = parse_module(text, allow_unregistered=True)
        written = write_module(module, generic=generic)
    except TtxformError as error:
        if error.position is None:
            raise
        return False
    reread = parse_module(written, allow_unregistered=True)
    if write_module(reread, locations=False, release=module.release) != write_module(module, locations=False):
        raise AssertionError(f"this was read back as something else:\n{written}")
    return True


def seed_texts(paths: Sequence[Path]) -> list[str]:
    """Small texts made from the chunks of these files, which must be valid."""
    chunks = [chunk.text for path in paths for chunk in split_source(load_source(path))]
    texts = [re.sub(r"^\s*//.*\n", "", chunk, flags=re.MULTILINE) for chunk in chunks]
    return list(dict.fromkeys(small for text in texts for small in _small_texts(text)))


def damaged_text(texts: Sequence[str], seed: int) -> str:
    random = Random(seed)
    return mutate(random.choice(texts), random)


@click.command()
@click.argument("files", nargs=-1, required=True, type=Path)
@click.option("--first", default=0, help="The first seed.", show_default=True)
@click.option("--count", default=1000, help="How many damaged copies.", show_default=True)
@click.option("--keep", type=Path, default="fuzz-failures", metavar="DIR", help="Where failing texts go.")
def main(files: Sequence[Path], first: int, count: int, keep: Path) -> None:
    """Read damaged copies of FILES, and report each that is mishandled."""
    texts, outcomes = seed_texts(files), Counter[str]()
    for seed in range(first, first + count):
        text = damaged_text(texts, seed)
        try:
            outcomes["valid" if try_text(text, generic=seed % 2 == 1) else "refused"] += 1
        except Exception as failure:
            outcomes["failed"] += 1
            keep.mkdir(parents=True, exist_ok=True)
            (keep / f"text-{seed}.mlir").write_text(text)
            frame = traceback.extract_tb(failure.__traceback__)[-1]
            click.echo(f"seed {seed}: {Path(frame.filename).name}:{frame.lineno}: {failure!r:.200}")
    click.echo(f"{outcomes['valid']} valid, {outcomes['refused']} refused, {outcomes['failed']} failed")
    sys.exit(outcomes["failed"] > 0)


if __name__ == "__main__":
    main()

"""Reads `launch.json`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ttxform.errors import Position, suggest
from ttxform.interp.launch import Argument, BadLaunch, Launch, Pointer, Tiled
from ttxform.interp.memory import MAX_BUFFER_BYTES, BufferSpec, Random
from ttxform.interp.numbers import BOOL, FLOATS, SIGNED, UNSIGNED, DType

VERSION = 1
DTYPES: dict[str, DType] = {
    "i1": BOOL,
    "u1": BOOL,
    **{f"i{8 * size}": dtype for size, dtype in SIGNED.items()},
    **{f"u{8 * size}": dtype for size, dtype in UNSIGNED.items()},
    **{f"fp{bits}": FLOATS[f"f{bits}"] for bits in (16, 32, 64)},
    "bf16": FLOATS["bf16"],
    "fp8e4nv": FLOATS["f8E4M3FN"],
    "fp8e5": FLOATS["f8E5M2"],
    "fp8e4b8": FLOATS["f8E4M3FNUZ"],
    "fp8e5b16": FLOATS["f8E5M2FNUZ"],
}


def read_launch(path: str | Path) -> Launch:
    """`path` is the file, or the folder that holds it."""
    path = Path(path, "launch.json") if Path(path).is_dir() else Path(path)
    start = Position(str(path), 1, 1)
    try:
        return replace(parse_launch(json.loads(path.read_text("utf-8-sig")), path.parent), position=start)
    except OSError as failure:
        raise BadLaunch(f"cannot read {path}: {failure.strerror}") from None
    except json.JSONDecodeError as failure:
        raise BadLaunch(
            f"this is not JSON: {failure.msg}", Position(str(path), failure.lineno, failure.colno)
        ) from None
    except BadLaunch as failure:
        raise BadLaunch(failure.message, start) from None
    except (ValueError, TypeError, OverflowError, RecursionError) as failure:
        raise BadLaunch(f"this is not a launch: {failure}", start) from None


def _field(entry: Any, key: str, kind: Any, owner: str, default: Any = None) -> Any:
    value = entry.get(key, default) if isinstance(entry, dict) else None
    if not isinstance(value, kind):
        wanted = {list: "a list", dict: "an object", int: "an integer", str: "a string"}.get(kind, "a number")
        raise BadLaunch(f"{owner} needs {wanted} as its '{key}'")
    return value


def padded_grid(extents: Any) -> tuple[int, ...]:
    if not 1 <= len(extents) <= 3 or not all(isinstance(n, int) and 0 <= n < 1 << 31 for n in extents):
        raise BadLaunch(f"a grid is one to three counts of programs, not {list(extents)}")
    return (*extents, 1, 1)[:3]


def parse_launch(described: Any, folder: Path = Path()) -> Launch:
    """`folder` holds the files that fills name."""
    listed = _field(described, "buffers", dict, "the launch", {})
    if (version := described.get("version", VERSION)) != VERSION:
        raise BadLaunch(f"this is version {version!r} of the format, and ttxform reads only {VERSION}")
    buffers = {name: _buffer(name, entry, folder) for name, entry in listed.items()}
    entries = _field(described, "args", list, "the launch")
    arguments: list[Argument] = []
    for index, entry in enumerate(entries):
        owner = f"argument {index}"
        if not isinstance(entry, dict) or "buffer" not in entry:
            arguments.append(_field(entry, "value", (int, float), owner))
            continue
        pointer = Pointer(_field(entry, "buffer", str, owner), _field(entry, "offset", int, owner, 0))
        if pointer.buffer not in buffers or abs(pointer.offset) > MAX_BUFFER_BYTES:
            raise BadLaunch(
                f"{owner} points into '{pointer.buffer}', which has no such element or is no buffer"
            )
        if (kind := _field(entry, "type", str, owner, "")).startswith("tensordesc"):
            # Triton passes a descriptor's shape and strides as the next arguments.
            rank = kind.partition("]")[0].count(",") + 1
            sizes = tuple(
                _field(e, "value", int, f"the shape of {owner}") for e in entries[index + 1 :][: 2 * rank]
            )
            modes = entry.get("padding") == "nan", entry.get("round_f32_to_tf32") is True
            arguments.append(Tiled(pointer, sizes[:rank], sizes[rank:], *modes))
        else:
            arguments.append(pointer)
    return Launch(
        padded_grid(_field(described, "grid", list, "the launch")), arguments, list(buffers.values())
    )


def _saved(path: Path, dtype: DType, size: int, owner: str) -> Any:
    try:
        with open(path, "rb") as file:
            values = np.lib.format.read_array(file, allow_pickle=False)
    except (OSError, ValueError, MemoryError) as failure:
        raise BadLaunch(f"cannot read {path}: {getattr(failure, 'strerror', failure)}") from None
    if values.size != size or values.dtype not in (dtype, UNSIGNED[dtype.itemsize]):
        raise BadLaunch(f"{owner} has {size} of {dtype}, but {path} holds {values.size} of {values.dtype}")
    return values.reshape(-1).view(dtype) if size else None


def _buffer(name: str, entry: Any, folder: Path) -> BufferSpec:
    owner = f"the buffer '{name}'"
    spelled, size = _field(entry, "dtype", str, owner), _field(entry, "numel", int, owner)
    if spelled not in DTYPES:
        raise BadLaunch(f"{owner} has the unknown dtype '{spelled}'{suggest(spelled, DTYPES)}")
    dtype = DTYPES[spelled]
    if not 0 <= size * dtype.itemsize <= MAX_BUFFER_BYTES:
        raise BadLaunch(f"{owner} has {size} elements; a buffer holds 0 to {MAX_BUFFER_BYTES >> 30} GB")
    match entry.get("fill", "zeros"):
        case "zeros":
            fill = None
        case "normal":
            fill = Random("normal")
        case {"randint": [int(low), int(high)]} if -(1 << 63) <= low <= high <= 1 << 63:
            fill = Random("randint", low, high)
        case {"uniform": [int(low) | float(low), int(high) | float(high)]} if 0 <= high - low < np.inf:
            fill = Random("uniform", low, high)
        case {"values": list(values)} if len(values) == size:
            fill = np.array(values or [0]).astype(dtype).reshape(max(size, 1))
        case {"file": str(file)} if file == Path(file).name:
            fill = _saved(folder / file, dtype, size, owner)
        case _:
            kinds = (
                '"zeros", "normal", {"file": "NAME.npy"}, {"randint": [low, high]}, {"uniform": [low, high]}'
            )
            raise BadLaunch(f'{owner} needs a fill of {kinds} or {{"values": [...]}} with {size} values')
    return BufferSpec(name, dtype, size, fill)

"""Arguments from a command line, and outputs as text and `.npy` files."""

import io
import re
from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np

from ttxform.dialects import tt
from ttxform.interp.compare import outputs
from ttxform.interp.execute import Outcome
from ttxform.interp.launch import BadLaunch, Launch, parameter_names
from ttxform.interp.numbers import F32, Value, dtype_of, is_float, rounded
from ttxform.ir.types import element_type

# A larger buffer is saved as the elements that were stored, with their indices.
_LARGEST_SAVED_WHOLE = 1 << 24


def _has_npy_form(dtype: Any) -> bool:
    return not is_float(dtype) or issubclass(dtype.type, np.floating)


def read_arguments(kernel: tt.FuncOp, words: Sequence[str]) -> list[Any]:
    values = [_read_argument(word) for word in words]
    for index, (value, of) in enumerate(zip(values, kernel.function_type.inputs)):
        if isinstance(value, np.ndarray) and (tt.is_pointer(of) or isinstance(of, tt.TensorDescType)):
            held = of.element_type if isinstance(of, tt.TensorDescType) else tt.pointee_type(element_type(of))
            # The format has no bf16 or fp8: they come as wider floats, or as raw bytes.
            if not _has_npy_form(dtype := dtype_of(held)) and value.dtype.kind == "f":
                values[index] = rounded(value, dtype)
            elif value.dtype.kind == "V" and value.itemsize == dtype.itemsize:
                values[index] = value.view(dtype)
    return values


def _read_argument(word: str) -> Any:
    if word.endswith(".npy"):
        try:
            with open(word, "rb") as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        except OSError as failure:
            raise BadLaunch(f"cannot read {word}: {failure.strerror}") from None
        except ValueError as failure:
            raise BadLaunch(f"cannot read {word}: {failure}") from None
    if word.lower() in ("true", "false"):
        return word.lower() == "true"
    try:
        return int(word) if re.fullmatch(r"[-+]?\d+", word) else float(word)
    except ValueError:
        raise BadLaunch(f"the argument '{word}' is neither a number nor a .npy file") from None


def _portable(values: Value) -> Value:
    return values if _has_npy_form(values.dtype) else values.astype(F32)


def summarize(outcome: Outcome, launch: Launch) -> str:
    lines = [f"ran {len(outcome.programs):,} of {prod(launch.grid):,} programs"]
    for name, indices, values, _ in outputs(outcome, outcome):
        shown = np.array2string(_portable(values), 1000, precision=4, threshold=8)
        nans = f", {count:,} NaN" if (count := np.isnan(_portable(values)).sum()) else ""
        lines.append(
            f"{name}: {len(values):,} {values.dtype} in [{indices[0]}, {indices[-1]}]{nans}: {shown}"
        )
    return "\n".join(lines if len(lines) > 1 else [*lines, "nothing was stored"])


def _saved_arrays(outcome: Outcome, shapes: dict[str, Any]) -> Iterator[tuple[str, Value]]:
    for name, buffer in outcome.memory.named.items():
        spec = buffer.spec
        if buffer.stored_as and spec.size <= _LARGEST_SAVED_WHOLE:
            yield name, buffer.elements(np.arange(spec.size), spec.dtype).reshape(shapes.get(name, -1))
        elif buffer.stored_as:
            indices = buffer.written_indices(spec.dtype)
            yield f"{name}.indices", indices
            yield f"{name}.values", buffer.elements(indices, spec.dtype)
    for number, value in enumerate(outcome.returned[-1] if outcome.returned else ()):
        yield f"result{number}", value


def npy_files(outcome: Outcome, kernel: tt.FuncOp, given: Sequence[Any]) -> Iterator[tuple[str, bytes]]:
    """The name and content of a file for each buffer that was stored to, and each returned value."""
    shapes = {name: np.shape(value) for name, value in zip(parameter_names(kernel), given)}
    taken: set[str] = set()
    for name, values in _saved_arrays(outcome, shapes):
        name = re.sub(r"[^\w.#-]|^\.", "_", name)
        while name in taken:
            name += "_"
        taken.add(name)
        np.save(content := io.BytesIO(), _portable(values))
        yield f"{name}.npy", content.getvalue()

"""Saves a live launch as `launch.json`, with its kernel's IR and the contents of its smaller buffers."""

from pathlib import Path
from typing import Any

import numpy as np

from ttxform.bridge.launches import LiveKernel
from ttxform.bridge.wheel import installed_release
from ttxform.devices.arguments import dtype_name
from ttxform.devices.device import CHUNK_BYTES, Call, Device, contents
from ttxform.interp.launch import Argument, Pointer, Tiled
from ttxform.interp.launch_file import VERSION
from ttxform.interp.memory import BufferSpec
from ttxform.interp.numbers import F64, UNSIGNED, is_float
from ttxform.jit.gathering import launch_text

_FLOAT_SAMPLE = 16, 1 << 12
_INTEGER_SAMPLE = 16, CHUNK_BYTES
"""Pieces, and the bytes of each. Integers may be indices, so their range should be the true one."""


def _stand_in(device: Device, address: int, spec: BufferSpec) -> Any:
    """A random fill within the range of the buffer's values."""
    size = spec.size * spec.dtype.itemsize
    count, length = _FLOAT_SAMPLE if is_float(spec.dtype) else _INTEGER_SAMPLE
    starts = range(0, size, length * max(1, -(-size // (count * length))))
    pieces = (device.read(address + at, min(length, size - at)).view(spec.dtype) for at in starts)
    if not is_float(spec.dtype):
        lows, highs = zip(*((int(piece.min()), int(piece.max())) for piece in pieces))
        return {"randint": [min(*lows, (1 << 63) - 1), min(max(highs) + 1, 1 << 63)]}
    with np.errstate(all="ignore"):
        values = np.concatenate([piece.astype(F64) for piece in pieces])
    # An output holds whatever was there before.
    if not len(values := values[abs(values) < 1e30]):
        return "normal"
    low, high = np.percentile(values, [1, 99], method="nearest")
    return {"uniform": [float(low), float(high)]} if low or high else "zeros"


def _argument(name: str, kind: str, given: Argument) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": name, "type": kind}
    if isinstance(given, Tiled):
        entry |= {"padding": "nan"} if given.pads_with_nan else {}
        entry |= {"round_f32_to_tf32": True} if given.to_tf32 else {}
        given = given.base
    return entry | (
        {"buffer": given.buffer, "offset": given.offset} if isinstance(given, Pointer) else {"value": given}
    )


def save_launch(
    path: Path, kernel: LiveKernel, call: Call, names: list[str], device: Device | None, room: int
) -> None:
    """With a `device`, contents are saved up to `room` bytes in all: integers first, then the smallest."""
    buffers = {
        spec.name: {"dtype": dtype_name(spec.dtype), "numel": spec.size} for spec in call.launch.buffers
    }
    in_turn = sorted(call.launch.buffers, key=lambda spec: (is_float(spec.dtype), spec.size))
    for number, spec in enumerate(in_turn):
        size, address = spec.size * spec.dtype.itemsize, call.addresses[spec.name]
        fill: Any = "normal" if is_float(spec.dtype) else "zeros"
        if device and 0 < size <= room:
            room, fill = room - size, {"file": f"{path.stem}.{number}.npy"}
            # The format has no bf16 or fp8, so those are saved as their bits.
            held = spec.dtype if spec.dtype.isbuiltin == 1 else UNSIGNED[spec.dtype.itemsize]
            np.save(path.with_name(fill["file"]), contents(device, address, size).view(held))
        elif device and size:
            fill = _stand_in(device, address, spec)
        buffers[spec.name]["fill"] = fill
    ir = path.with_name(f"{kernel.name[:150]}.{kernel.first_stage}")
    ir.write_text(kernel.stages[kernel.first_stage], "utf-8")
    described = {
        "version": VERSION,
        "kernel": kernel.name,
        "ir": ir.name,
        "target": str(kernel.target),
        "triton_release": str(installed_release()),
        "options": kernel.options,
        "count": 1,
        "runnable": bool(device) or all(is_float(spec.dtype) for spec in in_turn),
        "grid": call.launch.grid,
        "args": list(map(_argument, names, call.types, call.launch.arguments)),
        "buffers": buffers,
    }
    path.write_text(launch_text(described), "utf-8")

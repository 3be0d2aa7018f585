"""From the arguments of a live launch to a `Call`: which buffers there are, and who points into which."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ttxform.devices.device import Call, Device
from ttxform.devices.interpreter import Interpreter
from ttxform.dialects import tt
from ttxform.errors import TtxformError
from ttxform.interp.launch import Argument, Launch, Pointer, Tiled
from ttxform.interp.launch_file import DTYPES
from ttxform.interp.memory import BufferSpec
from ttxform.interp.numbers import DType, dtype_of, is_float

_BYTE = DTYPES["u8"]
_ALIGNMENT = 16
"""What a kernel may be compiled to assume of a pointer."""


class UnknownMemory(TtxformError):
    """There is no telling which memory an argument reaches."""


class Parameter(NamedTuple):
    """One of the IR's. Constants have none, and a tuple or a descriptor has several."""

    name: str
    type: str
    value: Any


def dtype_name(dtype: DType) -> str:
    return next(name for name, known in DTYPES.items() if known == dtype)


def types_of(function: tt.FuncOp) -> list[str]:
    """As much of Triton's signature as a device reads: which scalars are floats."""
    scalars = (of if str(of)[0] in "fb" else None for of in function.function_type.inputs)
    return [dtype_name(dtype_of(of)) if of else "" for of in scalars]


def _element(kind: str) -> DType:
    """Of `*kfp16`, `*f32` or `tensordesc<bf16[64, 64]>`."""
    name = kind.removeprefix("tensordesc<").partition("[")[0].removeprefix("*").removeprefix("k")
    return DTYPES.get(name, DTYPES.get(f"fp{name[1:]}", _BYTE) if name.startswith("f") else _BYTE)


def flatten(signature: Mapping[Any, Any], values: Sequence[Any]) -> Iterator[Parameter]:
    for (key, kind), value in zip(signature.items(), values, strict=True):
        name = key if isinstance(key, str) else f"arg{key}"
        if isinstance(kind, tuple):
            yield from flatten({f"{name}.{index}": item for index, item in enumerate(kind)}, value)
        elif kind != "constexpr":
            yield Parameter(name, kind, value)
            if kind.startswith("tensordesc"):
                yield from (Parameter(f"{name}.shape.{n}", "i32", x) for n, x in enumerate(value.shape))
                yield from (Parameter(f"{name}.stride.{n}", "i64", x) for n, x in enumerate(value.strides))


def _storage(tensor: Any, device: Device | None) -> range | None:
    """All memory behind a view: a kernel may well reach beyond the view."""
    if hasattr(tensor, "untyped_storage"):
        if isinstance(device, Interpreter) and tensor.device.type != "cpu":
            raise UnknownMemory(f"only tensors on the CPU can be interpreted, not one on {tensor.device}")
        storage = tensor.untyped_storage()
        return range(storage.data_ptr(), storage.data_ptr() + storage.nbytes())
    inner = getattr(tensor, "array", getattr(tensor, "base", None))
    if isinstance(tensor, np.ndarray):
        return _storage(inner, device) if isinstance(inner, np.ndarray) else range(*byte_bounds(tensor))
    if isinstance(inner, np.ndarray) or hasattr(inner, "untyped_storage"):
        return _storage(inner, device)
    return device.extent(_address(tensor)) if device else None


def _address(tensor: Any) -> int:
    return tensor or 0 if isinstance(tensor, int | None) else tensor.data_ptr()


def _buffers(pointers: Sequence[Parameter], device: Device | None) -> Iterator[tuple[range, list[Parameter]]]:
    """Each stretch of memory with the pointers into it. Storages that overlap are one."""
    extents: list[tuple[range, Parameter]] = []
    for pointer in pointers:
        extent = _storage(pointer.value, device) if _address(pointer.value) else range(0)
        if extent is None or pointer.type.startswith("tensordesc_"):
            raise UnknownMemory(f"it is not known which memory '{pointer.name}' points to")
        extents.append((extent, pointer))
    whole, members = range(0), list[Parameter]()
    for extent, pointer in sorted(extents, key=lambda pair: pair[0].start):
        if members and extent.start >= whole.stop:
            yield whole, members
            members = []
        whole = range(whole.start, max(whole.stop, extent.stop)) if members else extent
        members.append(pointer)
    if members:
        yield whole, members


def call_of(parameters: Sequence[Parameter], grid: Sequence[int], device: Device | None) -> Call:
    """Each buffer is named after the first pointer into it. One that is seen as several types is bytes."""
    pointers = [
        each._replace(value=each.value.base) if each.type.startswith("tensordesc") else each
        for each in parameters
        if each.type.startswith(("*", "tensordesc"))
    ]
    order = {pointer.name: number for number, pointer in enumerate(pointers)}
    specs, addresses, places = list[BufferSpec](), dict[str, int](), dict[str, Pointer]()
    for extent, members in _buffers(pointers, device):
        name = min((member.name for member in members), key=order.__getitem__)
        start = addresses[name] = extent.start - extent.start % _ALIGNMENT
        offsets = {member.name: _address(member.value) - start for member in members}
        dtype, *others = {_element(member.type) for member in members}
        dtype = _BYTE if others or any(x % dtype.itemsize for x in offsets.values()) else dtype
        specs.append(BufferSpec(name, dtype, (extent.stop - start) // dtype.itemsize))
        places |= {key: Pointer(name, offset // dtype.itemsize) for key, offset in offsets.items()}

    def argument(name: str, kind: str, value: Any) -> Argument:
        if kind.startswith("tensordesc"):
            sizes = tuple(map(int, value.shape)), tuple(map(int, value.strides))
            return Tiled(
                places[name], *sizes, value.padding == "nan", getattr(value, "round_f32_to_tf32", False)
            )
        return places.get(name) or (float(value) if is_float(_element(kind)) else int(value))

    specs.sort(key=lambda spec: order[spec.name])
    launch = Launch(tuple(map(int, grid)), [argument(*each) for each in parameters], specs)
    return Call(launch, [each.type for each in parameters], addresses)

"""Plans tensors that NVIDIA's TMA can read and write, and checks those that exist.

>>> plan = plan_tma((1000, 701), "f16")
>>> plan.padded_shape, plan.strides
((1000, 704), (704, 1))
>>> plan.empty_numpy().shape
(1000, 701)
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from operator import index
from typing import Any

from ttxform.errors import TtxformError, suggest
from ttxform.targets import tma

__all__ = ["TmaPlan", "plan_tma"]

# Each element type by its name in IR: its bits, its name in NumPy and PyTorch, and its name in Triton.
_TYPES = {
    "f64": (64, "float64", "fp64"),
    "f32": (32, "float32", "fp32"),
    "f16": (16, "float16", "fp16"),
    "bf16": (16, "bfloat16", "bf16"),
    "f8E4M3FN": (8, "float8_e4m3fn", "fp8e4nv"),
    "f8E5M2": (8, "float8_e5m2", "fp8e5"),
    "f8E4M3FNUZ": (8, "float8_e4m3fnuz", "fp8e4b8"),
    "f8E5M2FNUZ": (8, "float8_e5m2fnuz", "fp8e5b16"),
    "f8E8M0FNU": (8, "float8_e8m0fnu", "e8m0"),
    "f4E2M1FN": (4, "float4_e2m1fn", "fp4"),
    "i1": (8, "bool", "int1"),
    **{f"i{bits}": (bits, f"int{bits}", f"si{bits}") for bits in (4, 8, 16, 32, 64)},
    **{f"u{bits}": (bits, f"uint{bits}", f"ui{bits}") for bits in (4, 8, 16, 32, 64)},
}
_SPELLINGS = {
    spelling.lower(): name for name, (_, *others) in _TYPES.items() for spelling in (name, *others)
} | {
    **dict.fromkeys(("f8", "fp8", "e4m3", "f8e4m3", "float8e4nv"), "f8E4M3FN"),
    **dict.fromkeys(("e5m2", "float8e5"), "f8E5M2"),
    **dict.fromkeys(("f4", "e2m1", "f4e2m1"), "f4E2M1FN"),
}


@dataclass(frozen=True)
class TmaPlan:
    """Give the descriptor `shape` and `strides`. Both count elements, also for packed 4-bit types."""

    shape: tuple[int, ...]
    dtype: str
    padded_shape: tuple[int, ...]
    strides: tuple[int, ...]
    notes: tuple[str, ...] = ()
    """What the plan cannot show, and the caller must know to be true."""

    @property
    def bits(self) -> int:
        return _TYPES[self.dtype][0]

    @property
    def storage_dtype(self) -> str:
        """Its name in NumPy and PyTorch. A packed type is stored as bytes."""
        return "uint8" if self.bits < 8 else _TYPES[self.dtype][1]

    @property
    def storage_shape(self) -> tuple[int, ...]:
        """What to allocate, in items of `storage_dtype`."""
        return (*self.padded_shape[:-1], self._stored(self.padded_shape[-1]))

    @property
    def storage_strides(self) -> tuple[int, ...]:
        return (*map(self._stored, self.strides[:-1]), 1)

    @property
    def slices(self) -> tuple[slice, ...]:
        """`storage[plan.slices]` is the tensor without its padding."""
        return (*(slice(extent) for extent in self.shape[:-1]), slice(self._stored(self.shape[-1])))

    @property
    def nbytes(self) -> int:
        """The bytes from the first element to the end of the last row's padding."""
        last_row = sum((extent - 1) * stride for extent, stride in zip(self.shape[:-1], self.strides))
        return (last_row + self.padded_shape[-1]) * self.bits // 8 if all(self.shape) else 0

    def _stored(self, count: int) -> int:
        return -(-count * self.bits // max(self.bits, 8))

    def empty_torch(self, device: Any = "cuda") -> Any:
        """An uninitialized tensor of the logical shape: a view of padded storage."""
        import torch  # pyright: ignore[reportMissingImports]

        dtype = getattr(torch, self.storage_dtype)
        storage = torch.empty(self.nbytes // dtype.itemsize, dtype=dtype, device=device)
        return storage.as_strided(self.storage_shape, self.storage_strides)[self.slices]

    def empty_numpy(self) -> Any:
        """An uninitialized array of the logical shape: a view of padded, aligned storage."""
        import ml_dtypes
        import numpy as np

        dtype = np.dtype(getattr(ml_dtypes, self.storage_dtype, self.storage_dtype))
        storage = np.empty(self.nbytes + tma.ALIGNMENT, np.uint8)
        start, strides = (
            -storage.ctypes.data % tma.ALIGNMENT,
            [n * dtype.itemsize for n in self.storage_strides],
        )
        return np.ndarray(self.storage_shape, dtype, storage, start, strides)[self.slices]


def plan_tma(
    shape: Iterable[int],
    dtype: Any,
    strides: Iterable[int] | None = None,
    block: Iterable[int] | None = None,
    *,
    address: int = 0,
    is_slice: bool = False,
) -> TmaPlan:
    """Pads the innermost dimension or, given `strides`, checks an existing buffer at `address`.

    `dtype` is a name such as "f16", or a NumPy, PyTorch or Triton type. `is_slice` says that other data
    follows each row of a buffer that is stored to. Raises `TtxformError`, naming the dimension at fault.
    """
    shape, name = tuple(map(index, shape)), _type_name(dtype)
    bits = _TYPES[name][0]
    unit = tma.ALIGNMENT * 8 // bits
    if not 1 <= len(shape) <= tma.MAX_RANK:
        raise TtxformError(f"the TMA takes tensors of rank 1 to {tma.MAX_RANK}, not {len(shape)}")
    for dim, extent in enumerate(shape):
        if not 0 <= extent <= tma.MAX_EXTENT:
            raise TtxformError(
                f"dimension {dim} has the extent {extent}, which is not from 0 to {tma.MAX_EXTENT}"
            )
    if address % tma.ALIGNMENT:
        raise TtxformError(f"the base address {address:#x} is not a multiple of {tma.ALIGNMENT} bytes")
    padded = (*shape[:-1], shape[-1] + -shape[-1] % unit)
    dense = tuple(prod(padded[dim + 1 :]) for dim in range(len(shape)))
    notes = [] if all(shape) else ["the tensor is empty, and needs no descriptor"]
    if block is not None:
        notes += _check_block(tuple(map(index, block)), len(shape), unit)
    if strides is None:
        strides = dense
    else:
        strides = _usable_strides(tuple(map(index, strides)), shape, dense, bits, notes)
        if extra := padded[-1] - shape[-1]:
            overrun = f"a store also writes the {extra} elements after each row of dimension {len(shape) - 1}"
            if is_slice:
                raise TtxformError(f"{overrun}, which are not padding: it needs an extent of {padded[-1]}")
            notes.append(f"{overrun}: they must be padding, not columns of a wider tensor")
    for dim, stride in enumerate(strides):
        if not 0 <= stride * bits < tma.STRIDE_LIMIT * 8:
            raise TtxformError(
                f"dimension {dim} has the stride {stride}, which is not from 0 to below 2**40 bytes"
            )
    return TmaPlan(shape, name, padded, strides, tuple(notes))


def _type_name(dtype: Any) -> str:
    spelling = (dtype.__name__ if isinstance(dtype, type) else str(dtype)).removeprefix("torch.").lower()
    if spelling not in _SPELLINGS:
        hint = suggest(spelling, _SPELLINGS) or f"; there are {', '.join(_TYPES)}"
        raise TtxformError(f"unknown element type '{spelling}'{hint}")
    return _SPELLINGS[spelling]


def _usable_strides(
    strides: Sequence[int], shape: Sequence[int], dense: Sequence[int], bits: int, notes: list[str]
) -> tuple[int, ...]:
    inner, unit = len(shape) - 1, tma.ALIGNMENT * 8 // bits
    if len(strides) != len(shape):
        raise TtxformError(f"there are {len(strides)} strides for {len(shape)} dimensions")
    if strides[-1] != 1 and shape[-1] != 1:
        raise TtxformError(f"dimension {inner}, the innermost, has the stride {strides[-1]}, but must have 1")
    usable = [*strides[:-1], 1]
    # From the inside out: padding the rows usually mends the outer dimensions too.
    for dim in reversed(range(inner)):
        if strides[dim] % unit and shape[dim] != 1:
            raise TtxformError(
                f"dimension {dim} has the stride {strides[dim]} ({strides[dim] * bits / 8:.15g} bytes), "
                f"but needs a multiple of {unit} elements ({tma.ALIGNMENT} bytes), "
                f"such as {strides[dim] + -strides[dim] % unit}"
            )
        usable[dim] = dense[dim] if strides[dim] % unit else strides[dim]
    notes += [
        f"dimension {dim} has one element: give the descriptor the stride {new} in place of {old}"
        for dim, (old, new) in enumerate(zip(strides, usable))
        if old != new
    ]
    return tuple(usable)


def _check_block(block: Sequence[int], rank: int, unit: int) -> list[str]:
    if len(block) != rank:
        raise TtxformError(f"the block has {len(block)} sides for {rank} dimensions")
    for dim, side in enumerate(block):
        if side <= 0 or side.bit_count() != 1:
            raise TtxformError(
                f"the block has {side} elements along dimension {dim}, but needs a power of two"
            )
    if block[-1] % unit:
        raise TtxformError(
            f"the block has {block[-1]} elements along dimension {rank - 1}, "
            f"but needs at least {unit} ({tma.ALIGNMENT} bytes)"
        )
    return [
        f"the block is over {tma.MAX_BOX_SIDE} long in dimension {dim}, so an access takes several copies"
        for dim, side in enumerate(block)
        if side > tma.MAX_BOX_SIDE
    ]

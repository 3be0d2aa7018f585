"""Global memory. A buffer's pages get their contents when first touched, so its size costs nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ttxform.interp.numbers import BOOL, I64, UNSIGNED, DType, Value, is_float
from ttxform.interp.page_table import PageTable
from ttxform.interp.stops import Fault, Unsupported
from ttxform.limits import MAX_INTERPRETER_BYTES

PAGE_BITS = 12
PAGE = 1 << PAGE_BITS
# Each buffer sits in the middle of a span of addresses of its own, so a stray access meets no other.
SPAN_BITS = 40
MAX_BUFFER_BYTES = 1 << (SPAN_BITS - 2)
_POOL_SIZE = 1 << 15

LOAD, STORE, ATOMIC = range(3)


@dataclass(frozen=True)
class Random:
    """Contents drawn from `normal`, `uniform` or `randint`; the last two between `low` and `high`."""

    kind: str
    low: float = 0
    high: float = 0
    seed: int = 0

    def draw(self, dtype: DType, count: int, salt: int = 0) -> Value:
        source = np.random.default_rng([self.seed, salt])
        if self.kind == "randint":
            low, high = int(self.low), max(int(self.high), int(self.low) + 1)
            return source.integers(low, high, count).astype(dtype)
        if self.kind == "uniform":
            return source.uniform(self.low, self.high, count).astype(dtype)
        drawn = source.standard_normal(count, np.float32)
        return (drawn if is_float(dtype) else drawn.astype(I64)).astype(dtype)


@dataclass(frozen=True)
class BufferSpec:
    name: str
    dtype: DType
    size: int
    """Elements from the buffer's address on."""
    fill: Any = None
    """An array, a `Random`, or None for zeros."""
    margin: int = 0
    """Bytes that may be used before that address: whole pages."""


@lru_cache(maxsize=64)
def _page_pool(fill: Random, dtype: DType) -> Value:
    """A table whose row i is a page of random elements that starts at the i-th of them."""
    drawn = fill.draw(dtype, _POOL_SIZE + PAGE).view(np.uint8)
    return sliding_window_view(drawn, PAGE)[:: dtype.itemsize]


class Buffer:
    def __init__(self, spec: BufferSpec, address: int) -> None:
        self.spec, self.address = spec, address
        self.start, self.end = address - spec.margin, address + spec.size * spec.dtype.itemsize
        self.stored_as: list[DType] = []
        self.touched = range(0)
        """From the lowest address that was accessed to the end of the highest."""
        self.earlier: Buffer | None = None
        """The same buffer after another run. It might end where that run's accesses do, and hold anything
        in the bytes that it did not read: here those are all ones, which is NaN."""
        self.notes_reads = False
        # For each page, its row in `_bytes`; row 0 stands for a page not touched yet.
        self._rows = PageTable(-((self.start - self.end) // PAGE))
        self._pages = np.zeros(1, I64)
        self._bytes = np.zeros((4, PAGE), np.uint8)
        self._written = np.zeros((4, PAGE), np.uint8)
        self._read = np.zeros((4, PAGE), np.uint8)

    def _initial(self, pages: Value) -> Value:
        fill = self.spec.fill
        if fill is None:
            return 0
        if isinstance(fill, Random):
            mixed = (pages.astype(np.uint64) + crc32(self.spec.name.encode())) * 0x9E3779B97F4A7C15
            mixed = (mixed ^ (mixed >> 29)) * 0xBF58476D1CE4E5B9
            return _page_pool(fill, self.spec.dtype)[(mixed >> 40) % _POOL_SIZE]
        return fill.view(np.uint8).take(pages[:, None] * PAGE + np.arange(PAGE), mode="clip")

    def initial_bytes(self) -> Value:
        """All that it holds before a run."""
        pages = np.arange(-((self.start - self.end) // PAGE))
        return np.broadcast_to(np.asarray(self._initial(pages), np.uint8), (len(pages), PAGE)).reshape(-1)

    def _rows_of(self, pages: Value) -> Value:
        rows = self._rows[pages]
        if rows.all():
            return rows
        new = pages[rows == 0]
        # Neighbours mostly share a page, and dropping those repeats is far cheaper than sorting them.
        new = np.unique(new[np.diff(new, prepend=-1) != 0])
        first, last = len(self._pages), len(self._pages) + len(new)
        if last * PAGE > MAX_INTERPRETER_BYTES:
            raise Unsupported(f"touches over {MAX_INTERPRETER_BYTES >> 30} GB of '{self.spec.name}'")
        if last > len(self._bytes):
            grown = np.zeros((3, 2 * last, PAGE), np.uint8)
            grown[0, :first] = self._bytes[:first]
            if self.stored_as:
                grown[1, :first] = self._written[:first]
            if self.notes_reads:
                grown[2, :first] = self._read[:first]
            self._bytes, self._written, self._read = grown
        self._bytes[first:last] = self._initial(new)
        if self.earlier is not None:
            self._bytes[first:last] |= ~self.earlier._read[self.earlier._rows[new]]
        self._rows[new] = np.arange(first, last)
        self._pages = np.concatenate([self._pages, new])
        return self._rows[pages]

    def _slots(self, addresses: Value, size: int) -> Value:
        offsets = addresses - self.start
        rows = self._rows_of(offsets >> PAGE_BITS).astype(I64)
        return ((rows << PAGE_BITS) | (offsets & (PAGE - 1))) >> (size.bit_length() - 1)

    def read(self, addresses: Value, dtype: DType) -> Value:
        slots = self._slots(addresses, dtype.itemsize)
        bits = self._bytes.reshape(-1).view(UNSIGNED[dtype.itemsize]).take(slots)
        if self.notes_reads:
            self._read.reshape(-1).view(bits.dtype)[slots] = np.iinfo(bits.dtype).max
        return bits != 0 if dtype == BOOL else bits.view(dtype)

    def write(self, addresses: Value, values: Value) -> None:
        bits = UNSIGNED[values.dtype.itemsize]
        slots = self._slots(addresses, bits.itemsize)
        self._bytes.reshape(-1).view(bits)[slots] = values.view(bits)
        self._written.reshape(-1).view(bits)[slots] = np.iinfo(bits).max
        if values.dtype not in self.stored_as:
            self.stored_as.append(values.dtype)

    def written_indices(self, dtype: DType) -> Value:
        """The elements that were stored to, in order, counted from the buffer's address."""
        if not self.stored_as:
            return np.zeros(0, I64)
        rows, columns = self._written[: len(self._pages)].view(UNSIGNED[dtype.itemsize]).nonzero()
        return np.sort((self._pages[rows] * PAGE - self.spec.margin) // dtype.itemsize + columns)

    def elements(self, indices: Value, dtype: DType) -> Value:
        return self.read(self.address + indices * dtype.itemsize, dtype)


class Memory:
    def __init__(self, specs: Sequence[BufferSpec]) -> None:
        self.buffers: list[Buffer] = []
        self.changes = 0
        """Goes up with every write that may have changed something."""
        self.named = {spec.name: self.allocate(spec) for spec in specs}
        """The launch's buffers, without those that the kernel allocates."""
        self.on_access: Callable[[int, Value, Value, Value, range], None] | None = None
        self._reach = range(0)

    def announce(self, kind: int, addresses: Value, values: Value, mask: Value) -> None:
        """Shows `on_access` the access that was just made. `mask` tells which lanes the addresses are of."""
        if self.on_access is not None and len(addresses):
            self.on_access(kind, addresses, values, mask, self._reach)

    def buffer_at(self, address: int) -> Buffer:
        return self.buffers[(address >> SPAN_BITS) - 1]

    def allocate(self, spec: BufferSpec) -> Buffer:
        self.buffers.append(Buffer(spec, (2 * len(self.buffers) + 3) << (SPAN_BITS - 1)))
        return self.buffers[-1]

    def _parts(self, addresses: Value, size: int, verb: str) -> Iterator[tuple[Buffer, Any]]:
        """Each buffer that the addresses fall in, with the selection of those that do."""
        low, high = int(addresses.min()), int(addresses.max())
        if low >> SPAN_BITS != high >> SPAN_BITS:
            spans = addresses >> SPAN_BITS
            for span in np.unique(spans):
                yield next(self._parts(addresses[spans == span], size, verb))[0], spans == span
            self._reach = range(low, high + size)
            return
        if not 1 <= low >> SPAN_BITS <= len(self.buffers):
            raise Fault(f"{verb} the address {low % (1 << 64):#x}, which is in no buffer")
        buffer, self._reach = self.buffer_at(low), range(low, high + size)
        spec = buffer.spec
        if low < buffer.start or high + size > buffer.end:
            index = ((low if low < buffer.start else high + size - 1) - buffer.address) // spec.dtype.itemsize
            raise Fault(f"{verb} out of bounds: element {index} of '{spec.name}', which has {spec.size}")
        if np.bitwise_or.reduce(addresses) & (size - 1):
            raise Fault(f"{verb} {size} bytes of '{spec.name}' at an address that is no multiple of {size}")
        if verb == "reads" and (stray := self._stray(buffer, low, high)):
            raise Fault("reads {}, which need not exist: {}".format(*stray))
        old = buffer.touched or range(low, high + size)
        buffer.touched = range(min(old.start, low), max(old.stop, high + size))
        yield buffer, slice(None)

    def _stray(self, buffer: Buffer, low: int, high: int) -> tuple[str, str] | None:
        """The one of two addresses that is beyond the earlier run's reach, and that reach, in words."""
        if buffer.earlier is None:
            return None
        needed = buffer.earlier.touched
        address = high if low in needed else low
        return None if address in needed else (self.describe(address), self._extent(needed, buffer.spec))

    def _extent(self, needed: range, spec: BufferSpec) -> str:
        if not needed:
            return f"the original does not touch '{spec.name}'"
        return f"the original stays between {self.describe(needed[0])} and {self.describe(needed[-1])}"

    def read(self, addresses: Value, dtype: DType) -> Value:
        """`addresses` has rank 1, here and in `write`."""
        values = np.empty(len(addresses), dtype)
        for buffer, part in self._parts(addresses, dtype.itemsize, "reads") if len(addresses) else ():
            values[part] = buffer.read(addresses[part], dtype)
        return values

    def write(self, addresses: Value, values: Value, changes: bool = True) -> None:
        self.changes += changes and len(addresses) > 0
        for buffer, part in self._parts(addresses, values.itemsize, "writes") if len(addresses) else ():
            buffer.write(addresses[part], values[part])

    def stray_store(self) -> str | None:
        """One beyond the earlier run's reach. It may happen to write what a made-up buffer held."""
        for buffer in self.named.values():
            if buffer.touched and (stray := self._stray(buffer, buffer.touched[0], buffer.touched[-1])):
                return "{} is now written: {}".format(*stray)
        return None

    def stored_bytes(self) -> int:
        return sum(int(np.count_nonzero(buffer._written)) for buffer in self.named.values())

    def describe(self, address: int) -> str:
        """An address as `name[index]`."""
        if not 1 <= address >> SPAN_BITS <= len(self.buffers):
            return hex(address)
        buffer = self.buffer_at(address)
        return f"{buffer.spec.name}[{(address - buffer.address) // buffer.spec.dtype.itemsize}]"

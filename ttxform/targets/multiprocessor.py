"""What the programs on one streaming multiprocessor, or AMD compute unit, share."""

from typing import NamedTuple


class Multiprocessor(NamedTuple):
    registers: int = 64 * 1024
    """Of 32 bits, for all threads together."""
    warps: int = 64
    programs: int = 32
    reserved_shared_bytes: int = 0
    """What the driver takes for each program."""
    thread_registers: int = 255
    register_unit: int = 8
    """A thread is given a multiple of this."""
    schedulers: int = 4
    """Each has an equal part of the registers, and a warp stays with one."""


# Each row holds from its compute capability up to the next row's: warps and programs.
_NVIDIA = ((0, 64, 32), (75, 32, 16), (80, 64, 32), (86, 48, 16), (89, 48, 24), (90, 64, 32), (110, 48, 24))
# Likewise: the SMs of the largest card. Written from memory, not read from the cards.
_COUNTS = ((0, 80), (75, 72), (80, 108), (86, 84), (89, 142), (90, 132), (100, 148), (120, 188))


def multiprocessor_count(capability: int) -> int:
    return next(count for first, count in reversed(_COUNTS) if first <= capability)


def multiprocessor(capability: int, mfma_version: int, warp_size: int) -> Multiprocessor:
    if capability:
        _, warps, programs = next(row for row in reversed(_NVIDIA) if row[0] <= capability)
        return Multiprocessor(warps=warps, programs=programs, reserved_shared_bytes=1024 * (capability >= 80))
    if mfma_version >= 2:
        # The vector and the accumulation registers are one file.
        return Multiprocessor(128 * 1024, warps=32, thread_registers=512)
    return Multiprocessor(
        128 * 1024 if warp_size == 32 else 64 * 1024,
        warps=64 if warp_size == 32 else 40,
        thread_registers=256,
    )

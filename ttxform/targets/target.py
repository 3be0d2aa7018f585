"""The GPUs that a `ttg.target` string can name."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from ttxform.errors import TtxformError
from ttxform.targets.multiprocessor import Multiprocessor, multiprocessor, multiprocessor_count

KIB = 1024


class TargetError(TtxformError):
    """A target string names no GPU that we know."""


class Vendor(StrEnum):
    NVIDIA = "cuda"
    AMD = "hip"
    INTEL = "xpu"


class Family(StrEnum):
    VOLTA = "Volta"
    TURING = "Turing"
    AMPERE = "Ampere"
    HOPPER = "Hopper"
    BLACKWELL = "Blackwell"
    GCN5 = "GCN5"
    CDNA1 = "CDNA1"
    CDNA2 = "CDNA2"
    CDNA3 = "CDNA3"
    CDNA4 = "CDNA4"
    RDNA1 = "RDNA1"
    RDNA2 = "RDNA2"
    RDNA3 = "RDNA3"
    RDNA4M = "RDNA4m"
    RDNA4 = "RDNA4"
    GFX1250 = "gfx1250"
    XE = "Xe"


@dataclass(frozen=True)
class Target:
    vendor: Vendor
    family: Family
    warp_size: int
    shared_memory_bytes: int
    """The most that one CTA can use."""
    arch: str = ""
    """What follows the colon: "90" or "gfx942"."""
    banks: int = 32
    """Banks of 4 bytes in shared memory."""
    mfma_version: int = 0
    wmma_version: int = 0
    direct_to_lds_bits: tuple[int, ...] = ()
    """The widths per lane at which global memory can be copied straight to LDS."""
    has_transposing_lds_reads: bool = False
    saturating_bytes: int = 3328 * KIB
    """What must be in flight to keep memory busy. Measured on an H100, which stands in for every target."""
    saturating_programs: int = 128
    """A grid that gives about every SM a program. Likewise an H100's."""

    @property
    def multiprocessor(self) -> Multiprocessor:
        return multiprocessor(self.capability, self.mfma_version, self.warp_size)

    @property
    def multiprocessors(self) -> int:
        """The SMs of NVIDIA's largest card of this capability. For other vendors, a stand-in: Volta's."""
        return multiprocessor_count(self.capability)

    @property
    def tensor_memory_columns(self) -> int:
        return 576 if self.capability == 107 else 512 if 100 <= self.capability < 120 else 0

    def __str__(self) -> str:
        return f"{self.vendor}:{self.arch}" if self.arch else str(self.vendor)

    @property
    def is_nvidia(self) -> bool:
        return self.vendor is Vendor.NVIDIA

    @property
    def is_amd(self) -> bool:
        return self.vendor is Vendor.AMD

    @property
    def is_intel(self) -> bool:
        return self.vendor is Vendor.INTEL

    @property
    def is_strict(self) -> bool:
        """`gfx1250-strict`, whose only matrix instruction is that for f32."""
        return self.arch.endswith("-strict")

    @property
    def capability(self) -> int:
        """NVIDIA's compute capability, such as 90; 0 for other vendors."""
        return int(self.arch) if self.is_nvidia else 0


# Each row holds from its compute capability up to the next row's.
_NVIDIA = (
    (0, Family.VOLTA, 96),
    (75, Family.TURING, 64),
    (80, Family.AMPERE, 163),
    (86, Family.AMPERE, 99),
    (87, Family.AMPERE, 163),
    (88, Family.AMPERE, 99),
    (90, Family.HOPPER, 227),
    (100, Family.BLACKWELL, 227),
    (120, Family.BLACKWELL, 99),
)

_WAVE64 = Target(Vendor.AMD, Family.GCN5, 64, 64 * KIB)
_WAVE32 = Target(Vendor.AMD, Family.RDNA1, 32, 64 * KIB)
_WIDE_LDS = {"banks": 64, "has_transposing_lds_reads": True}

# The first pattern that matches wins.
_AMD = {
    "gfx90[06]": _WAVE64,
    "gfx908": replace(_WAVE64, family=Family.CDNA1, mfma_version=1),
    "gfx90a": replace(_WAVE64, family=Family.CDNA2, mfma_version=2),
    "gfx94[0-2]": replace(_WAVE64, family=Family.CDNA3, mfma_version=3, direct_to_lds_bits=(32,)),
    "gfx950": replace(
        _WAVE64,
        family=Family.CDNA4,
        shared_memory_bytes=160 * KIB,
        mfma_version=4,
        direct_to_lds_bits=(32, 128),
        **_WIDE_LDS,
    ),
    "gfx101.": _WAVE32,
    "gfx103.": replace(_WAVE32, family=Family.RDNA2),
    "gfx117.": replace(_WAVE32, family=Family.RDNA4M, wmma_version=2),
    "gfx11..": replace(_WAVE32, family=Family.RDNA3, wmma_version=1),
    "gfx120.": replace(_WAVE32, family=Family.RDNA4, wmma_version=2),
    "gfx12[56].": replace(
        _WAVE32,
        family=Family.GFX1250,
        shared_memory_bytes=320 * KIB,
        wmma_version=3,
        direct_to_lds_bits=(32, 64, 128),
        **_WIDE_LDS,
    ),
}


@cache
def parse_target(text: str) -> Target:
    """Reads "cuda:90", "hip:gfx942" or "xpu".

    >>> target = parse_target("hip:gfx950")
    >>> str(target), target.warp_size, target.banks
    ('hip:gfx950', 64, 64)
    """
    vendor, _, arch = text.partition(":")
    if vendor == Vendor.NVIDIA and re.fullmatch("[0-9]{1,3}", arch):
        _, family, kib = next(row for row in reversed(_NVIDIA) if row[0] <= int(arch))
        return Target(Vendor.NVIDIA, family, 32, kib * KIB, arch)
    if vendor == Vendor.AMD and re.fullmatch("gfx[0-9a-f]+|gfx1250-strict", arch):
        for pattern, target in _AMD.items():
            if re.fullmatch(pattern, arch.removesuffix("-strict")):
                return replace(target, arch=arch)
    if vendor == Vendor.INTEL and re.fullmatch(r"\w*", arch):
        return Target(Vendor.INTEL, Family.XE, 16, 128 * KIB, arch)
    raise TargetError(f"unknown target {text!r}: expected one like cuda:90, hip:gfx942 or xpu")

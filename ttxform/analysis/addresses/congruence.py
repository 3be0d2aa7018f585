"""What is known about the low bits of an integer. Unlike a divisibility, it can also prove misalignment.

>>> offset = UNKNOWN * exactly(64) + exactly(6)
>>> str(offset), offset.is_multiple_of(2), offset.is_multiple_of(8), (offset + UNKNOWN).is_multiple_of(8)
('6 modulo 64', True, False, None)
"""

from __future__ import annotations

from dataclasses import dataclass
from math import gcd

from ttxform.ir.constants import to_signed


@dataclass(frozen=True, slots=True)
class Congruence:
    """`residue + k * modulus` for some k. The modulus is a power of two, or 0 for a constant."""

    residue: int
    modulus: int

    @property
    def constant(self) -> int | None:
        return None if self.modulus else self.residue

    def is_multiple_of(self, number: int) -> bool | None:
        """Whether every value is such a multiple; None where it depends on the run."""
        common = gcd(self.modulus, number)
        return False if self.residue % common else common == number or None

    def __add__(self, other: Congruence) -> Congruence:
        return modulo(self.residue + other.residue, gcd(self.modulus, other.modulus))

    def __mul__(self, other: Congruence) -> Congruence:
        cross = self.modulus * other.residue, other.modulus * self.residue
        return modulo(self.residue * other.residue, gcd(self.modulus * other.modulus, *cross))

    def __or__(self, other: Congruence) -> Congruence:
        """One or the other."""
        return modulo(self.residue, gcd(self.modulus, other.modulus, self.residue - other.residue))

    def sharpened(self, other: Congruence) -> Congruence:
        """What follows if both hold."""
        return self if self.modulus == 0 or 0 < other.modulus <= self.modulus else other

    def wrapped(self, width: int) -> Congruence:
        if self.modulus == 0:
            return exactly(to_signed(self.residue, width))
        return modulo(self.residue, min(self.modulus, 1 << width))

    def __str__(self) -> str:
        return f"{self.residue} modulo {self.modulus}" if self.modulus else str(self.residue)


def modulo(residue: int, modulus: int) -> Congruence:
    """Keeps only the power of two in `modulus`, which is what survives wrapping around."""
    power = modulus & -modulus
    return Congruence(residue % power if power else residue, power)


def exactly(number: int) -> Congruence:
    return Congruence(number, 0)


UNKNOWN = Congruence(0, 1)
ZERO = exactly(0)

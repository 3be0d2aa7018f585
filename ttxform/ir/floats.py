"""Float formats as bit patterns, so that NaN payloads, -0.0 and fp8 values survive exactly.

>>> hex(FLOAT_FORMATS["bf16"].encode(1.5)), FLOAT_FORMATS["f8E4M3FN"].decode(0x7E)
('0x3fc0', 448.0)
>>> f32 = FLOAT_FORMATS["f32"]
>>> [f32.spell(f32.encode(x)) for x in (0.125, 1e-5, float("-inf"))]
['1.250000e-01', '9.99999974E-6', '0xFF800000']
"""

import math
from typing import Literal, NamedTuple

from xdsl.ir import Attribute


class FloatFormat(NamedTuple):
    exponent_bits: int
    mantissa_bits: int
    bias: int
    # Where NaN lives: as in IEEE 754, beside the infinities; in the all-ones pattern;
    # in the pattern of -0.0; or nowhere. Only "ieee" formats have infinities.
    nan: Literal["ieee", "ones", "minus-zero", "none"] = "ieee"
    signed: bool = True

    @property
    def width(self) -> int:
        return self.signed + self.exponent_bits + self.mantissa_bits

    @property
    def sign_bit(self) -> int:
        return 1 << (self.exponent_bits + self.mantissa_bits)

    @property
    def largest_bits(self) -> int:
        """The pattern of the largest finite value."""
        reserved = {"ieee": 1 << self.mantissa_bits, "ones": 1}.get(self.nan, 0)
        return self.sign_bit - 1 - reserved

    @property
    def nan_bits(self) -> int:
        if self.nan == "ieee":
            return self.largest_bits + 1 + (1 << (self.mantissa_bits - 1))
        return self.sign_bit if self.nan == "minus-zero" else self.sign_bit - 1

    def decode(self, bits: int) -> float:
        magnitude = bits & (self.sign_bit - 1)
        sign = -1.0 if bits & self.sign_bit else 1.0
        if self.nan == "minus-zero" and bits == self.sign_bit:
            return math.nan
        if magnitude > self.largest_bits:
            infinite = self.nan == "ieee" and magnitude == self.largest_bits + 1
            return math.copysign(math.inf if infinite else math.nan, sign)
        exponent, mantissa = divmod(magnitude, 1 << self.mantissa_bits)
        if exponent or not self.mantissa_bits:
            mantissa += 1 << self.mantissa_bits
        else:
            exponent = 1
        return sign * math.ldexp(mantissa, exponent - self.bias - self.mantissa_bits)

    def encode(self, value: float) -> int:
        """The nearest pattern, ties to even. Too large a value gives infinity, or else NaN."""
        sign = self.sign_bit if self.signed and math.copysign(1.0, value) < 0 else 0
        if math.isnan(value):
            return self.nan_bits | sign
        magnitude = self.sign_bit if math.isinf(value) else self._round(abs(value))
        if magnitude > self.largest_bits:
            return sign | (self.largest_bits + 1 if self.nan == "ieee" else self.nan_bits)
        return magnitude if magnitude == 0 and self.nan == "minus-zero" else sign | magnitude

    def _round(self, magnitude: float) -> int:
        if magnitude == 0:
            return 0
        exponent = max(math.frexp(magnitude)[1] - 1 + self.bias, 1 if self.mantissa_bits else 0)
        steps = round(math.ldexp(magnitude, self.mantissa_bits + self.bias - exponent))
        return max(0, ((exponent - 1) << self.mantissa_bits) + steps)

    def spell(self, bits: int) -> str:
        """The text MLIR gives this value: six digits if they read back, else all, else hex."""
        value = self.decode(bits)
        if math.isfinite(value):
            sign = "-" if math.copysign(1.0, value) < 0 else ""
            digits, exponent = _decimal_digits(abs(value), 6)
            short = f"{sign}{digits[0]}.{digits[1:]:0<6}e{exponent + len(digits) - 1:+03}"
            if self.encode(float(short)) == bits:
                return short
            full = _spell_in_full(abs(value), 2 + (self.mantissa_bits + 1) * 59 // 196)
            if "." in full:
                return sign + full
        return f"0x{bits:X}"


def _decimal_digits(value: float, precision: int) -> tuple[str, int]:
    """Digits and a power of ten. LLVM cuts surplus digits before it rounds, and so must we."""
    if value == 0:
        return "0", 0
    numerator, denominator = value.as_integer_ratio()
    exponent = 1 - denominator.bit_length()
    numerator *= 5**-exponent
    surplus = max(0, (numerator.bit_length() - (precision * 196 + 58) // 59) * 59 // 196)
    digits = str(numerator // 10**surplus)
    exponent += surplus + max(0, len(digits) - precision)
    if len(digits) > precision:
        digits = str(int(digits[:precision]) + (digits[precision] >= "5"))
    significant = digits.rstrip("0")
    return significant, exponent + len(digits) - len(significant)


def _spell_in_full(value: float, precision: int) -> str:
    digits, exponent = _decimal_digits(value, precision)
    whole = len(digits) + exponent
    if exponent > 3 or (exponent >= 0 and whole > precision) or whole < -2:
        return f"{digits[0]}.{digits[1:] or '0'}E{whole - 1:+}"
    if exponent >= 0:
        return digits + "0" * exponent
    return f"{digits[:whole]}.{digits[whole:]}" if whole > 0 else f"0.{'0' * -whole}{digits}"


FLOAT_FORMATS = {
    "f64": FloatFormat(11, 52, 1023),
    "f32": FloatFormat(8, 23, 127),
    "tf32": FloatFormat(8, 10, 127),
    "f16": FloatFormat(5, 10, 15),
    "bf16": FloatFormat(8, 7, 127),
    "f8E5M2": FloatFormat(5, 2, 15),
    "f8E4M3": FloatFormat(4, 3, 7),
    "f8E3M4": FloatFormat(3, 4, 3),
    "f8E4M3FN": FloatFormat(4, 3, 7, "ones"),
    "f8E5M2FNUZ": FloatFormat(5, 2, 16, "minus-zero"),
    "f8E4M3FNUZ": FloatFormat(4, 3, 8, "minus-zero"),
    "f8E4M3B11FNUZ": FloatFormat(4, 3, 11, "minus-zero"),
    "f8E8M0FNU": FloatFormat(8, 0, 127, "ones", signed=False),
    "f6E2M3FN": FloatFormat(2, 3, 1, "none"),
    "f6E3M2FN": FloatFormat(3, 2, 3, "none"),
    "f4E2M1FN": FloatFormat(2, 1, 1, "none"),
}


def float_format(scalar: Attribute) -> FloatFormat:
    return FLOAT_FORMATS[scalar.name]

"""MLIR's `math`."""

from collections.abc import Sequence

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.arith import FloatBinaryOp, FloatOp, FloatUnaryOp, SameTypeOp
from ttxform.dialects.declaration import OwnDialect
from ttxform.dialects.flags import FAST_MATH, NO_FAST_MATH, FastMathFlags
from ttxform.ir.constraints import BOOL_LIKE, FLOAT_LIKE, INT_OR_INDEX_LIKE
from ttxform.ir.fields import operand_def, result_def
from ttxform.ir.op import Op
from ttxform.ir.properties import attr_prop
from ttxform.ir.traits import Elementwise, Pure
from ttxform.ir.types import i1, with_element


class TranscendentalOp(FloatUnaryOp):
    """A root, power, logarithm or the like: many times the cost of an addition."""


class IntUnaryOp(SameTypeOp):
    operand = operand_def(INT_OR_INDEX_LIKE)
    result = result_def()
    traits = traits_def(Pure())
    syntax = "$operand attr-dict `:` type($result)"


class ClassifyOp(Op):
    operand = operand_def(FLOAT_LIKE)
    fastmath: FastMathFlags = attr_prop(FastMathFlags, NO_FAST_MATH)
    result = result_def(BOOL_LIKE)
    traits = traits_def(Pure(), Elementwise())
    syntax = f"$operand {FAST_MATH} attr-dict `:` type($operand)"

    def infer_types(self) -> Sequence[Attribute]:
        return [with_element(self.operand.type, i1)]


class FmaOp(FloatOp):
    name = "math.fma"
    a = operand_def(FLOAT_LIKE)
    b = operand_def(FLOAT_LIKE)
    c = operand_def(FLOAT_LIKE)
    syntax = f"$a `,` $b `,` $c {FAST_MATH} attr-dict `:` type($result)"


class ClampFOp(FloatOp):
    name = "math.clampf"
    value = operand_def(FLOAT_LIKE)
    min = operand_def(FLOAT_LIKE)
    max = operand_def(FLOAT_LIKE)
    syntax = f"$value `to` ` ` `[` $min `,` $max `]` {FAST_MATH} attr-dict `:` type($result)"


class AbsFOp(FloatUnaryOp):
    name = "math.absf"


class CeilOp(FloatUnaryOp):
    name = "math.ceil"


class FloorOp(FloatUnaryOp):
    name = "math.floor"


class RoundOp(FloatUnaryOp):
    name = "math.round"


class RoundEvenOp(FloatUnaryOp):
    name = "math.roundeven"


class TruncOp(FloatUnaryOp):
    name = "math.trunc"


class ExpOp(TranscendentalOp):
    name = "math.exp"


class Exp2Op(TranscendentalOp):
    name = "math.exp2"


class ExpM1Op(TranscendentalOp):
    name = "math.expm1"


class LogOp(TranscendentalOp):
    name = "math.log"


class Log2Op(TranscendentalOp):
    name = "math.log2"


class Log10Op(TranscendentalOp):
    name = "math.log10"


class Log1pOp(TranscendentalOp):
    name = "math.log1p"


class SqrtOp(TranscendentalOp):
    name = "math.sqrt"


class RsqrtOp(TranscendentalOp):
    name = "math.rsqrt"


class CbrtOp(TranscendentalOp):
    name = "math.cbrt"


class SinOp(TranscendentalOp):
    name = "math.sin"


class CosOp(TranscendentalOp):
    name = "math.cos"


class TanOp(TranscendentalOp):
    name = "math.tan"


class SinhOp(TranscendentalOp):
    name = "math.sinh"


class CoshOp(TranscendentalOp):
    name = "math.cosh"


class TanhOp(TranscendentalOp):
    name = "math.tanh"


class AsinOp(TranscendentalOp):
    name = "math.asin"


class AcosOp(TranscendentalOp):
    name = "math.acos"


class AtanOp(TranscendentalOp):
    name = "math.atan"


class ErfOp(TranscendentalOp):
    name = "math.erf"


class ErfcOp(TranscendentalOp):
    name = "math.erfc"


class PowFOp(FloatBinaryOp):
    name = "math.powf"


class Atan2Op(FloatBinaryOp):
    name = "math.atan2"


class CopySignOp(FloatBinaryOp):
    name = "math.copysign"


class AbsIOp(IntUnaryOp):
    name = "math.absi"


class CtLzOp(IntUnaryOp):
    name = "math.ctlz"


class CtTzOp(IntUnaryOp):
    name = "math.cttz"


class CtPopOp(IntUnaryOp):
    name = "math.ctpop"


class IsNaNOp(ClassifyOp):
    name = "math.isnan"


class IsInfOp(ClassifyOp):
    name = "math.isinf"


class IsFiniteOp(ClassifyOp):
    name = "math.isfinite"


Math = OwnDialect("math")

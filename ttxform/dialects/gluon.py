"""The `gluon` dialect's op. Its encodings are in `dialects/encodings`."""

from xdsl.irdl import traits_def

from ttxform.dialects.declaration import OwnDialect
from ttxform.dialects.encodings import AutoEncoding
from ttxform.dialects.tt.types import TRITON_TENSOR
from ttxform.ir.fields import tensor_operand, tensor_result
from ttxform.ir.op import Op, require
from ttxform.ir.traits import SameElementType, SameShape


class SetAutoLayoutOp(Op):
    """Names the encoding that a tensor with an automatic one is to get."""

    name = "gluon.set_auto_layout"
    src = tensor_operand(TRITON_TENSOR)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(SameShape(), SameElementType())
    syntax = "$src attr-dict `:` type($src) `->` type($result)"

    def verify_(self) -> None:
        require(isinstance(self.src.type.encoding, AutoEncoding), "needs a source with #gluon.auto_encoding")
        concrete = not isinstance(self.result.type.encoding, AutoEncoding | None)
        require(concrete, "needs a result with an encoding other than #gluon.auto_encoding")


Gluon = OwnDialect("gluon")

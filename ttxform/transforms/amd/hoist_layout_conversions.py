from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.dialects import scf, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import DotOperandEncoding
from ttxform.ir.walk import enclosing, find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class HoistLayoutConversions(Pass):
    """Moves the conversion of a loop-invariant dot operand up to the op that makes it."""

    name = "tritonamdgpu-hoist-layout-conversions"

    def run(self, module: ModuleOp) -> None:
        for conversion in find_all(module, ttg.ConvertLayoutOp):
            source = conversion.src.owner
            if isinstance(conversion.result.type.encoding, DotOperandEncoding) and isinstance(
                source, Operation
            ):
                loop = enclosing(conversion, scf.ForOp)
                if loop is not None and not loop.is_ancestor(source):
                    Rewriter(conversion).move_after(conversion, source)

from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis, Mode, write_hints
from ttxform.analysis.flow import backward_slice
from ttxform.dialects import arith, tt
from ttxform.ir.traits import ConstantLike
from ttxform.ir.types import TensorType
from ttxform.ir.walk import nested_ops
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.kernel_pass import KernelPass


@dataclass(frozen=True)
class WriteHints(KernelPass):
    """Writes down what the sharper axis rules prove, where it widens an access or spares divisions."""

    name = "ttx-write-hints"

    def rewrite(self, function: tt.FuncOp) -> bool:
        ops, plain = nested_ops(function), AxisAnalysis(function)
        narrow = [x for x in self.accesses(ops) if x.width(plain) < x.best_width]
        divisions = [
            op for op in ops if isinstance(op, arith.DivisionOp) and isinstance(op.lhs.type, TensorType)
        ]
        if not narrow and not divisions:
            return False
        sharp = AxisAnalysis(function, Mode.SHARP)
        # Lowering computes an op only once in each run that it knows to be constant.
        values = [op.result for op in divisions if sharp[op.result].constancy > plain[op.result].constancy]
        wider = [x for x in narrow if x.width(sharp) > x.width(plain)]
        if not (values or wider) or not choose(
            "write-hints", function, widened=len(wider), divisions=len(values)
        ):
            return False
        values += [value for x in wider for value in (x.addresses, x.mask) if value is not None]
        # Hints on loops and branches are ignored, so they go on what flows in.
        for value in backward_slice(values, lambda op: False):
            op = value.owner
            plain_op = isinstance(op, Operation) and not op.regions and not op.has_trait(ConstantLike)
            if plain_op and len(op.results) == 1 and sharp[value] != plain[value]:  # pyright: ignore
                write_hints(op, sharp[value])  # pyright: ignore[reportArgumentType]
        return False

from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis, Mode, write_hints
from ttxform.analysis.flow import backward_slice
from ttxform.dialects import arith, tt
from ttxform.ir.traits import ConstantLike
from ttxform.ir.types import TensorType
from ttxform.ir.walk import nested_ops
from ttxform.transforms.ttx.estimates import tensor_accesses, widest, width
from ttxform.transforms.ttx.kernel_pass import KernelPass


@dataclass(frozen=True)
class WriteHints(KernelPass):
    """Writes down what the sharper axis rules prove, where it widens an access or spares divisions."""

    name = "ttx-write-hints"

    def rewrite(self, function: tt.FuncOp) -> bool:
        ops, threads = nested_ops(function), self.threads
        plain = AxisAnalysis(function)
        narrow = [op for op in tensor_accesses(ops) if width(plain, op, threads) < widest(op, threads)]
        divisions = [
            op for op in ops if isinstance(op, arith.DivisionOp) and isinstance(op.lhs.type, TensorType)
        ]
        if not narrow and not divisions:
            return False
        sharp = AxisAnalysis(function, Mode.SHARP)
        # Lowering computes an op only once in each run that it knows to be constant.
        values = [op.result for op in divisions if sharp[op.result].constancy > plain[op.result].constancy]
        for op in narrow:
            if width(sharp, op, threads) > width(plain, op, threads):
                values += [x for x in (op.ptr, op.access_mask) if x is not None]
        # Hints on loops and branches are ignored, so they go on what flows in.
        for value in backward_slice(values, lambda op: False):
            op = value.owner
            plain_op = isinstance(op, Operation) and not op.regions and not op.has_trait(ConstantLike)
            if plain_op and len(op.results) == 1 and sharp[value] != plain[value]:  # pyright: ignore
                write_hints(op, sharp[value])  # pyright: ignore[reportArgumentType]
        return False

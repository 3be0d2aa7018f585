from dataclasses import dataclass

from ttxform.dialects import ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import DistributedEncoding, spread
from ttxform.dialects.encodings.inference import UNPACKED_AT_ONCE, can_unpack, fp4_to_fp_result
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import TensorType
from ttxform.ir.walk import find_all
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


def _regroup(op: ttg.Fp4ToFpOp, given: DistributedEncoding) -> None:
    dims, wanted, threads, rewriter = op.src.type.dims, op.result.type, threads_of(op), Rewriter(op)
    along = op.axis if dims[op.axis] >= UNPACKED_AT_ONCE else dims.index(max(dims))
    order = (along, *(dim for dim in reversed(range(len(dims))) if dim != along))
    sizes = [UNPACKED_AT_ONCE if dim == along else 1 for dim in range(len(dims))]
    encoding = spread(dims, sizes, order, threads.warps, threads.lanes, given.cga)
    wide = TensorType(wanted.element_type, wanted.dims, fp4_to_fp_result(encoding, dims, op.axis))
    unpacked = rewriter.add(ttg.Fp4ToFpOp(converted(rewriter, op.src, encoding), axis=op.axis, type=wide))
    rewriter.replace_with(op, converted(rewriter, unpacked, wanted.encoding))


@dataclass(frozen=True)
class RegroupFp4(Pass):
    """Gives each thread the four bytes that lowering needs to unpack fp4, where a small tile has not."""

    name = "ttx-regroup-fp4"

    def run(self, module: ModuleOp) -> None:
        for op in find_all(module, ttg.Fp4ToFpOp):
            given = op.src.type.encoding
            if isinstance(given, DistributedEncoding) and not can_unpack(given, op.src.type.dims):
                _regroup(op, given)

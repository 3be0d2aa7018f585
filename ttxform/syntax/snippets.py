"""Functions that were pasted without their module."""

from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import NUM_CTAS, NUM_WARPS, THREADS_PER_WARP
from ttxform.errors import TtxformError
from ttxform.ir.constants import int_attr
from ttxform.ir.types import TensorType
from ttxform.ir.walk import nested_ops


def restore_thread_counts(module: ModuleOp) -> None:
    """Takes the warps, lanes and CTAs from the first layout; the verifier holds the others against them."""
    for op in nested_ops(module):
        if isinstance(op, ModuleOp):
            return
        for value in (*op.operands, *op.results):
            if isinstance(value.type, TensorType) and value.type.encoding is not None:
                _adopt(module, value.type)
                return


def _adopt(module: ModuleOp, tensor: TensorType) -> None:
    from ttxform.dialects.encodings import DistributedEncoding, layout_of

    if not isinstance(tensor.encoding, DistributedEncoding) or tensor.encoding.rank != tensor.rank:
        return
    try:
        layout = layout_of(tensor)
    except TtxformError:
        return
    for name, unit in ((NUM_WARPS, "warp"), (THREADS_PER_WARP, "lane"), (NUM_CTAS, "block")):
        module.attributes[name] = int_attr(layout.size(unit))

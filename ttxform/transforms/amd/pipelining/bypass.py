"""Loads an operand that lies shuffled in global memory straight into the registers of its dot."""

from typing import Any

from xdsl.ir import Operation

from ttxform.analysis.graphs import reachable
from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import BlockedEncoding, DistributedEncoding, distributed_encoding, layout_of
from ttxform.dialects.encodings.inference import reshape_result, trans_source
from ttxform.ir.constants import bool_attr
from ttxform.ir.traits import Dot
from ttxform.ir.values import producer, users
from ttxform.rewrite.relayout import convert_operand, convert_result

BYPASS = "amdg.bypass_lds_load"


def _pulled_back(operand: Any, load: Operation) -> DistributedEncoding | None:
    """The encoding in which `load` becomes `operand` without moving, if it is reshaped or transposed."""
    path: list[Any] = []
    value = operand
    while op := producer(value, (tt.ReshapeOp, tt.TransOp, ttg.ConvertLayoutOp)):
        path.append(op)
        value = op.src
    if value.owner is not load or all(isinstance(op, ttg.ConvertLayoutOp) for op in path):
        return None
    encoding = distributed_encoding(operand.type)
    for op in path:
        if isinstance(op, tt.ReshapeOp):
            encoding = reshape_result(encoding, op.result.type.dims, op.src.type.dims)
        elif isinstance(op, tt.TransOp):
            encoding = trans_source(encoding, op.result.type.dims, op.order)
    return encoding


def bypass_lds(load: Any, dot: Operation) -> None:
    """Gives `load` its operand's layout, if the access stays as wide and no two warps fetch the same."""
    if not isinstance(load, tt.LoadOp) or not dot.has_trait(Dot):
        return
    start: list[Operation] = [load]
    later = reachable(start, lambda op: [user for result in op.results for user in users(result)])
    fed = [operand for operand in dot.operands if operand.owner in later]
    found = _pulled_back(fed[0], load) if len(fed) == 1 else None
    tensor: Any = load.result.type
    if found is None or not isinstance(tensor.encoding, BlockedEncoding):
        return
    new, fastest = found.linear_layout(tensor.dims), tensor.encoding.order[0]
    if new.contiguity_per_thread[fastest] < layout_of(tensor).contiguity_per_thread[fastest] or not all(
        new.warp
    ):
        return
    for index in range(len(load.operands)):
        convert_operand(load, index, found)
    convert_result(load, 0, found)
    load.attributes[BYPASS] = bool_attr(True)

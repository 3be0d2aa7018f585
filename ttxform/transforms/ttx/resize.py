from xdsl.ir import SSAValue

from ttxform.analysis.axis import HINTS
from ttxform.analysis.dimensions import DimensionGroup
from ttxform.dialects import arith, tt
from ttxform.ir.constants import DenseAttr
from ttxform.ir.types import TensorType
from ttxform.ir.values import set_type


def group_ranges(group: DimensionGroup) -> list[tt.MakeRangeOp]:
    return [value.owner for value, _ in group.members if isinstance(value.owner, tt.MakeRangeOp)]


def resize(group: DimensionGroup, extent: int) -> None:
    """Gives all dimensions of the group a new extent. Hints speak of the old one, and are dropped."""
    for value, dim in group.members:
        set_type(value, tensor := _resized(value, dim, extent))
        op = value.owner
        if isinstance(op, tt.MakeRangeOp):
            op.end = op.start + extent
        elif isinstance(op, arith.ConstantOp) and isinstance(op.value, DenseAttr):
            op.value = DenseAttr(tensor, op.value.raw)
        for hint in HINTS:
            getattr(op, "attributes", {}).pop(hint, None)


def _resized(value: SSAValue, dim: int, extent: int) -> TensorType:
    tensor = value.type
    assert isinstance(tensor, TensorType)
    return tensor.with_dims(extent if d == dim else old for d, old in enumerate(tensor.dims))

"""What the addresses of an access depend on."""

from xdsl.ir import SSAValue

from ttxform.analysis.flow import backward_slice
from ttxform.dialects import tt
from ttxform.ir.types import dims_of


def loaded_indices(access: tt.PointerAccessOp) -> list[SSAValue]:
    """The tensors from memory that take part in the addresses, as in a gather."""
    parts = backward_slice([access.ptr], lambda op: not isinstance(op, tt.PointerAccessOp))
    return [x for x in parts if isinstance(x.owner, tt.LoadOp) and dims_of(x.type)]


def grid_axes(access: tt.PointerAccessOp) -> set[str]:
    """The axes along which programs may access different addresses."""
    parts = backward_slice([access.ptr], lambda _: True)
    return {x.owner.axis for x in parts if isinstance(x.owner, tt.GetProgramIdOp)}

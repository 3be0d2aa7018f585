"""What the addresses of an access are made from."""

from xdsl.ir import Block, SSAValue

from ttxform.analysis.flow import backward_slice
from ttxform.dialects import tt
from ttxform.ir.types import dims_of


def _address_parts(access: tt.PointerAccessOp) -> list[SSAValue]:
    """Up to what was loaded: the address that it came from says nothing of a value."""
    return list(backward_slice([access.ptr], lambda op: not isinstance(op, tt.PointerAccessOp)))


def base_pointers(access: tt.PointerAccessOp) -> set[SSAValue]:
    """The arguments and loaded pointers that the addresses are offsets from."""
    parts = _address_parts(access)
    return {x for x in parts if tt.is_pointer(x.type) and isinstance(x.owner, (Block, tt.LoadOp))}


def loaded_indices(access: tt.PointerAccessOp) -> list[SSAValue]:
    """The tensors from memory that take part in the addresses, as in a gather."""
    return [x for x in _address_parts(access) if isinstance(x.owner, tt.LoadOp) and dims_of(x.type)]


def grid_axes(access: tt.PointerAccessOp) -> set[str]:
    """The axes along which programs may access different addresses."""
    parts = backward_slice([access.ptr], lambda _: True)
    return {x.owner.axis for x in parts if isinstance(x.owner, tt.GetProgramIdOp)}

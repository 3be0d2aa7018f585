"""Values, ops and sizes in the words of the kernel's author."""

from typing import Any

from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from ttxform.dialects import arith, tt
from ttxform.ir.locations import variable_name
from ttxform.ir.types import dims_of

_OP_WORDS = {
    "tt.func": "kernel's signature",
    "tt.atomic_rmw": "atomic",
    "tt.atomic_cas": "atomic",
    "tt.dot_scaled": "dot",
    "tt.reduce": "reduction",
    "tt.trans": "transpose",
    "scf.for": "loop",
    "scf.while": "loop",
    "scf.if": "branch",
    "ttg.async_copy_global_to_local": "load",
    "ttg.local_load": "read of shared memory",
    "ttng.warp_group_dot": "dot",
    "ttng.warp_group_dot_wait": "dot",
    "ttng.tmem_load": "read of tensor memory",
    "ttng.tmem_alloc": "write to tensor memory",
    "ttng.tmem_store": "write to tensor memory",
    "amdg.buffer_load": "load",
    "amdg.buffer_load_to_local": "load",
    "amdg.buffer_store": "store",
    "amdg.buffer_atomic_rmw": "atomic",
    "amdg.buffer_atomic_cas": "atomic",
}


def op_word(op: Operation) -> str:
    return _OP_WORDS.get(op.name) or op.name.partition(".")[2].replace("_", " ")


def location_of(value: SSAValue) -> Attribute:
    owner: Any = value if isinstance(value, BlockArgument) else value.owner
    return owner.location


def value_name(value: SSAValue, otherwise: str = "a value") -> str:
    """The Python variable in backticks, where the locations have kept it."""
    while isinstance(value.owner, (tt.SplatOp, arith.ExtSIOp, arith.ExtUIOp)):
        value = value.owner.operands[0]
    if (number := arith.constant_int(value)) is not None:
        return str(number)
    if name := variable_name(location_of(value)):
        return f"`{name}`"
    if isinstance(value, BlockArgument) and isinstance(value.block.parent_op(), tt.FuncOp):
        return f"argument {value.index}"
    return otherwise


def tile(of: Any, element: Attribute | None = None) -> str:
    """Words a tensor type, as in "64x32 f16"."""
    dims = getattr(of, "dims", None) or dims_of(of)
    return f"{'x'.join(map(str, dims))} {element or getattr(of, 'element_type', of)}".strip()


def size(count: int) -> str:
    """
    >>> size(512), size(24576)
    ('512 bytes', '24 KiB')
    """
    return f"{count / 1024:.4g} KiB" if count >= 1024 else f"{count} bytes"

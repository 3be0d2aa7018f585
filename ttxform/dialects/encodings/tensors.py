"""Questions about the layout of a tensor type, and the check that it has a valid one."""

from functools import cache
from typing import TypeGuard

from xdsl.ir import Attribute, Operation
from xdsl.utils.exceptions import VerifyException

from ttxform.dialects.encodings.base import DistributedEncoding, Encoding
from ttxform.dialects.encodings.checks import require
from ttxform.dialects.encodings.markers import SHARED_MEMORY, TENSOR_MEMORY
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import TensorType, encoding_of
from ttxform.linear import LayoutError, LinearLayout

_GENERIC_LAYOUT_OPS = frozenset(
    """tt.expand_dims tt.reshape tt.trans tt.join tt.split tt.make_range tt.splat tt.broadcast tt.load
    tt.store tt.dot tt.dot_scaled tt.func tt.call tt.return tt.assert ttg.convert_layout ttg.fp4_to_fp
    ttg.local_load ttg.local_store""".split()  # noqa: SIM905
)


def lowers_generic_layouts(op: Operation) -> bool:
    """Whether Triton takes encodings whose `is_generic` is true on this op."""
    return (
        op.name in _GENERIC_LAYOUT_OPS
        or op.has_trait(Elementwise)
        or op.dialect_name() not in ("tt", "ttg", "ttng")
    )


def is_distributed(of: Attribute) -> TypeGuard[TensorType]:
    return isinstance(encoding_of(of), DistributedEncoding)


def distributed_encoding(tensor: TensorType) -> DistributedEncoding:
    if not isinstance(tensor.encoding, DistributedEncoding):
        raise LayoutError(f"{tensor} has no distributed encoding")
    return tensor.encoding


@cache
def layout_of(tensor: TensorType) -> LinearLayout:
    return distributed_encoding(tensor).linear_layout(tensor.dims)


@cache
def verify_tensor_encoding(tensor: TensorType, warps: int, lanes: int = 32, ctas: int = 1) -> None:
    """Checks that the encoding fits the shape, and uses the warps, lanes and CTAs that run the op.

    `warps` is 0 where no `ttg.num-warps` applies. Encodings that we do not know pass.
    """
    encoding = tensor.encoding
    require(encoding not in (SHARED_MEMORY, TENSOR_MEMORY), "a memory space is no layout for a tensor")
    if not isinstance(encoding, Encoding):
        return
    require(
        isinstance(encoding, DistributedEncoding),
        "a tensor lives in registers, but this encoding is for memory",
    )
    require(
        encoding.rank == tensor.rank,
        f"an encoding for {encoding.rank} dimensions does not fit a tensor with {tensor.rank}",
    )
    try:
        layout = layout_of(tensor)
    except LayoutError as error:
        raise VerifyException(error.message) from None
    require(warps, "a module with layouts needs the attribute 'ttg.num-warps'")
    root: object = encoding
    while parent := getattr(root, "parent", None):
        root = parent
    if getattr(root, "describes_one_warp", False):
        warps = 1
    for name, unit, wanted in (
        ("lane", "threads per warp", lanes),
        ("warp", "warps per CTA", warps),
        ("block", "CTAs per CGA", ctas),
    ):
        found = layout.size(name)
        require(found == wanted, f"it is for {found} {unit}, and this code runs with {wanted}")

"""Questions about the layout of a tensor type, and the check that it has a valid one."""

from functools import cache

from xdsl.utils.exceptions import VerifyException

from ttxform.dialects.encodings.base import DistributedEncoding, Encoding
from ttxform.dialects.encodings.checks import require
from ttxform.ir.types import TensorType
from ttxform.linear import LayoutError, LinearLayout


def distributed_encoding(tensor: TensorType) -> DistributedEncoding:
    if not isinstance(tensor.encoding, DistributedEncoding):
        raise LayoutError(f"{tensor} has no distributed encoding")
    return tensor.encoding


@cache
def layout_of(tensor: TensorType) -> LinearLayout:
    return distributed_encoding(tensor).linear_layout(tensor.dims)


@cache
def verify_tensor_encoding(tensor: TensorType, warps: int | None, lanes: int = 32, ctas: int = 1) -> None:
    """The encoding must fit the shape, and use the warps, lanes and CTAs that run the op.

    `warps` is None where no `ttg.num-warps` applies. Encodings that we do not know pass.
    """
    encoding = tensor.encoding
    if not isinstance(encoding, Encoding):
        return
    require(
        isinstance(encoding, DistributedEncoding), "Non-distributed layout is not allowed in tensor type."
    )
    require(
        encoding.rank == tensor.rank,
        f"Layout has rank {encoding.rank}, but the tensor it's attached to has rank {tensor.rank}.",
    )
    try:
        layout = layout_of(tensor)
    except LayoutError as error:
        raise VerifyException(error.message) from None
    require(warps, "Could not determine the number of warps per CTA: the module needs 'ttg.num-warps'.")
    for name, unit, wanted in (
        ("lane", "threads per warp", lanes),
        ("warp", "warps per CTA", warps),
        ("block", "CTAs per CGA", ctas),
    ):
        found = layout.size(name)
        require(found == wanted, f"Layout has {found} {unit}, but the context requires {wanted} {unit}.")

"""What the ops that change a tensor's shape do with its encoding."""

from collections.abc import Callable

from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from ttxform.dialects.encodings import DistributedEncoding, layout_of
from ttxform.ir.op import Op, require
from ttxform.ir.types import TensorType, dims_of, element_type, encoding_of
from ttxform.linear import LayoutError, LinearLayout, Shape


def reshaped(
    source: TensorType, dims: Shape, rule: Callable[[DistributedEncoding], Attribute | None]
) -> TensorType:
    """`source` with new extents. `rule` gives the new encoding; none, or a pending one, is passed on."""
    encoding = source.encoding
    if isinstance(encoding, DistributedEncoding):
        try:
            encoding = rule(encoding)
        except LayoutError as error:
            raise VerifyException(error.message) from None
        require(encoding, f"has no result layout for an operand in {source.encoding}")
    return TensorType(source.element_type, dims, encoding)


def layouts_of(*tensors: Attribute) -> list[LinearLayout]:
    """The layouts to compare: of all the tensors, or of none if they have no encoding yet."""
    encoded = {encoding_of(tensor) is not None for tensor in tensors}
    require(len(encoded) == 1, "needs an encoding on its operands and results, or on none of them")
    laid_out = [
        t for t in tensors if isinstance(t, TensorType) and isinstance(t.encoding, DistributedEncoding)
    ]
    return [layout_of(tensor) for tensor in laid_out] if len(laid_out) == len(tensors) else []


def require_inferred_types(op: Op, exact: bool = True) -> None:
    """Unless `exact`, any equivalent encoding passes."""
    for inferred, result in zip(op.infer_types() or (), op.results):
        given = result.type
        if inferred == given:
            continue
        alike = dims_of(inferred) == dims_of(given) and element_type(inferred) == element_type(given)
        require(
            alike and not exact and len(set(layouts_of(inferred, given))) <= 1,
            f"gives {inferred}, not {given}",
        )

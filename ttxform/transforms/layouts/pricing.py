"""The price tables of a problem's values and nodes. Like values and like ops share a table."""

from contextlib import suppress
from functools import cache

from xdsl.ir import Operation

from ttxform.cost.banks import bank_conflicts
from ttxform.cost.work import (
    HELD_REGISTER,
    SMALL_STORE,
    buffer_load_price,
    combining_price,
    conversion_price,
    element_price,
)
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.encodings import DotOperandEncoding, MmaEncoding, SharedEncoding
from ttxform.dialects.threads import target_of
from ttxform.ir.types import TensorType, bit_width
from ttxform.linear import LayoutError, Shape
from ttxform.targets import Target
from ttxform.transforms.layouts.problem import Layout, Need, Node, Placement, Table
from ttxform.transforms.layouts.rules import meets


@cache
def conversion_prices(tensor: TensorType) -> Table:
    return _conversion_prices(tensor.dims, bit_width(tensor), stored_from_matrix=False)


def reprice_fused_products(nodes: list[Node]) -> None:
    """Doubles the price of a conversion between a float product and the one sum that uses it.

    Lowering could not fuse the two across it. That takes an instruction more, and rounds twice.
    """
    for value in (node.outputs[0] for node in nodes if type(node.op) is arith.MulFOp):
        if [type(user.op) for user, _ in value.uses] in ([arith.AddFOp], [arith.SubFOp]):
            value.prices = _doubled(value.prices)


def _doubled(prices: Table) -> Table:
    return Table(lambda pair: 2 * prices[pair])


def reprice_for_amd(nodes: list[Node]) -> None:
    """Prices pointers as 32-bit offsets and matrix results as storable, as AMD's later passes make them."""
    for value in (value for node in nodes for value in node.outputs):
        bits = 32 if tt.is_pointer(value.type) else bit_width(value.type)
        only_stored = [(type(user.op), port) for user, port in value.uses] == [(tt.StoreOp, 1)]
        value.prices = _conversion_prices(value.type.dims, bits, stored_from_matrix=only_stored)


@cache
def _conversion_prices(shape: Shape, bits: int, stored_from_matrix: bool) -> Table:
    def price(pair: tuple[Layout, Need]) -> int:
        held, wanted = pair
        if meets(held, wanted, shape):
            return 0
        full = conversion_price(held.linear_layout(shape), wanted.layout.linear_layout(shape), bits)
        if stored_from_matrix and isinstance(held, MmaEncoding):
            return full // 8
        # It will be a swizzled buffer read by matrix loads, which also absorbs a transpose before it.
        return full * 3 // 4 if isinstance(wanted.layout, DotOperandEncoding) else full

    return Table(price)


def work_prices(op: Operation, shape: Shape) -> Table:
    """`shape` is that of the op's first tensor result, or else of its first tensor operand."""
    if isinstance(op, tt.CombiningOp):
        return _combining_prices(op.srcs[0].type.dims, op.axis, isinstance(op, tt.ScanOp), len(op.srcs))
    if isinstance(op, ttg.LocalLoadOp):
        return _buffer_load_prices(op.src.type, shape, target_of(op))
    return _register_prices(shape, SMALL_STORE if isinstance(op, tt.StoreOp) else element_price(op))


def carrying_prices(shape: Shape) -> Table:
    return _register_prices(shape, HELD_REGISTER)


@cache
def _register_prices(shape: Shape, each: int) -> Table:
    def price(made: Placement) -> int:
        layout = made.gives[0] if made.gives else made.needs[0].layout
        # The 1 keeps a copy that nothing needs from being free.
        return 1 + each * layout.linear_layout(shape).distinct_registers

    return Table(price)


@cache
def _combining_prices(shape: Shape, axis: int, keeps_axis: bool, operands: int) -> Table:
    return Table(
        lambda made: operands * combining_price(made.needs[0].layout.linear_layout(shape), axis, keeps_axis)
    )


@cache
def _buffer_load_prices(buffer: ttg.MemDescType, shape: Shape, target: Target | None) -> Table:
    def price(made: Placement) -> int:
        registers, encoding, report = made.gives[0].linear_layout(shape), buffer.encoding, None
        if target and isinstance(encoding, SharedEncoding):
            with suppress(LayoutError):
                memory = encoding.linear_layout(buffer.alloc_shape[-encoding.rank :])
                bits = bit_width(buffer.element_type)
                report = bank_conflicts(registers, memory, bits, target, padding=encoding.padding)
        return buffer_load_price(registers, report)

    return Table(price)

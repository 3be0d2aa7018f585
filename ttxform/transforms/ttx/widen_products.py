"""Takes both halves of a 32-bit product from one multiplication, as each round of Philox needs them.

Triton lowers `umulhi(a, b)` and `a * b` to an instruction each, and neither LLVM nor ptxas joins them.
"""

from dataclasses import dataclass

from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.types import element_type, i32, i64, with_element
from ttxform.ir.values import users
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose


def _low_half(high: tt.MulhiUIOp) -> arith.MulIOp | None:
    varying = next((x for x in high.operands if arith.constant_int(x) is None), None)
    products = (op for op in users(varying) if isinstance(op, arith.MulIOp)) if varying else ()
    return next(
        (op for op in products if op.parent is high.parent and {*op.operands} == {*high.operands}), None
    )


@dataclass(frozen=True)
class WidenProducts(Pass):
    """Computes the high and the low half of a product with one 64-bit multiplication."""

    name = "ttx-widen-products"

    def run(self, module: ModuleOp) -> None:
        for high in find_all(module, tt.MulhiUIOp):
            narrow = high.results[0].type
            if (
                element_type(narrow) != i32
                or not (low := _low_half(high))
                or not choose("widen-products", high)
            ):
                continue
            rewriter, wide = (
                Rewriter(low if low.is_before_in_block(high) else high),
                with_element(narrow, i64),
            )
            add = rewriter.add
            product = add(arith.MulIOp(*(add(arith.ExtUIOp(x, type=wide)) for x in high.operands)))
            upper = add(arith.ShRUIOp(product, rewriter.constant(wide, 32)))
            halves = [add(arith.TruncIOp(x, type=narrow)) for x in (upper, product)]
            for old, half in zip((high, low), halves):
                half.op.attributes = dict(old.attributes)
                rewriter.replace_with(old, half)

"""The optimizer from end to end, as its passes call it."""

import sys

from xdsl.ir import Operation

from ttxform.dialects import tt, ttg
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.transforms.layouts.apply import apply_answer
from ttxform.transforms.layouts.build import AccessPrices, build_problem
from ttxform.transforms.layouts.dot_hoist import require_operand_hoists
from ttxform.transforms.layouts.listing import describe
from ttxform.transforms.layouts.solve import solve


def functions_with_conversions(module: Operation) -> list[tt.FuncOp]:
    """Those of nested modules too."""
    found: list[tt.FuncOp] = []
    for region in module.regions:
        for op in (op for block in region.blocks for op in block_ops(block)):
            if not isinstance(op, tt.FuncOp):
                found += functions_with_conversions(op)
            elif ttg.ConvertLayoutOp in map(type, nested_ops(op)):
                found.append(op)
    return found


def optimize_layouts(
    function: tt.FuncOp,
    *,
    copies: bool = True,
    access_prices: AccessPrices | None = None,
    print_problem: bool = False,
) -> None:
    problem = build_problem(function, copies=copies, access_prices=access_prices)
    require_operand_hoists(problem)
    answer = solve(problem)
    if print_problem:
        print(f"@{function.sym_name}: {describe(problem, answer)}", file=sys.stderr)
    apply_answer(problem, answer)

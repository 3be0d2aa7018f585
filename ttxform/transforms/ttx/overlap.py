"""Run-time tests that accesses touch different memory."""

from xdsl.ir import SSAValue

from ttxform.analysis.axis.info import step_of
from ttxform.dialects import arith
from ttxform.ir.types import i1
from ttxform.transforms.ttx.bounds import Bounds, UnboundedError
from ttxform.transforms.ttx.versions import all_of


def ends_before(first: Bounds, earlier: SSAValue, second: Bounds, later: SSAValue) -> SSAValue:
    """Whether all bytes at the pointers `earlier` lie below those at `later`."""
    before, after = first.of(earlier), second.of(later)
    end = first.combine(arith.AddIOp, before.high, first.constant(step_of(earlier.type)))
    try:
        return all_of(first.rewriter, before.needs + after.needs + first.compare("sle", end, after.low))
    except UnboundedError:
        return first.rewriter.constant(i1, 0)


def disjoint(bounds: Bounds, a: SSAValue, b: SSAValue) -> SSAValue:
    return bounds.rewriter.add(
        arith.OrIOp(ends_before(bounds, a, bounds, b), ends_before(bounds, b, bounds, a))
    )

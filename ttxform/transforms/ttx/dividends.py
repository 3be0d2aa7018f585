"""Keeps a pass that widens accesses from counting on the sign of an argument.

Triton takes `(offsets + shift) % 64` to count up whatever `shift` is. That does no harm while a ragged mask
or a small tile keeps the elements apart. A pass that takes those away tests the sign, or withdraws the claim.
"""

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, AxisInfo, Mode, write_hints
from ttxform.analysis.ranges import Sign
from ttxform.analysis.versions import is_rare
from ttxform.dialects import tt
from ttxform.ir.walk import find_all
from ttxform.transforms.ttx.bounds import Bounds, UnboundedError
from ttxform.transforms.ttx.divisions import SIGNED_DIVISIONS


def assumed_divisions(axes: AxisAnalysis, ops: list[Operation]) -> list[Operation]:
    """The divisions among `ops` whose runs rest on arguments being non-negative."""
    return [op for op in ops if axes.dividends.get(op) is Sign.ASSUMED]


def sign_tests(bounds: Bounds, divisions: list[Operation]) -> list[SSAValue]:
    """Conditions under which no dividend is negative. One that no guard can bound stays assumed."""
    tests: list[SSAValue] = []
    for op in divisions:
        try:
            tests += bounds.compare("sge", bounds.of(op.operands[0]).low, bounds.constant(0))
        except UnboundedError:
            continue
    return tests


def signs_needed(function: tt.FuncOp, start: Operation, facts: dict[SSAValue, AxisInfo]) -> list[SSAValue]:
    """Tests that no dividend is negative where lowering counts on that, once it knows the `facts`."""
    divisions: list[Operation] = [op for op in find_all(function, SIGNED_DIVISIONS) if not is_rare(op)]
    if not divisions:
        return []
    before = AxisAnalysis(function, Mode.SHARP)
    assumed = assumed_divisions(before.assuming(facts), divisions)
    bounds = Bounds(start, before.ranges, divide=True)
    for op in assumed:
        if op not in before.dividends:
            # Only the facts make lowering count on this one, so it has to have bounds.
            bounds.of(op.operands[0])
    return sign_tests(bounds, assumed)


def withdraw_claims(axes: AxisAnalysis, divisions: list[Operation]) -> None:
    for op in divisions:
        write_hints(op, axes.without_sign(op))

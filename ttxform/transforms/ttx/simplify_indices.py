"""Index arithmetic that ranges show to be needless, or needlessly wide."""

from dataclasses import dataclass
from functools import cache
from math import prod

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import unspread
from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.ir.clone import clone
from ttxform.ir.traits import Spreads, producer_with
from ttxform.ir.types import bit_width, dims_of, element_type, i32, is_int, with_element
from ttxform.ir.values import producer, set_type
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.divisions import (
    SIGNED_DIVISIONS,
    divide_in_32_bits,
    rounded_down,
    same_elements,
    truncated,
)

_NATURAL = Interval(0, 2**31 - 1)
_REMAINDER_OF = {arith.DivSIOp: arith.RemSIOp, arith.DivUIOp: arith.RemUIOp}
_MAX_TERMS = 8


def _matching_remainder(whole: SSAValue, part: SSAValue) -> arith.DivisionOp | None:
    """The op behind `part`, if the two are `(i / n) * n` and `i % n`."""
    division, rest = rounded_down(whole), producer(part, arith.DivisionOp)
    if division is None or rest is None or type(rest) is not _REMAINDER_OF[type(division)]:
        return None
    return rest if all(map(same_elements, rest.operands, division.operands)) else None


def _recombinable(op: arith.AddIOp) -> tuple[arith.DivisionOp, list[SSAValue]] | None:
    """The `i % n` of a sum that also has the term `(i / n) * n`, and the terms with `i` for those two."""
    terms: list[SSAValue] = [op.lhs, op.rhs]
    while len(terms) < _MAX_TERMS and (
        inner := next((x for x in terms if isinstance(x.owner, arith.AddIOp) and x.has_one_use()), None)
    ):
        terms[terms.index(inner) : terms.index(inner) + 1] = inner.owner.operands  # pyright: ignore
    for whole in filter(rounded_down, terms):
        for part in terms:
            if rest := _matching_remainder(whole, part):
                terms.remove(whole)
                terms.remove(part)
                return rest, [rest.lhs, *terms]
    return None


def _recombine_divisions(function: tt.FuncOp) -> None:
    # The driver meets a remainder in each partial sum, but it is one candidate.
    taken = cache(lambda remainder: choose("recombine-divisions", remainder))

    @rule
    def recombine_quotient_and_remainder(op: arith.AddIOp, rewriter: Rewriter) -> None:
        """(i / n) * n + i % n -> i, also among other terms of a sum"""
        if (found := _recombinable(op)) and taken(found[0]):
            total, *terms = found[1]
            for term in terms:
                total = rewriter.add(arith.AddIOp(total, term))
            rewriter.replace_with(op, total)

    @rule
    def recombine_pointer_steps(op: tt.AddPtrOp, rewriter: Rewriter) -> None:
        """p + (i / n) * n + i % n -> p + i, also with other steps between the two

        Only if the division is signed: each step is sign-extended on its own.
        """
        steps = [op]
        while len(steps) < _MAX_TERMS and (earlier := producer(steps[-1].ptr, tt.AddPtrOp)):
            steps.append(earlier)
            a, b = op.offset, earlier.offset
            rest = _matching_remainder(a, b) or _matching_remainder(b, a)
            if isinstance(rest, arith.RemSIOp) and taken(rest):
                pointers = earlier.ptr
                for step in reversed(steps[1:-1]):
                    pointers = rewriter.add(tt.AddPtrOp(pointers, step.offset))
                return rewriter.replace(op, tt.AddPtrOp(pointers, rest.lhs))

    apply_patterns(function, [recombine_quotient_and_remainder, recombine_pointer_steps])


def _recognize_remainder(op: arith.SubIOp, ranges: RangeAnalysis) -> None:
    """i - (i / n) * n -> i % n, whose range and contiguity are known

    Only for `i >= 0`: Triton's lowering takes that for granted in a remainder, but not in a difference.
    """
    division = rounded_down(op.rhs)
    if division is None or division.lhs is not op.lhs:
        return
    illegal = "" if ranges.is_non_negative(op.lhs, op) else "the dividend may be negative"
    if choose("recombine-divisions", op, illegal=illegal):
        remainder = _REMAINDER_OF[type(division)](op.lhs, division.rhs)
        Rewriter(op).replace(op, remainder)
        ranges.transfer(remainder)


def _assumed(ops: list[Operation]) -> set[SSAValue]:
    """The conditions of assumptions, which would prove themselves."""
    roots = [op.cond for op in ops if isinstance(op, AssumeOp)]
    return set(inputs_first(roots, lambda x: x.owner.operands if isinstance(x.owner, arith.AndIOp) else ()))


def _capped(label: SSAValue, rewriter: Rewriter) -> SSAValue:
    """As i32, with 2^31 for all that is no small index. The cap is computed before the value is spread."""
    spreads: list[Operation] = []
    while op := producer_with(label, Spreads):
        spreads, label = [op, *spreads], op.operands[0]
    narrow = truncated(rewriter, rewriter.add(arith.MinUIOp(label, rewriter.constant(label.type, 2**31))))
    for spread in spreads:
        copy = clone(spread)
        copy.operands, copy.attributes = [narrow], {}
        set_type(copy.results[0], with_element(spread.results[0].type, i32))
        narrow = rewriter.add(copy)
    return narrow


def _narrow_equality(op: Operation, ranges: list[Interval], rewriter: Rewriter) -> SSAValue | None:
    """label == i -> min(label, 2^31) == i in 32 bits, where many small indices meet one label"""
    if not isinstance(op, arith.CmpIOp) or op.predicate not in ("eq", "ne") or not dims_of(op.lhs.type):
        return None
    for (label, index), (any_value, known) in zip((op.operands, op.operands[::-1]), (ranges, ranges[::-1])):
        shared = prod(dims_of(unspread(label).type)) < prod(dims_of(unspread(index).type))
        widened = producer(unspread(index), arith.ExtSIOp)
        if (
            shared
            and widened
            and known.within(_NATURAL)
            and not any_value.fits(32)
            and choose("narrow-indices", op)
        ):
            narrow = _capped(label, rewriter)
            return rewriter.add(arith.CmpIOp(narrow, truncated(rewriter, index), predicate=op.predicate))
    return None


def _simplify(op: Operation, ranges: RangeAnalysis) -> SSAValue | None:
    """Replaces `op` if its ranges allow, and returns what stands for it."""
    result, rewriter = op.results[0], Rewriter(op)
    operands = [ranges.at(operand, op) for operand in op.operands]
    if isinstance(op, arith.CmpIOp | arith.DivisionOp) and (number := ranges[result].constant) is not None:
        return rewriter.constant(result.type, number) if choose("fold-by-range", op) else None
    width = bit_width(op.operands[0].type)
    if (
        isinstance(op, arith.RemSIOp | arith.RemUIOp)
        and 0 <= operands[0].low <= operands[0].high < operands[1].low
    ):
        return op.lhs if not op.attributes and choose("fold-by-range", op) else None
    if isinstance(op, arith.DivSIOp | arith.RemSIOp | arith.DivUIOp | arith.RemUIOp):
        natural = all(operand.within(_NATURAL) for operand in operands)
        if natural and (width == 64 or (width == 32 and isinstance(op, SIGNED_DIVISIONS))):
            if choose("narrow-indices", op):
                known = ranges[result]
                ranges.facts[divide_in_32_bits(op, rewriter)] = known
            return None
    if width == 64 and (narrow := _narrow_equality(op, operands, rewriter)):
        return narrow
    if width != 64 or not all(operand.fits(32) for operand in operands):
        return None
    if isinstance(op, arith.CmpIOp) and choose("narrow-indices", op):
        narrow = [truncated(rewriter, operand) for operand in op.operands]
        return rewriter.add(arith.CmpIOp(*narrow, predicate=op.predicate, attributes=op.attributes))
    # The least i32 over -1 does not fit 32 bits.
    if isinstance(op, SIGNED_DIVISIONS) and operands[0].low > -(2**31) and choose("narrow-indices", op):
        narrow = rewriter.add(type(op)(*[truncated(rewriter, operand) for operand in op.operands]))
        return rewriter.add(arith.ExtSIOp(narrow, type=result.type, attributes=op.attributes))
    return None


def _simplify_by_ranges(function: tt.FuncOp) -> None:
    ops = nested_ops(function)
    ranges, assumed = RangeAnalysis(function, trust_indices=True), _assumed(ops)
    for op in ops:
        if isinstance(op, arith.SubIOp):
            _recognize_remainder(op, ranges)
        if not isinstance(op, arith.CmpIOp | arith.DivisionOp) or op.results[0] in assumed:
            continue
        if is_int(element_type(op.operands[0].type)) and (simpler := _simplify(op, ranges)) is not None:
            # What is known here may rest on a branch, and an operand lives outside it too.
            if simpler not in op.operands:
                ranges.facts[simpler] = ranges[op.results[0]]
            Rewriter(op).replace_with(op, simpler)


@dataclass(frozen=True)
class SimplifyIndices(Pass):
    """Drops masks that always hold, narrows i64 arithmetic, and recombines `i / n` and `i % n`."""

    name = "ttx-simplify-indices"

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            if any(isinstance(op, arith.DivisionOp) for op in nested_ops(function)):
                _recombine_divisions(function)
            _simplify_by_ranges(function)
            apply_patterns(function)

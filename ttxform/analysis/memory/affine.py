"""Addresses as a start and one stride for each dimension, all polynomials over the kernel's scalars.

In `for k in range(0, K, 32)`, the addresses `a + rows[:, None] * pitch + (k + columns[None, :])` start at
`a + 32 * trips` and have the strides `pitch` and 1. Pointers count in elements, and `trips` stands for the
number of iterations that the loop has behind it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import pure_inputs, recurrence_of
from ttxform.analysis.origins import is_kernel_argument
from ttxform.dialects import arith, scf, tt, ttg
from ttxform.ir.types import bit_width, dims_of

Symbol = SSAValue | scf.ForOp
"""A scalar that is not looked into, or a loop's trips so far."""
Monomial = frozenset[tuple[Symbol, int]]
"""Symbols with their powers."""
Polynomial = dict[Monomial, int]
"""No coefficient is zero."""

ONE: Monomial = frozenset()
_MAX_TERMS = 24
_KEEPING = (arith.ExtSIOp, tt.BroadcastOp, ttg.ConvertLayoutOp)
_LINEAR = (arith.AddIOp, arith.SubIOp, arith.MulIOp, arith.ShLIOp, tt.AddPtrOp)
_RESHAPING = (tt.SplatOp, tt.ExpandDimsOp, tt.TransOp)


def plus(a: Polynomial, b: Polynomial, factor: int = 1) -> Polynomial:
    """a + factor * b"""
    total = a | {term: a.get(term, 0) + factor * count for term, count in b.items()}
    return {term: count for term, count in total.items() if count}


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    product: Polynomial = {}
    for term, count in a.items():
        powers = Counter(dict(term))
        scaled = {frozenset((powers + Counter(dict(other))).items()): n for other, n in b.items()}
        product = plus(product, scaled, count)
    return product


def _symbol(symbol: Symbol) -> Polynomial:
    return {frozenset([(symbol, 1)]): 1}


def constant_of(polynomial: Polynomial) -> int | None:
    return polynomial.get(ONE, 0) if polynomial.keys() <= {ONE} else None


class Affine(NamedTuple):
    start: Polynomial
    strides: tuple[Polynomial, ...]
    """That of a dimension of size 1 is zero."""

    @property
    def is_uniform(self) -> bool:
        return not any(self.strides)

    def plus(self, other: Affine, factor: int = 1) -> Affine:
        strides = tuple(plus(a, b, factor) for a, b in zip(self.strides, other.strides))
        return Affine(plus(self.start, other.start, factor), strides)

    def times(self, factor: Polynomial) -> Affine:
        return Affine(_times(self.start, factor), tuple(_times(stride, factor) for stride in self.strides))


def _uniform(start: Polynomial, like: SSAValue) -> Affine:
    return Affine(start, ({},) * len(dims_of(like.type)))


def _inputs(value: SSAValue) -> Sequence[SSAValue]:
    if isinstance(value, BlockArgument):
        loop = value.block.parent_op()
        if isinstance(loop, scf.ForOp) and value is loop.induction_var:
            return loop.lowerBound, loop.step
        return (found.initial, found.increment) if (found := recurrence_of(value)) else ()
    looked_into = not dims_of(value.type) or isinstance(value.owner, (*_KEEPING, *_LINEAR, *_RESHAPING))
    return (pure_inputs(value) or ()) if looked_into else ()


class AffineForms:
    """`forms[value]` is None for a tensor that is not affine. Like any address, it is taken not to wrap."""

    def __init__(self) -> None:
        self._forms: dict[SSAValue, Affine | None] = {}
        self.launch_constants: set[Symbol] = set()
        """The scalars seen so far that follow from the kernel's arguments alone."""

    def __getitem__(self, value: SSAValue) -> Affine | None:
        for part in inputs_first([value], lambda x: () if x in self._forms else _inputs(x)):
            if part not in self._forms:
                self._forms[part] = self._evaluate(part)
        return self._forms[value]

    def _evaluate(self, value: SSAValue) -> Affine | None:
        inputs = _inputs(value)
        computed = bool(inputs) or isinstance(value.owner, arith.ConstantOp)
        fixed = computed and isinstance(value.owner, Operation) and self.launch_constants.issuperset(inputs)
        if fixed or is_kernel_argument(value):
            self.launch_constants.add(value)
        known = [form for x in inputs if (form := self._forms.get(x))]
        form = _form(value, known) if len(known) == len(inputs) else None
        if form and max(map(len, (form.start, *form.strides))) <= _MAX_TERMS:
            return form
        return None if dims_of(value.type) else Affine(_symbol(value), ())


def _form(value: SSAValue, inputs: list[Affine]) -> Affine | None:
    op = value.owner
    if isinstance(value, BlockArgument):
        loop = value.block.parent_op()
        if isinstance(loop, scf.ForOp) and inputs:
            return inputs[0].plus(inputs[1].times(_symbol(loop)))
        return None
    if (number := arith.constant_int(value)) is not None:
        return _uniform({ONE: number} if number else {}, value)
    if isinstance(op, tt.MakeRangeOp):
        return Affine({ONE: op.start} if op.start else {}, ({ONE: 1} if op.end > op.start + 1 else {},))
    if not inputs or bit_width(value.type) < 32:
        return None
    if isinstance(op, _KEEPING):
        return inputs[0]
    if isinstance(op, _LINEAR):
        return _linear(op, *inputs)
    start, strides = inputs[0]
    if isinstance(op, tt.ExpandDimsOp):
        return Affine(start, (*strides[: op.axis], {}, *strides[op.axis :]))
    if isinstance(op, tt.TransOp):
        return Affine(start, tuple(strides[dim] for dim in op.order))
    return _uniform(start, value) if isinstance(op, tt.SplatOp) else None


def _linear(op: Operation, a: Affine, b: Affine) -> Affine | None:
    if isinstance(op, arith.MulIOp):
        return a.times(b.start) if b.is_uniform else b.times(a.start) if a.is_uniform else None
    if isinstance(op, arith.ShLIOp):
        bits = arith.constant_int(op.rhs)
        return a.times({ONE: 1 << bits}) if bits is not None and 0 <= bits < 31 else None
    return a.plus(b, -1 if isinstance(op, arith.SubIOp) else 1)

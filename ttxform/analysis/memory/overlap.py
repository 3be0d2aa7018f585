"""Which elements of two accesses to global memory can have one address.

Any two pointer arguments may be one buffer, as in a call that works in place.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.flow import backward_slice
from ttxform.analysis.graphs import reachable
from ttxform.analysis.induction import is_invariant
from ttxform.analysis.memory.affine import (
    Affine,
    AffineForms,
    Monomial,
    Polynomial,
    Symbol,
    constant_of,
    plus,
)
from ttxform.analysis.memory.bases import bases
from ttxform.analysis.origins import is_kernel_argument
from ttxform.dialects import scf, tt, ttg
from ttxform.ir.effects import Effect, effects_of, operands_read, operands_written
from ttxform.ir.types import bit_width, dims_of, element_type
from ttxform.ir.values import is_unused
from ttxform.ir.walk import is_defined_inside

_OPAQUE = (tt.CallOp, tt.ForeignCodeOp, tt.CombiningOp, tt.MapElementwiseOp)
"""Their effects, if they have any, are on memory that they do not name."""


class Overlap(IntEnum):
    NONE = 0
    SAME_PLACES = 1
    """The two tensors hold the same addresses."""
    SAME_TILING = 2
    """They have one shape and alike strides, and move by whole tiles or rows. So they meet place for place
    or not at all, unless the caller passes rows that overlap, or two views of a buffer that are shifted."""
    ANY = 3


class Separation(IntEnum):
    """Why two accesses have no address in common. Each is weaker than the one before."""

    PROVED = 0
    BY_PITCH = 1
    """They lie whole rows or tiles apart, so they meet only if the caller's strides make rows overlap."""
    BY_BASE = 2
    """They go through different arguments, so they meet only if the caller passes one buffer for both."""
    NONE = 3


def accesses_global(op: Operation) -> bool:
    """Whether `op` reads or writes global memory. A loop or a branch does not: the ops in it do."""
    if isinstance(op, scf.LoopOp | scf.IfOp) or not effects_of(op) & Effect.GLOBAL:
        return False
    handles = (*operands_read(op), *operands_written(op))
    return isinstance(op, _OPAQUE) or any(not isinstance(x.type, ttg.MemDescType) for x in handles)


def is_write(access: Operation) -> bool:
    """Whether `op` writes. A volatile load counts too, since it may be waiting for another program."""
    return bool(effects_of(access) & (Effect.WRITE_GLOBAL | Effect.OTHER))


def conflict(first: Operation, second: Operation) -> bool:
    """Whether the order of two accesses would matter if they had one address."""
    if isinstance(first, tt.AtomicRMWOp) and isinstance(second, tt.AtomicRMWOp):
        commute = first.atomic_rmw_op == second.atomic_rmw_op != "exch"
        return not (commute and is_unused(first) and is_unused(second))
    return is_write(first) or is_write(second)


class Overlaps:
    """Compares accesses. It keeps what it learns, so their addresses must not change meanwhile."""

    def __init__(self) -> None:
        self._forms = AffineForms()
        self._bases: dict[SSAValue, frozenset[SSAValue]] = {}
        self._roots_of: dict[SSAValue, dict[SSAValue, None]] = {}

    def bases(self, access: Operation) -> frozenset[SSAValue]:
        if not isinstance(access, tt.PointerAccessOp):
            return frozenset()
        if access.ptr not in self._bases:
            self._bases[access.ptr] = frozenset(bases(access.ptr))
        return self._bases[access.ptr]

    def share_a_base(self, first: Operation, second: Operation) -> bool:
        """Whether the kernel itself shows that both go to one buffer."""
        return not self.bases(first).isdisjoint(self.bases(second))

    def between(self, first: Operation, second: Operation, loop: Operation | None = None) -> Overlap:
        """How two accesses overlap. With `loop`, the second runs in a later iteration than the first."""
        if not isinstance(first, tt.PointerAccessOp) or not isinstance(second, tt.PointerAccessOp):
            return Overlap.ANY
        a, b = self._forms[first.ptr], self._forms[second.ptr]
        if not a or not b or _element_bits(first) != _element_bits(second):
            return Overlap.ANY
        dims, one_base = dims_of(first.ptr.type), self.share_a_base(first, second)
        shift = plus(b.start, a.start, -1)
        steps = {term: n for form in (a, b) for term, n in form.start.items() if _changes(term, loop)}
        if not steps and _lie_apart(a, dims, b, dims_of(second.ptr.type), shift):
            return Overlap.NONE
        if dims != dims_of(second.ptr.type) or not all(
            stride or n == 1 for stride, n in zip(a.strides, dims)
        ):
            return Overlap.ANY
        if any(_changes(term, loop) for stride in (*a.strides, *b.strides) for term in stride):
            return Overlap.ANY
        if a.strides == b.strides and not shift and not steps:
            return Overlap.SAME_PLACES
        alike = a.strides == b.strides or (not one_base and all(map(_are_alike, a.strides, b.strides)))
        moves = [(term, n) for term, n in (*shift.items(), *steps.items()) if one_base or not _is_base(term)]
        whole = all(self._is_whole_step(term, n, [a, b], dims) for term, n in moves)
        return Overlap.SAME_TILING if alike and whole else Overlap.ANY

    def separation(
        self, first: Operation, second: Operation, loop: Operation, distance: int, in_place: bool = False
    ) -> Separation:
        """What keeps two accesses apart, if the second runs `distance` iterations of `loop` later.

        With `in_place`, their arguments are taken to be one tensor.
        """
        ours, theirs = self._roots(first), self._roots(second)
        if ours and theirs and ours.isdisjoint(theirs) and not in_place:
            return Separation.BY_BASE
        if isinstance(first, tt.DescriptorAccessOp) and isinstance(second, tt.DescriptorAccessOp):
            return self._blocks_apart(first, second, loop, distance)
        if not isinstance(first, tt.PointerAccessOp) or not isinstance(second, tt.PointerAccessOp):
            return Separation.NONE
        a, b = self._forms[first.ptr], self._forms[second.ptr]
        if not a or not b or _element_bits(first) != _element_bits(second):
            return Separation.NONE
        shift, dims = _shift(a.start, b.start, loop, distance), dims_of(first.ptr.type)
        if shift and in_place:
            shift = {term: count for term, count in shift.items() if not _is_base(term)}
        if not shift or any(_changes(term, loop) for stride in (*a.strides, *b.strides) for term in stride):
            return Separation.NONE
        if _lie_apart(a, dims, b, dims_of(second.ptr.type), shift):
            return Separation.PROVED
        if len(shift) > 1 or a.strides != b.strides or dims != dims_of(second.ptr.type):
            return Separation.NONE
        ((term, count),) = shift.items()
        whole = self._is_whole_step(term | {(loop, 1)}, count, [a, b], dims)  # pyright: ignore[reportArgumentType]
        steady = all(x in self._forms.launch_constants or _is_positive(x, loop) for x, _ in term)
        return Separation.BY_PITCH if whole and steady else Separation.NONE

    def _roots(self, access: Operation) -> set[SSAValue]:
        """The bases of what it reads or writes, also those of addresses that were integers on the way."""
        handles = (*operands_read(access), *operands_written(access))
        named = [x for x in handles if not isinstance(x.type, ttg.MemDescType)]
        for handle in named:
            if handle not in self._roots_of:
                self._roots_of[handle] = reachable(bases(handle), _converted_from)
        return {root for handle in named for root in self._roots_of[handle]}

    def _blocks_apart(self, first: Any, second: Any, loop: Operation, distance: int) -> Separation:
        if first.desc is not second.desc or is_defined_inside(first.desc, loop):
            return Separation.NONE
        indices = (getattr(op, "indices", ()) for op in (first, second))
        for ours, theirs, extent in zip(*indices, first.desc.type.dims):
            a, b = self._forms[ours], self._forms[theirs]
            shift = _shift(a.start, b.start, loop, distance) if a and b else None
            if shift and len(shift) == 1:
                ((term, count),) = shift.items()
                if abs(count) >= extent and all(_is_positive(x, loop) for x, _ in term):
                    return Separation.PROVED
        return Separation.NONE

    def _is_whole_step(self, term: Monomial, count: int, forms: list[Affine], dims: tuple[int, ...]) -> bool:
        """Whether a term of the distance between two tiles leaves them no common address."""
        if _is_base(term):
            return False
        unit = frozenset(factor for factor in term if factor[0] in self._forms.launch_constants)
        axes = [
            (stride[unit], n) for form in forms for stride, n in zip(form.strides, dims) if unit in stride
        ]
        if any(count % stride == 0 and abs(count) < abs(stride) * n for stride, n in axes):
            # Some rows of the tile, however many of its widths that makes.
            return False
        # A pitch that no dimension has, times a program id or a counter, goes from row to row.
        return any(count % (stride * n) == 0 for stride, n in axes) if axes else unit != term


def _converted_from(base: SSAValue) -> list[SSAValue]:
    if not isinstance(base.owner, tt.IntToPtrOp):
        return []
    parts = backward_slice([base], lambda op: not isinstance(op, tt.PtrToIntOp | tt.PointerAccessOp))
    pointers = [x.owner.operands[0] for x in parts if isinstance(x.owner, tt.PtrToIntOp)]
    given = [x for x in parts if is_kernel_argument(x) and bit_width(x.type) == 64]
    return [found for pointer in pointers for found in bases(pointer)] or given or [base.owner.operands[0]]


def _is_positive(symbol: Symbol, loop: Operation) -> bool:
    is_step = isinstance(loop, scf.ForOp) and symbol is loop.step
    return is_step or isinstance(getattr(symbol, "op", None), tt.GetNumProgramsOp)


def _shift(first: Polynomial, second: Polynomial, loop: Operation, distance: int) -> Polynomial | None:
    """How far `second`, that many iterations later, lies after `first`. None unless that is invariant."""
    shift, trip = plus(second, first, -1), (loop, 1)
    for term, count in second.items() if distance else ():
        if _changes(term, loop):
            if trip not in term:
                return None
            shift = plus(shift, {term - {trip}: count}, distance)
    return None if any(_changes(term, loop) for term in shift) else shift


def _element_bits(access: tt.PointerAccessOp) -> int:
    return bit_width(element_type(tt.pointee_type(access.ptr.type)))


def _is_base(term: Monomial) -> bool:
    return any(isinstance(symbol, SSAValue) and tt.is_pointer(symbol.type) for symbol, _ in term)


def _are_alike(a: Polynomial, b: Polynomial) -> bool:
    """Whether two forms match. Each argument has its own strides, equal where both are one tensor."""
    return a == b or (constant_of(a) is None and constant_of(b) is None)


def _changes(term: Monomial, loop: Operation | None) -> bool:
    return loop is not None and any(_varies(symbol, loop) for symbol, _ in term)


def _varies(symbol: Symbol, loop: Operation) -> bool:
    if isinstance(symbol, Operation):
        return loop.is_ancestor(symbol)
    return not is_invariant(symbol, loop) if isinstance(loop, scf.ForOp) else is_defined_inside(symbol, loop)


def _reach(form: Affine, dims: tuple[int, ...]) -> Iterator[int | None]:
    for stride, extent in zip(form.strides, dims):
        yield None if (step := constant_of(stride)) is None else step * (extent - 1)


def _lie_apart(
    a: Affine, a_dims: tuple[int, ...], b: Affine, b_dims: tuple[int, ...], shift: Polynomial
) -> bool:
    """Whether constants show that all of `b`, which starts `shift` after `a`, is above or below it."""
    ahead, behind = list(_reach(b, b_dims)), list(_reach(a, a_dims))
    if (distance := constant_of(shift)) is None or None in ahead or None in behind:
        return False
    reaches = [n for n in ahead if n] + [-n for n in behind if n]
    return distance + sum(n for n in reaches if n < 0) > 0 or distance + sum(n for n in reaches if n > 0) < 0

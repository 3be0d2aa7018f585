"""Mistakes that a kernel's text shows: a store that programs share, a forgotten mask, a late widening."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.memory import bases
from ttxform.analysis.origins import is_kernel_argument
from ttxform.analysis.programs import Influence, deciders, influences
from ttxform.analysis.ranges import RangeAnalysis
from ttxform.cost.accesses import GLOBAL_ACCESSES
from ttxform.dialects import arith, cf, scf, tt, ttg
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.wording import op_word, value_name
from ttxform.ir.control_flow import sources
from ttxform.ir.locations import source_line
from ttxform.ir.types import bit_width, dims_of
from ttxform.ir.values import is_unused, users
from ttxform.ir.walk import ancestors, enclosing, find_all, is_defined_inside

_COPIES = (tt.ExpandDimsOp, tt.BroadcastOp, tt.SplatOp, arith.ExtSIOp, arith.ExtUIOp, ttg.ConvertLayoutOp)
_SUMS = (arith.AddIOp, arith.SubIOp, tt.AddPtrOp)


def _original(value: SSAValue) -> SSAValue:
    while isinstance(value.owner, _COPIES):
        value = value.owner.operands[0]
    return value


def _terms(roots: Iterable[SSAValue], through: tuple[type[Operation], ...]) -> dict[SSAValue, None]:
    """What the roots are made of by these ops alone."""

    def inputs(value: SSAValue) -> Sequence[SSAValue]:
        return value.owner.operands if isinstance(value.owner, through) else sources(value)

    return reachable(roots, inputs)


def _guards(op: Any) -> list[SSAValue]:
    """All that may keep an access from happening."""
    function = enclosing(op, tt.FuncOp)
    ends = [block.last_op for block in function.body.blocks] if function else []
    jumps = [end.operands[0] for end in ends if isinstance(end, cf.CondBranchOp)]
    return [
        *filter(None, [getattr(op, "mask", None)]),
        *jumps,
        *(x for outer in ancestors(op) for x in deciders(outer)),
    ]


def _buffer_name(op: Operation) -> str:
    return value_name(bases(op.operands[0])[0], "its buffer")


def takes_locks(kernel: Operation) -> bool:
    return any(not is_unused(op) for op in find_all(kernel, (tt.AtomicOp, tt.AtomicPollOp)))


def shared_stores(kernel: tt.FuncOp, influence: Influence, grid: Sequence[int] | None) -> Iterator[Finding]:
    """Stores at addresses that lack a program id on which the stored value depends."""
    used = {
        axis for axis, count in zip("xyz", grid or (0, 0, 0)) if count != 1 and influence.program_ids(axis)
    }
    for store in find_all(kernel, tt.StoreOp) if used and not takes_locks(kernel) else ():
        own = influence.axes([store.ptr])
        if not (missing := used - own):
            continue
        loads = [use for use in store.ptr.uses if isinstance(use.operation, tt.LoadOp)]
        updates = bool(loads) and store.value in influence.of(use.operation.results[0] for use in loads)
        missing &= used if updates else influence.axes([store.value])
        if missing and (missing := missing - influence.axes(_selecting(_guards(store)))):
            yield _shared_store(store, updates, sorted(missing), is_sure=not own or (updates and bool(grid)))


def _selecting(guards: list[SSAValue]) -> Iterator[SSAValue]:
    """The guards that may pick one program. A bound by a size that the launch passes lets many through."""
    for guard in guards:
        for part in _terms([guard], (*_COPIES, arith.AndIOp)):
            test = part.owner
            bounds = isinstance(test, arith.CmpIOp) and test.predicate in ("slt", "sge")
            if not isinstance(test, (*_COPIES, arith.AndIOp)) and not (
                bounds and is_kernel_argument(_original(test.rhs))  # pyright: ignore[reportAttributeAccessIssue]
            ):
                yield part


def _shared_store(store: tt.StoreOp, updates: bool, axes: list[str], is_sure: bool) -> Finding:
    ids = " or ".join(f"`tl.program_id({'xyz'.index(axis)})`" for axis in axes)
    doing = "load, change and store" if updates else "store different values at"
    title = f"a race between programs: they {doing} the same addresses of {_buffer_name(store)}"
    title += "" if is_sure else ", unless the grid is 1 wide there"
    first = "use an atomic such as `tl.atomic_add`" if updates else "let only one program store"
    cure = f"{first}; or give each program its own part of the buffer, and combine the parts afterwards"
    cause = Cause("shared-address", f"the address does not depend on {ids}, and no lock is taken", None, cure)
    return Finding(Kind.RACE, Severity.UNSAFE if is_sure else Severity.NOTE, store, title, [cause])


def forgotten_masks(kernel: tt.FuncOp, influence: Influence) -> Iterator[Finding]:
    """Accesses that do not bound an index by the size with which the kernel's other accesses do."""
    accesses: list[Any] = [op for op in find_all(kernel, GLOBAL_ACCESSES) if dims_of(op.operands[0].type)]
    bounded: dict[tuple[SSAValue, SSAValue], set[Operation]] = {}
    for op in accesses:
        for pair in _bounds(op.mask) if getattr(op, "mask", None) else ():
            bounded.setdefault(pair, set()).add(op)
    for (index, bound), tested in bounded.items():
        addresses = influence.of([index], lambda op: isinstance(op, (*_COPIES, *_SUMS, arith.MulIOp)))
        indexed = [op for op in accesses if op.operands[0] in addresses]
        if masked := [op for op in indexed if op in tested]:
            bare = [op for op in indexed if op not in tested and not _may_be_bounded(op, index, bound)]
            yield from (_forgotten_mask(op, index, bound, masked, len(bare) <= len(masked)) for op in bare)


def _bounds(mask: SSAValue) -> Iterator[tuple[SSAValue, SSAValue]]:
    """Each `index < size` that the mask requires, where the size is an argument or a constant."""
    for test in (part.owner for part in _terms([mask], (*_COPIES, arith.AndIOp))):
        if isinstance(test, arith.CmpIOp) and test.predicate in ("slt", "ult"):
            index, bound = _original(test.lhs), _original(test.rhs)
            number, extent = arith.constant_int(bound), prod(dims_of(index.type))
            # A constant of whole blocks stops no block halfway.
            if extent > 1 and (is_kernel_argument(bound) or (number is not None and number % extent)):
                yield index, bound


def _may_be_bounded(op: Operation, index: SSAValue, bound: SSAValue) -> bool:
    """Whether its mask says anything about the index, or a branch or loop around it about the size."""
    ranges = [x for x in _terms([index], (*_COPIES, *_SUMS)) if isinstance(x.owner, tt.MakeRangeOp)]
    guards = influences(_guards(op), lambda part: not isinstance(part, tt.LoadOp))
    if not ranges or any(part in guards for part in ranges):
        return True
    around = [outer for outer in ancestors(op) if not _steps_over(outer, index, bound)]
    return is_kernel_argument(bound) and bound in influences(x for outer in around for x in deciders(outer))


def _steps_over(op: Operation, index: SSAValue, bound: SSAValue) -> bool:
    """Whether `op` is a loop up to the size itself, whose last block may then be partial."""
    return isinstance(op, scf.ForOp) and op.upperBound is bound and is_defined_inside(index, op)


def _forgotten_mask(
    op: Operation, index: SSAValue, bound: SSAValue, masked: list[Operation], is_sure: bool
) -> Finding:
    name, size = value_name(index, "the index"), value_name(bound, "the size")
    test, count = f"{name.strip('`')} < {size.strip('`')}", len(masked)
    title = f"the {op_word(op)} has no mask for {name}, and may go past the end of {_buffer_name(op)}"
    text = f"{count} other access{'es' * (count > 1)} with this index stop{'s' * (count == 1)} at `{test}`"
    cure = f"add `{test}` to its mask, unless the buffer is padded to whole blocks"
    cause = Cause("forgotten-mask", text, masked[0].location, cure)
    return Finding(Kind.MASK, Severity.UNSAFE if is_sure else Severity.NOTE, op, title, [cause])


def late_widenings(kernel: tt.FuncOp) -> Iterator[Finding]:
    """Offsets that are cast to 64 bits only after a product that may already have wrapped."""
    addresses = [op.operands[0] for op in find_all(kernel, (*GLOBAL_ACCESSES, tt.MakeTensorDescOp))]
    offsets = {part.owner: None for part in _terms(addresses, (*_COPIES, *_SUMS))}
    casts = [op for op in offsets if isinstance(op, arith.ExtSIOp) and bit_width(op.operands[0].type) == 32]
    products = {
        part.owner: cast
        for cast in filter(_widens_an_offset, casts)
        for part in _terms(cast.operands, (*_COPIES, *_SUMS))
        if isinstance(part.owner, arith.MulIOp) and _spans_the_data(part.owner, kernel)
    }
    if products:
        ranges = RangeAnalysis(kernel)
        for product, cast in products.items():
            if prod(max(map(abs, ranges.at(factor, product))) for factor in product.operands) >= 2**31:
                yield _late_widening(product, cast)


def _widens_an_offset(cast: Operation) -> bool:
    """Not so a cast that only brings two operands to one type, and has their place; nor one of a row."""
    line = source_line(cast.location)
    reached = reachable([cast], lambda op: users(op.results[0]) if isinstance(op, _COPIES) else ())
    readers = [op for op in reached if not isinstance(op, _COPIES)]
    return not any(
        isinstance(op, arith.MulIOp) or (line and source_line(op.location) == line) for op in readers
    )


def _spans_the_data(product: Operation, kernel: tt.FuncOp) -> bool:
    """Whether an index is multiplied by a stride, or by the block of a flat kernel."""
    parts = influences(product.operands)
    if not any(isinstance(x.owner, (tt.GetProgramIdOp, tt.LoadOp)) or scf.loop_counted_by(x) for x in parts):
        return False
    factor = max(arith.constant_int(operand) or 0 for operand in product.operands)
    block = max((op.end for op in find_all(kernel, tt.MakeRangeOp)), default=1)
    return not 0 < factor <= block or len({op.axis for op in find_all(kernel, tt.GetProgramIdOp)}) == 1


def _late_widening(product: arith.MulIOp, cast: Operation) -> Finding:
    names = [value_name(_original(factor), "an index") for factor in product.operands]
    title = "an offset is multiplied in 32 bits and only then widened, so it wraps past 2^31 elements"
    text = f"the product of {names[0]} and {names[1]} can overflow before the cast to 64 bits"
    cure = "cast a factor and not the product, as in `index.to(tl.int64) * stride`"
    return Finding(
        Kind.OVERFLOW, Severity.UNSAFE, product, title, [Cause("late-widening", text, cast.location, cure)]
    )


def hazard_findings(module: Operation, grid: Sequence[int] | None) -> list[Finding]:
    """Ask after inlining and CSE, before any pass copies or narrows an index."""
    findings: list[Finding] = []
    for kernel in (function for function in tt.defined_functions(module) if function.is_public):
        influence = Influence(kernel)
        findings += (*shared_stores(kernel, influence, grid), *forgotten_masks(kernel, influence))
        findings += late_widenings(kernel)
    return findings

"""Versions a kernel on the strides and sizes that launches usually have.

Triton knows of an integer argument only whether it is a multiple of 16, and of some not even that.
This pass asks the axis analysis which guesses would widen accesses, keeps those that are needed, and
tests them at the top of the kernel. On the fast path a stride of 1 becomes a constant, and a multiple
of 8 becomes `(x >> 3) << 3`, which every later analysis can see through.

A dot's operands are loaded and pipelined apart, so each is worth widening even if the other cannot be.
Guesses that share no access then get further paths of their own.
"""

from dataclasses import dataclass
from typing import cast

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.axis import Axis, AxisAnalysis, AxisInfo, Mode
from ttxform.analysis.axis.info import constant_info
from ttxform.analysis.flow import backward_slice
from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import pure_inputs
from ttxform.analysis.versions import is_rare
from ttxform.cost.accesses import GlobalAccess
from ttxform.cost.transactions import LINE_BYTES
from ttxform.dialects import arith, scf, tt
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.traits import Dot, Spreads, producer_with
from ttxform.ir.types import bit_width, is_int
from ttxform.ir.values import producer, users
from ttxform.ir.walk import enclosing, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms import policy
from ttxform.transforms.choices import Candidate, choose
from ttxform.transforms.ttx.bounds import UnboundedError
from ttxform.transforms.ttx.dividends import signs_needed
from ttxform.transforms.ttx.early_returns import nest_early_returns
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.tiles import moving_edges
from ttxform.transforms.ttx.versions import add_fast_path, all_of, usual_block, why_not_copied

Guesses = dict[SSAValue, int]
"""A scalar is a multiple of this number; where the number is 1, it is 1."""

_MAX_CANDIDATES = 32


def _slice(accesses: list[tt.PointerAccessOp], masks: bool = True) -> list[SSAValue]:
    """What the addresses and masks are made from, loop steps included."""
    roots = [x for op in accesses for x in (op.ptr, op.access_mask if masks else None) if x is not None]
    found = backward_slice(roots, lambda op: not isinstance(op, tt.PointerAccessOp))
    steps = [
        x for loop in filter(None, map(scf.loop_counted_by, found)) for x in (loop.lowerBound, loop.step)
    ]
    return list(backward_slice([*found, *steps], lambda op: not isinstance(op, tt.PointerAccessOp)))


def _launch_constants(function: tt.FuncOp) -> dict[SSAValue, None]:
    """The integer arguments and their products."""
    found: dict[SSAValue, None] = {
        x: None for x in function.args if is_int(x.type) and bit_width(x.type) >= 32
    }
    for op in nested_ops(function):
        if isinstance(op, arith.MulIOp) and op.lhs in found and op.rhs in found:
            found[op.result] = None
    return found


def _scalar_behind(value: SSAValue) -> SSAValue:
    while op := producer_with(value, Spreads) or producer(value, arith.ExtSIOp):
        value = op.operands[0]
    return value


def _unit_stride(axes: AxisAnalysis, access: tt.PointerAccessOp, arguments: Guesses) -> SSAValue | None:
    """The argument that multiplies the innermost range of an access that is contiguous nowhere."""
    if max(axes[access.ptr].contiguity) > 1:
        return None
    inner = max((dim for dim, n in enumerate(access.ptr.type.dims) if n > 1), default=0)  # pyright: ignore
    rank = len(axes[access.ptr].axes)
    for value in _slice([access], masks=False):
        if isinstance(op := value.owner, arith.MulIOp):
            for index, stride in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
                runs = axes[index].contiguity
                if runs[inner if len(runs) == rank else -1] > 1 and _scalar_behind(stride) in arguments:
                    return _scalar_behind(stride)
    return None


def _price(axes: AxisAnalysis, access: GlobalAccess) -> int:
    """Its instructions, and more if only its mask keeps it narrow: laid out wide, it touches more lines."""
    return access.instructions(axes) * max(1, access.width(axes, masked=False) // access.width(axes) // 4)


def _coalesced_words(axes: AxisAnalysis, access: GlobalAccess) -> int:
    """The elements of each thread, if they are words or wider and each warp takes them side by side."""
    in_lines = access.run_bytes(axes) >= LINE_BYTES and access.width(axes, masked=False) == 1
    return access.held * (in_lines and access.element_bytes >= 4)


def _describe(value: SSAValue, multiple: int) -> str:
    name = f"argument {value.index}" if isinstance(value, BlockArgument) else "a product of arguments"
    return f"{name} is 1" if multiple == 1 else f"{name} is a multiple of {multiple}"


def _as_facts(guesses: Guesses) -> dict[SSAValue, AxisInfo]:
    return {x: constant_info(1, (1,)) if n == 1 else AxisInfo((Axis(1, n, 1),)) for x, n in guesses.items()}


def _describe_all(guesses: Guesses) -> str:
    return ", ".join(_describe(*guess) for guess in guesses.items())


def _independent_groups(
    axes: AxisAnalysis, narrow: list[GlobalAccess], guesses: Guesses
) -> list[tuple[Guesses, list[GlobalAccess]]]:
    """Splits the guesses so that no access needs two groups. Each comes with the accesses that it widens."""
    with_all = axes.assuming(_as_facts(guesses))
    groups: list[tuple[Guesses, list[GlobalAccess]]] = []
    for value, multiple in guesses.items():
        without = axes.assuming(_as_facts({x: n for x, n in guesses.items() if x is not value}))
        own, widened = {value: multiple}, [x for x in narrow if _price(without, x) > _price(with_all, x)]
        for other in [group for group in groups if any(x in widened for x in group[1])]:
            groups.remove(other)
            own, widened = other[0] | own, other[1] + [x for x in widened if x not in other[1]]
        groups.append((own, widened))
    return groups


def _partial_paths(
    function: tt.FuncOp, axes: AxisAnalysis, narrow: list[GlobalAccess], guesses: Guesses
) -> list[tuple[Candidate, Guesses]]:
    """Paths for launches in which only one group of the guesses holds, the most rewarding first."""
    ops = nested_ops(function)
    dot_loops = {enclosing(op, scf.ForOp) for op in ops if op.has_trait(Dot)} - {None}
    if len(guesses) < 2 or not dot_loops or len(groups := _independent_groups(axes, narrow, guesses)) < 2:
        return []

    def instructions_beside_dots(widened: list[GlobalAccess]) -> int:
        loads = [x for x in widened if isinstance(x.op, tt.LoadOp)]
        return sum(x.instructions(axes) for x in loads if enclosing(x.op, scf.ForOp) in dot_loops)

    paths: list[tuple[Candidate, Guesses]] = []
    for group, widened in sorted(groups, key=lambda group: -instructions_beside_dots(group[1])):
        if candidate := choose(
            "version-some-arguments",
            function,
            guard=_describe_all(group),
            loads_beside_dots=instructions_beside_dots(widened),
            copied_ops=len(ops) * (len(paths) + 2),
        ):
            paths.append((candidate, group))
    return paths


def _guard(function: tt.FuncOp, start: Operation, guesses: Guesses) -> tuple[SSAValue, ValueMap]:
    """Tests the guesses before `start`. Also returns the scalars in the form that shows what was guessed."""
    tests = signs_needed(function, start, _as_facts(guesses))
    rewriter, early, better = Rewriter(start), ValueMap(), ValueMap()
    for value, multiple in guesses.items():
        for part in inputs_first([value], lambda x: pure_inputs(x) or ()):
            if isinstance(part.owner, Operation) and part not in early:
                rewriter.insert(clone(part.owner, early))
        scalar = early.get(value, value)
        if multiple == 1:
            better[value] = rewriter.constant(value.type, 1)
        else:
            bits = rewriter.constant(value.type, multiple.bit_length() - 1)
            better[value] = rewriter.add(arith.ShLIOp(rewriter.add(arith.ShRSIOp(scalar, bits)), bits))
        tests.append(rewriter.add(arith.CmpIOp(scalar, better[value], predicate="eq")))
    return all_of(rewriter, tests), better


@dataclass(frozen=True)
class VersionArguments(KernelPass):
    """Adds a path for strides of 1 and for multiples of 2, 4 or 8, where these widen accesses."""

    name = "ttx-version-arguments"

    def rewrite(self, function: tt.FuncOp) -> bool:
        ops = [op for op in nested_ops(function) if not is_rare(op)]
        if not (accesses := self.accesses(ops)):
            return False
        if illegal := why_not_copied(ops):
            return bool(choose("version-arguments", function, illegal=illegal))
        if not (chosen := self._choose(function, accesses)):
            return False
        if not nest_early_returns(function):
            for candidate, _ in chosen:
                candidate.refuse("its branches do not nest")
            return False
        start = cast(Operation, usual_block(function).first_op)
        paths: list[tuple[SSAValue, ValueMap]] = []
        for candidate, guesses in chosen:
            try:
                paths.append(_guard(function, start, guesses))
            except UnboundedError:
                candidate.refuse("no guard can test the sign of a dividend")
        for guard, better in paths:
            # `start` moves to the else arm, so each path is tried where those before it fail.
            copies = dict(better)
            add_fast_path(start, guard, copies, rare=False)
            for value, replacement in better.items():
                Rewriter(start).replace_all_uses_with(copies[value], replacement)
        return True

    def _choose(self, function: tt.FuncOp, accesses: list[GlobalAccess]) -> list[tuple[Candidate, Guesses]]:
        """The paths that are taken: the fewest guesses that widen all that can be, and then parts of them."""
        axes = AxisAnalysis(function, Mode.SHARP)
        # Where only the last tile's mask is in the way, a path for full tiles serves every size.
        narrow = [
            x
            for x in accesses
            if x.width(axes) < x.best_width
            and not (x.width(axes, masked=False) == x.best_width and moving_edges(x.op))
        ]
        if not narrow:
            return []

        def cost(guesses: Guesses) -> int:
            guessed = axes.assuming(_as_facts(guesses))
            return sum(_price(guessed, x) for x in narrow)

        multiple = min(policy.LARGEST_MULTIPLE, max(x.best_width for x in narrow))
        constants, relevant = _launch_constants(function), set(_slice([x.op for x in narrow]))
        guesses = {x: multiple for x in constants if x in relevant and axes[x].common_divisor < multiple}
        unaligned: Guesses = {
            x: 1 for x in guesses if isinstance(x, BlockArgument) and axes[x].common_divisor == 1
        }
        guesses |= {x: 1 for access in narrow if (x := _unit_stride(axes, access.op, unaligned)) is not None}
        if not 0 < len(guesses) <= _MAX_CANDIDATES:
            return []
        least = cost(guesses)
        saved = (sum(_price(axes, x) for x in narrow) - least) / sum(x.instructions(axes) for x in accesses)
        words = min(_coalesced_words(axes, x) for x in narrow)
        if saved <= 0 or not (
            candidate := choose("version-arguments", function, saved_accesses=saved, coalesced_words=words)
        ):
            return []
        # Arguments come before their products, which are the weaker thing to ask for.
        for value in list(guesses):
            fewer = {x: n for x, n in guesses.items() if x is not value}
            if not any(not is_rare(user) for user in users(value)) or cost(fewer) == least:
                guesses = fewer
        candidate.guard = _describe_all(guesses)
        return [(candidate, guesses), *_partial_paths(function, axes, narrow, guesses)]

"""The axis analysis of a module or function."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from functools import cache, cached_property
from math import gcd
from typing import cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis.hints import HINTS, has_hints, states_all, with_hints
from ttxform.analysis.axis.info import (
    Axis,
    AxisInfo,
    best,
    extents,
    implies,
    join,
    plain_info,
    pointee_bits,
    step_of,
    unknown_info,
)
from ttxform.analysis.axis.releases import rules_of
from ttxform.analysis.axis.rules import RULES
from ttxform.analysis.axis.sharper import sharp_join, sharper_rule
from ttxform.analysis.flow import ForwardAnalysis
from ttxform.analysis.induction import is_uniform
from ttxform.analysis.origins import callers_first
from ttxform.analysis.ranges import RangeAnalysis, Sign, Signs
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.encodings.tensors import layout_of
from ttxform.dialects.history import release_of
from ttxform.ir.constants import int_attr
from ttxform.ir.memo import OpMemo
from ttxform.ir.types import TensorType, bit_width, i64, is_float
from ttxform.ir.walk import find_all
from ttxform.releases import NEWEST, Release

_SIGNED_DIVISIONS = {"arith.divsi", "arith.remsi"}
_UNSIGNED_READERS = {"arith.extui", "arith.maxui", "arith.minui"}
_RESIZES = {"arith.trunci", "arith.extsi"}
_DOUBTFUL = _SIGNED_DIVISIONS | _UNSIGNED_READERS | _RESIZES | {"tt.reshape", "tt.load"}


class Mode(Enum):
    TRITON = "triton"
    """Exactly what the passes and the lowering of the module's release will believe, mistakes included."""
    SOUND = "sound"
    """That release's rules without their mistakes: what it believes after `ttx-correct-hints`."""
    SHARP = "sharp"
    """The newest rules and those of `sharper.py`, which assume nothing about an argument's sign."""


_Derived = tuple[list[AxisInfo], bool]
"""The facts of an op's results, and whether its release claims more."""


@cache
def _derived_under(mode: Mode, release: Release) -> OpMemo[_Derived]:
    """Each pass derives much the same facts again."""
    return OpMemo()


class _RangeAnalyses:
    """Few kernels have an op whose rule asks for them, so each runs on first use."""

    def __init__(self, root: Operation) -> None:
        self.root = root

    @cached_property
    def ranges(self) -> RangeAnalysis:
        return RangeAnalysis(self.root, trust_indices=True)

    @cached_property
    def signs(self) -> Signs:
        return Signs(self.ranges)


def may_be_overclaimed(op: Operation, release: Release) -> bool:
    """A quick test for the ops that can end up in `AxisAnalysis.corrected`."""
    if op.attributes and has_hints(op.attributes):
        return True
    if not op.results or not isinstance(op.results[0].type, TensorType):
        return False
    if op.name not in _DOUBTFUL or op.name in rules_of(release).overclaiming:
        return op.name in rules_of(release).overclaiming
    if isinstance(op, tt.LoadOp):
        return op.isVolatile
    if isinstance(op, tt.ReshapeOp):
        return op.allow_reorder and not is_float(op.result.type.element_type)
    width = min(bit_width(op.operands[0].type), bit_width(op.results[0].type))
    return width < 32 if op.name in _RESIZES else width > 1


def _looks_around(op: Operation, operands: list[AxisInfo]) -> bool:
    """Whether the facts of a doubtful op depend on more than its signature and its operands' facts."""
    return len(operands) > 2 if isinstance(op, tt.LoadOp) else max(operands[0].contiguity) > 1


class AxisAnalysis(ForwardAnalysis[AxisInfo]):
    """`axes[value]` for every value under `root`, a module or a function.

    `given` adds facts about some values, to ask what would follow from them.
    """

    def __init__(
        self,
        root: Operation,
        mode: Mode = Mode.SOUND,
        given: Mapping[SSAValue, AxisInfo] = {},
        range_analyses: _RangeAnalyses | None = None,
    ) -> None:
        super().__init__()
        self.root, self.mode, self._given = root, mode, given
        self._range_analyses = range_analyses or _RangeAnalyses(root)
        release = NEWEST if mode is Mode.SHARP else release_of(root)
        self._rules, self._derived = rules_of(release), _derived_under(mode, release)
        self.corrected: dict[Operation, None] = {}
        """With `Mode.SOUND`, the ops about which the release claims too much."""
        self.dividends: dict[Operation, Sign] = {}
        """The signed divisions whose runs depend on the sign of their dividend, with that sign."""
        self._passed: dict[str, dict[int, AxisInfo]] = {}
        self._functions = [root] if isinstance(root, tt.FuncOp) else find_all(root, tt.FuncOp)
        ordered = callers_first(self._functions) if len(self._functions) > 1 else None
        self._recursive = ordered is None
        for function in ordered or self._functions:
            self._enter(function)
            self.run(function.body)
        if not self._functions:
            for region in root.regions:
                self.run(region)

    def assuming(self, given: Mapping[SSAValue, AxisInfo]) -> AxisAnalysis:
        """The same analysis with some facts added. The IR must not have changed."""
        return AxisAnalysis(self.root, self.mode, given, self._range_analyses)

    def _enter(self, function: tt.FuncOp) -> None:
        passed = self._passed.get(function.sym_name, {})
        for index, (argument, hints) in enumerate(zip(function.args, function.argument_attributes())):
            info = passed.get(index) or self.unknown(argument)
            if hints:
                hinted = self._rules.settled(with_hints(info, hints))
                info = self._join_calls(info, hinted) if index in passed else hinted
            if index in passed:
                passed[index] = info
            self.facts[argument] = best(info, self._given[argument]) if argument in self._given else info

    def _join_calls(self, first: AxisInfo, second: AxisInfo) -> AxisInfo:
        if self.mode is Mode.TRITON:
            return AxisInfo((Axis(*map(gcd, first.axes[0], second.axes[0])),))
        return AxisInfo(join(first, second).axes)

    def _note_call(self, call: tt.CallOp) -> None:
        passed = self._passed.setdefault(call.callee, {})
        for index, operand in enumerate(call.operands):
            if len((info := self[operand]).axes) == 1:
                passed[index] = self._join_calls(passed.get(index, info), info)

    def write_argument_hints(self) -> None:
        """Records on each callee what holds for its arguments at all calls, as Triton's analysis does."""
        for function in self._functions:
            if passed := self._passed.get(function.sym_name):
                attributes = function.argument_attributes()
                for index, info in passed.items():
                    attributes[index] |= {name: int_attr(n, i64) for name, n in zip(HINTS, info.axes[0])}
                function.set_argument_attributes(attributes)

    def unknown(self, value: SSAValue) -> AxisInfo:
        return unknown_info(len(extents(value.type)))

    def join(self, first: AxisInfo, second: AxisInfo, value: SSAValue) -> AxisInfo:
        if self.mode is Mode.SHARP:
            return sharp_join(first, second, step_of(value.type))
        return self._rules.settled(join(first, second))

    def truth(self, condition: SSAValue, user: Operation) -> bool | None:
        known = self[condition].value
        return None if known is None else known != 0

    def induction(self, loop: scf.ForOp) -> AxisInfo:
        common = gcd(self[loop.lowerBound].axes[0].divisibility, self[loop.step].axes[0].divisibility)
        return AxisInfo((Axis(1, common, 1),))

    def transfer(self, op: Operation) -> None:
        name = op.name
        if name == "tt.call" and not self._recursive:
            self._note_call(cast(tt.CallOp, op))
        if not op.results or not (name in RULES or op.attributes or self._given or self.mode is Mode.SHARP):
            return
        facts = self.facts
        operands = [facts.get(operand) or self.unknown(operand) for operand in op.operands]
        if op.regions or (name in _DOUBTFUL and _looks_around(op, operands)):
            found, corrected = self._derive(op, *operands)
        else:
            found, corrected = self._derived.call(self._derive, op, *operands)
        if corrected:
            self.corrected[op] = None
        for result, info in zip(op.results, found):
            self._merge(result, best(info, self._given[result]) if result in self._given else info)

    def _derive(self, op: Operation, *facts: AxisInfo) -> _Derived:
        name, sharp, operands = op.name, self.mode is Mode.SHARP, list(facts)
        info = claimed = self._rules.apply(op, operands)
        if self.mode is not Mode.TRITON:
            if name in self._rules.overclaiming:
                info = self._as_far_as_proven(op, operands, info)
            if name in _DOUBTFUL:
                info = self._correct(op, operands, info)
        if sharp and (more := self._sharpen(op, operands)) is not None:
            info = best(info, more)
        hinted = bool(op.attributes) and has_hints(op.attributes)
        results, corrected = [], False
        for result in op.results:
            found, believed = info, claimed
            if len(info.axes) != len(extents(result.type)):
                found = believed = self.unknown(result)
            if hinted:
                step = None if self.mode is Mode.TRITON else step_of(result.type)
                stated = self._rules.settled(with_hints(found, op.attributes, step))
                found = best(found, stated) if sharp else stated
                believed = self._rules.settled(with_hints(believed, op.attributes))
            corrected |= self.mode is Mode.SOUND and found != believed
            results.append(found)
        return results, corrected

    @property
    def ranges(self) -> RangeAnalysis:
        return self._range_analyses.ranges

    def _sign_of_dividend(self, op: Operation) -> Sign:
        """A division whose hints state all its facts has been decided on, and assumes nothing more."""
        sign = self._range_analyses.signs.at(op.operands[0], op)
        return Sign.UNKNOWN if sign is Sign.ASSUMED and states_all(op) else sign

    def _sharpen(self, op: Operation, operands: list[AxisInfo]) -> AxisInfo | None:
        if op.name in _SIGNED_DIVISIONS and (
            max(operands[0].contiguity) == 1 or self._sign_of_dividend(op) is not Sign.NATURAL
        ):
            return None
        return sharper_rule(op, operands)

    def _as_far_as_proven(self, op: Operation, operands: list[AxisInfo], claimed: AxisInfo) -> AxisInfo:
        """Holds the claim of an older release against the newest rules and the sharper ones."""
        if isinstance(op, tt.LoadOp) and op.other is not None and is_uniform(op.other):
            return claimed
        proven, step = rules_of(NEWEST).apply(op, operands), step_of(op.results[0].type)
        if implies(proven, claimed, step):
            return claimed
        if op.name not in _SIGNED_DIVISIONS and (more := sharper_rule(op, operands)) is not None:
            proven = best(proven, more)
        return claimed if implies(proven, claimed, step) else proven

    def without_sign(self, op: Operation) -> AxisInfo:
        """The facts of a signed division whose dividend may be negative.

        Division rounds toward zero, so below zero the runs start one element late.
        """
        dividend, divisor = (self[operand] for operand in op.operands)
        scattered = plain_info([axis.cut(1) for axis in dividend.axes], dividend.value)
        return self._rules.apply(op, [scattered, divisor])

    def _correct(self, op: Operation, operands: list[AxisInfo], claimed: AxisInfo) -> AxisInfo:
        """Takes back what every release claims without ground."""
        if claimed.value is not None:
            return claimed
        if isinstance(op, tt.LoadOp):
            return self.unknown(op.result) if op.isVolatile else claimed
        if isinstance(op, tt.ReshapeOp):
            source, dims = operands[0], extents(op.result.type)
            anywhere = AxisInfo((Axis(1, source.common_divisor, 1),) * len(dims))
            kept = not op.allow_reorder or source.constancy == extents(op.src.type)
            return claimed if kept or implies(anywhere, claimed, 1) else anywhere
        if max(operands[0].contiguity) == 1:
            return claimed
        if op.name in _SIGNED_DIVISIONS:
            if operands[1].value == 1 or implies(careful := self.without_sign(op), claimed, 1):
                return claimed
            sign = self.dividends[op] = self._sign_of_dividend(op)
            return careful if sign is Sign.UNKNOWN else claimed
        width = min(bit_width(op.operands[0].type), bit_width(op.results[0].type))
        if op.name in _RESIZES and width >= 32:
            # Runs are only ever used as far as they are aligned, and so never across 2^31.
            return claimed
        # A run that starts at a multiple of its length cannot cross a point where the type wraps.
        aligned = plain_info([axis.cut(gcd(axis.divisibility, 1 << width - 1)) for axis in claimed.axes])
        return claimed if aligned == claimed or self._cannot_wrap(op, width) else self._rules.settled(aligned)

    def _cannot_wrap(self, op: Operation, width: int) -> bool:
        if isinstance(op, arith.TruncIOp):
            return self.ranges.at(op.src, op).fits(width)
        return all(self.ranges.is_non_negative(operand, op) for operand in op.operands)

    def alignment(self, pointers: SSAValue, dim: int) -> int:
        """How many neighbours along `dim` are adjacent in memory and aligned to their total size."""
        axis = self[pointers].axes[dim]
        return min(axis.contiguity, max(1, axis.divisibility // step_of(pointers.type)))

    def mask_alignment(self, mask: SSAValue, dim: int | None = None) -> int:
        """How many neighbours share one mask bit, along `dim` or else the layout's fastest dimension."""
        if not isinstance(mask.type, TensorType):
            return 1
        return self[mask].axes[thread_run(mask.type)[0] if dim is None else dim].constancy

    def vector_width(self, pointers: SSAValue, mask: SSAValue | None = None, max_bits: int = 128) -> int:
        """The elements that one instruction moves. Before layouts are chosen: the most that it could."""
        if not isinstance(tensor := pointers.type, TensorType) or not tensor.dims:
            return 1
        if tensor.encoding is None:
            dim = self.memory_order(pointers)[0]
            held = tensor.dims[dim]
        else:
            dim, held = thread_run(tensor)
        width = min(self.alignment(pointers, dim), held, max(1, max_bits // pointee_bits(tensor)))
        return width if mask is None else min(width, self.mask_alignment(mask, dim))

    def memory_order(self, pointers: SSAValue) -> list[int]:
        """The dimensions, most contiguous first; the later one wins a tie."""
        contiguity = self[pointers].contiguity
        return sorted(range(len(contiguity)), key=lambda dim: (-contiguity[dim], -dim))


def thread_run(tensor: TensorType) -> tuple[int, int]:
    """The layout's fastest dimension, and how many consecutive elements a thread holds along it."""
    if tensor.encoding is None:
        return tensor.rank - 1, tensor.dims[-1]
    layout = layout_of(tensor)
    dim = layout.register_order[0]
    return dim, layout.contiguity_per_thread[dim]

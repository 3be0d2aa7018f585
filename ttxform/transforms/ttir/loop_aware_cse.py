from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from xdsl.ir import SSAValue

from ttxform.dialects import scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import is_effect_free
from ttxform.ir.walk import block_ops
from ttxform.rewrite.canonical import carried
from ttxform.rewrite.cse import eliminate_common_subexpressions
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.hoisting import loops_innermost_first
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import RuleSet
from ttxform.transforms.base import Pass

_LOOP_RULES = RuleSet(carried.RULES)


@dataclass(frozen=True)
class LoopAwareCSE(Pass):
    """CSE that also merges loop-carried values which start equal and stay equal."""

    name = "triton-loop-aware-cse"

    def run(self, module: ModuleOp) -> None:
        eliminate_common_subexpressions(module)
        loops = [loop for loop in loops_innermost_first(module) if isinstance(loop, scf.ForOp)]
        if sum(map(_merge_carried, loops)):
            eliminate_common_subexpressions(module)
        apply_patterns(module, _LOOP_RULES)


def _merge_carried(loop: scf.ForOp) -> bool:
    rewriter = Rewriter(loop)
    for slot, leader in enumerate(_equal_slots(loop)):
        rewriter.replace_all_uses_with(loop.iter_args[slot], loop.iter_args[leader])
        rewriter.replace_all_uses_with(loop.results[slot], loop.results[leader])
    return rewriter.has_done_action


def _first_equal(keys: Iterable[Hashable]) -> list[int]:
    """
    >>> _first_equal("abab")
    [0, 1, 0, 1]
    """
    first: dict[Hashable, int] = {}
    return [first.setdefault(key, index) for index, key in enumerate(keys)]


def _equal_slots(loop: scf.ForOp) -> list[int]:
    """For each carried value, the first that equals it on every trip.

    Those that start equal are taken as equal until what they yield says otherwise. Each round but
    the last splits a class, which bounds the rounds by the number of carried values.
    """
    leaders = _first_equal(loop.initArgs)
    while len(set(leaders)) < len(leaders):
        refined = _first_equal(zip(leaders, _yielded_given(loop, leaders)))
        if refined == leaders:
            break
        leaders = refined
    return leaders


def _yielded_given(loop: scf.ForOp, leaders: list[int]) -> list[SSAValue]:
    """The yielded values, each replaced by the first that equals it if the arguments equal their leaders."""
    arguments = loop.iter_args
    same: dict[SSAValue, SSAValue] = {argument: arguments[n] for argument, n in zip(arguments, leaders)}
    known = {}
    for op in block_ops(loop.body):
        if op.results and not op.regions and is_effect_free(op):
            operands = tuple([same.get(operand, operand) for operand in op.operands])
            details = frozenset(op.properties.items()), frozenset(op.attributes.items()), op.result_types
            same.update(zip(op.results, known.setdefault((type(op), operands, details), op).results))
    return [same.get(value, value) for value in loop.yield_op.operands]

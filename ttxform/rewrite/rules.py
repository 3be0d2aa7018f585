"""Rewrite patterns, written as functions or in xDSL's way, and their index by op class."""

from collections.abc import Callable, Iterable
from inspect import signature
from types import SimpleNamespace
from typing import Any, get_args, get_type_hints

from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

from ttxform.ir.op import Op
from ttxform.rewrite.rewriter import Rewriter


class Rule(RewritePattern):
    def __init__(self, rewrite: Callable[[Any, Any], object], roots: tuple[type, ...]) -> None:
        self.rewrite, self.roots = rewrite, roots

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        """For xDSL's drivers, whose rewriter lacks our methods."""
        if isinstance(op, self.roots):
            ours = Rewriter(op)
            ours.extend_from_listener(rewriter)
            self.rewrite(op, ours)
            rewriter.has_done_action |= ours.has_done_action


def annotated_classes(function: Callable[..., object]) -> tuple[Any, ...]:
    """The class, or union of classes, that the first parameter is annotated with."""
    first = next(iter(signature(function).parameters))
    if (annotation := function.__annotations__.get(first)) is None:
        raise TypeError(f"annotate '{first}' of {function.__name__} with the class of op that it is for")
    if isinstance(annotation, str):
        # Only this one is resolved: the others may name classes that are imported for typing alone.
        annotation = get_type_hints(
            SimpleNamespace(__annotations__={first: annotation}), function.__globals__
        )[first]
    return get_args(annotation) or (annotation,)


def rule(rewrite: Callable[[Any, Any], object]) -> Rule:
    """Makes a pattern of `def merge_addptr(op: AddPtrOp, rewriter: Rewriter) -> None`."""
    return Rule(rewrite, annotated_classes(rewrite))


class RuleSet(dict[type, list[Callable[[Any, Any], object]]]):
    """For each op class, the patterns that can match it, in the given order. Build it once and reuse it.

    A pattern in xDSL's way does not tell its class, and is tried on every op.
    """

    def __init__(self, patterns: Iterable[RewritePattern] = ()) -> None:
        self.patterns = list(patterns)
        self.rules = [
            p if isinstance(p, Rule) else Rule(p.match_and_rewrite, (Operation,)) for p in self.patterns
        ]
        if not all(issubclass(root, Op) for rule in self.rules for root in rule.roots):
            from ttxform.ecosystem.twins import guard_twins

            guard_twins()

    def __missing__(self, kind: type) -> list[Callable[[Any, Any], object]]:
        return self.setdefault(kind, [rule.rewrite for rule in self.rules if issubclass(kind, rule.roots)])

"""Rewrite patterns, written as functions or in xDSL's way, and their index by op class."""

from collections.abc import Callable, Iterable
from types import UnionType
from typing import Any, get_args

from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern


class Rule(RewritePattern):
    def __init__(self, rewrite: Callable[[Any, Any], object], roots: tuple[type, ...]) -> None:
        self.rewrite, self.roots = rewrite, roots

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, self.roots):
            self.rewrite(op, rewriter)


def annotated_classes(function: Callable[..., object]) -> tuple[type, ...]:
    """The class, or union of classes, that the first parameter is annotated with."""
    annotation = next(iter(function.__annotations__.values()))
    if isinstance(annotation, str):
        annotation = eval(annotation, function.__globals__)
    return get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)


def rule(rewrite: Callable[[Any, Any], object]) -> Rule:
    """Makes a pattern of `def merge_addptr(op: AddPtrOp, rewriter: Rewriter) -> None`."""
    return Rule(rewrite, annotated_classes(rewrite))


def _roots(pattern: RewritePattern) -> Any:
    if isinstance(pattern, Rule):
        return pattern.roots
    # `op_type_rewrite_pattern` keeps the class that it matches only in its closure.
    method: Any = type(pattern).match_and_rewrite
    cells = dict(zip(method.__code__.co_freevars, method.__closure__ or ()))
    return cells["expected_type"].cell_contents if "expected_type" in cells else Operation


class RuleSet(dict[type, list[Callable[[Any, Any], object]]]):
    """For each op class, the patterns that can match it, in the given order. Build it once and reuse it."""

    def __init__(self, patterns: Iterable[RewritePattern] = ()) -> None:
        self.patterns = list(patterns)

    def __missing__(self, kind: type) -> list[Callable[[Any, Any], object]]:
        matching = [pattern for pattern in self.patterns if issubclass(kind, _roots(pattern))]
        self[kind] = [p.rewrite if isinstance(p, Rule) else p.match_and_rewrite for p in matching]
        return self[kind]

"""The layout problem of one function, as data.

Conversions are left out of it. Each op that touches tensors is a `Node`, and runs in one or more
`Placement`s: the layouts that it needs and those that it gives. An answer names the placements of
every node. It costs their work, plus one conversion for each layout that is needed of a value and
that no placement of its producer gives.

Take `y = exp(x)`, with x loaded in layout A and y stored twice in layout B. The load and the
stores are pinned. With exp in A the answer converts y once, for both stores; with exp in B it
converts x. If x is f16 and y is f32, the second is cheaper.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects.encodings import DistributedEncoding
from ttxform.ir.control_flow import Slot
from ttxform.ir.types import TensorType

if TYPE_CHECKING:
    from ttxform.dialects.ttg import ConvertLayoutOp
    from ttxform.transforms.layouts.rules import LayoutRule

Layout = DistributedEncoding
Site = tuple[Operation, int]
"""An op and the index of one of its operands."""


class Fit(Enum):
    """Which layouts do for an operand, besides the one that is named."""

    EXACT = "exactly"
    EQUIVALENT = "equivalent to"
    SAME_HOLDERS = "held like"
    RELABELLED = "with the registers of"
    TENSOR_MEMORY = "storable like"
    ANY = "any, such as"

    __hash__ = object.__hash__


@dataclass(frozen=True, eq=False, slots=True)
class Need:
    layout: Layout
    fit: Fit


@dataclass(frozen=True, eq=False, slots=True)
class Placement:
    """One way to run a node: a need for each input and a layout for each output."""

    needs: tuple[Need, ...]
    gives: tuple[Layout, ...]


# Both are interned, so that they compare and hash by identity.
need: Callable[[Layout, Fit], Need] = cache(Need)
placement: Callable[[tuple[Need, ...], tuple[Layout, ...]], Placement] = cache(Placement)


class Table(dict[Any, int]):
    """Prices that are worked out when first asked for."""

    __slots__ = ("price",)

    def __init__(self, price: Callable[[Any], int]) -> None:
        self.price = price

    def __missing__(self, key: Any) -> int:
        found = self[key] = self.price(key)
        return found


@dataclass(eq=False, slots=True)
class Value:
    ssa: SSAValue
    type: TensorType
    node: Node
    index: int
    """Its position among the outputs of `node`."""
    weight: int
    """How often it is computed."""
    prices: Table
    """For a layout at hand and a need: 0 if the layout will do, else the price of converting."""
    uses: list[tuple[Node, int]] = field(default_factory=list)
    """Each user, and the position among its inputs."""


@dataclass(eq=False, slots=True)
class Node:
    """An op, or one value that a loop or a branch carries."""

    op: Operation
    sites: list[Site]
    """The operand that each input is."""
    weight: int
    given: Placement
    """How the input IR runs it."""
    rule: LayoutRule | None = None
    """Which other placements are legal. None pins the node."""
    work: Table = field(default_factory=lambda: NO_WORK)
    """The price of running it once in a placement."""
    copyable: bool = False
    free: bool = False
    """It and all that it depends on are cheap: it is rematerialized in every layout that is needed."""
    required: Placement | None = None
    """A placement that every answer includes."""
    slot: Slot | None = None
    """For a carried value that may be copied or dropped."""
    inputs: list[Value] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        """Whether the solver has a choice to make."""
        return self.rule is not None and not self.free


NO_WORK = Table(lambda _: 0)
Answer = dict[Node, tuple[Placement, ...]]
"""The placements of each node that is not free."""


@dataclass(eq=False)
class Problem:
    nodes: list[Node]
    """In program order."""
    dead: list[Node]
    conversions: list[ConvertLayoutOp]
    """Those of the input."""
    values: dict[SSAValue, Value]
    """The result of a conversion stands for its source."""

    def given(self) -> Answer:
        return {node: with_required(node, (node.given,)) for node in self.nodes if not node.free}


def with_required(node: Node, placements: tuple[Placement, ...]) -> tuple[Placement, ...]:
    required = node.required
    return placements if required is None or required in placements else (*placements, required)


def needs_of(value: Value, answer: Answer) -> dict[Need, None]:
    return {used.needs[port]: None for user, port in value.uses for used in answer[user]}


def price_of(value: Value, placements: Sequence[Placement], wanted: Need) -> int:
    """The price of meeting one need from the cheapest of the producer's placements."""
    if len(placements) == 1:
        return value.prices[placements[0].gives[value.index], wanted]
    return min([value.prices[made.gives[value.index], wanted] for made in placements])


def conversion_cost(value: Value, answer: Answer) -> int:
    made = answer[value.node]
    return value.weight * sum([price_of(value, made, wanted) for wanted in needs_of(value, answer)])


def values_at(nodes: Iterable[Node]) -> list[Value]:
    """The values whose conversions depend on how these nodes are placed."""
    touched = {value: None for node in nodes for value in (*node.inputs, *node.outputs)}
    return [value for value in touched if not value.node.free]


def cost(nodes: Sequence[Node], values: Iterable[Value], answer: Answer) -> int:
    work = sum([node.weight * node.work[made] for node in nodes for made in answer[node]])
    return work + sum([conversion_cost(value, answer) for value in values])

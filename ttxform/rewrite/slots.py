"""Adds and drops the values that a loop, a branch or a jump hands over."""

from collections.abc import Iterable
from typing import Any, cast

from xdsl.ir import Attribute, BlockArgument, Operation, OpResult, SSAValue

from ttxform.ir.control_flow import Edge, Slot, slot_of
from ttxform.ir.values import append_result, erase_results


def add_receivers(beside: Slot, of: Attribute, location: Any = None) -> list[SSAValue]:
    """Adds a last receiver beside each of a slot's. Every edge must then be sent one more value."""
    return [
        value.block.insert_arg(of, len(value.block.args), location or value.location)
        if isinstance(value, BlockArgument)
        else append_result(cast(OpResult, value).op, of)
        for value in beside.receivers
    ]


def copy_slot(slot: Slot, location: Any) -> Slot:
    """Adds a last slot that is sent the same values."""
    for edge, value in zip(slot.edges, slot.sources):
        edge.send([*edge.values, value])
    copy = slot_of(add_receivers(slot, slot.receivers[0].type, location)[0])
    assert copy is not None
    return copy


def drop_slots(slots: Iterable[Slot]) -> None:
    """Drops slots whose receivers are unused, except for being sent to these same slots."""
    senders: dict[tuple[Operation, int], tuple[Edge, set[int]]] = {}
    receivers: list[Any] = []
    for slot in slots:
        receivers += slot.receivers
        for edge in slot.edges:
            senders.setdefault((edge.op, edge.group), (edge, set()))[1].add(slot.position)
    for edge, positions in senders.values():
        edge.send([value for position, value in enumerate(edge.values) if position not in positions])
    for value in receivers:
        if isinstance(value, BlockArgument):
            value.block.erase_arg(value)
        else:
            erase_results(value.op, [value.index])


def drop_values(receivers: Iterable[SSAValue]) -> None:
    """Drops the slot of each of these results or block arguments."""
    drop_slots([slot for value in receivers if (slot := slot_of(value))])

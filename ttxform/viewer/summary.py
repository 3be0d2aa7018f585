"""The facts about a layout and about moving data out of it, as JSON data and as sentences."""

from dataclasses import asdict
from math import prod
from typing import Any

from ttxform.cost.banks import bank_conflicts
from ttxform.cost.conversion import layout_conversion
from ttxform.errors import TtxformError
from ttxform.limits import MAX_LISTED_PLACES
from ttxform.viewer.placement import Placement

Facts = dict[str, Any]


def describe(placement: Placement) -> Facts:
    layout = placement.layout
    facts: Facts = {
        "encoding": str(placement.encoding),
        "kind": placement.kind,
        "shape": layout.shape,
        "element_type": placement.element,
        "bases": {name: layout.bases(name) for name in layout.columns},
        "sizes": {name: layout.size(name) for name in layout.columns},
        "copies": placement.copies,
    }
    if placement.kind == "distributed":
        facts["contiguous_per_thread"] = layout.contiguity_per_thread
    if placement.kind == "shared":
        facts |= {
            "bytes": placement.buffer_bytes,
            "padding": placement.padding,
            "banks": placement.target.banks,
        }
    return facts


def elements(placement: Placement) -> list[list[dict[str, int]]]:
    """The places of every element, in row-major order."""
    if (count := prod(placement.layout.shape) * placement.copies) > MAX_LISTED_PLACES:
        raise TtxformError(f"this layout has {count:,} places; JSON lists at most {MAX_LISTED_PLACES:,}")
    places = [placement.holders(index) for index in range(prod(placement.layout.shape))]
    if placement.kind != "shared":
        return places
    return [[p | {"offset": placement.offset(p), "bank": placement.bank(p)} for p in held] for held in places]


def transfer(source: Placement, result: Placement) -> Facts:
    """What it costs to convert, store or load from one layout to the other."""
    kinds = source.kind, result.kind
    facts: Facts = {"from": str(source.encoding), "to": str(result.encoding)}
    if kinds == ("distributed", "distributed"):
        for name, unit in (("lane", "lanes"), ("warp", "warps"), ("block", "CTAs")):
            if (old := source.layout.size(name)) != (new := result.layout.size(name)):
                raise TtxformError(f"a layout of {old} {unit} cannot be converted to one of {new}")
        cost = layout_conversion(source.layout, result.layout, source.element_bits)
        return facts | {"operation": "convert"} | asdict(cost) | {"kind": str(cost.kind)}
    if sorted(kinds) != ["distributed", "shared"]:
        raise TtxformError("a cost is known only between two tensors, or a tensor and shared memory")
    is_store = result.kind == "shared"
    tensor, buffer = (source, result) if is_store else (result, source)
    report = bank_conflicts(
        tensor.layout,
        buffer.layout,
        source.element_bits,
        source.target,
        padding=buffer.padding,
        is_store=is_store,
    )
    return (
        facts | {"operation": "store" if is_store else "load", "target": str(source.target)} | asdict(report)
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def headline(placement: Placement) -> str:
    layout = placement.layout
    if placement.kind == "distributed":
        parts = [
            f"{_count(layout.size('warp'), 'warp')} of {_count(layout.size('lane'), 'lane')}",
            f"{_count(layout.size('register'), 'element')} a thread",
            f"contiguous {'x'.join(map(str, layout.contiguity_per_thread))}",
        ]
    elif placement.kind == "shared":
        parts = [f"{_count(placement.buffer_bytes, 'byte')} in {placement.target.banks} banks"]
        parts += [f"{_count(pad, 'element')} of padding after every {n}" for n, pad in placement.padding]
    else:
        parts = [f"{_count(layout.size('row'), 'row')} of {_count(layout.size('col'), 'element')}"]
    if layout.block:
        parts.append(_count(layout.size("block"), "CTA"))
    if placement.copies > 1:
        parts.append(f"each element held {placement.copies} times")
    return f"{placement.title}: {', '.join(parts)}"


def transfer_sentence(cost: Facts) -> str:
    if cost["operation"] != "convert":
        conflicts = "no bank conflicts" if cost["degree"] == 1 else f"{cost['degree']}-way bank conflicts"
        accesses = f"{_count(cost['instructions'], cost['kind'] + ' ' + cost['operation'])} a warp"
        return (
            f"{cost['operation'].capitalize()} on {cost['target']}: {conflicts}; {accesses}, "
            f"{_count(cost['vector_bytes'], 'byte')} an address, {_count(cost['cycles'], 'cycle')}"
        )
    if not cost["scratch_bytes"]:
        return f"Conversion: {cost['kind']}, no shared memory"
    return (
        f"Conversion: through shared memory{', across CTAs' if cost['crosses_ctas'] else ''}; "
        f"{_count(cost['bytes'], 'byte')} in {_count(cost['rounds'], 'round')}, "
        f"about {_count(cost['scratch_bytes'], 'byte')} of scratch"
    )

"""The variants that lie one step from a given one, with those first that most often gain."""

from collections.abc import Iterator, Sequence
from typing import Any

from ttxform.pipeline.variants import MOST_WARPS, OPTIMIZED, PLAIN, Variant
from ttxform.transforms.policy import LIMITS
from ttxform.tuner.builder import Offer
from ttxform.tuner.subjects import Subject

Move = dict[str, Any]
"""Keys of a variant's JSON, with their new values. `rules` are added to the old ones."""

_MOST_STAGES = 6
_FEWEST_REGISTERS = 32


def _warps(subject: Subject, warps: int, factor: int) -> Iterator[Move]:
    for other in (warps // factor, warps * factor):
        if subject.may_change_warps and 1 <= other <= MOST_WARPS:
            yield {"num_warps": other}


def _stages(subject: Subject, stages: int, step: int) -> Iterator[Move]:
    for other in (stages + step, stages - step):
        if subject.has_loops and 1 <= other <= _MOST_STAGES:
            yield {"num_stages": other}


def _register_caps(subject: Subject, warps: int, registers: int | None) -> Iterator[Move]:
    """The cap that lets a third more programs onto a multiprocessor, and then the loosest one."""
    target = subject.config.target
    unit, sm = target.multiprocessor.register_unit, target.multiprocessor
    if not (registers and target.is_nvidia):
        return
    for_one_program = sm.registers // (warps * target.warp_size)
    programs = max(for_one_program // (-(-registers // unit) * unit), 1)
    more = max(programs + 1, programs * 4 // 3)
    if more <= sm.programs and (cap := for_one_program // more // unit * unit) >= _FEWEST_REGISTERS:
        yield {"maxnreg": cap}
    if registers >= _FEWEST_REGISTERS and (loosest := min(for_one_program, sm.thread_registers)) > registers:
        yield {"maxnreg": loosest}


def _parameters(offer: Offer, nearest: bool) -> Iterator[Move]:
    for name, value in offer.parameters.items():
        lower = sorted((x for x in offer.allowed[name] if x < value), reverse=True)
        higher = sorted(x for x in offer.allowed[name] if x > value)
        for other in [*higher[:1], *lower[:1]] if nearest else [*higher[1:4], *lower[1:4]]:
            yield {"rules": {offer.rewrite: {name: other}}}


def moves(
    subject: Subject, variant: Variant, offers: Sequence[Offer], registers: int | None
) -> Iterator[Move]:
    """`offers` and `registers` are those of the variant's build."""
    config = variant.config(subject.config)
    first_offers = {(offer.rewrite, offer.taken): offer for offer in reversed(offers)}
    taken = [offer for offer in reversed(first_offers.values()) if offer.taken]
    declined = [offer for offer in reversed(first_offers.values()) if not offer.taken]
    if subject.constants:
        yield {"constants": {str(index): value for index, value in sorted(subject.constants.items())}}
    yield from _warps(subject, config.num_warps, 2)
    yield from _stages(subject, config.stages, 1)
    yield from _warps(subject, config.num_warps, 4)
    yield from ({"rules": {offer.rewrite: True}} for offer in declined)
    yield from _register_caps(subject, config.num_warps, registers)
    # The policy has limits for those rewrites that can lose.
    yield from ({"rules": {offer.rewrite: False}} for offer in taken if LIMITS[offer.rewrite])
    yield from (move for offer in taken for move in _parameters(offer, nearest=True))
    yield from _stages(subject, config.stages, 2)
    yield from ({"rules": {offer.rewrite: False}} for offer in taken if not LIMITS[offer.rewrite])
    yield from _warps(subject, config.num_warps, 8)
    yield {"pipeline": PLAIN}
    yield from (move for offer in taken for move in _parameters(offer, nearest=False))
    for offer in offers:
        if LIMITS[offer.rewrite] and sum(other.rewrite == offer.rewrite for other in offers) > 1:
            yield {"rules": {f"{offer.rewrite}#{offer.number}": not offer.taken}}


def second_moves(subject: Subject, variant: Variant, first: Move, offers: Sequence[Offer]) -> Iterator[Move]:
    """What a rewrite may need in order to gain: other warps for its larger tiles, or other parameters."""
    warps = variant.config(subject.config).num_warps
    yield from _warps(subject, warps, 2)
    for offer in offers:
        if offer.taken and offer.rewrite in first.get("rules", {}):
            yield from _parameters(offer, nearest=True)
    yield from _warps(subject, warps, 4)


def moved(variant: Variant, move: Move) -> dict[str, Any]:
    """The JSON of the variant after the move."""
    before = variant.as_json()
    after = (
        before | {"pipeline": OPTIMIZED} | move | {"rules": before.get("rules", {}) | move.get("rules", {})}
    )
    if move.get("pipeline") == PLAIN or (
        variant.pipeline == PLAIN and move.keys() & {"num_stages", "maxnreg"}
    ):
        return {name: after[name] for name in ("num_stages", "maxnreg") if name in after} | {
            "pipeline": PLAIN
        }
    # A cap was for the old number of threads.
    return {name: x for name, x in after.items() if name != "maxnreg" or "num_warps" not in move}

"""One step of the search: offer a layout to a whole region, and take the best of all ways to accept it.

A layout spreads from one value through the rules of the ops around it, which offers each op a new
placement. An op may adopt it, and may then drop each placement that it had; one that cannot exist
twice does both or neither. A conversion is due where a user adopts and its producer does not, or a
producer drops and its user does not. Costs of that form are minimized exactly by a minimum cut. So
one step weighs moving conversions up or down, merging them and rematerializing, all together.
"""

from ttxform.transforms.layouts.mincut import Choices
from ttxform.transforms.layouts.problem import (
    Answer,
    Fit,
    Layout,
    Need,
    Node,
    Placement,
    Value,
    cost,
    need,
    price_of,
    values_at,
)

Offers = dict[Node, list[Placement]]
"""The first of a node's offers is the one for which it may drop other placements."""

_MOST_OFFERS = 3


def spread(seed: Value, layout: Layout, answer: Answer, seen: set[tuple[Value, Layout]], most: int) -> Offers:
    """Stops at about `most` nodes. Adds each value that is reached, with its layout, to `seen`."""
    offers: Offers = {}
    pending = [(seed, need(layout, Fit.EXACT))]
    visited: set[tuple[Value, Layout]] = set()

    def offer(node: Node, made: Placement) -> None:
        offers.setdefault(node, []).append(made)
        if answer[node] != (made,):
            pending.extend(zip(node.inputs, made.needs))
            pending.extend([(value, need(new, Fit.EXACT)) for value, new in zip(node.outputs, made.gives)])

    for value, wanted in pending:
        node, layout = value.node, wanted.layout
        if node.free or (value, layout) in visited or wanted.fit is Fit.ANY:
            continue
        if len(offers) >= most:
            break
        visited.add((value, layout))
        offered = offers.get(node, ())
        has_room = len(offered) < (_MOST_OFFERS if node.copyable else 1)
        if node.rule is not None and has_room and not (offered and not price_of(value, offered, wanted)):
            suitable = [old for old in answer[node] if not value.prices[old.gives[value.index], wanted]]
            if made := suitable[0] if suitable else node.rule.backward(layout, answer[node][0]):
                offer(node, made)
        for user, port in value.uses:
            if user.rule is not None and user not in offers:
                suitable = [old for old in answer[user] if not value.prices[layout, old.needs[port]]]
                if made := suitable[0] if suitable else user.rule.forward(port, layout, answer[user][0]):
                    offer(user, made)
    seen |= visited
    return offers


class Expansion:
    """The choices that a set of offers opens. `take_best` changes the answer if that makes it cheaper."""

    def __init__(self, offers: Offers, answer: Answer) -> None:
        self.answer = answer
        self.offers = {node: made for node, made in offers.items() if tuple(made) != answer[node]}
        self.choices = Choices()
        self.adopt: dict[Node, dict[Placement, int]] = {}
        self.drop: dict[Node, dict[Placement, int]] = {}
        for node, offered in self.offers.items():
            self._add_node(node, offered)
        for value in values_at(self.offers):
            self._add_value(value)

    def take_best(self) -> bool:
        chosen, answer = self.choices.best(), self.answer
        changes: Answer = {}
        for node in self.offers if chosen else ():
            kept = [old for old in answer[node] if self.drop[node].get(old) not in chosen]
            placements = (*kept, *[new for new, choice in self.adopt[node].items() if choice in chosen])
            if placements != answer[node]:
                changes[node] = placements
        if not changes:
            return False
        # With several offers to one node the cut only estimates, so the true cost decides.
        nodes, values = list(changes), values_at(changes)
        before, previous = cost(nodes, values, answer), {node: answer[node] for node in nodes}
        answer.update(changes)
        improved = cost(nodes, values, answer) < before
        if not improved:
            answer.update(previous)
        return improved

    def _add_node(self, node: Node, offered: list[Placement]) -> None:
        choices, current, work, weight = self.choices, self.answer[node], node.work, node.weight
        if not node.copyable:
            choice = choices.add(weight * (work[current[0]] - work[offered[0]]))
            self.adopt[node], self.drop[node] = {offered[0]: choice}, {current[0]: choice}
            return
        adopt = {new: choices.add(-weight * work[new]) for new in offered if new not in current}
        droppable = [old for old in current if old not in offered and old is not node.required]
        drop = {old: choices.add(weight * work[old]) for old in droppable}
        self.adopt[node], self.drop[node] = adopt, drop
        if (first := adopt.get(offered[0])) is not None:
            for choice in drop.values():
                choices.implies(choice, first)
                # The work that a move only shifts would otherwise have to be found by a search.
                shifted = min(choices.gains[choice], -choices.gains[first])
                choices.gains[choice] -= shifted
                choices.gains[first] += shifted
                choices.charge(first, choice, shifted)

    def _add_value(self, value: Value) -> None:
        old_needs: dict[Need, list[int | None]] = {}
        new_needs: dict[Need, list[int]] = {}
        for user, port in value.uses:
            drop = self.drop.get(user)
            for old in self.answer[user]:
                old_needs.setdefault(old.needs[port], []).append(drop.get(old) if drop else None)
            if drop is not None:
                for new, choice in self.adopt[user].items():
                    new_needs.setdefault(new.needs[port], []).append(choice)
        for wanted, drops in old_needs.items():
            removable = [drop for drop in drops if drop is not None]
            if len(removable) < len(drops) or wanted in new_needs:
                new_needs.pop(wanted, None)
                removable = []
            self._add_old_need(value, wanted, removable)
        for wanted, adoptions in new_needs.items():
            self._add_new_need(value, wanted, adoptions)

    def _supplies(self, value: Value, wanted: Need) -> tuple[int, int | None, int, int | None, int]:
        """The price of meeting a need now, and the choice that drops that supply; the price with the
        best offer, and the choice that adopts it; the price once the supply is dropped."""
        node, index, prices, weight = value.node, value.index, value.prices, value.weight
        current = self.answer[node]
        supply = current[0]
        if len(current) > 1:
            supply = min(current, key=lambda old: prices[old.gives[index], wanted])
        now = best = weight * prices[supply.gives[index], wanted]
        if node not in self.offers:
            return now, None, now, None, now
        adopts = None
        for new, choice in self.adopt[node].items():
            if (price := weight * prices[new.gives[index], wanted]) < best:
                best, adopts = price, choice
        fallback = weight * prices[self.offers[node][0].gives[index], wanted]
        return now, self.drop[node].get(supply), best, adopts, fallback

    def _add_old_need(self, value: Value, wanted: Need, drops: list[int]) -> None:
        """Prices a need that ends if all of `drops` are chosen; with none, it stays."""
        choices = self.choices
        now, dropped, best, adopts, fallback = self._supplies(value, wanted)
        if adopts is not None:
            choices.gains[adopts] += now - best
        if not drops:
            if dropped is not None:
                choices.gains[dropped] -= max(0, fallback - best)
            return
        ends = drops[0]
        if len(drops) > 1:
            ends = choices.add()
            for drop in drops:
                choices.implies(ends, drop)
        choices.gains[ends] += best
        if dropped is not None:
            choices.charge(dropped, ends, fallback - best)

    def _add_new_need(self, value: Value, wanted: Need, adoptions: list[int]) -> None:
        """Prices a need that arises if any of `adoptions` is chosen."""
        choices = self.choices
        now, dropped, best, adopts, fallback = self._supplies(value, wanted)
        arises = adoptions[0]
        if len(adoptions) > 1:
            arises = choices.add()
            for adoption in adoptions:
                choices.implies(adoption, arises)
        if adopts is None:
            choices.gains[arises] -= now if dropped is None else max(now, fallback)
        else:
            choices.gains[arises] -= best
            choices.charge(arises, adopts, now - best)

"""The best setting of many yes-or-no choices whose costs are submodular, by a minimum cut.

>>> choices = Choices()
>>> a, b, c = choices.add(gain=5), choices.add(gain=-3), choices.add(gain=-9)
>>> choices.implies(a, b)
>>> choices.charge(b, unless=c, price=1)
>>> sorted(choices.best())
[0, 1]
"""

_NEVER = 1 << 256


class Choices:
    """Choosing nothing costs nothing. A choice is an index."""

    def __init__(self) -> None:
        self.gains: list[int] = []
        self.edges: list[dict[int, int]] = []
        self.steps = 0

    def add(self, gain: int = 0) -> int:
        self.gains.append(gain)
        self.edges.append({})
        return len(self.gains) - 1

    def charge(self, choice: int, unless: int, price: int) -> None:
        """`price` is due if `choice` is taken without `unless`."""
        if price > 0 and choice != unless:
            edges = self.edges[choice]
            edges[unless] = edges.get(unless, 0) + price
            self.edges[unless].setdefault(choice, 0)

    def implies(self, choice: int, other: int) -> None:
        self.charge(choice, other, _NEVER)

    def best(self) -> set[int]:
        """The smallest set of choices with the greatest gain. It uses up the gains and edges.

        Gains flow along the edges to pay off losses. What a gain that is left over still reaches is chosen.
        """
        chosen: set[int] = set()
        pending = [choice for choice, gain in enumerate(self.gains) if gain > 0]
        while pending:
            root = pending.pop()
            while self.gains[root] > 0 and root not in chosen:
                reached, parents, owed = self._search(root, chosen)
                if owed:
                    self._pay(reached, parents, pending)
                else:
                    chosen.update(reached)
        return chosen

    def _search(self, root: int, chosen: set[int]) -> tuple[list[int], dict[int, int], int]:
        """Searches breadth first, until the losses that were found outweigh the root's gain."""
        gains, reached, parents, owed = self.gains, [root], {root: root}, 0
        for choice in reached:
            for other, room in self.edges[choice].items():
                if room and other not in parents and other not in chosen:
                    parents[other] = choice
                    reached.append(other)
                    if gains[other] < 0:
                        owed -= gains[other]
            if owed >= gains[root]:
                break
        self.steps += len(reached)
        return reached, parents, owed

    def _pay(self, reached: list[int], parents: dict[int, int], pending: list[int]) -> None:
        """Sends gains down the whole search tree at once; path by path, a chain would take quadratic time."""
        gains, edges, below = self.gains, self.edges, reached[1:]
        asked = dict.fromkeys(reached, 0)
        for choice in reversed(below):
            own = asked[choice] - gains[choice]
            asked[choice] = amount = min(own, edges[parents[choice]][choice]) if own > 0 else 0
            asked[parents[choice]] += amount
        # Gains on the way may cover all that lies behind them: they pay first.
        for choice in below:
            parent = parents[choice]
            if (amount := min(asked[choice], gains[parent])) > 0:
                gains[parent] -= amount
                gains[choice] += amount
                edges[parent][choice] -= amount
                edges[choice][parent] += amount
                if gains[choice] > 0:
                    pending.append(choice)

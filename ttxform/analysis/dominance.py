"""Which ops are sure to have run before others."""

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.ir.walk import block_ops, successors_of


def _successors(block: Block) -> tuple[Block, ...]:
    return successors_of(block.last_op) if block.last_op else ()


def reverse_post_order(region: Region) -> list[Block]:
    """The reachable blocks, each before its successors except along back edges."""
    entry = region.first_block
    if entry is None:
        return []
    order: list[Block] = []
    seen, pending = {entry}, [(entry, iter(_successors(entry)))]
    while pending:
        remaining = pending[-1][1]
        if (child := next((target for target in remaining if target not in seen), None)) is None:
            order.append(pending.pop()[0])
        else:
            seen.add(child)
            pending.append((child, iter(_successors(child))))
    return order[::-1]


def immediate_dominators(region: Region) -> dict[Block, Block]:
    """For each reachable block; the entry block maps to itself. After Cooper, Harvey and Kennedy."""
    order = reverse_post_order(region)
    number = {block: index for index, block in enumerate(order)}
    parents = {block: block for block in order[:1]}
    changed = len(order) > 1
    while changed:
        changed = False
        for block in order[1:]:
            common, *others = (before for before in block.predecessors() if before in parents)
            for other in others:
                while common is not other:
                    if number[common] > number[other]:
                        common = parents[common]
                    else:
                        other = parents[other]
            changed |= parents.get(block) is not common
            parents[block] = common
    return parents


def dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """The blocks that each reachable block immediately dominates."""
    parents = immediate_dominators(region)
    children: dict[Block, list[Block]] = {block: [] for block in parents}
    for block, parent in parents.items():
        if block is not parent:
            children[parent].append(block)
    return children


class Dominance:
    """Constant time within a block. Ops may be added and erased; after moving one, start afresh."""

    def __init__(self) -> None:
        self._positions: dict[Operation, int] = {}
        self._parents: dict[Region, dict[Block, Block]] = {}

    def is_before(self, first: Operation, second: Operation) -> bool:
        """Whether `first` stands before `second`, in the same block."""
        positions = self._positions
        if (first not in positions or second not in positions) and first.parent:
            positions.update((op, index) for index, op in enumerate(block_ops(first.parent)))
        return positions[first] < positions[second]

    def dominates(self, definition: Operation | SSAValue, user: Operation) -> bool:
        """Whether the op has finished, or the value exists, wherever `user` runs."""
        owner = definition.owner if isinstance(definition, SSAValue) else definition
        block = owner if isinstance(owner, Block) else owner.parent
        region = block and block.parent
        inner: Operation | None = user
        while inner is not None and inner.parent_region() is not region:
            inner = inner.parent_op()
        if inner is None or inner.parent is None or region is None:
            return False
        if inner.parent is block:
            return isinstance(owner, Block) or self.is_before(owner, inner)
        if region not in self._parents:
            self._parents[region] = immediate_dominators(region)
        parents, current = self._parents[region], inner.parent
        while current is not block and parents.get(current, current) is not current:
            current = parents[current]
        return current is block

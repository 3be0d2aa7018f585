"""Which accesses stream from DRAM, and which touch what other programs or iterations keep in the L2 cache.

A program id is often taken apart by `//` and `%`. An access that uses the whole id, or all its parts, has
memory of its own in each program. A matmul's operand uses only some of the parts.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.programs import Influence
from ttxform.dialects import arith

_SPLITS = (arith.DivSIOp, arith.DivUIOp, arith.RemSIOp, arith.RemUIOp)
_MOST_SPLITS = 32


def streaming(addresses: Mapping[Operation, Sequence[SSAValue]], influence: Influence) -> set[Operation]:
    """Those of these accesses whose memory no other program touches."""

    def using(roots: Sequence[SSAValue]) -> list[Operation]:
        reached = influence.of(roots, lambda op: not isinstance(op, _SPLITS))
        return [op for op, values in addresses.items() if any(value in reached for value in values)]

    own = {op for op, values in addresses.items() if influence.axes(values)}
    for axis in filter(influence.program_ids, "xyz"):
        splits = [
            op for op in influence.ops if isinstance(op, _SPLITS) and axis in influence.axes(op.results)
        ]
        whole = set(using(influence.program_ids(axis)))
        parts = Counter(
            op for split in splits[:_MOST_SPLITS] for op in using(split.results) if op not in whole
        )
        if whole or parts:
            needed = max(2, max(parts.values(), default=0))
            own &= whole | {op for op, count in parts.items() if count == needed}
    return own

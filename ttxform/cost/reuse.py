"""Which accesses stream from DRAM, and which touch what other programs or iterations keep in the L2 cache.

A program id is often taken apart by `//` and `%`. An access that uses the whole id, or all its parts, has
memory of its own in each program. A matmul's operand uses only some of the parts.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.programs import influences, program_axes
from ttxform.dialects import arith, tt

_SPLITS = (arith.DivSIOp, arith.DivUIOp, arith.RemSIOp, arith.RemUIOp)


def _parts_used(addresses: Sequence[SSAValue], axes: dict[SSAValue, set[str]]) -> dict[str, float]:
    """For each axis, how many parts of its program id are used: `inf` for the whole."""
    used: Counter[str] = Counter()
    whole: dict[str, float] = {}
    for part in influences(addresses, lambda op: not isinstance(op, _SPLITS)):
        if isinstance(part.owner, tt.GetProgramIdOp):
            whole[part.owner.axis] = inf
        elif isinstance(part.owner, _SPLITS):
            if part not in axes:
                axes[part] = program_axes([part])
            used.update(axes[part])
    return dict[str, float](used) | whole


def streaming(addresses: Mapping[Operation, Sequence[SSAValue]]) -> set[Operation]:
    """Those of these accesses whose memory no other program touches."""
    axes: dict[SSAValue, set[str]] = {}
    used = {op: _parts_used(values, axes) for op, values in addresses.items()}
    needed: dict[str, float] = {}
    for parts in used.values():
        for axis, count in parts.items():
            needed[axis] = max(needed.get(axis, 2), count if count < inf else 0)
    return {
        op
        for op, parts in used.items()
        if parts and all(parts.get(axis, 0) >= n for axis, n in needed.items())
    }

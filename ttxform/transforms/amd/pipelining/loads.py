"""The loads of a loop that AMD's pipeliner fetches ahead."""

from collections.abc import Callable

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis
from ttxform.dialects import scf, tt
from ttxform.dialects.threads import target_of
from ttxform.targets import Family
from ttxform.transforms.amd.tdm.copies import has_data_mover
from ttxform.transforms.pipelining.candidates import Level, find_loads, unfit_for_copy
from ttxform.transforms.pipelining.remarks import Reason

Loads = dict[Operation, Level]
_ANY_WIDTH = (
    Family.CDNA4,
    Family.GFX1250,
    Family.RDNA1,
    Family.RDNA2,
    Family.RDNA3,
    Family.RDNA4M,
    Family.RDNA4,
)


def loads_to_fetch(loop: scf.ForOp, stages: int, axes: Callable[[], AxisAnalysis]) -> Loads:
    target = target_of(loop)
    any_width = target is not None and target.family in _ANY_WIDTH

    def unfit(load: Operation) -> Reason | None:
        if not isinstance(load, tt.LoadOp) and not has_data_mover(load):
            return Reason(
                "this release of Triton cannot turn off a descriptor's load", "use Triton 3.8 or later"
            )
        return unfit_for_copy(load, None if any_width else axes())

    return find_loads(loop, stages, unfit)


def deepest(loads: Loads) -> int:
    """The most loads that lie between one of these and its dot."""
    return max((level.depth for level in loads.values()), default=0)

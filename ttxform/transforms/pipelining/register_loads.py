"""The small loads of a loop that `-O` fetches a trip ahead, into registers, and the latencies that follow."""

from functools import partial

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.flow import backward_slice
from ttxform.analysis.graphs import reachable
from ttxform.cost.registers import held_elements, held_words
from ttxform.dialects import scf, tt
from ttxform.ir.constants import UNIT
from ttxform.ir.traits import Dot
from ttxform.ir.walk import nested_ops
from ttxform.transforms.choices import choose
from ttxform.transforms.pipelining import latencies
from ttxform.transforms.pipelining.candidates import find_loads, unfit_for_copy
from ttxform.transforms.pipelining.legality import Legality
from ttxform.transforms.pipelining.remarks import Reason, remark
from ttxform.transforms.pipelining.schedule import IN_REGISTERS, body_ops, producers_in


def _for_dots_in_branches(loop: scf.ForOp) -> set[object]:
    dots = [op for op in nested_ops(loop) if op.get_trait(Dot) is not None and op.parent is not loop.body]
    return {
        value.owner for value in backward_slice([x for op in dots for x in op.operands[:2]], loop.is_ancestor)
    }


def fetch_ahead(loop: scf.ForOp, stages: int, axes: AxisAnalysis) -> None:
    """Assigns the loop's latencies, unless there is nothing to add to the usual ones."""
    usual, legality = find_loads(loop, stages, lambda op: unfit_for_copy(op, axes)), Legality(loop)
    loads = [op for op in body_ops(loop) if isinstance(op, tt.LOADS)]
    producers = partial(producers_in, loop)
    indices = reachable([x for load in loads for x in producers(load)], producers)
    branched, held = _for_dots_in_branches(loop), 0
    # A ring brings barriers, and one of them may be what lets a warp read back another's store.
    reads_back = any(legality.running_ahead(load, 1).obstacle for load in loads)
    copied: list[Operation] = []
    early: list[Operation] = []
    for load in loads:
        if load in usual and (load not in indices or reads_back):
            copied.append(load)
            continue
        verdict = legality.running_ahead(load, stages)
        if not isinstance(load, tt.LoadOp) or verdict.obstacle:
            continue
        if (
            load in branched
            and load not in indices
            and not verdict.assumes
            and not unfit_for_copy(load, axes)
        ):
            copied.append(load)
            continue
        words = max(1, held_words(load.result.type))
        candidate = choose(
            "fetch-index" if load in indices else "fetch-into-registers",
            load,
            fails_in_place=load not in usual and legality.fails_in_place(load, stages),
            takes_no_stage=load in indices and load not in usual,
            words=held + words,
            instructions=max(1, held_elements(load.result)) // axes.vector_width(load.ptr, load.mask),
        )
        if candidate:
            early.append(load)
            held += words
            remark(load, 2, Reason("it is fetched into registers, one iteration ahead"), verdict.assumes)
    left = {load: level for load, level in usual.items() if load not in early}
    if not early and set(copied) <= set(usual):
        return
    # An index that stays in a ring shares the stages with the loads that it feeds.
    planned = latencies.load_latencies(left, stages)
    planned = dict.fromkeys(copied, max(planned.values(), default=stages - 1)) | planned
    planned |= {load: 1 for load in early if load not in indices}
    if planned:
        for load in early:
            load.attributes[IN_REGISTERS] = UNIT
        latencies.assign(loop, planned)

"""What the ops that use a barrier in shared memory demand of it."""

from xdsl.ir import Operation

from ttxform.dialects.encodings import CGA
from ttxform.dialects.history import may_lack, release_of
from ttxform.dialects.threads import threads_of
from ttxform.dialects.ttg.memdesc_checks import verify_barrier
from ttxform.dialects.ttg.types import MemDescType
from ttxform.ir.op import require
from ttxform.linear import bits_of
from ttxform.releases import NEWEST, Lowering


def one_barrier_per(ctas: int, group: int = 1) -> CGA:
    """The layout in which each `group` of neighbouring CTAs shares a barrier."""
    return tuple((bit // group,) for bit in bits_of(ctas))


def verify_barrier_of_each_cta(op: Operation, barrier: MemDescType) -> None:
    verify_barrier(op, barrier)
    # Text with no older spelling in it is held to the newest rule.
    is_older = not barrier.encoding.cga or release_of(op) is not NEWEST
    if is_older and may_lack(Lowering.BARRIER_PER_CTA, op):
        return
    wanted = one_barrier_per(threads_of(op).ctas)
    require(barrier.encoding.cga == wanted, f"needs a barrier with CGALayout = {list(map(list, wanted))}")


def verify_from_cta(op: Operation, barrier: MemDescType, mask: int | None) -> None:
    if mask is not None:
        ctas = threads_of(op).ctas
        require(0 <= mask < ctas, f"needs fromCTA between 0 and {ctas - 1}")
        each = barrier.dims == (ctas,) and barrier.encoding.cga == one_barrier_per(ctas)
        require(each, "takes fromCTA only with one barrier for each CTA, in their order")

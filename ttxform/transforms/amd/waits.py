"""The counts of a module's waits for direct copies."""

from ttxform.dialects import ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of
from ttxform.ir.walk import find_all
from ttxform.releases import Lowering
from ttxform.targets import Family


def settle_waits(module: ModuleOp) -> None:
    """Counts each wait, unless the lowering does that from its tokens, and merges neighbours."""
    if not find_all(module, ttg.AsyncWaitOp):
        return
    from ttxform.transforms.pipelining.wait_counts import count_waits, merge_waits

    target = target_of(module)
    if not module.release.has(Lowering.AMD_WAITS_FROM_TOKENS) and not (
        target and target.family is Family.GFX1250
    ):
        count_waits(module)
    merge_waits(module)

from dataclasses import dataclass
from itertools import product
from typing import Any

from xdsl.ir import Operation

from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import PaddedSharedEncoding, SharedEncoding, SwizzledSharedEncoding
from ttxform.dialects.threads import target_of
from ttxform.ir.values import is_unused
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Target
from ttxform.transforms.amd.lds.buffers import Buffer, find_buffers
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose

_POWERS = (1, 2, 4, 8, 16, 32)


def _fold_into_load(trans: tt.TransOp) -> None:
    """convert(trans(convert(local_load m))) -> local_load(memdesc_trans m), with either conversion absent"""
    before = trans.src.owner
    load = before.src.owner if isinstance(before, ttg.ConvertLayoutOp) else before
    if not isinstance(load, ttg.LocalLoadOp) or trans.order != (1, 0):
        return
    if not isinstance(load.src.type.encoding, (SwizzledSharedEncoding, PaddedSharedEncoding)):
        return
    if not choose("amd-transpose-reads", trans):
        return
    after = trans.result.get_user_of_unique_use()
    last: Operation = after if isinstance(after, ttg.ConvertLayoutOp) else trans
    # The new load stands where the old one did: the buffer may be overwritten after that.
    rewriter = Rewriter(load)
    view = rewriter.add(ttg.MemDescTransOp(load.src, order=trans.order))
    folded = ttg.LocalLoadOp(view, load.token, type=last.results[0].type, attributes=load.attributes)
    rewriter.replace_with(last, rewriter.add(folded))
    leftovers: list[Any] = [trans, before, load]
    for op in leftovers:
        if op.parent is not None and is_unused(op):
            rewriter.erase(op)


def _enable_transposing_reads(buffer: Buffer, target: Target) -> None:
    """Widens the swizzle to one transposing read. A narrower one makes it read single elements."""
    current = buffer.type.encoding
    if not isinstance(current, SwizzledSharedEncoding) or buffer.copies:
        return

    def transposing(encoding: SharedEncoding) -> int:
        return sum(buffer.report(held, encoding, target).kind == "transposing" for held in buffer.reads)

    possible = transposing(current.replace(vec=1, per_phase=1, max_phase=1))
    if transposing(current) >= possible or not choose(
        "amd-swizzle-for-transposing", buffer.allocation, reads=possible
    ):
        return
    row = buffer.tile[current.order[0]]
    swizzles = [
        current.replace(vec=vec, per_phase=per_phase, max_phase=max_phase)
        for max_phase, per_phase, vec in product(_POWERS[:5], _POWERS[:4], _POWERS)
        if vec * max_phase <= row
    ]
    fitting = [encoding for encoding in swizzles if transposing(encoding) == possible]
    buffer.set_encoding(min(fitting, key=lambda encoding: buffer.cycles(encoding, target)))


@dataclass(frozen=True)
class TransposeReads(Pass):
    """Folds a transpose into the load from LDS before it, and lays the buffer out for `ds_read_tr`."""

    name = "ttx-amd-transpose-reads"

    def run(self, module: ModuleOp) -> None:
        target = target_of(module)
        if target is None or not target.has_transposing_lds_reads or not find_all(module, ttg.LocalLoadOp):
            return
        for trans in find_all(module, tt.TransOp):
            _fold_into_load(trans)
        for buffer in find_buffers(module):
            _enable_transposing_reads(buffer, target)

"""Lets the descriptor stores of a loop run on while the loop does: each waits only for its buffer."""

from xdsl.ir import Operation

from ttxform.dialects import amdg, scf, tt, ttg
from ttxform.ir.walk import block_ops, find_all
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.tdm.copies import buffer_type, start_store
from ttxform.transforms.pipelining.descriptor_stores import Store, must_complete

_STORES = (tt.DescriptorStoreOp, tt.DescriptorScatterOp)


def _share_buffer(loop: scf.ForOp, stores: list[Store], of: ttg.MemDescType, after: Rewriter) -> None:
    before = Rewriter(loop)
    buffer = before.add(ttg.LocalAllocOp(type=of))
    token, last = add_carried(loop, before.add(amdg.AsyncTDMWaitOp([], num=0)))
    for store in stores:
        rewriter = Rewriter(store)
        rewriter.insert([amdg.AsyncTDMWaitOp([token], num=0), ttg.LocalStoreOp(store.src, buffer)])
        token = start_store(store, buffer, rewriter)
        rewriter.erase(store)
    loop.yield_op.operands[-1] = token
    after.insert([amdg.AsyncTDMWaitOp([last], num=0), ttg.LocalDeallocOp(buffer)])


def overlap_stores(root: Operation) -> None:
    for loop in find_all(root, scf.ForOp):
        stores: list[Store] = [op for op in block_ops(loop.body) if isinstance(op, _STORES)]
        if not stores or must_complete(loop, stores):
            continue
        by_type: dict[ttg.MemDescType, list[Store]] = {}
        for store in stores:
            by_type.setdefault(buffer_type(store), []).append(store)
        after = Rewriter(loop).after(loop)
        for of, alike in by_type.items():
            _share_buffer(loop, alike, of, after)

"""Ping-pong for a matmul whose tiles are copied straight to LDS, on eight warps."""

from typing import Any

from ttxform.dialects import scf, tt, ttg
from ttxform.ir.constants import UNIT
from ttxform.ir.types import bit_width
from ttxform.ir.walk import block_ops
from ttxform.transforms.amd.pingpong.markers import can_stagger, cut, group, meeting, stagger
from ttxform.transforms.amd.pingpong.order import Order

_LEAST_EXTENT, _SCALED_TILE = 128, (256, 256)


def _in_body(loop: scf.ForOp, *kinds: type) -> list[list[Any]]:
    return [[op for op in block_ops(loop.body) if isinstance(op, kind)] for kind in kinds]


def three_stages(loop: scf.ForOp, dot: tt.DotOp, reads: list[Any]) -> None:
    """One segment reads both operands and starts one copy. The other starts the second, and multiplies."""
    copies, commits, waits = _in_body(
        loop, ttg.AsyncCopyGlobalToLocalOp, ttg.AsyncCommitGroupOp, ttg.AsyncWaitOp
    )
    if min(dot.d.type.dims) < _LEAST_EXTENT or bit_width(dot.a.type) not in (8, 16):
        return
    if min(len(copies), len(commits)) < 2 or not waits or not can_stagger(loop):
        return
    order, wait = Order(loop), ttg.AsyncWaitOp([token for old in waits for token in old.asyncToken], num=0)
    for old in waits:
        order.replace(old, [wait])
    order.go_after(copies[1])
    for read in reads[:2]:
        order.pull(read)
    order.put(cut(), copies[0], commits[0], cut(), wait, cut())
    order.put(
        *(group("salu", 3) if n % 2 else group("mfma_wmma", 1) for n in range(5)), copies[1], commits[1]
    )
    order.pull(dot)
    order.put(cut(), meeting(), cut())
    if order.commit():
        stagger(loop)


def scaled(loop: scf.ForOp, dot: tt.DotScaledOp) -> None:
    """One segment starts all copies. The lowering cuts the other, which reads and multiplies, in two."""
    commits, waits, loads = _in_body(loop, ttg.AsyncCommitGroupOp, ttg.AsyncWaitOp, tt.LoadOp)
    if dot.results[0].type.dims != _SCALED_TILE or bit_width(dot.a.type) != 8:  # pyright: ignore
        return
    if not commits or not waits or not can_stagger(loop):
        return
    order = Order(loop)
    order.go_after(waits[0])
    for op in (*commits, *loads):
        order.pull(op)
    order.put(cut(), meeting(), cut())
    if order.commit():
        dot.attributes["pingpong_2step"] = UNIT
        stagger(loop)

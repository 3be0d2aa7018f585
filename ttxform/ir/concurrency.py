"""Traits of the ops that synchronize threads, or that start or complete asynchronous work."""

from dataclasses import dataclass
from enum import Enum

from xdsl.traits import OpTrait


class Rendezvous(OpTrait):
    """The op sets up, signals or awaits a barrier of any kind, so it may hand memory to other warps."""


class Barrier(Rendezvous):
    """Every thread of the CTA arrives before any goes on."""


class ProxyFence(OpTrait):
    """Makes earlier writes visible to asynchronous work. It writes nothing itself."""


class AsyncWork(Enum):
    """Each kind is waited for apart from the others."""

    COPY = "copy"
    """Copies through pointers, counted in commit groups."""
    BULK_LOAD = "bulk load"
    """Copies that signal an mbarrier."""
    BULK_STORE = "bulk store"
    TENSOR_DATA_MOVER = "tensor data mover"
    WARP_GROUP_DOT = "warp group dot"
    TENSOR_MEMORY_DOT = "tensor memory dot"
    TENSOR_MEMORY_ACCESS = "tensor memory access"


@dataclass(frozen=True)
class StartsAsync(OpTrait):
    """The op's effects may last until a wait for `work`."""

    work: AsyncWork


@dataclass(frozen=True, init=False)
class CompletesAsync(OpTrait):
    """The op waits for work of these kinds. It only ends effects that began earlier."""

    work: tuple[AsyncWork, ...]

    def __init__(self, *work: AsyncWork) -> None:
        object.__setattr__(self, "work", work)


class ForwardsOperands(OpTrait):
    """Each result is the operand at its position, now safe to use."""

"""What an op does besides computing its results, as a bit mask of `Effect`s."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from xdsl import traits
from xdsl.ir import Operation, SSAValue

from ttxform.ir.traits import Elementwise
from ttxform.ir.values import is_unused
from ttxform.ir.walk import nested_ops


class Effect:
    """Plain ints rather than a Flag, whose operators are too slow for every op of every pass."""

    NONE = 0
    READ_GLOBAL = 1
    WRITE_GLOBAL = 2
    READ_SHARED = 4
    WRITE_SHARED = 8
    READ_TMEM = 16
    WRITE_TMEM = 32
    ALLOCATE = 64
    FREE = 128
    OTHER = 256
    """Observable, but no access to memory that the IR names: a volatile read, a wait."""

    GLOBAL = READ_GLOBAL | WRITE_GLOBAL
    SHARED = READ_SHARED | WRITE_SHARED
    TMEM = READ_TMEM | WRITE_TMEM
    READS = READ_GLOBAL | READ_SHARED | READ_TMEM
    WRITES = WRITE_GLOBAL | WRITE_SHARED | WRITE_TMEM | FREE | OTHER
    UNKNOWN = READS | WRITES | ALLOCATE


_XDSL_KINDS = {
    traits.MemoryEffectKind.READ: Effect.READS,
    traits.MemoryEffectKind.WRITE: Effect.WRITES & ~Effect.FREE,
    traits.MemoryEffectKind.ALLOC: Effect.ALLOCATE,
    traits.MemoryEffectKind.FREE: Effect.FREE,
}


@dataclass(frozen=True)
class Effects(traits.MemoryEffect):
    """The op's effects. With no mask they vary: its method `effects()` tells.

    An op with no effect trait at all may do anything.
    """

    mask: int | None = None
    reads: str = ""
    writes: str = ""
    """The operand fields that name the memory, apart by spaces. An op of a family may lack some."""

    @classmethod
    def get_effects(cls, op: Operation) -> Set[traits.EffectInstance]:
        mask = effects_of(op)
        return {traits.EffectInstance(kind) for kind, bits in _XDSL_KINDS.items() if mask & bits}


class MaybeSpeculatable(traits.ConditionallySpeculatable):
    """The op's method `speculatable()` tells whether it is safe to run where it would not have."""

    @classmethod
    def is_speculatable(cls, op: Any) -> bool:
        return op.speculatable()


class MayPoll(traits.OpTrait):
    """A loop with no bound. If it reads memory it may be waiting for a write, so it is never dead."""


_FIXED_EFFECTS: dict[type, int] = {}


def effects_of(op: Operation) -> int:
    """The effects of `op` and all that it holds."""
    if (fixed := _FIXED_EFFECTS.get(type(op))) is not None:
        return fixed
    trait = op.get_trait(traits.MemoryEffect)
    if isinstance(trait, traits.RecursiveMemoryEffect):
        mask = Effect.NONE
        for region in op.regions:
            for block in region.blocks:
                nested = block.first_op
                while nested is not None:
                    mask |= effects_of(nested)
                    nested = nested._next_op
        return mask
    if isinstance(trait, Effects):
        if trait.mask is None:
            return op.effects()  # pyright: ignore[reportAttributeAccessIssue]
        fixed = trait.mask
    else:
        fixed = Effect.NONE if isinstance(trait, traits.NoMemoryEffect) else Effect.UNKNOWN
    _FIXED_EFFECTS[type(op)] = fixed
    return fixed


def _operands_in(op: Operation, fields: str) -> list[SSAValue]:
    named = [getattr(op, field, None) or () for field in fields.split()]
    return [value for group in named for value in ((group,) if isinstance(group, SSAValue) else group)]


def operands_read(op: Operation) -> list[SSAValue]:
    """The pointers, descriptors and buffers through which `op` itself reads."""
    trait = op.get_trait(Effects)
    return _operands_in(op, trait.reads) if trait else []


def operands_written(op: Operation) -> list[SSAValue]:
    """Those through which it writes, or that it frees."""
    trait = op.get_trait(Effects)
    return _operands_in(op, trait.writes) if trait else []


def is_effect_free(op: Operation) -> bool:
    return not effects_of(op)


def is_pointwise(op: Operation) -> bool:
    """Whether each result element needs only the operands' at its place. Packed assembly sees more."""
    return op.has_trait(Elementwise) and is_effect_free(op) and getattr(op, "packed_element", 1) == 1


def only_reads(op: Operation) -> bool:
    return not effects_of(op) & ~Effect.READS


def is_hoistable(op: Operation) -> bool:
    """Whether `op` may run earlier, or on a path where it would not have run."""
    trait = op.get_trait(traits.ConditionallySpeculatable)
    return trait is not None and not effects_of(op) and trait.is_speculatable(op)


def is_dead(op: Operation) -> bool:
    if not is_unused(op) or op.has_trait(traits.IsTerminator) or effects_of(op) & Effect.WRITES:
        return False
    return not op.regions or not any(
        inner.has_trait(MayPoll) and effects_of(inner) & Effect.READS for inner in (op, *nested_ops(op))
    )

"""Prices on one scale for converting a tensor and for computing it, so that the two can be traded.

The unit is a quarter of a simple instruction in each thread. The prices rank alternatives; they
do not predict a time.
"""

from math import prod

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.cost.banks import BankReport
from ttxform.cost.conversion import ConversionKind, conversion_kind
from ttxform.cost.registers import held_words, words
from ttxform.dialects import arith, math, scf, tt
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import Dot, Elementwise
from ttxform.ir.types import dims_of
from ttxform.ir.walk import ancestors
from ttxform.linear import LinearLayout
from ttxform.linear.movement import stays_in_cta

INSTRUCTION = 4
SLOW_INSTRUCTION = 8 * INSTRUCTION
HELD_REGISTER = 1
"""For each register that a loop or a branch carries: the price of register pressure."""
SMALL_STORE = 4 * SLOW_INSTRUCTION
"""For each register of a tensor smaller than its threads: each is one more write to a part of a sector."""

LOOP_TRIPS = 8
"""How often a loop is taken to run."""

# For each kind: a fixed price (barriers, addresses), one for a thread's share of the 32-bit
# words, and one for each register read or written, which counts the copies that a layout holds.
_CONVERSION_PRICES = {
    ConversionKind.REGISTERS: (8, 16, 0),
    ConversionKind.SHUFFLE: (64, 136, 4),
    ConversionKind.SHARED: (288, 160, 6),
}
# A thread holds both copies while it converts. Converting 64 words once, instead of 32 words twice,
# took a matmul from 104 registers to 130 and halved its speed on an H200.
ROOMY_WORDS = 32
_SLOW_OPS = (
    math.TranscendentalOp,
    math.PowFOp,
    math.Atan2Op,
    arith.DivFOp,
    arith.RemFOp,
    tt.PreciseSqrtOp,
    tt.PreciseDivFOp,
    tt.ExternElementwiseOp,
)
# These first reduce their argument, with a branch for large ones.
_PERIODIC_OPS = (math.SinOp, math.CosOp, math.TanOp)
_PERIODIC_SYMBOLS = ("__nv_sinf", "__nv_cosf", "__nv_tanf")


def fills_registers(tensor: Attribute) -> bool:
    """Whether holding it longer than need be may lower the occupancy, or spill."""
    return held_words(tensor) >= ROOMY_WORDS


def conversion_price(source: LinearLayout, result: LinearLayout, element_bits: int) -> int:
    kind = conversion_kind(source, result)
    fixed, per_word, per_register = _CONVERSION_PRICES[kind]
    threads = source.size("lane") * source.size("warp")
    # Narrow elements travel packed, but each still has to be picked out of its register.
    share = prod(source.shape_per_cta) * per_word * (96 + element_bits) // (128 * threads)
    price = fixed + share + per_register * (source.distinct_registers + result.distinct_registers)
    price += prod(source.shape).bit_length()  # of two that cost the same, the smaller tensor
    held = max(words(source, element_bits), words(result, element_bits))
    if held > ROOMY_WORDS and kind is not ConversionKind.REGISTERS:
        price += per_word * held * held // (2 * ROOMY_WORDS)
    return price if stays_in_cta(source, result) else 2 * price


def element_price(op: Operation) -> int:
    """What `op` costs for each register of its result."""
    if isinstance(op, _PERIODIC_OPS) or getattr(op, "symbol", "") in _PERIODIC_SYMBOLS:
        return 4 * SLOW_INSTRUCTION
    if isinstance(op, _SLOW_OPS) or effects_of(op) & Effect.READS:
        return SLOW_INSTRUCTION
    return INSTRUCTION if op.has_trait(Elementwise) or effects_of(op) else 0


def repeats(op: Operation) -> int:
    """How often `op` is taken to run."""
    return LOOP_TRIPS ** sum(isinstance(parent, scf.LoopOp) for parent in ancestors(op))


def per_thread(value: SSAValue, threads: int) -> int:
    """The elements that each thread will hold of a value that has no layout yet."""
    return max(1, prod(dims_of(value.type)) // threads)


def instructions(ops: list[Operation], threads: int) -> int:
    """Roughly those that a thread runs for these ops of TTIR."""
    total = 0
    for op in ops:
        if (values := op.results or op.operands) and not op.regions:
            price = 16 * INSTRUCTION if op.has_trait(Dot) else element_price(op)
            total += price * per_thread(values[0], threads) * repeats(op)
    return total // INSTRUCTION


def buffer_load_price(layout: LinearLayout, report: BankReport | None) -> int:
    """A load from shared memory, whose banks four schedulers share; at most the price of a conversion."""
    registers = layout.distinct_registers
    share = max(1, prod(layout.shape_per_cta) // (layout.size("lane") * layout.size("warp")))
    price = INSTRUCTION * (2 * report.instructions + 4 * report.cycles if report else 6 * registers)
    return min(price, 4 * SLOW_INSTRUCTION * share + INSTRUCTION * registers)


def combining_price(source: LinearLayout, axis: int, keeps_axis: bool) -> int:
    """A reduction, or with `keeps_axis` a scan, of one operand."""
    registers = source.distinct_registers
    along = source.mask(axis)
    lane_steps = sum(1 for basis in source.lane if basis & along)
    warp_steps = sum(1 for basis in source.warp if basis & along)
    in_thread = source.run("register", axis) if keeps_axis else source.counts("register")[axis]
    partial_results = max(1, registers // in_thread)
    # A step is a shuffle and the op that waits for it. Across warps there is a barrier as well.
    steps = lane_steps + (1 + warp_steps if warp_steps else 0)
    return INSTRUCTION * (registers + 3 * partial_results * steps + (8 if warp_steps else 0))

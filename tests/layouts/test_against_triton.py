"""Random encodings, compared with the installed Triton. TTXFORM_LAYOUT_CASES sets how many."""

import os
import re
from math import prod
from random import Random

import pytest
from layouts import random_encodings as gen
from layouts.layout_oracle import ask
from layouts.random_encodings import type_text

from ttxform.cost.banks import bank_conflicts
from ttxform.cost.conversion import ConversionKind, layout_conversion
from ttxform.dialects import encodings as enc
from ttxform.dialects.encodings import inference, memory_inference
from ttxform.dialects.reader import DialectReader
from ttxform.errors import Source
from ttxform.targets import parse_target

CASES = int(os.environ.get("TTXFORM_LAYOUT_CASES", "60"))
FAMILIES = gen.DISTRIBUTED + gen.SHARED + gen.TENSOR_MEMORY


def answered(makers, seed):
    """Asks Triton once for all makers. A maker gives a question and our answer."""
    rng = Random(seed)
    cases = [(name, *make(rng)) for name, make in makers.items() for _ in range(CASES)]
    answers = ask([question for _, question, _ in cases])
    found = {name: [] for name in makers}
    for (name, question, ours), theirs in zip(cases, answers, strict=True):
        found[name].append((question, ours, theirs))
    return found


def agrees(ours, theirs):
    """Our answer may be a predicate. Triton does not print the rank of #ttg.amd_wmma."""
    if isinstance(ours, str):
        ours = re.sub(r"(amd_wmma<[^>]*), rank = 3", r"\1", ours)
    return ours(theirs) if callable(ours) else ours == theirs


def assert_same(cases):
    compared = [case for case in cases if case[2] is not None or case[1] is True]
    assert len(compared) >= 0.8 * len(cases), "Triton refused too many questions"
    assert [case for case in compared if not agrees(*case[1:])] == []


def bases_question(family):
    def make(rng):
        encoding, shape = family(rng)
        layout = encoding.linear_layout(shape)
        ours = {name: [list(basis) for basis in layout.bases(name)] for name in layout.columns}
        if family in gen.TENSOR_MEMORY:
            del ours["block"]
        element = "i8" if family is gen.tensor_memory_scales else "f16"
        return ["bases", type_text(encoding, shape, element), shape], ours

    return make


def reprint_question(rng):
    encoding, shape = rng.choice(FAMILIES)(rng)
    assert DialectReader(Source("encoding", str(encoding))).attribute() is encoding
    text = type_text(encoding, shape, "i8")
    return ["reprint", text], text


def other_shape(rng, shape):
    if rng.random() < 0.3:
        at = rng.randint(0, len(shape))
        return (*shape[:at], 1, *shape[at:])
    if rng.random() < 0.4 and 1 in shape[1:]:
        at = shape.index(1)
        return shape[:at] + shape[at + 1 :]
    return gen.factors(rng, prod(shape), rng.randint(1, 3))


def reshape_question(rng):
    encoding, shape = rng.choice([gen.distributed, gen.blocked])(rng)
    new = other_shape(rng, shape)
    result = inference.reshape_result(encoding, shape, new)
    assert enc.equivalent(inference.reshape_result(result, new, shape), encoding, shape)
    return ["infer", "create_reshape", type_text(encoding, shape), new, False], type_text(result, new)


def trans_question(rng, family=gen.distributed):
    encoding, shape = family(rng)
    order = gen.permutation(rng, len(shape))
    result, new = inference.trans_result(encoding, shape, order), tuple(shape[d] for d in order)
    assert enc.equivalent(inference.trans_source(result, new, order), encoding, shape)
    return ["infer", "create_trans", type_text(encoding, shape), order], type_text(result, new)


def join_question(rng):
    encoding, shape = gen.distributed(rng)
    result = inference.join_result(encoding, shape)
    halves = inference.split_result(result, (*shape, 2)).linear_layout(shape)
    assert halves.without_zero_registers() == encoding.linear_layout(shape).without_zero_registers()
    return ["infer", "create_join", type_text(encoding, shape)], type_text(result, (*shape, 2))


def fp4_question(rng):
    encoding, shape = gen.distributed(rng)
    axis = rng.randrange(len(shape))
    result = inference.fp4_to_fp_result(encoding, shape, axis)
    new = tuple(extent << (d == axis) for d, extent in enumerate(shape))
    assert enc.equivalent(inference.fp4_to_fp_source(result, new, axis), encoding, shape)
    source = type_text(encoding, shape, "i8")
    body = f"ttg.fp4_to_fp %x {{axis = {axis} : i32}} : {source} -> {type_text(result, new)}"
    return verifier_question(encoding, source, body)


def split_question(rng):
    encoding, shape = gen.distributed(rng)
    shape = (*shape[:-1], 2)
    result = inference.split_result(encoding, shape) if len(shape) > 1 else None
    if result is None:
        return split_question(rng)
    source = type_text(encoding, shape)
    return verifier_question(encoding, source, f"tt.split %x : {source} -> {type_text(result, shape[:-1])}")


def verifier_question(encoding, source, body):
    return ["accepts", f"%x: {source}", body, encoding.num_lanes, encoding.num_warps, encoding.num_ctas], True


def memdesc_trans_question(rng):
    encoding, shape = rng.choice(gen.SHARED)(rng)
    order = gen.permutation(rng, len(shape))
    result = memory_inference.memdesc_trans_result(encoding, shape, order)
    question = ["infer", "create_memdesc_trans", type_text(encoding, shape), order]
    return question, type_text(result, [shape[d] for d in order])


def memdesc_reshape_question(rng):
    encoding, shape = rng.choice(gen.SHARED)(rng)
    new = other_shape(rng, shape)
    result = memory_inference.memdesc_reshape_result(encoding, shape, new)
    return ["infer", "create_memdesc_reshape", type_text(encoding, shape), new], type_text(result, new)


def one_cta(rng, makers, rank, warps=None):
    while True:
        encoding, _ = rng.choice(makers)(rng)
        if encoding.rank == rank and not encoding.cga and (warps is None or encoding.num_warps == warps):
            return encoding


NVIDIA = [gen.blocked, gen.blocked, gen.nvidia_mma, lambda rng: gen.dot_operand(rng, [gen.nvidia_mma])]


def conflicts_question(rng):
    shape, bits = gen.random_shape(rng, 2, low=16), rng.choice([8, 16, 32])
    registers, memory = one_cta(rng, NVIDIA, 2), one_cta(rng, [gen.swizzled], 2)
    layouts = registers.linear_layout(shape), memory.linear_layout(shape)
    report = bank_conflicts(*layouts, bits, parse_target("cuda:90"), plain=True)
    question = ["conflicts", type_text(registers, shape), type_text(memory, shape), shape, bits]
    # Triton misses conflicts between lanes that read different parts of their words.
    return question, report.degree - 1 if report.vector_bytes >= 4 else lambda theirs: theirs < report.degree


def scratch_question(rng):
    shape, bits, warps = gen.random_shape(rng, 2), rng.choice([8, 16, 32]), rng.choice([1, 4])
    pair = [one_cta(rng, NVIDIA, 2, warps) for _ in range(2)]
    cost = layout_conversion(*(encoding.linear_layout(shape) for encoding in pair), bits)
    return ["scratch", *(type_text(encoding, shape, f"i{bits}") for encoding in pair), warps], cost


# Gluon has no bases for the other two; the memdesc views compare them.
WITH_BASES = [family for family in FAMILIES if family not in (gen.rotating, gen.padded)]
EXACT = {family.__name__: bases_question(family) for family in WITH_BASES} | {
    "text": reprint_question,
    "reshape": reshape_question,
    "trans": trans_question,
    "generic_linear": lambda rng: trans_question(rng, gen.generic_linear),
    "join": join_question,
    "split": split_question,
    "fp4_to_fp": fp4_question,
    "memdesc_trans": memdesc_trans_question,
    "memdesc_reshape": memdesc_reshape_question,
    "bank_conflicts": conflicts_question,
}


@pytest.fixture(scope="module")
def answers():
    pytest.importorskip("triton")
    return answered(EXACT | {"scratch": scratch_question}, seed=1)


@pytest.mark.parametrize("name", EXACT)
def test_same_as_triton(answers, name):
    assert_same(answers[name])


def test_conversions_use_shared_memory_when_triton_does(answers):
    for question, cost, scratch in answers["scratch"]:
        assert (cost.kind is ConversionKind.SHARED) == (scratch > 0), question
        assert cost.scratch_bytes == scratch, question

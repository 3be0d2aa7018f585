"""The bank model, on cases whose answer is known from the hardware manuals."""

import pytest

from ttxform.cost.banks import bank_conflicts
from ttxform.dialects import encodings as enc
from ttxform.targets import parse_target

SHAPE = (64, 128)
ROW_MAJOR = enc.plain_shared_layout(SHAPE, (1, 0))
GFX950, HOPPER = parse_target("hip:gfx950"), parse_target("cuda:90")


def mfma_operand(op_idx, side, k_width=8):
    parent = enc.AMDMfmaEncoding(4, (2, 2), (side, side, 512 // side), True)
    return enc.DotOperandEncoding(op_idx, parent, k_width).linear_layout(SHAPE)


@pytest.mark.parametrize(("side", "pad", "degrees"), [(32, 8, [16, 4, 1]), (16, 16, [8, 4, 1])])
def test_padding_and_row_order_on_gfx950(side, pad, degrees):
    rows = [row * SHAPE[1] for row in (16, 32, 1, 2, 4, 8)]
    permuted = ROW_MAJOR.with_columns(offset=[*ROW_MAJOR.offset[:7], *rows])
    cases = [(ROW_MAJOR, ()), (ROW_MAJOR, ((512, pad),)), (permuted, ((512, pad),))]
    reports = [
        bank_conflicts(mfma_operand(0, side), memory, 16, GFX950, padding=pads) for memory, pads in cases
    ]
    assert [report.degree for report in reports] == degrees
    assert {report.vector_bytes for report in reports} == {16}


@pytest.mark.parametrize(("vec", "kind"), [(4, "transposing"), (2, "vector")])
def test_a_fine_swizzle_forbids_transposing_reads(vec, kind):
    memory = enc.SwizzledSharedEncoding(vec, 1, 8, (1, 0)).linear_layout(SHAPE)
    assert bank_conflicts(mfma_operand(1, 16), memory, 16, GFX950).kind == kind
    assert bank_conflicts(mfma_operand(1, 16), memory, 16, parse_target("hip:gfx942")).kind == "vector"


@pytest.mark.parametrize("op_idx", [0, 1])
def test_the_operand_swizzle_frees_ldmatrix_of_conflicts(op_idx):
    operand = enc.dot_operand(op_idx, enc.NvidiaMmaEncoding(2, 0, (2, 2), (16, 8)), 16)
    swizzled = enc.operand_swizzle(operand, SHAPE, (1, 0), 16).linear_layout(SHAPE)
    plain, best = (bank_conflicts(operand.linear_layout(SHAPE), m, 16, HOPPER) for m in (ROW_MAJOR, swizzled))
    assert (plain.kind, plain.degree) == ("matrix", 8)
    assert (best.kind, best.degree) == ("matrix", 1)

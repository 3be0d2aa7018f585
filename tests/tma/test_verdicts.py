"""Each rule, with each verdict that it can get."""

import pytest

import ttxform
from ttxform.analysis.tma import Requirement, Verdict, check_tma

KERNEL = """
tt.func @kernel(%aligned: !tt.ptr<{scalar}> {{tt.divisibility = 16 : i32}}, %anywhere: !tt.ptr<{scalar}>,
    %far_aligned: !tt.ptr<{scalar}> {{tt.divisibility = 32 : i32}}, %host: !tt.tensordesc<{block}x{scalar}>,
    %any: i32, %sixteens: i32 {{tt.divisibility = 16 : i32}}, %data: tensor<{data}x{scalar}>,
    %rows: tensor<8xi32>) {{
  %one = arith.constant 1 : i32
  %odd = arith.addi %sixteens, %one : i32
  %shifted = tt.addptr %aligned, %one : !tt.ptr<{scalar}>, i32
  %positive = arith.maxsi %any, %one : i32
  %negative = arith.subi %c0, %positive : i32
  %made = tt.make_tensor_descriptor %{base}, [{shape}], [{strides}] {padding} : <{scalar}>, {descriptor}
  {access}
  tt.return
}}"""
ACCESSES = {
    "load": "%0 = tt.descriptor_load %{through}[{at}] : {descriptor} -> tensor<{data}x{scalar}>",
    "store": "tt.descriptor_store %{through}[{at}], %data : {descriptor}, tensor<{data}x{scalar}>",
    "reduce": "tt.descriptor_reduce {kind}, %{through}[{at}], %data : {descriptor}, tensor<{data}x{scalar}>",
    "gather": "%0 = tt.descriptor_gather %made[%rows, %odd] : "
    "({descriptor}, tensor<8xi32>, i32) -> tensor<{data}x{scalar}>",
    "none": "",
}


def findings(shape=(64, 64), strides=(64, 1), at=(0, "sixteens"), access="store", encoding="", **changes):
    """Numbers become constants, and words name the kernel's values."""
    parts = {"scalar": "f16", "block": "8x32", "base": "aligned", "through": "made", "padding": ""}
    parts |= changes
    parts.setdefault("data", parts["block"])
    lines = {f"%c{n} = arith.constant {n} : i32": 0 for n in (0, *shape, *at) if isinstance(n, int)}
    lines |= {f"%w{n} = arith.constant {n} : i64": 0 for n in strides if isinstance(n, int)}
    widened = "".join({f"%w{n} = arith.extsi %{n} : i32 to i64\n": 0 for n in strides if isinstance(n, str)})
    for key, values in (("shape", shape), ("at", at)):
        parts[key] = ", ".join(f"%c{n}" if isinstance(n, int) else f"%{n}" for n in values)
    parts["strides"] = ", ".join(f"%w{n}" for n in strides)
    parts["descriptor"] = f"!tt.tensordesc<{parts['block']}x{parts['scalar']}{encoding}>"
    text = KERNEL.format(access=ACCESSES[access].format(**parts), **parts)
    text = text.replace("%one =", "\n".join(lines) + "\n%one =").replace("%made =", widened + "%made =")
    found = check_tma(ttxform.parse(text))
    kernel_argument = parts["through"] == "host"
    return [f for f in found if (f.descriptor.owner.__class__.__name__ == "Block") == kernel_argument]


def fp4(swizzle):
    fields = f"swizzlingByteWidth = {swizzle}, transposed = false, elementBitWidth = 8, fp4Padded = true"
    return {
        "scalar": "i8",
        "block": "8x64",
        "encoding": f", #ttg.nvmma_shared<{{{fields}}}>",
        "access": "none",
    }


PROVEN, VIOLATED, UNKNOWN = Verdict.PROVEN, Verdict.VIOLATED, Verdict.UNKNOWN
RANK_6 = {"block": "1x1x1x1x1x8", "shape": (8,) * 6, "strides": (8,) * 5 + (1,), "at": (0,) * 6}
GATHER = {"access": "gather", "block": "1x32", "data": "8x32"}
CASES = [
    (Requirement.RANK, PROVEN, {}, "the rank is 2"),
    (Requirement.RANK, VIOLATED, RANK_6, "the rank is 6, but must be from 1 to 5"),
    (Requirement.BASE_ALIGNMENT, PROVEN, {}, "is a multiple of 16 bytes"),
    (Requirement.BASE_ALIGNMENT, PROVEN, {"through": "host"}, "the host checks it"),
    (Requirement.BASE_ALIGNMENT, VIOLATED, {"base": "shifted"}, "is 2 modulo 16"),
    (Requirement.BASE_ALIGNMENT, UNKNOWN, {"base": "anywhere"}, "must be a multiple of 16 bytes"),
    (Requirement.BASE_ALIGNMENT, UNKNOWN, fp4(128), "must be a multiple of 32 bytes"),
    (Requirement.INNER_STRIDE, PROVEN, {}, "dimension 1 is 1"),
    (Requirement.INNER_STRIDE, VIOLATED, {"strides": (64, 2)}, "dimension 1 is 2, but must be 1"),
    (Requirement.INNER_STRIDE, VIOLATED, {"strides": (64, "sixteens")}, "must be 1, but never is"),
    (Requirement.INNER_STRIDE, UNKNOWN, {"strides": (64, "any")}, "dimension 1 must be 1"),
    (Requirement.STRIDE_ALIGNMENT, PROVEN, {"strides": ("sixteens", 1)}, "a multiple of 8 elements"),
    (Requirement.STRIDE_ALIGNMENT, PROVEN, {"shape": (1, 64), "strides": (701, 1)}, "never used"),
    (Requirement.STRIDE_ALIGNMENT, PROVEN, {"strides": (68, 1), "scalar": "f32"}, "a multiple of 4 elements"),
    (Requirement.STRIDE_ALIGNMENT, VIOLATED, {"strides": (701, 1)}, "dimension 0 is 701, but must be"),
    (Requirement.STRIDE_ALIGNMENT, VIOLATED, {"strides": (68, 1)}, "such as 72"),
    (Requirement.STRIDE_ALIGNMENT, VIOLATED, {"strides": ("odd", 1)}, "is 1 modulo 16"),
    (
        Requirement.STRIDE_ALIGNMENT,
        UNKNOWN,
        {"strides": ("any", 1)},
        "must be a multiple of 8 elements (16 bytes)",
    ),
    (Requirement.STRIDE_RANGE, PROVEN, {"strides": ("positive", 1)}, "is from 0 to"),
    (Requirement.STRIDE_RANGE, PROVEN, {"strides": (2**39 - 8, 1)}, "is from 0 to"),
    (Requirement.STRIDE_RANGE, VIOLATED, {"strides": (2**39, 1)}, "must be from 0 to"),
    (Requirement.STRIDE_RANGE, VIOLATED, {"strides": ("negative", 1)}, "never is"),
    (Requirement.STRIDE_RANGE, UNKNOWN, {"strides": ("any", 1)}, "must be from 0 to"),
    (Requirement.EXTENT_RANGE, PROVEN, {"shape": ("positive", 64)}, "is at least 1"),
    (Requirement.EXTENT_RANGE, VIOLATED, {"shape": (0, 64)}, "dimension 0 is 0, but must be at least 1"),
    (Requirement.EXTENT_RANGE, UNKNOWN, {"shape": ("any", 64)}, "must be at least 1"),
    (Requirement.BLOCK_SIDES, PROVEN, {"block": "512x32"}, "512 elements"),
    (
        Requirement.BLOCK_SIDES,
        VIOLATED,
        {"block": "6x32", "data": "8", "access": "none"},
        "needs a power of two",
    ),
    (Requirement.BLOCK_ROW, PROVEN, {"block": "8x8"}, "16 bytes"),
    (Requirement.BLOCK_ROW, VIOLATED, {"block": "8x4"}, "8 bytes along dimension 1"),
    (Requirement.OFFSET_ALIGNMENT, PROVEN, {"at": ("odd", "sixteens")}, "is a multiple of 8"),
    (Requirement.OFFSET_ALIGNMENT, VIOLATED, {"at": (0, 3)}, "dimension 1 is 3, but must be"),
    (Requirement.OFFSET_ALIGNMENT, VIOLATED, {"at": (0, "odd"), "through": "host"}, "1 modulo 16"),
    (Requirement.OFFSET_ALIGNMENT, UNKNOWN, {"at": (0, "any"), "access": "load"}, "must be a multiple of 8"),
    (Requirement.STORE_OVERRUN, PROVEN, {"shape": (64, "sixteens")}, "is a multiple of 8"),
    (Requirement.STORE_OVERRUN, PROVEN, {"shape": (64, 61), "at": (0, 8)}, "does not reach"),
    (Requirement.STORE_OVERRUN, VIOLATED, {"shape": (64, 701), "strides": (701, 1)}, "needs a stride of 704"),
    (Requirement.STORE_OVERRUN, VIOLATED, {"shape": (64, "odd"), "strides": ("odd", 1)}, "longer by 7"),
    (
        Requirement.STORE_OVERRUN,
        UNKNOWN,
        {"shape": (64, 701), "strides": (704, 1)},
        "3 elements after it; they must",
    ),
    (Requirement.STORE_OVERRUN, UNKNOWN, {"shape": (64, "any")}, "followed by padding"),
    (Requirement.STORE_OVERRUN, UNKNOWN, {"through": "host"}, "followed by padding"),
    (Requirement.NAN_PADDING, PROVEN, {"padding": "{padding = 2 : i32}"}, "f16 is padded with nan"),
    (Requirement.NAN_PADDING, VIOLATED, {"padding": "{padding = 2 : i32}", "scalar": "i16"}, "no such value"),
    (Requirement.PADDED_FP4, PROVEN, fp4(128), "swizzled by 128"),
    (Requirement.PADDED_FP4, VIOLATED, fp4(128) | {"shape": (64, 96)}, "such as 128"),
    (Requirement.PADDED_FP4, VIOLATED, fp4(64), "needs 128"),
    (Requirement.PADDED_FP4, UNKNOWN, fp4(128) | {"shape": (64, "sixteens")}, "a multiple of 64"),
    (Requirement.OFFSET_ALIGNMENT, VIOLATED, GATHER, "1 modulo 16"),
    (Requirement.REDUCTION_TYPE, PROVEN, {"access": "reduce", "kind": "max"}, "can reduce f16"),
    (
        Requirement.REDUCTION_TYPE,
        VIOLATED,
        {"access": "reduce", "kind": "max", "scalar": "f32"},
        "cannot reduce f32",
    ),
    (
        Requirement.REDUCTION_TYPE,
        VIOLATED,
        {"access": "reduce", "kind": "add", "scalar": "i16"},
        "cannot reduce i16",
    ),
]


@pytest.mark.parametrize(("rule", "verdict", "changes", "words"), CASES)
def test_verdict(rule, verdict, changes, words):
    on_rule = [finding for finding in findings(**changes) if finding.rule is rule]
    assert any(finding.verdict is verdict and words in finding.message for finding in on_rule), on_rule
    assert {finding.verdict for finding in on_rule} <= {verdict, PROVEN}


def test_every_rule_has_cases():
    assert {(rule, verdict) for rule, verdict, *_ in CASES} >= {
        (r, v) for r in Requirement for v in (PROVEN, VIOLATED)
    }


def test_a_load_cannot_overrun():
    assert Requirement.STORE_OVERRUN not in {
        finding.rule for finding in findings(shape=(64, 61), access="load")
    }

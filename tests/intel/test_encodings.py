import pytest

import ttxform
from ttxform.dialects.encodings import DotOperandEncoding
from ttxform.dialects.ttig import DpasEncoding, Subgroup2DBlockEncoding, WarpEncoding

DPAS = DpasEncoding(8, 8, 16, 2, 16, (2, 2), (1, 2))
LANES_ACROSS = ((0, 1), (0, 2), (0, 4), (0, 8))
EIGHT_ROWS = ((1, 0), (2, 0), (4, 0))


@pytest.mark.parametrize(
    ("encoding", "shape", "registers", "lanes", "warps"),
    [
        (DPAS, (32, 128), (*EIGHT_ROWS, (0, 16), (0, 64), (16, 0)), LANES_ACROSS, ((0, 32), (8, 0))),
        (DotOperandEncoding(0, DPAS, 1), (16, 32), (*EIGHT_ROWS, (0, 16)), LANES_ACROSS, ((0, 0), (8, 0))),
        (
            DotOperandEncoding(1, DPAS, 2),
            (16, 64),
            (*EIGHT_ROWS, (8, 0), (0, 16)),
            LANES_ACROSS,
            ((0, 32), (0, 0)),
        ),
        (
            DpasEncoding(8, 8, 16, 2, 32, (1, 1), (1, 1)),
            (8, 16),
            ((2, 0), (4, 0)),
            (*LANES_ACROSS, (1, 0)),
            (),
        ),
        (WarpEncoding((2, 2), (1, 2), (1, 0)), (2, 4), ((0, 1), (1, 0)), ((0, 2),), ()),
        (
            Subgroup2DBlockEncoding((2, 2), (8, 16), 2, (1, 0), 1, 16),
            (16, 32),
            (*EIGHT_ROWS, (0, 16)),
            LANES_ACROSS,
            ((0, 0), (8, 0)),
        ),
    ],
)
def test_bases(encoding, shape, registers, lanes, warps):
    layout = encoding.linear_layout(shape)
    assert [layout.bases(name) for name in ("register", "lane", "warp")] == [registers, lanes, warps]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("repeatCount = 8", "repeatCount = 9"),
        ("systolicDepth = 8", "systolicDepth = 4"),
        ("opsPerChan = 2", "opsPerChan = 3"),
        ("threadsPerWarp = 16", "threadsPerWarp = 8"),
        ("repCluster = [1, 2]", "repCluster = [1]"),
        ("opsPerChan = 2", "fp4KPack = 2, opsPerChan = 2"),
        ("kWidth = 1", "kWidth = 4"),
    ],
)
def test_invalid_fields_are_named(old, new):
    text = f"module attributes {{my.layout = {DotOperandEncoding(0, DPAS, 1)}}} {{}}"
    ttxform.parse(text)
    with pytest.raises(ttxform.TtxformError, match=new.split()[0]):
        ttxform.parse(text.replace(old, new))

"""The algebra of linear layouts, checked against brute force."""

from itertools import product
from random import Random

import pytest
from layouts import random_encodings as gen

from ttxform.dialects import encodings as enc
from ttxform.dialects.encodings import inference
from ttxform.linear import LayoutError, LinearLayout, Span
from ttxform.linear.gf2 import all_combinations, combine
from ttxform.targets import Family, TargetError, parse_target


def test_span_solves_exactly_the_combinations():
    rng = Random(0)
    for _ in range(100):
        vectors = [rng.randrange(32) for _ in range(rng.randint(0, 6))]
        span, reachable = Span(vectors), set(all_combinations(vectors))
        assert 1 << span.rank == len(reachable)
        for vector in range(32):
            solution = span.solve(vector)
            assert combine(vectors, solution) == vector if vector in reachable else solution is None


@pytest.mark.parametrize("family", gen.DISTRIBUTED + gen.SHARED + gen.TENSOR_MEMORY)
def test_every_element_is_held(family):
    rng = Random(0)
    for _ in range(50):
        encoding, shape = family(rng)
        layout = encoding.linear_layout(shape)
        element = tuple(map(rng.randrange, shape))
        assert layout.is_surjective
        assert layout.apply(**layout.locate(element)) == element


def test_layouts_that_do_not_fit_are_errors():
    half = LinearLayout.from_bases((4,), offset=[(1,)])
    for fault in (lambda: half.locate((2,)), lambda: half.reshape((8,))):
        with pytest.raises(LayoutError):
            fault()


def test_derived_quantities():
    mma = enc.NvidiaMmaEncoding(2, 0, (2, 2), (16, 8))
    layout = enc.DotOperandEncoding(0, mma, 2).linear_layout((64, 64))
    assert layout.counts("register") == (4, 16)
    assert layout.counts("warp") == (2, 1)
    assert layout.contiguity_per_thread == (1, 2)
    assert layout.register_order == layout.lane_order == (1, 0)
    assert layout.replicating_bits("warp") == 0b01


def test_equivalence_depends_on_the_shape():
    one, four = (enc.BlockedEncoding((size,), (32,), (4,), (0,)) for size in (1, 4))
    assert enc.equivalent(one, four, (1,))
    assert not enc.equivalent(one, four, (512,))


def test_gather_is_warp_local_only_if_warps_keep_whole_lines():
    rows = enc.BlockedEncoding((1, 1), (1, 32), (4, 1), (1, 0)).linear_layout((16, 32))
    assert inference.gather_is_warp_local(rows, rows, axis=1)
    assert not inference.gather_is_warp_local(rows, rows, axis=0)


def test_spread_uses_all_threads_and_covers_the_fastest_dimension_first():
    for rows, cols, size in product([1, 16, 256], [1, 8, 512], [1, 4]):
        encoding = enc.spread((rows, cols), (1, size), (1, 0), warps=4, lanes=32, cga=2)
        assert (encoding.num_warps, encoding.num_lanes, encoding.num_ctas) == (4, 32, 2)
        assert encoding.threads_per_warp[1] == min(
            32, max(1, encoding.shape_per_cta((rows, cols))[1] // size)
        )


def test_targets():
    assert parse_target("cuda:103").family is Family.BLACKWELL
    assert parse_target("hip:gfx1170").wmma_version == 2
    assert parse_target("hip:gfx1151").wmma_version == 1
    for text in ("", "cuda", "cuda:sm90", "hip:90", "hip:gfx7", "metal:1"):
        with pytest.raises(TargetError):
            parse_target(text)

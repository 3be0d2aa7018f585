"""Asynchronous work lasts until its wait. The kernels are pipelined by Triton, and then broken by hand."""

import re
from functools import cache

import pytest

pytest.importorskip("triton")

from interp.sample_kernels import SAMPLES

from ttxform import parse, run_pipeline, to_text
from ttxform.interp import Fault
from ttxform.interp.arrays import find_kernel, launch_from_arrays
from ttxform.interp.execute import execute
from ttxform.interp.machine import Options
from ttxform.interp.races.watch import Scope
from ttxform.releases import Release


@cache
def compiled(name, target):
    module = parse(SAMPLES[name].front_end_ir())
    run_pipeline(module, target)
    return to_text(module, locations=False)


def races(name, text, release=None):
    kernel = find_kernel(module := parse(text))
    module.release = release or module.release
    launch = launch_from_arrays(kernel, SAMPLES[name].arguments(), SAMPLES[name].grid)
    found = execute(kernel, launch, Options(races=Scope.WARPS), [(0, 0, 0)]).races
    return {(race.earlier.name.split(".")[1], race.later.name.split(".")[1]) for race in found}


def edited(text, pattern, replacement):
    changed = re.sub(pattern, replacement, text)
    assert changed != text
    return changed


LOOSER = r"(ttg.async_wait .*num = )[1-9]\d*", r"\g<1>99"
NO_MBARRIER_WAIT = r".*ttng.wait_barrier.*", ""
COPY, BULK_COPY = "async_copy_global_to_local", "async_tma_copy_global_to_local"


@pytest.mark.parametrize(
    ("name", "target", "edit", "pair"),
    [
        ("matmul", "cuda:80", LOOSER, (COPY, "local_load")),
        ("matmul", "cuda:90", LOOSER, (COPY, "warp_group_dot")),
        ("matmul", "cuda:90", (r"(async_wait .*num = )0", r"\g<1>9"), (COPY, "local_dealloc")),
        ("matmul", "cuda:90", ("pendings = 1", "pendings = 3"), ("warp_group_dot", COPY)),
        ("matmul", "cuda:100", NO_MBARRIER_WAIT, ("tc_gen5_mma", "tmem_load")),
        ("descriptors", "cuda:90", NO_MBARRIER_WAIT, (BULK_COPY, "warp_group_dot")),
        ("specialized", "cuda:100", NO_MBARRIER_WAIT, ("tc_gen5_mma", BULK_COPY)),
    ],
)
def test_a_missing_wait_is_a_race(name, target, edit, pair):
    text = compiled(name, target)
    assert races(name, text) == set()
    assert pair in races(name, edited(text, *edit))


def test_older_releases_count_an_amd_wait_from_its_tokens():
    text = edited(compiled("matmul", "cuda:80"), *LOOSER).replace("cuda:80", "hip:gfx1100")
    assert (COPY, "local_load") in races("matmul", text, Release.V3_8)
    assert races("matmul", text, Release.V3_7) == set()


def test_a_select_on_a_scalar_hands_a_pending_result_on():
    """Triton resets the accumulator of a persistent kernel this way."""
    wait = r"(%\w+)(:3 = ttng.warp_group_dot_wait )(%\w+)(.*pendings = 1.*?: (tensor<.*?>))"
    select = r"%no = arith.constant false\n%same = arith.select %no, \3, \3 : \5\n\1\2%same\4"
    text = edited(compiled("matmul", "cuda:90"), wait, select)
    assert races("matmul", text) == set()
    assert ("warp_group_dot", "select") not in (
        late := races("matmul", edited(text, "pendings = 0", "pendings = 1"))
    )
    assert late - {("warp_group_dot", "local_dealloc")}


def test_registers_of_a_dot_are_not_there_before_its_wait():
    text = edited(compiled("matmul", "cuda:90"), "pendings = 0", "pendings = 1")
    assert any(
        first == "warp_group_dot" and second != "local_dealloc" for first, second in races("matmul", text)
    )


@pytest.mark.parametrize(
    ("name", "target", "edit", "lack"),
    [
        ("descriptors", "cuda:90", (r"(barrier_expect %\w+, )", r"\g<1>1"), r"lacks \d+ bytes"),
        ("specialized", "cuda:100", (r"(init_barrier %\w+, )1 ", r"\g<1>2 "), "lacks 1 of its 2 arrivals"),
    ],
)
def test_a_barrier_that_never_completes_is_a_fault(name, target, edit, lack):
    with pytest.raises(
        Fault, match=f"(?s)'ttng.wait_barrier' .*can never complete: it {lack}.*note: the last op"
    ):
        races(name, edited(compiled(name, target), *edit))

"""`ttx-shrink-tiles` does linear work, counted in function calls, when each mask builds on the last."""

import cProfile
import pstats

import ttxform

LANES, MASK, POINTERS = "tensor<64xi32>", "tensor<64xi1>", "tensor<64x!tt.ptr<i32>>"


def chained_masks(count):
    lines = [
        "tt.func public @k(%x: !tt.ptr<i32>) {",
        f"%r = tt.make_range {{end = 64 : i32, start = 0 : i32}} : {LANES}",
        f"%s = tt.splat %x : !tt.ptr<i32> -> {POINTERS}",
        f"%p = tt.addptr %s, %r : {POINTERS}, {LANES}",
        f"%m0 = arith.constant dense<true> : {MASK}",
    ]
    for n in range(count):
        lines += [
            f"%b{n} = arith.constant dense<{64 + n}> : {LANES}",
            f"%c{n} = arith.cmpi slt, %r, %b{n} : {LANES}",
            f"%m{n + 1} = arith.andi %m{n}, %c{n} : {MASK}",
            f"tt.store %p, %r, %m{n + 1} : {POINTERS}",
        ]
    return ttxform.parse("\n".join([*lines, "tt.return", "}"]))


def calls_for(count):
    module, profile = chained_masks(count), cProfile.Profile()
    profile.runcall(ttxform.run_passes, module, "ttx-shrink-tiles")
    return pstats.Stats(profile).total_calls


def test_four_times_the_masks_take_four_times_the_work():
    calls_for(1)  # Imports the pass.
    assert calls_for(160) < 5 * calls_for(40)

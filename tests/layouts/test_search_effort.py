"""The search does a bounded amount of work for each op, counted in the placements that it offers."""

import random

import ttxform
from ttxform.transforms.layouts import solve

FLAT, POINTERS = "tensor<4096xf32>", "tensor<4096x!tt.ptr<f32>>"


def transposes(count):
    """Each link has a layout of its own, and is stored."""
    lines = [
        "tt.func public @k(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {",
        "%r = tt.make_range {end = 4096 : i32, start = 0 : i32} : tensor<4096xi32>",
        f"%s = tt.splat %x : !tt.ptr<f32> -> {POINTERS}",
        f"%p = tt.addptr %s, %r : {POINTERS}, tensor<4096xi32>",
        f"%v0 = tt.load %p : {POINTERS}",
    ]
    for n, bits in enumerate(random.Random(0).choices(range(1, 12), k=count)):
        tile, flipped = f"tensor<{1 << bits}x{4096 >> bits}xf32>", f"tensor<{4096 >> bits}x{1 << bits}xf32>"
        lines += [
            f"%w{n} = tt.reshape %v{n} : {FLAT} -> {tile}",
            f"%t{n} = tt.trans %w{n} {{order = array<i32: 1, 0>}} : {tile} -> {flipped}",
            f"%u{n} = tt.reshape %t{n} : {flipped} -> {FLAT}",
            f"%v{n + 1} = arith.addf %u{n}, %u{n} : {FLAT}",
            f"tt.store %p, %v{n + 1} : {POINTERS}",
        ]
    return ttxform.parse("\n".join([*lines, "tt.return", "}"]))


def test_a_chain_of_reshapes_is_not_offered_every_layout(monkeypatch):
    spread, offered, module = solve.spread, [], transposes(40)

    def counting(*arguments):
        offered.append(len(offers := spread(*arguments)))
        return offers

    monkeypatch.setattr(solve, "spread", counting)
    ttxform.run_passes(module, "--convert-triton-to-tritongpu=target=cuda:90")
    ttxform.run_passes(module, "tritongpu-coalesce,tritongpu-remove-layout-conversions")
    assert 0 < sum(offered) < 15 * 5 * 40
    # Triton's pass leaves one for each link.
    assert ttxform.to_text(module).count("convert_layout") < 40

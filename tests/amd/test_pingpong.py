"""The order in which ping-pong puts the accesses, dots and barriers of a matmul."""

import re

import pytest

import ttxform

MATMUL = """
#a = #ttg.blocked<{{sizePerThread = [1, 8], threadsPerWarp = [8, 8],
    warpsPerCTA = [{warps}, 1], order = [1, 0]}}>
#b = #ttg.blocked<{{sizePerThread = [8, 1], threadsPerWarp = [8, 8],
    warpsPerCTA = [1, {warps}], order = [0, 1]}}>
#mma = #ttg.amd_mfma<{{version = {version},
    warpsPerCTA = [{half}, 2], instrShape = [32, 32, 8], isTransposed = true}}>
!as = tensor<{m}x64x!tt.ptr<f16>, #a>
!bs = tensor<64x{n}x!tt.ptr<f16>, #b>
!x = tensor<{m}x64xf16, #ttg.dot_op<{{opIdx = 0, parent = #mma, kWidth = 4}}>>
!y = tensor<64x{n}xf16, #ttg.dot_op<{{opIdx = 1, parent = #mma, kWidth = 4}}>>
!sum = tensor<{m}x{n}xf32, #mma>
module attributes {{"ttg.num-warps" = {warps} : i32, "ttg.threads-per-warp" = 64 : i32,
                   ttg.target = "hip:{arch}"}} {{
  tt.func @matmul(%a: !as {{tt.contiguity = dense<[1, 64]> : tensor<2xi32>, {aligned}}},
                  %b: !bs {{tt.contiguity = dense<[64, 1]> : tensor<2xi32>, {aligned}}},
                  %out: tensor<{m}x{n}x!tt.ptr<f32>, #a>, %zeros: !sum, %n: i32) -> !sum {{
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zeros) -> !sum : i32 {{
      %even = arith.trunci %i : i32 to i1
      %mask = tt.splat %even : i1 -> tensor<{m}x64xi1, #a>
      %0 = tt.load %a{mask} : !as
      %1 = tt.load %b : !bs
      %x = ttg.convert_layout %0 : tensor<{m}x64xf16, #a> -> !x
      %y = ttg.convert_layout %1 : tensor<64x{n}xf16, #b> -> !y
      %d = tt.dot %x, %y, %acc : !x * !y -> !sum
      {after}
      scf.yield %d : !sum
    }}
    tt.return %sum : !sum
  }}
}}
"""
LETTERS = {
    "tt.load": "G",
    "ttg.local_load": "R",
    "ttg.local_store": "W",
    "ttg.async_copy": "C",
    "ttg.async_wait": "w",
    "tt.dot": "D",
    "ttg.barrier": "B",
    "rocdl.s.barrier": "b",
    "rocdl.s.setprio 1": "+",
    "rocdl.s.setprio 0": "-",
}


def arranged(m, n, warps, stages=2, arch="gfx942", mask="", after=""):
    """The loop's body in `LETTERS`, and whether half of the warps run it a barrier behind."""
    copies, aligned = arch == "gfx950", "tt.divisibility = dense<16> : tensor<2xi32>"
    shape = {"m": m, "n": n, "warps": warps, "half": warps // 2, "version": 3 + copies}
    module = ttxform.parse(MATMUL.format(**shape, arch=arch, mask=mask, after=after, aligned=aligned))
    passes = [
        f"--tritonamdgpu-schedule-loops=num_stages={stages}",
        f"--tritonamdgpu-pipeline=use_async_copy={copies} use_pingpong=true",
        "--canonicalize",
        f"--tritonamdgpu-block-pingpong=num-stages={stages}",
    ]
    ttxform.run_passes(module, passes)
    text = ttxform.to_text(module)
    ttxform.parse(text)
    body = text[text.index("scf.for") : text.index("scf.yield")]
    letters = "".join(LETTERS[name] for name in re.findall("|".join(LETTERS), body))
    return letters, text.count("amdg.cond_barrier") == 2


@pytest.mark.parametrize(
    ("shape", "letters", "staggered"),
    [
        ((128, 128, 4), "R+GR-G+D-WW", False),
        ((256, 128, 8), "RRGRRGB+D-BWWB+D-B", True),
        ((256, 256, 8), "GRRB+D-BGRRB+D-BRRRRB+D-BWWB+D-B", True),
        ((128, 128, 8, 3, "gfx950"), "RRCwCDb", True),
        ((256, 128, 4), "GRGRDWW", False),
        ((128, 128, 8), "GRGRDWW", False),
    ],
)
def test_the_tile_and_the_warps_choose_the_variant(shape, letters, staggered):
    assert arranged(*shape) == (letters, staggered)


def test_a_mask_that_varies_rules_it_out():
    assert arranged(256, 128, 8, mask=", %mask") == ("GRGRDWW", False)


def test_warps_that_exchange_data_are_not_staggered():
    exchange = """%rows = ttg.convert_layout %d : !sum -> tensor<256x128xf32, #a>
        tt.store %out, %rows : tensor<256x128x!tt.ptr<f32>, #a>"""
    assert arranged(256, 128, 8, after=exchange) == ("GRGRDWW", False)

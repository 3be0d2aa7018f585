"""What orders two accesses to global memory, and how `run`, `check` and `--check-each` report a race."""

import re
from pathlib import Path

import numpy as np
import pytest

from ttxform.cli.main import invoke
from ttxform.interp import Baseline, Verdict
from ttxform.interp.arrays import find_kernel
from ttxform.interp.execute import execute
from ttxform.interp.invent import invent_launches
from ttxform.interp.machine import Options
from ttxform.interp.races.race import Hazard
from ttxform.interp.races.watch import Scope
from ttxform.releases import Release
from ttxform.syntax.parse import parse_module

# With #one, warp w holds 32w to 32w + 31 and 128 more. With #two it holds 64w to 64w + 63.
KERNEL = """
#one = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#two = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
!buffer = !ttg.memdesc<256xi32, #shared, #ttg.shared_memory>
!a = tensor<256xi32, #one>
!b = tensor<256xi32, #two>
!pa = tensor<256x!tt.ptr<i32>, #one>
!pb = tensor<256x!tt.ptr<i32>, #two>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @k(%x: !tt.ptr<i32>, %y: !tt.ptr<i32>) {
  %c1 = arith.constant 1 : i32
  %i = tt.make_range {start = 0 : i32, end = 256 : i32} : !a
  %j = tt.make_range {start = 0 : i32, end = 256 : i32} : !b
  %xs = tt.splat %x : !tt.ptr<i32> -> !pa
  %xt = tt.splat %x : !tt.ptr<i32> -> !pb
  %ys = tt.splat %y : !tt.ptr<i32> -> !pa
  %yt = tt.splat %y : !tt.ptr<i32> -> !pb
  %xa = tt.addptr %xs, %i : !pa, !a
  %xb = tt.addptr %xt, %j : !pb, !b
  %ya = tt.addptr %ys, %i : !pa, !a
  %yb = tt.addptr %yt, %j : !pb, !b
  BODY
  tt.return
}
}"""
STORE = "tt.store %xa, %i : !pa"
READ_BACK = "%v = tt.load %xb : !pb\ntt.store %yb, %v : !pb"
SUM = """%sum = "tt.reduce"(%i) <{axis = 0 : i32}> ({ ^bb0(%l: i32, %r: i32):
  %s = arith.addi %l, %r : i32
  tt.reduce.return %s : i32 }) : (!a) -> i32
%far = tt.addptr %y, %sum : !tt.ptr<i32>, i32
tt.store %far, %sum : !tt.ptr<i32>"""
COUNT = "%n = tt.load %x : !tt.ptr<i32>\n%m = arith.addi %n, %c1 : i32\ntt.store %x, %m : !tt.ptr<i32>"
SQUARES = "%q = arith.muli %j, %j : !b"


def kernel(*lines):
    return KERNEL.replace("BODY", "\n".join(lines))


def races(text, release=Release.V3_9):
    function = find_kernel(module := parse_module(text))
    module.release = release
    return execute(function, next(invent_launches(function)), Options(races=Scope.WARPS)).races


def atomic(kind, layout, name):
    values = {"a": "%i", "b": "%j"}[layout]
    types = f"(!p{layout}, !{layout}) -> !{layout}"
    return f"%{name} = tt.atomic_rmw {kind}, relaxed, gpu, %x{layout}, {values} : {types}"


RACY = {
    "read back by another warp": [STORE, READ_BACK],
    "overwritten before it is read": [READ_BACK, STORE],
    "two values": [STORE, SQUARES, "tt.store %xb, %q : !pb"],
    "a barrier before both": ["ttg.barrier local", STORE, READ_BACK],
    "a scalar that all warps use": [COUNT, "%ns = tt.splat %n : i32 -> !a", "tt.store %ya, %ns : !pa"],
    "a scalar that steers all warps": [
        COUNT,
        "%some = arith.cmpi ne, %n, %m : i32\nscf.if %some {\ntt.store %ya, %i : !pa\n}",
    ],
    "an atomic after a store": [STORE, atomic("add", "b", "u")],
    "atomics that do not commute": [atomic("add", "a", "t"), atomic("max", "b", "u")],
    "bytes of a word": [
        STORE,
        "%bytes = tt.bitcast %xb : !pb -> tensor<256x!tt.ptr<i8>, #two>",
        "%v = tt.load %bytes : tensor<256x!tt.ptr<i8>, #two>",
        "%w = arith.extsi %v : tensor<256xi8, #two> to !b\ntt.store %yb, %w : !pb",
    ],
}
ORDERED = {
    "one warp": [STORE, "%v = tt.load %xa : !pa\ntt.store %ya, %v : !pa"],
    "a barrier": [STORE, "ttg.barrier local", READ_BACK],
    "a wait for copies": [STORE, "%t = ttg.async_wait {num = 0 : i32}", READ_BACK],
    "a sum across warps": [STORE, SUM, READ_BACK],
    "data through a conversion": [
        "%v = tt.load %xb : !pb\n%w = ttg.convert_layout %v : !b -> !a",
        "%u = arith.addi %w, %i : !a\ntt.store %xa, %u : !pa",
    ],
    "the barrier between accesses to shared memory": [
        STORE,
        "%m = ttg.local_alloc %i : (!a) -> !buffer\n%back = ttg.local_load %m : !buffer -> !b",
        READ_BACK,
    ],
    "the same value twice": [STORE, "tt.store %xb, %j : !pb"],
    "a scalar that only its writer uses": [COUNT, "tt.store %y, %n : !tt.ptr<i32>"],
    "atomics that commute": [atomic("add", "a", "t"), atomic("add", "b", "u")],
    "masked off where the warps differ": [
        "%c32 = arith.constant dense<32> : !a\n%low = arith.cmpi slt, %i, %c32 : !a",
        "tt.store %xa, %i, %low : !pa",
        READ_BACK,
    ],
}


@pytest.mark.parametrize("name", RACY)
def test_unordered_accesses_race(name):
    assert [(race.hazard, race.place) for race in races(kernel(*RACY[name]))] == [(Hazard.WARPS, "x")]


@pytest.mark.parametrize("name", ORDERED)
def test_ordered_or_harmless_accesses_do_not(name):
    assert races(kernel(*ORDERED[name])) == []


def test_atomics_hold_a_barrier_in_the_newest_release_only():
    release = "%t = tt.atomic_rmw add, release, gpu, %xb, %j : (!pb, !b) -> !b"
    assert races(kernel(STORE, release)) == []
    assert races(kernel(STORE, release), Release.V3_8) != []
    assert races(kernel(STORE, release.replace("release", "acquire"))) != []


def test_a_barrier_does_not_reach_another_cta():
    def in_cluster(barrier):
        text = kernel(
            "%last = arith.constant dense<255> : !a\n%back = arith.subi %last, %i : !a",
            "%xr = tt.addptr %xs, %back : !pa, !a",
            STORE,
            barrier,
            "%v = tt.load %xr : !pa\ntt.store %ya, %v : !pa",
        )
        text = text.replace("order = [0]}", "order = [0], CGALayout = [[1]]}")
        return text.replace("attributes {", 'attributes {"ttg.num-ctas" = 2 : i32, ')

    [race] = races(in_cluster("ttg.barrier local"))
    assert "of CTA 0" in race.message and "of CTA 1" in race.message
    assert races(in_cluster("ttng.cluster_barrier")) == []


@pytest.fixture
def ttxform(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.zeros(512, np.int32))

    def run(line, **files):
        for name, text in files.items():
            Path(name).write_text(text)
        status = invoke(line.split())
        return status, "".join(capsys.readouterr())

    return run


def test_run_names_both_lines_and_still_saves(ttxform):
    text = kernel(f'{STORE} loc("k.py":7:4)', READ_BACK.replace("!pb\n", '!pb loc("k.py":9:8)\n'))
    status, shown = ttxform("run k x.npy x.npy -o out", k=text)
    assert status == 1 and Path("out/y.npy").exists()
    assert "k:24:6: error: a race: 'tt.load' reads x[32] in warp 0 (thread 16)" in shown
    assert "k.py:9:8" in shown and "the other op is 'tt.store' at k:23:3, from k.py:7:4" in shown


STAMP = """tt.func public @stamp(%x: !tt.ptr<i32>, %lock: !tt.ptr<i32>) {
  %id = tt.get_program_id x : i32
  %c0 = arith.constant 0 : i32
  // LOCK
  tt.store %x, %id : !tt.ptr<i32>
  // UNLOCK
  tt.return
}"""


def test_run_warns_of_stores_by_two_programs(ttxform):
    status, shown = ttxform("run k x.npy x.npy --grid 2", k=STAMP)
    assert status == 0 and "k:5:3: warning: a race: 'tt.store' writes x[0] in program (1, 0, 0)" in shown
    assert "race" not in ttxform("run k x.npy x.npy --grid 2", k=STAMP.replace("%x, %id", "%x, %c0"))[1]
    swap = "= tt.atomic_rmw exch, acq_rel, gpu, %lock, %c0 : (!tt.ptr<i32>, i32) -> i32"
    locked = STAMP.replace("// LOCK", f"%a {swap}").replace("// UNLOCK", f"%b {swap}")
    assert "race" not in ttxform("run k x.npy x.npy --grid 2", k=locked)[1]


def test_only_a_new_race_is_a_difference(ttxform):
    ordered, racy = kernel(*ORDERED["a barrier"]), kernel(STORE, READ_BACK)
    status, shown = ttxform("check a b", a=ordered, b=racy)
    assert status == 1 and "a new race: 'tt.load' reads x[" in shown
    assert ttxform("check b b")[0] == ttxform("check b a")[0] == 0


REVERSE = """tt.func public @reverse(%x: !tt.ptr<i32>, %y: !tt.ptr<i32>) {
  %i = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %last = arith.constant dense<127> : tensor<128xi32>
  %back = arith.subi %last, %i : tensor<128xi32>
  %xs = tt.splat %x : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %ys = tt.splat %y : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  %to = tt.addptr %xs, %i : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
  %from = tt.addptr %xs, %back : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
  %out = tt.addptr %ys, %i : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
  tt.store %to, %i : tensor<128x!tt.ptr<i32>>
  ttg.barrier local
  %v = tt.load %from : tensor<128x!tt.ptr<i32>>
  tt.store %out, %v : tensor<128x!tt.ptr<i32>>
  tt.return
}"""
DROP_BARRIERS = """
from dataclasses import dataclass
from xdsl.passes import ModulePass

@dataclass(frozen=True)
class DropBarriers(ModulePass):
    name = "drop-barriers-for-test"

    def apply(self, ctx, module):
        for op in [op for op in module.walk() if op.name == "ttg.barrier"]:
            op.detach()
"""


def test_an_input_without_layouts_is_laid_out_as_triton_would(ttxform):
    compile_ = "--pipeline ttgir --target cuda:90"
    ttxform(f"opt ordered {compile_} -o out", ordered=REVERSE, racy=REVERSE.replace("ttg.barrier local", ""))
    assert ttxform("check ordered out")[0] == 0
    Path("out").write_text(re.sub(".*barrier.*", "", Path("out").read_text()))
    assert ttxform("check ordered out")[0] == 1
    assert ttxform("check racy out")[0] == 0
    assert (
        Baseline(parse_module(REVERSE)).compare(parse_module(Path("out").read_text())).verdict is Verdict.SAME
    )


def test_check_each_names_the_pass_that_adds_a_race(ttxform):
    line = "opt k --load p.py --drop-barriers-for-test --canonicalize --check-each"
    status, shown = ttxform(line, k=kernel(*ORDERED["a barrier"]), **{"p.py": DROP_BARRIERS})
    assert status == 1 and "the pass 'drop-barriers-for-test' changed the result: a new race" in shown


def test_made_up_launches_call_in_place():
    load, store = "%v = tt.load %xb : !pb", "tt.store %ya, %i : !pa"
    use = "%far = tt.addptr %yb, %size : !pb, !b\ntt.store %far, %v : !pb"
    size = "%size = arith.constant dense<256> : !b"
    before = parse_module(kernel(size, load, "ttg.barrier local", store, use))
    finding = Baseline(before).compare(parse_module(kernel(size, load, store, "ttg.barrier local", use)))
    assert finding.is_race and "y = x" in finding.notes[-1]


SCALARS = """tt.func public @k(%y: !tt.ptr<i32>, %seed: i32) {
  %id = tt.get_program_id x : i32
  %c0 = arith.constant 0 : i32
  %c1000 = arith.constant 1000 : i32
  %to = tt.addptr %y, %id : !tt.ptr<i32>, i32
  %sum = arith.addi %seed, %c1000 : i32
  %v = VALUE : i32
  tt.store %to, %v : !tt.ptr<i32>
  tt.return
}"""


@pytest.mark.parametrize(
    ("right", "wrong", "shown"),
    [
        ("arith.maxsi %seed, %c0", "arith.addi %seed, %c0", "seed = -"),
        ("arith.maxsi %sum, %c0", "arith.addi %sum, %c0", "seed = 2147483"),
        ("arith.minsi %id, %c1000", "arith.addi %id, %c0", "grid 32768x1x1"),
    ],
)
def test_made_up_launches_reach_edge_cases(right, wrong, shown):
    before, after = (parse_module(SCALARS.replace("VALUE", value)) for value in (right, wrong))
    finding = Baseline(before).compare(after)
    assert finding.verdict is Verdict.DIFFERENT and shown in finding.notes[-1]


def test_a_large_launch_shortens_its_loops():
    text = """tt.func public @k(%y: !tt.ptr<i32>, %trips: i32, %n: i32) {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %limit = arith.constant 4096 : i32
      %is_large = arith.cmpi sgt, %n, %limit : i32
      scf.for %t = %c0 to %trips step %c1 : i32 {
        %to = tt.addptr %y, %n : !tt.ptr<i32>, i32
        tt.store %to, %c0 : !tt.ptr<i32>
        tt.store %y, %c1, %is_large : !tt.ptr<i32>
      }
      tt.return
    }"""
    finding = Baseline(parse_module(text)).compare(parse_module(text.replace("%y, %c1", "%y, %limit")))
    assert finding.verdict is Verdict.DIFFERENT and re.search(r"trips = \d\d, n = \d{4}$", finding.notes[-1])


def test_an_argument_in_a_dividend_stays_non_negative():
    signed, unsigned = (parse_module(SCALARS.replace("VALUE", f"arith.rem{x}i %sum, %c1000")) for x in "su")
    assert Baseline(signed).compare(unsigned).verdict is Verdict.SAME

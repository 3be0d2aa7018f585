"""Each kernel has one thing wrong with it, which `explain` must name; its twin has not."""

import json
from pathlib import Path

import pytest

I32, POINTERS = "tensor<1024xi32>", "tensor<1024x!tt.ptr<f32>>"
ALIGNED = "{tt.divisibility = 16 : i32}"


@pytest.fixture
def explain(cli):
    def findings(text, *flags, kind):
        Path("k.mlir").write_text(text)
        target = () if "ttg.num-warps" in text or "--target" in flags else ("--target", "cuda:90")
        done = cli(
            "explain", "k.mlir", "--json", "--no-compare", "--estimate", "--num-stages=1", *target, *flags
        )
        assert done.status == 0, done.err
        return [found for found in json.loads(done.out)["findings"] if found["kind"] == kind]

    return findings


def codes(finding):
    return [cause["code"] for cause in finding["causes"]]


def store_kernel(body, mask="", pointer=ALIGNED):
    """Stores at `%at`, which `body` makes of `%i` (a range), `%n` (anything) and `%m` (a multiple of 16)."""
    return f"""
    tt.func public @k(%out: !tt.ptr<f32> {pointer} loc("out"), %table: !tt.ptr<i32> {ALIGNED},
                      %any: i32 loc("any"), %many: i32 {ALIGNED} loc("many")) {{
      %i = tt.make_range {{start = 0 : i32, end = 1024 : i32}} : {I32}
      %n = tt.splat %any : i32 -> {I32}
      %m = tt.splat %many : i32 -> {I32}
      %two = arith.constant dense<2> : {I32}
      %tables = tt.splat %table : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
      %entries = tt.addptr %tables, %i : tensor<1024x!tt.ptr<i32>>, {I32}
      %loaded = tt.load %entries : tensor<1024x!tt.ptr<i32>>
      {body}
      %outs = tt.splat %out : !tt.ptr<f32> -> {POINTERS}
      %p = tt.addptr %outs, %at : {POINTERS}, {I32}
      %one = arith.constant dense<1.0> : tensor<1024xf32>
      {mask and f"%mask = arith.cmpi {mask} : {I32}"}
      tt.store %p, %one{mask and ", %mask"} : {POINTERS}
      tt.return
    }}"""


def at(expression):
    return f"%at = arith.{expression} : {I32}"


PLAIN = at("addi %i, %m")
NARROW = {
    "offset": (store_kernel(at("addi %i, %n")), "unaligned-argument", "the address adds `any`"),
    "pointer": (
        store_kernel(PLAIN, pointer=""),
        "unaligned-pointer",
        "`out` is not known to be aligned to 16",
    ),
    "constant": (store_kernel(at("addi %i, %two")), "odd-constant", "adds 2, which is not a multiple of 4"),
    "stride": (store_kernel(at("muli %i, %n")), "unknown-stride", "multiplied by `any`"),
    "every-other": (store_kernel(at("muli %i, %two")), "constant-stride", "lie 2 apart"),
    "wrapped": (store_kernel(at("remsi %i, %n")), "unaligned-argument", "has an index that wraps at `any`"),
    "quotient": (store_kernel(at("divsi %i, %two")), "repeated-address", "quotient"),
    "clamped": (store_kernel(at("minsi %i, %m")), "clamped-index", "clamped"),
    "backwards": (store_kernel(at("subi %m, %i")), "falling-index", "backwards"),
    "scatter": (store_kernel(at("addi %loaded, %m")), "gather", "is loaded"),
    "bound": (store_kernel(PLAIN, "slt, %i, %n"), "unaligned-argument", "the mask compares with `any`"),
    "inclusive": (store_kernel(PLAIN, "sle, %i, %m"), "mask-predicate", "by `sle`"),
    "data-mask": (store_kernel(PLAIN, "slt, %loaded, %m"), "loaded-per-element", "the mask depends on"),
}


def the_store(findings):
    (store,) = (found for found in findings if found["facts"]["operation"] == "store")
    return store


@pytest.mark.parametrize("name", NARROW)
def test_a_narrow_access_names_its_root(explain, name):
    kernel, code, words = NARROW[name]
    store = the_store(explain(kernel, kind="access"))
    assert store["facts"]["width"] < store["facts"]["best_width"] == 4
    assert codes(store) == [code]
    assert words in store["causes"][0]["text"] and store["causes"][0]["cure"]


@pytest.mark.parametrize("body", [PLAIN, at("remsi %i, %m")])
def test_a_wide_access_is_fine(explain, body):
    store = the_store(explain(store_kernel(body, "slt, %i, %m"), kind="access"))
    assert (store["severity"], store["facts"]["width"], store["causes"]) == ("ok", 4, [])


@pytest.mark.parametrize(
    ("name", "transactions"), [("offset", 32), ("every-other", 64), ("stride", 256), ("bound", 128)]
)
def test_transactions(explain, name, transactions):
    """A warp stores 256 f32, which fill 32 sectors."""
    facts = the_store(explain(NARROW[name][0], kind="access"))["facts"]
    assert (facts["transactions"], facts["least_transactions"]) == (transactions, 32)


def test_the_root_is_found_around_a_loop(explain):
    kernel = f"""
    tt.func public @k(%out: !tt.ptr<f32> {ALIGNED}, %pitch: i32 loc("pitch"), %rows: i32) {{
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %one = arith.constant dense<1.0> : tensor<1024xf32>
      %i = tt.make_range {{start = 0 : i32, end = 1024 : i32}} : {I32}
      %outs = tt.splat %out : !tt.ptr<f32> -> {POINTERS}
      %first = tt.addptr %outs, %i : {POINTERS}, {I32}
      %step = tt.splat %pitch : i32 -> {I32}
      scf.for %row = %c0 to %rows step %c1 iter_args(%p = %first) -> ({POINTERS}) : i32 {{
        tt.store %p, %one : {POINTERS}
        %next = tt.addptr %p, %step : {POINTERS}, {I32}
        scf.yield %next : {POINTERS}
      }}
      tt.return
    }}"""
    store = the_store(explain(kernel, kind="access"))
    assert store["loop_depth"] == 1 and "`pitch`" in store["causes"][0]["text"]


def dot_kernel(m, element, precision="ieee"):
    a, b, c = f"tensor<{m}x64x{element}>", f"tensor<64x64x{element}>", f"tensor<{m}x64xf32>"
    return f"""tt.func public @k(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %d = tt.dot %a, %b, %c, inputPrecision = {precision} : {a} * {b} -> {c}
      tt.return %d : {c}
    }}"""


@pytest.mark.parametrize(
    ("kernel", "target", "instruction", "severity", "words"),
    [
        (dot_kernel(64, "f16"), "cuda:90", "wgmma", "ok", ""),
        (dot_kernel(32, "f16"), "cuda:90", "mma.sync", "note", "no wgmma: M is 32"),
        (dot_kernel(64, "f8E5M2"), "cuda:90", "mma.sync", "slow", "max_num_imprecise_acc is 0"),
        (dot_kernel(64, "f32"), "cuda:90", "scalar multiply-adds", "slow", "ieee precision"),
        (dot_kernel(64, "f16"), "cuda:75", "scalar multiply-adds", "note", "no matrix instructions"),
        (dot_kernel(64, "f16"), "hip:gfx942", "mfma", "ok", ""),
        (dot_kernel(64, "f8E5M2"), "hip:gfx942", "mfma", "note", "widened to f16"),
        (dot_kernel(64, "f32"), "hip:gfx1100", "scalar multiply-adds", "slow", "for f32 by f32"),
    ],
    ids=["fits", "few-rows", "precise-fp8", "ieee", "turing", "cdna", "cdna-fp8", "rdna-f32"],
)
def test_dots(explain, kernel, target, instruction, severity, words):
    pytest.importorskip("triton")
    (dot,) = explain(kernel, "--target", target, kind="dot")
    assert (dot["facts"]["instruction"], dot["severity"]) == (instruction, severity)
    assert words in "".join(cause["text"] for cause in dot["causes"])


def buffer_kernel(target, lanes, swizzle, rows=64):
    def tensor(threads, order):
        fields = f"sizePerThread = [1, 1], threadsPerWarp = {threads}, warpsPerCTA = [1, 1], order = {order}"
        return f"tensor<{rows}x64xf32, #ttg.blocked<{{{fields}}}>>"

    by_rows, by_columns = tensor([1, lanes], [1, 0]), tensor([lanes, 1], [0, 1])
    shared = f"#ttg.swizzled_shared<{{vec = 1, perPhase = 1, maxPhase = {swizzle}, order = [1, 0]}}>"
    buffer = f"!ttg.memdesc<{rows}x64xf32, {shared}, #ttg.shared_memory>"
    return f"""module attributes {{"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = {lanes} : i32,
                                   ttg.target = "{target}"}} {{
      tt.func public @k(%x: {by_rows}) -> {by_columns} {{
        %buffer = ttg.local_alloc %x : ({by_rows}) -> {buffer}
        %y = ttg.local_load %buffer : {buffer} -> {by_columns}
        tt.return %y : {by_columns}
      }}
    }}"""


@pytest.mark.parametrize(("target", "lanes", "degree"), [("cuda:90", 32, 8), ("hip:gfx942", 64, 8)])
def test_a_column_read_conflicts_unless_swizzled(explain, target, lanes, degree):
    (plain,) = explain(buffer_kernel(target, lanes, 1), kind="buffer")
    (swizzled,) = explain(buffer_kernel(target, lanes, 64), kind="buffer")
    assert (plain["facts"]["bytes"], plain["facts"]["conflict_degree"]) == (64 * 64 * 4, degree)
    assert (plain["severity"], swizzled["severity"]) == ("slow", "ok")


def test_a_buffer_beyond_the_hardware(explain):
    (buffer,) = explain(buffer_kernel("cuda:86", 32, 64, rows=512), kind="buffer")
    assert (buffer["severity"], codes(buffer)) == ("unsafe", ["too-large"])


@pytest.mark.parametrize(("pitch", "severity"), [(704, "ok"), (701, "unsafe")])
def test_tma_verdicts(explain, pitch, severity):
    kernel = f"""module attributes {{"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"}} {{
      tt.func public @k(%base: !tt.ptr<f16> {ALIGNED}) {{
        %side = arith.constant 512 : i32
        %pitch = arith.constant {pitch} : i64
        %one = arith.constant 1 : i64
        %desc = tt.make_tensor_descriptor %base, [%side, %side], [%pitch, %one] : <f16>, <64x64xf16>
        tt.return
      }}
    }}"""
    (descriptor,) = explain(kernel, kind="tma")
    assert descriptor["severity"] == severity
    assert codes(descriptor) == ["stride-alignment"] * (severity == "unsafe")


@pytest.mark.parametrize(("pitch", "verdict"), [(64, "row_major"), (66, None)])
def test_block_io_verdicts(explain, pitch, verdict):
    tile, pointers = "tensor<32x32xi32>", "tensor<32x32x!tt.ptr<f16>>"
    kernel = f"""module attributes {{"ttg.num-warps" = 4 : i32, ttig.support_2d_block_io}} {{
      tt.func public @k(%base: !tt.ptr<f16> {ALIGNED}) -> tensor<32x32xf16> {{
        %i = tt.make_range {{start = 0 : i32, end = 32 : i32}} : tensor<32xi32>
        %row = tt.expand_dims %i {{axis = 1 : i32}} : tensor<32xi32> -> tensor<32x1xi32>
        %column = tt.expand_dims %i {{axis = 0 : i32}} : tensor<32xi32> -> tensor<1x32xi32>
        %rows = tt.broadcast %row : tensor<32x1xi32> -> {tile}
        %columns = tt.broadcast %column : tensor<1x32xi32> -> {tile}
        %pitch = arith.constant dense<{pitch}> : {tile}
        %starts = arith.muli %rows, %pitch : {tile}
        %at = arith.addi %starts, %columns : {tile}
        %bases = tt.splat %base : !tt.ptr<f16> -> {pointers}
        %p = tt.addptr %bases, %at : {pointers}, {tile}
        %v = tt.load %p : {pointers}
        tt.return %v : tensor<32x32xf16>
      }}
    }}"""
    (load,) = explain(kernel, kind="block-io")
    assert load["facts"]["block_io"] == verdict
    assert codes(load) == ["unaligned-pitch"] * (verdict is None)

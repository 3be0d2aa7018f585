"""Single ops at their edges, against values worked out by hand or with Python's integers."""

import ml_dtypes
import numpy as np
import pytest

from ttxform.interp import Fault, Unsupported, run_kernel

INF, NAN = float("inf"), float("nan")


def evaluate(op, source, result, *operands):
    parameters = ", ".join(f"%{name}: {source}" for name in "abc"[: len(operands)])
    text = f"tt.func @f({parameters}) -> {result} {{\n%r = {op}\ntt.return %r : {result}\n}}"
    return run_kernel(text, *operands)[0]


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


INTEGER_OPS = {
    "arith.addi": lambda a, b, u, v, w: a + b,
    "arith.muli": lambda a, b, u, v, w: a * b,
    "arith.divsi": lambda a, b, u, v, w: truncated(a, b),
    "arith.remsi": lambda a, b, u, v, w: a - truncated(a, b) * b,
    "arith.floordivsi": lambda a, b, u, v, w: a // b,
    "arith.ceildivsi": lambda a, b, u, v, w: -(-a // b),
    "arith.ceildivui": lambda a, b, u, v, w: -(-u // v),
    "arith.divui": lambda a, b, u, v, w: u // v,
    "arith.remui": lambda a, b, u, v, w: u % v,
    "arith.maxsi": lambda a, b, u, v, w: max(a, b),
    "arith.minui": lambda a, b, u, v, w: min(u, v),
    "tt.mulhiui": lambda a, b, u, v, w: u * v >> w,
}


@pytest.mark.parametrize("width", [1, 8, 32, 64])
@pytest.mark.parametrize("op", INTEGER_OPS)
def test_integers_wrap(op, width):
    half, whole = 1 << width - 1, 1 << width
    edges = [0, -1] if width == 1 else [0, 1, -1, 7, -7, 2, half - 1, -half]
    pairs = ([(a, b) for a in edges for b in edges if b] * 64)[:64]
    tensor = f"tensor<64xi{width}>"
    results = evaluate(f"{op} %a, %b : {tensor}", tensor, tensor, *np.array(pairs).T)
    expected = [INTEGER_OPS[op](a, b, a % whole, b % whole, width) % whole for a, b in pairs]
    assert [int(result) % whole for result in results] == expected


@pytest.mark.parametrize(
    ("op", "source", "result", "operands", "expected"),
    [
        ("arith.extsi %a : i1 to i32", "i1", "i32", [True], -1),
        ("arith.extui %a : i8 to i32", "i8", "i32", [-1], 255),
        ("arith.trunci %a : i32 to i1", "i32", "i1", [2], False),
        ("arith.cmpi slt, %a, %b : i1", "i1", "i1", [True, False], True),
        ("arith.cmpi ult, %a, %b : i32", "i32", "i1", [-1, 1], False),
        ("arith.shrsi %a, %b : i32", "i32", "i32", [-8, 1], -4),
        ("arith.shrui %a, %b : i8", "i8", "i8", [-8, 1], 124),
        ("math.ctlz %a : i32", "i32", "i32", [5], 29),
        ("math.cttz %a : i16", "i16", "i16", [0], 16),
        ("arith.uitofp %a : i32 to f64", "i32", "f64", [-1], 2**32 - 1),
        # Rounding to f32 first would make this a tie, which then goes down.
        ("arith.sitofp %a : i32 to bf16", "i32", "bf16", [2**30 + 2**22 + 1], 2**30 + 2**23),
        ("arith.fptosi %a : f32 to i32", "f32", "i32", [-2.9], -2),
        ("arith.fptoui %a : f32 to i8", "f32", "i8", [200.5], -56),
        ("arith.truncf %a : f32 to bf16", "f32", "bf16", [1 + 2**-8], 1),
        ("arith.truncf %a : f32 to bf16", "f32", "bf16", [1 + 3 * 2**-8], 1 + 2**-6),
        ("arith.truncf %a : f32 to f16", "f32", "f16", [1e6], INF),
        ("arith.truncf %a upward : f32 to f16", "f32", "f16", [1 + 2**-20], 1 + 2**-10),
        ("arith.addf %a, %b : bf16", "bf16", "bf16", [256, 1], 256),
        ("tt.fp_to_fp %a, rounding = rtz : f32 -> f16", "f32", "f16", [-1e6], -65504),
        ("tt.fp_to_fp %a, rounding = rtne : f32 -> f8E4M3FN", "f32", "f8E4M3FN", [INF], 448),
        ("tt.fp_to_fp %a, rounding = rtne : f32 -> f8E4M3FN", "f32", "f8E4M3FN", [NAN], NAN),
        ("tt.fp_to_fp %a, rounding = rtne : f32 -> f8E5M2", "f32", "f8E5M2", [1.4], 1.5),
        ("tt.fp_to_fp %a, rounding = rtz : f32 -> f8E5M2", "f32", "f8E5M2", [1.4], 1.25),
        ("arith.cmpf one, %a, %b : f32", "f32", "i1", [NAN, 1], False),
        ("arith.cmpf ule, %a, %b : f32", "f32", "i1", [NAN, 1], True),
        ("arith.maxnumf %a, %b : f32", "f32", "f32", [NAN, 1], 1),
        ("arith.maximumf %a, %b : f32", "f32", "f32", [NAN, 1], NAN),
        ("arith.minimumf %a, %b : f32", "f32", "f32", [0.0, -0.0], -0.0),
        ("tt.clampf %a, %b, %c, propagateNan = none : f32", "f32", "f32", [NAN, 1, 2], 1),
        ("tt.clampf %a, %b, %c, propagateNan = all : f32", "f32", "f32", [NAN, 1, 2], NAN),
        ("math.round %a : f32", "f32", "f32", [-2.5], -3),
        ("math.erf %a : f64", "f64", "f64", [INF], 1),
        ("math.fma %a, %b, %c : f32", "f32", "f32", [1 + 2**-23, 1 - 2**-23, -1], -(2**-46)),
    ],
)
def test_scalar_op(op, source, result, operands, expected):
    assert repr(float(evaluate(op, source, result, *operands))) == repr(float(expected))


def library_call(symbol, result="f32"):
    properties = f'libname = "", libpath = "", pure = true, symbol = "{symbol}"'
    return f"tt.extern_elementwise %a {{{properties}}} : (f32) -> {result}"


@pytest.mark.parametrize("symbol", ["__nv_rsqrtf", "__ocml_rsqrt_f32", "__nv_frsqrt_rn"])
def test_library_names(symbol):
    assert evaluate(library_call(symbol), "f32", "f32", 4.0) == 0.5


def test_library_predicate_and_unknown_function():
    assert evaluate(library_call("__nv_isnanf", "i32"), "f32", "i32", NAN) == 1
    with pytest.raises(Unsupported, match="__nv_mystery"):
        evaluate(library_call("__nv_mystery"), "f32", "f32", 1.0)


def test_inline_assembly():
    def run(text, x):
        properties = 'constraints = "=r,r", packed_element = 1 : i32, pure = true'
        return evaluate(
            f'tt.elementwise_inline_asm "{text}" {{{properties}}} %a : f32 -> f32', "f32", "f32", x
        )

    capped = "{ .reg .pred p; setp.gt.f32 p, $1, 4.; @p mov.f32 $0, 0f3F800000; @!p ex2.approx.f32 $0, $1; }"
    assert (run(capped, 3.0), run(capped, 5.0)) == (8, 1)
    assert run("cvt.rna.tf32.f32 $0, $1;", 1 + 2**-11) == 1 + 2**-10
    with pytest.raises(Unsupported, match="shfl"):
        run("shfl.sync.bfly.b32 $0, $1, 1, 31, -1;", 1.0)


def test_combiner_with_a_branch():
    text = """"tt.reduce"(%a) <{axis = 0 : i32}> ({
    ^bb0(%x: i32, %y: i32):
      %less = arith.cmpi slt, %x, %y : i32
      %larger = scf.if %less -> i32 { scf.yield %y : i32 } else { scf.yield %x : i32 }
      tt.reduce.return %larger : i32
    }) : (tensor<8xi32>) -> i32"""
    assert evaluate(text, "tensor<8xi32>", "i32", np.array([1, 5, 9, 2, 0, 3, 7, 4])) == 9


def test_reshape_reorders_only_if_allowed():
    x, types = np.arange(16), ("tensor<16xi32>", "tensor<4x4xi32>")
    assert evaluate(f"tt.reshape %a : {' -> '.join(types)}", *types, x).ravel().tolist() == x.tolist()
    reordered = evaluate(f"tt.reshape %a allow_reorder : {' -> '.join(types)}", *types, x).ravel().tolist()
    assert reordered != sorted(reordered) == x.tolist()


def on_one_warp(body, target="cuda:90", lanes=32):
    threads = f"threadsPerWarp = [{lanes}], warpsPerCTA = [1], order = [0]"
    return f"""#one = #ttg.blocked<{{sizePerThread = [1], {threads}}}>
    #two = #ttg.blocked<{{sizePerThread = [2], {threads}}}>
    module attributes {{
      "ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = {lanes} : i32, ttg.target = "{target}"
    }} {{ {body} }}"""


def test_reordering_with_layouts_keeps_each_threads_registers():
    text = on_one_warp("""tt.func @f(%a: tensor<64xi32, #one>) -> tensor<64xi32, #two> {
      %r = tt.reshape %a allow_reorder : tensor<64xi32, #one> -> tensor<64xi32, #two>
      tt.return %r : tensor<64xi32, #two>
    }""")
    assert run_kernel(text, np.arange(64))[0][:4].tolist() == [0, 32, 1, 33]


def test_buffer_load_outside_its_window_gives_zero():
    body = """tt.func @f(%p: !tt.ptr<f32>, %at: tensor<64xi32, #one>) -> tensor<64xf32, #one> {
      %r = amdg.buffer_load %p[%at] : !tt.ptr<f32> -> tensor<64xf32, #one>
      tt.return %r : tensor<64xf32, #one>
    }"""
    offsets = np.array([1, -1, 1 << 29, (1 << 30) + 1] * 16)
    [loaded] = run_kernel(on_one_warp(body, "hip:gfx942", 64), np.float32([5, 6]), offsets)
    assert loaded[:4].tolist() == [6, 0, 0, 6]


def test_block_pointer_is_cut_off_only_on_checked_axes():
    text = """tt.func @f(%p: !tt.ptr<f32>, %n: i64, %start: i32) -> tensor<4xf32> {
      %one = arith.constant 1 : i64
      %block = tt.make_tensor_ptr %p, [%n], [%one], [%start] {order = array<i32: 0>} : <tensor<4xf32>>
      %next = tt.advance %block, [%start] : <tensor<4xf32>>
      %r = tt.load %next CHECK : !tt.ptr<tensor<4xf32>>
      tt.return %r : tensor<4xf32>
    }"""
    x = np.arange(8, dtype=np.float32)
    checked = text.replace("CHECK", "{boundaryCheck = array<i32: 0>, padding = 2 : i32}")
    np.testing.assert_array_equal(run_kernel(checked, x, 5, 1)[0], [2, 3, 4, NAN])
    np.testing.assert_array_equal(run_kernel(text.replace("CHECK", ""), x, 5, 1)[0], [2, 3, 4, 5])


COPY = """tt.func @copy(%p: !tt.ptr<bf16>, %from: i32) {
  %q = tt.addptr %p, %from : !tt.ptr<bf16>, i32
  %x = tt.load %q : !tt.ptr<bf16> loc("kernel.py":12:4)
  tt.store %p, %x : !tt.ptr<bf16>
  tt.return
}"""


@pytest.mark.parametrize("index", [-1, 3])
def test_access_out_of_bounds_names_the_op_and_its_line(index):
    with pytest.raises(Fault) as caught:
        run_kernel(COPY, np.zeros(3, ml_dtypes.bfloat16), index)
    assert f"'tt.load' reads out of bounds: element {index} of 'p', which has 3" in str(caught.value)
    assert "kernel.py:12:4" in str(caught.value)


def test_recursion_is_refused():
    with pytest.raises(Unsupported, match="recursively"):
        run_kernel("tt.func @f() {\ntt.call @f() : () -> ()\ntt.return\n}")


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ([1 + 2**-30, 1 - 2**-30, -1], -(2**-60)),
        ([1e308, 2, -1e308], 1e308),
        ([1e308, -10, 1], -INF),
        ([1e308, 10, -INF], -INF),
    ],
)
def test_f64_fma_rounds_once(operands, expected):
    assert evaluate("math.fma %a, %b, %c : f64", "f64", "f64", *map(float, operands)) == expected


def test_i8_dot_saturates():
    text = """tt.func @f(%a: tensor<2x2xi8>, %c: tensor<2x2xi32>) -> tensor<2x2xi32> {
      %d = tt.dot %a, %a, %c : tensor<2x2xi8> * tensor<2x2xi8> -> tensor<2x2xi32>
      tt.return %d : tensor<2x2xi32>
    }"""
    most = 2**31 - 1
    [result] = run_kernel(text, np.array([[10, -10], [0, 10]]), np.array([[most, -most], [7, 7]]))
    assert result.tolist() == [[most, -most - 1], [7, 107]]

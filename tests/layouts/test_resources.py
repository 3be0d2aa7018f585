"""The model of shared and tensor memory against Triton's allocators, and what follows from it."""

import random
from pathlib import Path

import pytest
from layouts import random_encodings as gen
from layouts.layout_oracle import ask

import ttxform
from ttxform.cost.resources import excess, kernel_resources
from ttxform.dialects.encodings import BlockedEncoding, SliceEncoding

EXAMPLES = Path(__file__).parents[2] / "examples"
SHARED = "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>"


def module(target, arguments, body, warps=4, attributes=""):
    lanes = 32 if target.startswith("cuda") else 64
    return f"""module attributes {{"ttg.num-warps" = {warps} : i32, "ttg.threads-per-warp" = {lanes} : i32,
      ttg.target = "{target}"{attributes}}} {{
      tt.func public @kernel({arguments}) {{ {body}\n tt.return }} }}"""


def buffer_type(size):
    return f"!ttg.memdesc<{size}xi8, {SHARED}, #ttg.shared_memory, mutable>"


def op_with_scratch(rng, target):
    lanes, warps, axis = 32 if target.startswith("cuda") else 64, rng.choice([1, 4, 8]), rng.randrange(2)
    shape, element = (gen.power(rng, 1, 64), gen.power(rng, 2, 128)), rng.choice(["i16", "i32", "i64"])

    def blocked():
        sizes = gen.power(rng, 1, 8), gen.power(rng, 1, 8)
        threads = (tuple(gen.factors(rng, count, 2)) for count in (lanes, warps))
        return BlockedEncoding(sizes, *threads, tuple(gen.permutation(rng, 2)))

    encoding = blocked()
    x, p, i = (gen.type_text(encoding, shape, kind) for kind in (element, f"!tt.ptr<{element}>", "i32"))
    row = gen.type_text(SliceEncoding(axis, encoding), (shape[1 - axis],), element)
    other = gen.type_text(blocked(), shape, element)

    def combining(name, options, result):
        return f""""tt.{name}"(%x) <{{axis = {axis} : i32{options}}}> ({{ ^bb0(%a: {element}, %b: {element}):
          %c = arith.addi %a, %b : {element}
          tt.{name}.return %c : {element} }}) : ({x}) -> {result}"""

    op, result = rng.choice(
        [
            (f"ttg.convert_layout %x : {x} -> {other}", other),
            (combining("reduce", "", row), row),
            (combining("scan", ", reverse = false", x), x),
            (f"tt.gather %x[%i] {{axis = {axis} : i32}} : ({x}, {i}) -> {x}", x),
            (f"tt.atomic_rmw add, relaxed, gpu, %p, %x : ({p}, {x}) -> {x}", x),
        ]
    )
    body = f'%y = {op}\n tt.print "y" {{hex = false, isSigned = array<i32: 0>}} : %y : {result}'
    return module(target, f"%x: {x}, %p: {p}, %i: {i}", body, warps)


def buffers_in_control_flow(rng, target):
    """Allocations of all sizes and alignments that are last used in loops and branches."""
    count = iter(range(1000))

    def block(outer, depth):
        lines, live = [], list(outer)
        for _ in range(rng.randint(2, 7)):
            choice, name = rng.random(), f"%v{next(count)}"
            if choice < 0.45 or not live:
                live.append((name, buffer_type(gen.power(rng, 16, 4096))))
                aligned = rng.choice(["", "{alignment = 1024 : i32}"])
                lines += [f"{name} = ttg.local_alloc {aligned} : () -> {live[-1][1]}", use(live[-1])]
            elif choice < 0.75 or depth == 2:
                lines.append(use(rng.choice(live)))
            elif choice < 0.87:
                lines.append(f"scf.for {name} = %n to %m step %s : i32 {{ {block(live, depth + 1)} }}")
            else:
                arms = block(live, depth + 1), block(live, depth + 1)
                lines.append(f"{name} = tt.load %flag {{isVolatile = true}} : !tt.ptr<i1>")
                lines.append(f"scf.if {name} {{ {arms[0]} }} else {{ {arms[1]} }}")
        return "\n".join(lines)

    def use(buffer):
        return f"ttg.local_dealloc {buffer[0]} {{test.mark = {next(count)} : i32}} : {buffer[1]}"

    return module(target, "%n: i32, %m: i32, %s: i32, %flag: !tt.ptr<i1>", block([], 0))


def like_arms():
    """The deallocations are merged into one block, so the two buffers do not share their memory."""
    arm = f"""%a = ttg.local_alloc : () -> {buffer_type(1024)}
      scf.for %i = %n to %m step %n : i32 {{ tt.print "WORD" {{hex = false, isSigned = array<i32>}} }}
      ttg.local_dealloc %a : {buffer_type(1024)}"""
    body = f"scf.if %c {{ {arm.replace('WORD', 'then')} }} else {{ {arm} }}"
    return module("cuda:90", "%c: i1, %n: i32, %m: i32", body)


def compiled(name, target):
    kernel = ttxform.parse(EXAMPLES / f"{name}.source")
    ttxform.run_pipeline(kernel, target)
    return ttxform.to_text(kernel)


def test_memory_is_allocated_as_triton_does():
    pytest.importorskip("triton")
    rng, cases = random.Random(1), [(like_arms(), "cuda:90")]
    for target in ("cuda:90", "hip:gfx942"):
        cases += [(op_with_scratch(rng, target), target) for _ in range(40)]
        cases += [(buffers_in_control_flow(rng, target), target) for _ in range(20)]
    cases += [(compiled("attention", target), target) for target in ("cuda:90", "cuda:100", "hip:gfx950")]
    answers = ask([["allocate", *case] for case in cases])
    assert answers[0] == [2048, 0]
    for (text, _), answer in zip(cases, answers, strict=True):
        (resources,) = kernel_resources(ttxform.parse(text))
        assert [resources.shared_bytes, resources.tensor_memory_columns] == answer, text


def holding(size, target="cuda:90", warps=4):
    body = f"%a = ttg.local_alloc : () -> {buffer_type(size)}\n ttg.local_dealloc %a : {buffer_type(size)}"
    return ttxform.parse(module(target, "", body, warps))


@pytest.mark.parametrize(
    ("size", "target", "warps", "programs"),
    [
        (16, "cuda:90", 4, 16),
        (16, "cuda:90", 1, 32),
        (65536, "cuda:90", 4, 3),
        (131072, "cuda:86", 4, 0),
        (65536, "hip:gfx942", 4, 1),
    ],
)
def test_occupancy(size, target, warps, programs):
    (resources,) = kernel_resources(holding(size, target, warps))
    assert resources.programs_per_multiprocessor == programs
    assert (resources.excess() is None) == (programs > 0)


@pytest.mark.parametrize(("warps", "limit"), [(4, 255), (16, 128), (32, 64)])
def test_more_warps_have_fewer_registers(warps, limit):
    assert kernel_resources(holding(16, warps=warps))[0].register_limit == limit


def test_a_wgmma_needs_its_accumulator_in_registers():
    text = compiled("matmul", "cuda:90")
    assert 64 < kernel_resources(ttxform.parse(text))[0].registers <= 255
    assert excess(ttxform.parse(text)) is None
    capped = text.replace("module attributes {", "module attributes {ttg.maxnreg = 32 : i32, ")
    assert "registers a thread, but may have 32" in excess(ttxform.parse(capped))

"""What passes rely on: effects, builders, and dialects that load only when used."""

import subprocess
import sys
from pathlib import Path

import pytest
from syntax.snippets import in_function

from ttxform.dialects import amdg, tt, ttg
from ttxform.dialects.encodings import SwizzledSharedEncoding
from ttxform.ir.clone import clone_region
from ttxform.ir.effects import Effect, effects_of, is_dead
from ttxform.ir.types import f32
from ttxform.ir.walk import find_all
from ttxform.syntax.parse import parse_module


def function_of(body):
    return find_all(parse_module(in_function(body)), tt.FuncOp)[0]


def first_op(body):
    return function_of(body).body.block.first_op


@pytest.mark.parametrize(
    ("line", "effects"),
    [
        ("tt.load %p : $p", Effect.READ_GLOBAL),
        ("tt.load %p {isVolatile = true} : $p", Effect.READ_GLOBAL | Effect.OTHER),
        ("ttg.convert_layout %v : $v -> $v", Effect.NONE),
        ("ttg.local_alloc %v : ($v) -> $fixed", Effect.NONE),
        ("ttg.local_alloc %v {allocation.offset = 0 : i32} : ($v) -> $fixed", Effect.ALLOCATE),
        ("ttg.local_alloc %v : ($v) -> $md", Effect.ALLOCATE),
        ("ttg.local_load %md : $md -> $v", Effect.READ_SHARED),
        ("ttg.async_copy_global_to_local %ps, %md : $ps -> $md", Effect.READ_GLOBAL | Effect.WRITE_SHARED),
        ("ttg.async_wait {num = 0 : i32}", Effect.UNKNOWN),
        ("ttg.barrier local", Effect.UNKNOWN),
        ("ttng.warp_group_dot %half, %half, %wg : $half * $half -> $wg", Effect.READ_SHARED),
        ("ttng.tc_gen5_mma %half, %half, %tm, %c, %c : $half, $half, $tm", Effect.READ_SHARED | Effect.TMEM),
        ("amdg.buffer_atomic_cas relaxed, cta, %v, %v, %p[%off] : $p -> $v", Effect.GLOBAL),
        ("scf.if %c { ttg.local_store %v, %md : $v -> $md }", Effect.WRITE_SHARED),
    ],
)
def test_effects(line, effects):
    assert effects_of(first_op(line)) == effects


def test_an_unused_buffer_is_dead_but_an_unused_copy_is_not():
    assert is_dead(first_op("ttg.local_alloc %v : ($v) -> $md"))
    assert not is_dead(first_op("ttg.async_copy_global_to_local %ps, %md : $ps -> $md"))


def test_a_memdesc_is_its_own_allocation_unless_told():
    shared = SwizzledSharedEncoding(1, 1, 1, (1, 0))
    whole = ttg.MemDescType(f32, (8, 8), shared)
    assert whole is ttg.MemDescType(f32, (8, 8), shared, alloc_shape=(8, 8))
    assert whole.replace(dims=(4, 8)).is_subview


def test_builders_infer_result_types():
    i, p, off, ring = function_of("// %i %p %off %ring").args
    assert amdg.BufferLoadOp(p, off).result.type is off.type.with_element(f32)
    buffer = ttg.MemDescIndexOp(ring, i).result
    assert buffer.type.dims == buffer.type.alloc_shape == (32, 32)
    assert ttg.MemDescTransOp(buffer, order=(1, 0)).result.type.encoding.order == (0, 1)


@pytest.mark.parametrize(
    "line",
    [
        "tt.load %p cacheModifier = cg : $p",
        '"tt.load"(%p) <{cache = 3 : i32, operandSegmentSizes = array<i32: 1, 0, 0>}> : ($p) -> f32',
        "tt.descriptor_load %td[%i, %i] cacheModifier = cg : $td -> $v",
        "amdg.buffer_load %p[%off] cacheModifier = cg : $v",
    ],
)
def test_older_cache_hints_are_held_as_a_policy(line):
    op = first_op(line)
    assert op.cachePolicy is tt.CachePolicy("cg")
    assert not op.attributes


def test_a_copy_moved_into_its_own_region_keeps_the_operands_of_both_apart():
    body = function_of("%0 = arith.addi %i, %i : i32\n%1 = arith.muli %0, %i : i32").body
    clone_region(body, {}).move_blocks(body)
    assert len(body.blocks) == 2
    for block in body.blocks:
        add, multiply, _ = block.ops
        assert list(multiply.operands) == [add.result, block.args[0]]


def test_vendor_dialects_load_only_when_used():
    script = """
import sys
from ttxform.syntax.parse import load_source, parse_module
parse_module(load_source(sys.argv[1]))
print(*sys.modules)
"""
    sample = Path(__file__).parent / "samples/3.9/ttg.mlir"
    run = subprocess.run([sys.executable, "-c", script, sample], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "ttxform.dialects.ttg" in loaded
    assert not loaded & {"ttxform.dialects.ttng", "ttxform.dialects.amdg", "numpy", "triton"}

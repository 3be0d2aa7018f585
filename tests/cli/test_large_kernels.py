"""What Triton compiles is not too deep or too wide for us."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest

import ttxform
from ttxform.limits import MAX_LOCATION_DEPTH


def named(count):
    """Triton wraps a loop's location in one name for each variable that it carries."""
    names = "".join(f'#loc{n + 1} = loc("v{n}"(#loc{n}))\n' for n in range(count))
    return f'%0 = arith.constant 1 : i32 loc(#loc{count})\n#loc0 = loc("k.py":1:2)\n{names}'


def elifs(count):
    branch = "%c{0} = arith.constant {0} : i32\n%is{0} = arith.cmpi slt, %n, %c{0} : i32\nscf.if %is{0} {{\n"
    store = "tt.store %x, %c{0} : !tt.ptr<i32>\n}} else {{\n"
    body = "".join((branch + store).format(n) for n in range(count)) + "}\n" * count
    return f"tt.func public @k(%x: !tt.ptr<i32>, %n: i32) {{\n{body}tt.return\n}}"


@pytest.fixture(autouse=True)
def default_recursion_limit():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    yield
    sys.setrecursionlimit(limit)


@pytest.mark.parametrize("count", [51, MAX_LOCATION_DEPTH // 2 - 1])
def test_a_location_with_a_name_for_each_carried_variable(count):
    module = ttxform.parse(named(count))
    assert ttxform.to_text(module).count('loc("v') == count
    assert str(module.body.block.first_op.location).count('"v') == count


def test_locations_past_the_limit_are_refused():
    with pytest.raises(ttxform.TtxformError, match="locations 10,000"):
        ttxform.parse(named(MAX_LOCATION_DEPTH // 2))


def test_more_elifs_than_triton_compiles():
    module = ttxform.parse(elifs(170))
    ttxform.run_pipeline(module, "cuda:90", optimize=True)
    assert ttxform.to_text(module).count("tt.store") == 170


def test_check_needs_little_address_space_for_many_pointers(tmp_path):
    parameters = ", ".join(f"%p{n}: !tt.ptr<i32>" for n in range(150))
    stores = "".join(f"tt.store %p{n}, %n : !tt.ptr<i32>\n" for n in range(150))
    (path := tmp_path / "k.mlir").write_text(
        f"tt.func public @k({parameters}, %n: i32) {{\n{stores}tt.return\n}}"
    )
    done = subprocess.run(
        ["env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-m", "ttxform", "check", path, path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
    )
    assert done.returncode == 0


def test_check_out_of_memory_cannot_tell(cli, monkeypatch):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.setattr("ttxform.interp.memory.Buffer.__init__", exhaust)
    Path("k.mlir").write_text(elifs(1))
    assert cli("check", "k.mlir", "k.mlir") == (3, "", "error: out of memory\n")

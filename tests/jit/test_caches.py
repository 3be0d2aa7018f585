"""A cache holds what its key says."""

import functools
import gc
import importlib
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from xdsl.dialects.builtin import StringAttr

import ttxform
from ttxform.jit.fingerprint import fingerprint


def mark_of(kernel):
    found = re.search(r'test.mark = "(\w+)', kernel.asm["ttgir"])
    return found and found[1]


def marking(text):
    """A pass that marks the module with what `text()` gives."""

    @dataclass(frozen=True)
    class Mark(ttxform.Pass):
        name = "mark"

        def run(self, module):
            module.attributes["test.mark"] = StringAttr(text())

    return Mark


def marking_with(text):
    return marking(lambda: text)


def entries(tmp_path):
    return list((tmp_path / "cache").glob("*/__grp__*"))


def while_compiling(action):
    from live_kernels import build_paused

    started, go_on = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        kernel = pool.submit(build_paused, started, go_on)
        assert started.wait(100)
        result = action()
        go_on.set()
        return kernel.result(), result


@pytest.fixture
def launchable(monkeypatch):
    """A kernel whose `warmup` works without a GPU."""
    import triton
    from live_kernels import HOPPER, double

    driver = SimpleNamespace(
        get_current_device=lambda: 0, get_current_stream=lambda _: 0, get_current_target=lambda: HOPPER
    )
    monkeypatch.setattr(triton.runtime.driver, "_active", driver)
    kernel = triton.jit(double.fn)
    return lambda: kernel.warmup(triton.MockTensor(triton.language.float32), grid=(1,))


def test_installing_leaves_a_running_compile_alone(build, marking_pass):
    kernel, installation = while_compiling(lambda: ttxform.install(load=marking_pass))
    installation.uninstall()
    assert (mark_of(kernel), mark_of(build())) == (None, None)


def test_uninstalling_leaves_a_running_compile_alone(build, marking_pass):
    installation = ttxform.install(load=marking_pass)
    kernel, _ = while_compiling(installation.uninstall)
    assert mark_of(kernel) == "first"
    assert installation.kernels == [("double", "handled")]
    assert mark_of(build()) is None


def test_an_asynchronous_compile_is_made_as_it_was_asked_for(launchable, marking_pass):
    import triton

    go_on = threading.Event()
    with ThreadPoolExecutor(1) as pool, triton.AsyncCompileMode(pool):
        pool.submit(go_on.wait, 100)
        with ttxform.install(load=marking_pass):
            asked_inside = launchable()
        go_on.set()
    assert mark_of(asked_inside.result()) == "first"
    assert mark_of(launchable()) is None


def test_kernels_in_memory_are_dropped_even_when_frozen(launchable, marking_pass):
    assert mark_of(launchable()) is None
    gc.freeze()
    try:
        with ttxform.install(load=marking_pass):
            assert mark_of(launchable()) == "first"
    finally:
        gc.unfreeze()


def test_passes_that_differ_in_a_closure_differ_in_their_key(build, tmp_path):
    for text in "one", "two", "one":
        with ttxform.install(passes=[marking_with(text)]):
            assert mark_of(build()) == text
    assert len(entries(tmp_path)) == 2


@dataclass(frozen=True)
class MarkWithAttribute(ttxform.Pass):
    name = "mark"

    def run(self, module):
        module.attributes["test.mark"] = StringAttr(self.text)


def test_a_plain_attribute_counts_as_it_is_at_each_compile(build):
    instance = MarkWithAttribute()
    vars(instance)["text"] = "one"
    with ttxform.install(passes=[instance]):
        assert mark_of(build()) == "one"
        vars(instance)["text"] = "two"
        assert mark_of(build()) == "two"


def test_a_file_that_is_edited_after_its_import_counts_as_imported(build, marking_pass, monkeypatch):
    monkeypatch.syspath_prepend(marking_pass.parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delitem(sys.modules, "mark", raising=False)
    module = importlib.import_module("mark")
    marking_pass.write_text(marking_pass.read_text().replace("{self.text}", "edited"))
    with ttxform.install(passes=[module.Mark]):
        assert mark_of(build()) == "first"
    with ttxform.install(passes=[importlib.reload(module).Mark]):
        assert mark_of(build()) == "edited"


def test_a_later_pass_of_the_same_name_does_not_take_over(build):
    with ttxform.install(passes=[marking_with("outer")]):
        ttxform.install(passes=[marking_with("inner")]).uninstall()
        assert mark_of(build()) == "outer"


def test_a_pass_that_cannot_be_read_is_not_cached(build, tmp_path):
    texts = (text for text in ("one", "two"))
    with ttxform.install(passes=[marking(lambda: next(texts))]):
        assert [mark_of(build()), mark_of(build())] == ["one", "two"]
    assert entries(tmp_path) == []


def imports_late():
    import live_kernels

    return live_kernels


@pytest.mark.parametrize(
    "holding",
    [
        lambda text: functools.partial(print, text),
        lambda text: functools.cache(lambda: text),
        lambda text: re.compile(text),
        lambda text: {"set": {text, "other"}},
        lambda text: Path(text).read_text,
        lambda text: type("Kind", (), {"text": property(lambda _: text)})(),
        lambda text: StringAttr(text),
        lambda text: ttxform.parse(f"module attributes {{a.b = tensor<{ord(text[0])}xf32>}} {{}}").attributes[
            "a.b"
        ],
    ],
)
def test_a_fingerprint_follows_what_is_held(holding):
    assert fingerprint(holding("one")) == fingerprint(holding("one")) != fingerprint(holding("two"))


@pytest.mark.parametrize("opaque", [threading.Lock(), imports_late, lambda: globals()["x"]])
def test_some_objects_have_no_fingerprint(opaque):
    assert fingerprint(opaque) is None


RULES = """
from ttxform import Rewriter, arith, rule, tt
from xdsl.pattern_rewriter import RewritePattern, op_type_rewrite_pattern

NAMES = {"a", "b", "c"}

@rule
def by_rule(op: arith.DivFOp, rewriter: Rewriter):
    return op.name in NAMES or op.name in {"x", "y", "z"}

class ByClass(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: tt.LoadOp, rewriter):
        pass
"""


def test_a_loaded_pass_has_the_same_key_in_every_process(marking_pass, tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    files = [marking_pass, tmp_path / "rules.py"]
    code = "from ttxform.jit.recipe import *; import sys; print(Recipe(Settings(load=sys.argv[1:])).key())"
    keys = {
        subprocess.check_output(
            [sys.executable, "-c", code, *files], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(keys) == 1 and keys.pop().startswith(b"ttxform-")


def test_a_fallback_is_in_no_cache(build, tmp_path):
    data = tmp_path / "data.txt"
    reading, tags, kernels = marking(data.read_text), [], []
    for _ in range(2):
        with ttxform.install(passes=[reading]), pytest.warns(ttxform.TtxformWarning, match="data.txt"):
            tags.append(os.environ["TORCH_COMPILE_CACHE_KEY_TAG"])
            kernels.append(build())
    data.write_text("found")
    for _ in range(2):
        with ttxform.install(passes=[reading]):
            tags.append(os.environ["TORCH_COMPILE_CACHE_KEY_TAG"])
            kernels.append(build())
    assert list(map(mark_of, kernels)) == [None, None, "found", "found"]
    assert tags[0] != tags[1] != tags[2] == tags[3]
    # Inductor loads a binary from the folder of its hash, long after the compile.
    assert kernels[0].hash != kernels[2].hash
    assert len({Path(kernel.metadata_group["double.cubin"]).parent for kernel in kernels}) == 2


def test_triton_key_differs_for_the_caches_above(monkeypatch):
    import triton.runtime.autotuner
    import triton.runtime.cache

    # As Inductor's two caches of it. vLLM keys its compile cache on `get_system`.
    key = functools.cache(lambda: triton.runtime.cache.triton_key())
    key.clear = key.cache_clear
    get_system = functools.cache(lambda: key())
    inductor = SimpleNamespace(triton_key=key, CacheBase=SimpleNamespace(get_system=get_system))
    monkeypatch.setitem(sys.modules, "torch._inductor.codecache", inductor)
    stock = get_system()
    with ttxform.install():
        plain = get_system()
        assert triton.runtime.autotuner.triton_key() == plain
    with ttxform.install(optimize=True):
        assert len({stock, plain, get_system()}) == 3
    assert get_system() == stock

"""`tune` with the interpreter as its device, and applying what it writes."""

import json
import shutil
from pathlib import Path
from xml.dom import minidom

import numpy as np
import pytest

import ttxform
from ttxform.bridge.delegate import TritonDelegate
from ttxform.pipeline.config import Config
from ttxform.pipeline.retreat import without_optimizations
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.standard import standard_pipeline
from ttxform.pipeline.variants import Variant, text_digest
from ttxform.targets import parse_target

BUILD = {"pipeline": "-O", "num_warps": 1, "maxnreg": 64, "constants": {"3": 300, "4": 7}}


def digest_of(source):
    from ttxform.bridge.wheel import installed_release

    return text_digest(ttxform.parse(source), installed_release())


def source_of(kernel, *arguments):
    from ttxform.bridge.front_end import front_end_ir, specialize

    target, path = parse_target("cuda:90"), Path(f"{kernel.__name__}.source")
    path.write_text(front_end_ir(specialize(kernel, arguments, {}, target), target))
    return path


def test_tuning_rejects_a_wrong_build(choose, wrong_pass, cli):
    [folder], choices = Path("recording").iterdir(), Path(choose(text="another kernel", card="interpreter"))
    flags = "--no-gpu -j 1 --timeout 300 --json -o best.ttgir --save-choices choices --plot gains.svg"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ttxform.tuner.search.moves", lambda *_: [{"num_warps": 2}, {"num_warps": 8}])
        patch.setattr("ttxform.tuner.search.second_moves", lambda *_: [])
        wrong = "--load", wrong_pass, "--subtract=with-warps=2"
        done = cli("tune", folder.parent, *flags.split(), *wrong, "--budget-each", 1000)
    [kernel] = json.loads(done.out)["kernels"]
    problems = {each["build"].get("num_warps"): each["problem"] for each in kernel["builds"]}
    assert problems == {None: None, 2: "its results differ: out[6] is -11.0, not 13.0", 8: None}
    assert kernel["microseconds"]["tuned"] <= kernel["microseconds"]["triton"]
    header, other, entry = map(json.loads, choices.read_text().splitlines())
    assert (other["text"], other["build"], entry["card"]) == ("another kernel", BUILD, "interpreter")
    assert header == {"ttxform_tuned": 1} and entry["build"] == kernel["winner"]
    assert cli("check", folder, "best.ttgir").status == 0 and not Path("best.ttgir.progress").exists()
    assert minidom.parse("gains.svg").getElementsByTagName("title")


@pytest.fixture
def choose(record, programs, tmp_path):
    """Writes a file of choices for `scale`, as `tune` would."""
    from ttxform.bridge.wheel import installed_release

    [folder] = record(programs.run_scale)
    entry = {
        "kernel": "scale",
        "text": digest_of(folder / "scale.source"),
        "options": {"num_warps": 4, "num_stages": 3, "num_ctas": 1},
        "target": "cuda:90",
        "card": "NVIDIA H100",
        "release": str(installed_release()),
        "build": BUILD,
    }

    def write(**changes):
        text = f'\ufeff{{"ttxform_tuned": 1}}\r\n\r\n{json.dumps(entry | changes)}\r\n'
        (tmp_path / "choices").write_bytes(text.encode())
        return str(tmp_path / "choices")

    return write


def test_a_tuned_kernel_is_right_for_other_arguments(choose, no_gpu, programs, tmp_path):
    with no_gpu(choices=choose(), dump_dir=str(tmp_path / "dumps")):
        for n, period in ((300, 7), (300, 5), (77, 7)):
            got, right = programs.run_scale(n, period)
            assert got == right
    [ttgir] = tmp_path.glob("dumps/*/scale.ttgir")
    assert json.loads(ttgir.with_suffix(".json").read_text())["num_warps"] == 1
    assert "ttg.maxnreg = 64" in ttgir.read_text() and "arith.constant 300 : i32" in ttgir.read_text()


def test_opt_applies_rules_and_tritons_build(choose, cli):
    def built(build, *flags):
        done = cli("opt", "recording", "--pipeline", "ttgir", "--choices", choose(build=build), *flags)
        assert done.status == 0, done.err
        return done.out + done.err

    rules = {"invariant-divisions": True, "version-full-tiles#1": False}
    shown = built({"pipeline": "-O", "rules": rules}, "--print-choices")
    assert "invariant-divisions: taken, as recorded" in shown and "full-tiles: declined, as recorded" in shown
    assert "ttx." in built({"pipeline": "-O"}) and "ttx." not in built({"pipeline": "triton"}, "-O")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"text": "0"}, "another text of the kernel"),
        ({"release": "3.5"}, "Triton 3.5, not"),
        ({"target": "cuda:80"}, "cuda:80, not cuda:90"),
        ({"card": "NVIDIA H200"}, "the card 'NVIDIA H200', not 'NVIDIA H100'"),
        ({"options": {"num_warps": 8}}, "num_warps=8"),
    ],
)
def test_a_choice_for_something_else_is_ignored(choose, cli, monkeypatch, change, said):
    monkeypatch.setattr("ttxform.devices.cards.installed_cards", lambda: ["NVIDIA H100"])
    done = cli("opt", "recording", "--pipeline", "ttgir", "--choices", choose(**change))
    assert f"choices:3:1: note: the choice for 'scale' is ignored: it is for {said}" in done.err
    assert done.status == 0 and '"ttg.num-warps" = 4' in done.out


def test_a_choice_that_could_break_the_kernel_is_ignored(choose, cli, programs):
    words = np.zeros(128, np.int32)
    for source, flags, said in [
        (source_of(programs.thread_ids, words), [], "inline assembly depends on its threads"),
        (source_of(programs.waits, words), [], "must be resident"),
        (*Path("recording").glob("*/*.source"), ["--launch-cooperative-grid"], "must be resident"),
    ]:
        choices = choose(text=digest_of(source))
        done = cli("opt", source, "--pipeline", "ttgir", "--target", "cuda:90", "--choices", choices, *flags)
        assert said in done.err and '"ttg.num-warps" = 4' in done.out


@pytest.mark.parametrize("warps", [4, 8])
def test_other_warps_keep_the_order_when_the_rest_is_given_up(programs, warps):
    config = Variant(counts={"num_warps": warps}).config(Config(parse_target("cuda:90")))
    module = ttxform.parse(source_of(programs.read_back, *np.zeros((3, 1024), np.int32)))
    Runner(without_optimizations(standard_pipeline("ttir", config)), TritonDelegate()).run(module)
    assert any(op.name.endswith("barrier") for op in module.walk()) == (warps == 8)


@pytest.mark.parametrize(("own", "chosen", "is_ordered"), [(1, 4, True), (1, 1, False), (4, 8, False)])
def test_more_warps_keep_the_order_that_one_gave(programs, own, chosen, is_ordered):
    config = Variant(counts={"num_warps": chosen}).config(Config(parse_target("cuda:90"), own))
    module = ttxform.parse(source_of(programs.advance, *np.zeros((3, 512), np.int32)))
    Runner(standard_pipeline("ttir", config), TritonDelegate()).run(module)
    names = [op.name.rpartition(".")[2] for op in module.walk()]
    assert ("barrier" in names[names.index("load") : names.index("store")]) == is_ordered


def test_a_choice_that_does_not_fit_gives_way_to_triton(choose, no_gpu, programs):
    x, out = np.ones((2, 64, 64), np.float16), np.zeros((64, 64), np.float32)
    text = digest_of(source_of(programs.gram, x, out, 2))
    choices = choose(text=text, build={"pipeline": "ttxform", "num_stages": 16})
    with no_gpu(choices=choices), pytest.warns(ttxform.TtxformWarning, match="its choice takes .* of shared"):
        programs.gram[(1,)](x, out, 2)
    assert (out == 128).all()


def test_outputs_are_checked_before_the_search(choose, cli, monkeypatch):
    monkeypatch.setattr("ttxform.tuner.workshop.Workshop", None)
    damaged = Path(choose(card=5))
    before = damaged.read_bytes()
    for flags, said in [
        (["-o", damaged], "choices:3:1: error: a choice needs 'card'"),
        (["--plot", "recording"], "cannot write recording: it is a folder"),
        (["--save-ttgir", "choices/built"], "choices is not a folder"),
        (["--plot", "choices.jsonl"], "a file of their own"),
        (["--save-choices", *Path("recording").glob("*/launch.json")], "it is an input"),
        (["--budget", "nan"], "not a number"),
    ]:
        done = cli("tune", "recording", "--no-gpu", *flags)
        assert done.status and said in done.err
    assert damaged.read_bytes() == before


def test_install_notes_an_ignored_choice(choose, no_gpu, programs):
    with no_gpu(choices=choose(text="0")), pytest.warns(ttxform.TtxformWarning, match="choices:3:1: note"):
        programs.run_scale()


def test_damage_is_refused_with_its_line(choose):
    for change, said in [
        ({"card": 5}, "needs 'card'"),
        ({"build": BUILD | {"num_warps": 3}}, "power of two"),
        ({"build": BUILD | {"num_warps": 64}}, "at most 32 warps"),
        ({"build": BUILD | {"num_wraps": 4}}, "did you mean 'num_warps'"),
        ({"build": BUILD | {"constants": {"n": 4}}}, "by the number of their argument"),
        ({"build": BUILD | {"rules": {"prefetch-load": True}}}, "did you mean 'prefetch-loads'"),
        ({"build": BUILD | {"pipeline": "triton"}}, "takes nothing"),
    ]:
        with pytest.raises(ttxform.TtxformError, match=f"choices:3:1: error: .*{said}"):
            ttxform.install(choices=choose(**change))


def test_a_kernel_that_cannot_be_checked_keeps_tritons_build(record, programs, cli, monkeypatch):
    monkeypatch.setattr("ttxform.devices.interpreter.Interpreter._interpret", lambda *_: None)
    [folder] = record(lambda: programs.through_table[(1,)](np.zeros(1, np.int64)))
    # An equal kernel under another name shares its build, but not that name.
    twin = shutil.copytree(folder, Path("recording/a")) / "through_table.source"
    twin.write_text(twin.read_text().replace("@through_table", "@twin"))
    done = cli("tune", "recording", "--no-gpu", "-j", 1, "-o", "choices", "--save-ttgir", "built")
    assert done.status == 0 and "'through_table' was not tuned: it takes pointers from memory" in done.out
    for name, function in (("a", "@twin("), (folder.name, "@through_table(")):
        text = Path("built", name, "through_table.ttgir").read_text()
        assert "ttg.num-warps" in text and function in text
    assert not Path("choices").exists()

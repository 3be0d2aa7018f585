"""`tune` with the interpreter as its device, and applying what it writes."""

import json
from pathlib import Path
from xml.dom import minidom

import numpy as np
import pytest

import ttxform

BUILD = {"pipeline": "-O", "num_warps": 1, "maxnreg": 64, "constants": {"3": 300, "4": 7}}


def test_tuning_rejects_a_wrong_build(choose, wrong_pass, cli):
    [folder], choices = Path("recording").iterdir(), Path(choose())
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
    assert (other["card"], other["build"], entry["card"]) == ("NVIDIA H100", BUILD, "interpreter")
    assert header == {"ttxform_tuned": 1} and entry["build"] == kernel["winner"]
    assert cli("check", folder, "best.ttgir").status == 0 and not Path("best.ttgir.progress").exists()
    assert minidom.parse("gains.svg").getElementsByTagName("title")


@pytest.fixture
def choose(record, programs, tmp_path):
    """Writes a file of choices for `scale`, as `tune` would."""
    from ttxform.bridge.wheel import installed_release
    from ttxform.pipeline.variants import text_digest

    [folder] = record(programs.run_scale)
    entry = {
        "kernel": "scale",
        "text": text_digest(ttxform.parse(folder / "scale.source"), installed_release()),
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


def test_install_notes_an_ignored_choice(choose, no_gpu, programs):
    with no_gpu(choices=choose(text="0")), pytest.warns(ttxform.TtxformWarning, match="choices:3:1: note"):
        programs.run_scale()


def test_damage_is_refused_with_its_line(choose):
    for change, said in [
        ({"card": 5}, "needs 'card'"),
        ({"build": BUILD | {"num_warps": 3}}, "power of two"),
        ({"build": BUILD | {"num_wraps": 4}}, "did you mean 'num_warps'"),
        ({"build": BUILD | {"constants": {"n": 4}}}, "by the number of their argument"),
        ({"build": BUILD | {"rules": {"prefetch-load": True}}}, "did you mean 'prefetch-loads'"),
        ({"build": BUILD | {"pipeline": "triton"}}, "takes nothing"),
    ]:
        with pytest.raises(ttxform.TtxformError, match=f"choices:3:1: error: .*{said}"):
            ttxform.install(choices=choose(**change))


def test_a_kernel_that_cannot_be_checked_keeps_tritons_build(record, programs, cli, monkeypatch):
    monkeypatch.setattr("ttxform.devices.interpreter.Interpreter._interpret", lambda *_: None)
    record(lambda: programs.through_table[(1,)](np.zeros(1, np.int64)))
    done = cli("tune", "recording", "--no-gpu", "-j", 1, "-o", "best.ttgir", "--save-choices", "choices")
    assert done.status == 0 and "'through_table' was not tuned: it takes pointers from memory" in done.out
    assert "ttg.num-warps" in Path("best.ttgir").read_text() and not Path("choices").exists()

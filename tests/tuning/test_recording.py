import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import ttxform
from ttxform.interp.launch_file import read_launch
from ttxform.jit.settings import Settings


def launch_in(folder, name="launch.json"):
    return json.loads((folder / name).read_text())


def test_a_script_is_run_recorded_verified_and_explained(programs, tmp_path):
    flags = "--no-gpu --target cuda:90 --record kernels --verify --explain --"
    words = [sys.executable, "-m", "ttxform", "exec", *flags.split(), sys.executable, programs.__file__]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stdout) == (0, "True 3.0\n"), done.stderr
    assert "recorded 4 launches of 1 kernel in kernels" in done.stderr
    assert "compared with Triton's builds: 1 with the same bits" in done.stderr
    assert "nanobind: leaked" not in done.stderr
    assert "worst first" in done.stderr and " scale 4 100% " in f" {' '.join(done.stderr.split())} "
    # The autotuner's other config was compiled, but is no part of the program.
    [folder] = (tmp_path / "kernels").iterdir()
    assert [launch_in(folder, name)["count"] for name in ("launch.json", "launch-2.json")] == [3, 1]


def test_commands_take_the_recorded_data(record, programs, cli):
    [folder] = record(lambda: (programs.run_scale(200, 3), programs.run_scale(times=2)))
    assert "out: 300 float32 in [0, 299]: [ 1.  3.  5. ...  7.  9. 11.]" in cli("run", folder.parent).out
    assert "out: 200 float32 in [0, 199]: [1. 3. 5. ... 5. 1. 3.]" in cli("run", folder / "launch-2.json").out
    assert cli("opt", folder.parent, "--pipeline", "ttgir", "--check-strict", "-o", "built").status == 0
    assert cli("check", folder, "built").status == 0
    explained = json.loads(cli("explain", folder / "launch.json", "--json", "--estimate", "--no-compare").out)
    assert explained["target"] == "cuda:90" and explained["time"]["microseconds"]
    # With many kernels, each is paired with its own output.
    shutil.copytree(folder, folder.with_name("twin"))
    shutil.copytree(f"built/{folder.name}", "built/twin")
    wrong = folder.parents[1] / "built/twin/scale.ttgir"
    wrong.write_text(wrong.read_text().replace("arith.addf", "arith.subf"))
    done = cli("check", folder.parent, "built")
    assert (
        done.status == 1 and "scale.source: same" in done.out and "out[1] was 3.0 and is now -1.0" in done.out
    )


def test_shared_buffers_and_stand_ins_for_large_ones(record, programs):
    whole = np.linspace(2, 3, 600, dtype=np.float32)
    [folder] = record(lambda: programs.scale[(1,)](whole[:8], whole[400:], 1.0, 100, 7, 128), room=0)
    launch = launch_in(folder)
    assert [(each["buffer"], each["offset"]) for each in launch["args"][:2]] == [("x", 0), ("x", 400)]
    low, high = launch["buffers"]["x"]["fill"]["uniform"]
    assert launch["buffers"]["x"]["numel"] == 600 and 2 <= low < 2.1 and 2.9 < high <= 3


def test_tuples_and_descriptors(record, programs):
    from triton.tools.tensor_descriptor import TensorDescriptor

    from ttxform.bridge.front_end import ArrayPointer

    out, rows = np.zeros(4, np.float32), np.ones((3, 8), np.float32)
    descriptor = TensorDescriptor(ArrayPointer(rows), [3, 8], [8, 1], [8, 8])
    [folder] = record(lambda: programs.corner[(1,)]((out, 2), descriptor))
    assert out.tolist() == [0, 0, 24, 0]
    assert read_launch(folder).arguments[2].shape == (3, 8) and len(launch_in(folder)["args"]) == 7


def test_a_new_recording_replaces_the_old_and_nothing_else(record, programs, tmp_path):
    [old] = record(programs.run_scale)
    (old / "mine.txt").touch()
    shutil.rmtree(tmp_path / "staging")
    [new] = record(lambda: programs.run_scale(320))
    assert new != old and [path.name for path in old.iterdir()] == ["mine.txt"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"version": 1', '"version": 2', "version 2 of the format"),
        ('"file": "', '"file": "../', 'needs a fill of "zeros"'),
        ('"numel": 8', '"numel": 9', "has 9 of float32, but"),
        ('"count": 1', '"count": "1"', "'count' must be of type int"),
        ('"value": 7', '"value": 7.5', "launch.json:1:1: error: 'period' has the type i32"),
        ('"num_warps": 4', '"num_warps": 3', "launch.json:1:1: error: num-warps is a power of two"),
        ('"num_warps": 4', '"maxnreg": "64"', "launch.json:1:1: error: the option 'maxnreg' must be"),
        ('"cuda:90"', '"cuda"', "launch.json:1:1: error: unknown target"),
        ('"scale.source"', '"\\u0000"', "launch.json:1:1: error: the launch's 'ir' must name a file"),
        ('"grid":', '"grid"', "launch.json:10:9: error: this is not JSON"),
    ],
)
def test_damage_is_named(record, programs, cli, old, new, said):
    [folder] = record(programs.run_scale)
    (folder / "launch.json").write_text((folder / "launch.json").read_text().replace(old, new))
    done = cli("run", folder)
    assert done.status == 1 and said in done.err


def test_other_files_in_a_recording_and_lost_ones(record, programs, cli):
    [folder] = record(programs.run_scale)
    shutil.copytree(folder, folder.parent / ".recording-killed" / folder.name)
    assert cli("opt", folder, "--pipeline", "ttgir", "-o", folder).status == 0
    assert "out: 300 float32 in [0, 299]: [ 1.  3.  5." in cli("run", folder.parent).out
    (lost := folder.with_name("lost")).mkdir()
    shutil.copy(folder / "launch.json", lost)
    done = cli("run", folder.parent)
    assert "lost/scale.source: No such file" in done.err and "2 files: 1 done, 1 failed" in done.err


def test_a_program_that_installs_by_itself_is_still_watched(no_gpu, programs, tmp_path):
    from ttxform.jit.gathering import gather
    from ttxform.jit.report import summary

    (log := tmp_path / "log").touch()
    with no_gpu(record=str(tmp_path), verify=True, log=str(log)), ttxform.install(optimize=True) as own:
        got, right = programs.run_scale()
    assert got == right and own.kernels == [("scale", "handled")]
    assert "1 with the same bits" in summary(log.read_text(), Settings(verify=True), None)
    (tmp_path / "kernels").mkdir()
    assert gather(tmp_path, tmp_path / "kernels")[1] == 1


def test_an_autotuners_cache_is_not_shared_with_a_gpu():
    from ttxform.jit.recipe import Recipe

    on_gpu, interpreted = (Recipe(Settings(verify=True, no_gpu=target)) for target in (None, "cuda:90"))
    assert on_gpu.key() == interpreted.key() and on_gpu.outer.text != interpreted.outer.text


def test_a_fault_names_the_python_line(no_gpu, programs):
    with no_gpu(), pytest.raises(ttxform.TtxformError, match=r"(?s)element 8 of 'x'.*programs.py:11"):
        programs.run_scale(period=9)


def test_run_kernel_takes_a_jit_function(programs):
    x, out = np.arange(8, dtype=np.float32), np.zeros(300, np.float32)
    ttxform.run_kernel(
        programs.tuned_scale, x, out[1:], 1.0, 299, 3, grid=lambda meta: (384 // meta["BLOCK"],)
    )
    assert out.tolist() == [0, *(np.arange(299) % 3)]

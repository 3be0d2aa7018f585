import json
import subprocess
import sys
from pathlib import Path

import pytest

TWICE = """tt.func @f(%a: i32) -> i32 {
  %0 = arith.muli %a, %a : i32
  %1 = arith.muli %a, %a : i32
  %2 = arith.addi %0, %1 : i32
  tt.return %2 : i32
}
"""
ILL_TYPED = TWICE.replace("%a, %a : i32\n  %2", "%a, %a : i64\n  %2")


@pytest.fixture
def twice(tmp_path):
    (tmp_path / "twice.mlir").write_text(TWICE)
    return "twice.mlir"


@pytest.mark.parametrize("name", ["softmax", "matmul", "attention"])
def test_no_pass_gives_the_same_bytes(cli, examples, name):
    path = examples / f"{name}.source"
    assert cli("opt", path) == (0, path.read_text(), "")


@pytest.mark.parametrize(
    "flags",
    [
        ["--cse"],
        ["-cse"],
        ["-p", "cse"],
        ["--pass-pipeline=builtin.module(symbol-dce, tt.func(cse))"],
        ["-pass-pipeline", "cse{}"],
    ],
)
def test_every_spelling_of_a_pass(cli, twice, flags):
    assert cli("opt", *flags, twice).out.count("arith.muli") == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--triton-combin"], "unknown pass or option 'triton-combin'; did you mean 'triton-combine'?"),
        (["--split-input"], "did you mean 'split-input-file'?"),
        (["--convert-triton-to-tritongpu=target=cuda:90 num-warp=2"], "did you mean 'num-warps'?"),
        (["--convert-triton-to-tritongpu=target=cuda:90 num-warps=many"], "takes a number, not 'many'"),
        (["--tritongpu-pipeline=stages=2"], "did you mean 'num-stages'?"),
        (["-p", "builtin.module(cse"], "lacks a closing ')'"),
        (["--pipeline", "ttgir"], "needs a target"),
        (["--pipeline", "llir"], "unknown pipeline 'llir'"),
        (["--pipeline", "ttgir", "--target", "cuda:90", "--num-warps=3"], "power of two"),
        (["--cse", "--disable", "csee"], "did you mean 'cse'?"),
        (["-O"], "add --pipeline ttgir"),
        (["--triton-release", "3.2"], "Triton 3.2 is not supported"),
    ],
)
def test_mistakes_in_flags_are_named(cli, twice, flags, message):
    status, out, err = cli("opt", twice, *flags)
    assert (status, out) == (1, "") and message in err


def test_an_error_is_located_and_leaves_the_output_alone(cli, tmp_path):
    Path("bad.mlir").write_text(ILL_TYPED)
    Path("out.mlir").write_text("kept")
    status, _, err = cli("opt", "bad.mlir", "-o", "out.mlir")
    assert status == 1
    assert err.startswith("bad.mlir:3:8: error: 'arith.muli'")
    assert err.endswith("  %1 = arith.muli %a, %a : i64\n       ^\n")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "bad.mlir": ILL_TYPED,
        "out.mlir": "kept",
    }


def test_a_failing_chunk_leaves_its_place_empty(cli):
    Path("three.mlir").write_text("// -----\n".join([TWICE, ILL_TYPED, TWICE]))
    status, out, err = cli("opt", "three.mlir", "--split-input-file")
    assert [bool(chunk) for chunk in out.split("// -----\n")] == [True, False, True]
    assert status == 1 and err.startswith("three.mlir:10:8: error:")


@pytest.mark.parametrize(
    ("expectation", "ir", "complaint"),
    [
        ("@+3 {{needs one}}", ILL_TYPED, ""),
        ("@+2 {{needs one}}", ILL_TYPED, "unexpected diagnostic"),
        ("@+3 {{something else}}", ILL_TYPED, "unexpected diagnostic"),
        ("@below {{needs one}}", TWICE, "this error was not reported"),
    ],
)
def test_verify_diagnostics(cli, expectation, ir, complaint):
    Path("k.mlir").write_text(f"// expected-error {expectation}\n{ir}")
    status, _, err = cli("opt", "k.mlir", "--verify-diagnostics")
    assert status == bool(complaint) and complaint in err


def test_watching_the_passes(cli, twice):
    _, _, err = cli("opt", twice, "--cse", "--symbol-dce", "--dump-dir", "d", "--print-changes", "--timing")
    assert sorted(path.name for path in Path("d").iterdir()) == [
        "00-input.mlir",
        "01-cse.mlir",
        "02-symbol-dce.mlir",
    ]
    assert "\n-    %2 = arith.addi %0, %1" in err and "// symbol-dce: no change" in err
    assert "native  cse" in err
    assert cli("opt", twice, "--cse", "--mlir-print-ir-after-all").err.startswith(
        "// -----// IR Dump After cse"
    )


def test_disable_leaves_a_pass_out(cli, twice):
    counts = [
        cli("opt", twice, "--pipeline=ttir", *flags).out.count("muli") for flags in ([], ["--disable", "cse"])
    ]
    assert counts == [1, 2]


def test_a_full_disk_is_an_error(cli, twice):
    assert cli("opt", twice, "-o", "/dev/full") == (
        1,
        "",
        "error: cannot write /dev/full: No space left on device\n",
    )


@pytest.mark.parametrize("moment", ["click/core.py", "common/cse.py"])
def test_an_interrupt_is_quiet_and_leaves_no_file(cli, twice, moment):
    code = f"""import signal, sys
from ttxform.__main__ import start
def interrupt_import(event, details):
    if event == "exec" and {moment!r} in str(details):
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt_import)
start()"""
    before = set(Path().iterdir())
    done = subprocess.run(
        [sys.executable, "-c", code, "opt", twice, "--cse", "-o", "out"], capture_output=True
    )
    assert (done.returncode, done.stderr.strip()) == (130, b"") and set(Path().iterdir()) == before


def test_a_closed_pipe_is_quiet(examples):
    command = [sys.executable, "-m", "ttxform", "opt", examples / "attention.source"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], "xdsl numpy triton rich"),
        (["opt", "--help"], "xdsl numpy triton rich"),
        (["opt", "-", "--cse"], "numpy triton rich ttxform.dialects.ttng"),
    ],
)
def test_heavy_imports_wait_until_needed(words, unwanted):
    code = f"import sys; from ttxform.cli.main import invoke; assert not invoke({words}); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], input=TWICE, capture_output=True, text=True, check=True
    )
    assert not set(done.stdout.splitlines()[-1].split()) & set(unwanted.split())


def test_passes_says_what_runs_where(cli):
    listed = {entry["name"]: entry for entry in json.loads(cli("passes", "--json").out)}
    assert listed["tritongpu-automatic-warp-specialization"]["runs"] == "Triton"
    assert listed["convert-triton-to-tritongpu"]["options"]["num-warps"] == 4
    assert all(entry["summary"] for entry in listed.values() if entry["runs"] == "native")
    assert "--tritongpu-coalesce " in cli("passes").out


def test_the_shell_completes_passes_and_options(cli, monkeypatch):
    monkeypatch.setenv("_TTXFORM_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_CWORD", "3")
    monkeypatch.setenv("COMP_WORDS", "ttxform opt --cse --t")
    assert {"plain,--tritongpu-coalesce", "plain,--target"} <= set(cli().out.split())

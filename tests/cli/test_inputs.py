import json
import shutil
from pathlib import Path

import pytest

ALIAS = "#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [2], order = [0]}>\n"
FUNCTION = """tt.func public @k(%x: tensor<128xi32, #b>) -> tensor<128xi32, #b> {
  %y = tt.bitcast %x : tensor<128xi32, #b> -> tensor<128xi32, #b> loc(#loc7)
  tt.return %y : tensor<128xi32, #b>
}
"""


def module(number):
    body = f"    %c = arith.constant {number} : i32 loc(#loc)\n    tt.return %c : i32\n"
    return f'module {{\n  tt.func public @k() -> i32 {{\n{body}  }}\n}}\n#loc = loc("k.py":1:2)\n'


LOG = f"""starting up
// -----// IR Dump Before Canonicalizer (canonicalize) ('builtin.module' operation) //----- //
{module(1)}k.py:3: UserWarning: something
  warn(something)
// -----// IR Dump Before CSEPass: cse ('tt.func' operation: @k) //----- //
{module(2)}
// -----// SoftwarePipeliner internal IR Dump After: LowerLoops
{module(3)}
// -----// IR Dump Before CanonicalizerPass: canonicalize{{a=b  c=d}} ('builtin.module' operation) //----- //
{module("wrong")}
"""


@pytest.fixture
def cache(tmp_path, examples):
    """Two kernels as Triton's cache holds them, and one that is cut off."""
    for folder, arch, warps in (("AAA", 80, 2), ("BBB", "gfx942", 8), ("CCC", 90, 4)):
        (tmp_path / "cache" / folder).mkdir(parents=True)
        shutil.copy(examples / "softmax.source", tmp_path / "cache" / folder)
        metadata = {
            "target": {"backend": "hip" if folder == "BBB" else "cuda", "arch": arch},
            "num_warps": warps,
        }
        (tmp_path / "cache" / folder / "softmax.json").write_text(json.dumps(metadata))
        (tmp_path / "cache" / folder / "softmax.ttir").write_text(module(7))
    (tmp_path / "cache/CCC/softmax.source").write_text("module {")
    return "cache"


@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
def test_a_cache_folder_brings_its_own_options(cli, cache, jobs):
    status, _, err = cli("opt", cache, "--pipeline", "ttgir", "-o", "out", jobs)
    assert status == 1
    assert "cache/CCC/softmax.source:1:9: error:" in err
    assert err.endswith("3 files: 2 done, 1 failed\n  failed: cache/CCC/softmax.source\n")
    assert '"ttg.num-warps" = 2 : i32, ttg.target = "cuda:80"' in Path("out/AAA/softmax.ttgir").read_text()
    assert '"ttg.num-warps" = 8 : i32, ttg.target = "hip:gfx942"' in Path("out/BBB/softmax.ttgir").read_text()
    assert not Path("out/CCC").exists()


def test_flags_win_over_metadata_and_choose_the_stage(cli, cache):
    out = cli("opt", "cache/AAA/softmax.source", "--pipeline=ttgir", "--num-warps=1").out
    assert '"ttg.num-warps" = 1 : i32, ttg.target = "cuda:80"' in out
    assert cli("opt", cache, "--stage", "ttir").out.count("arith.constant 7") == 3


def test_one_kernel_commands_take_a_folder_of_one(cli, cache):
    assert cli("check", "cache/AAA", "cache/BBB").status == 0
    assert "holds 3 kernels" in cli("run", cache).err


def test_files_of_one_name_keep_their_outputs_apart(cli, cache):
    cli("opt", "cache/AAA/softmax.ttir", "cache/BBB/softmax.ttir", "-o", "out")
    assert len(list(Path("out").rglob("*.ttir"))) == 2


def test_a_log_is_listed_and_picked_from(cli):
    Path("log").write_text(LOG)
    listed = json.loads(cli("dumps", "log", "--json").out)
    assert [dump["pass"] for dump in listed] == [
        "canonicalize",
        "cse",
        "SoftwarePipeliner.LowerLoops",
        "canonicalize",
    ]
    assert "k before cse on @k" in cli("dumps", "log").out
    for choice, number in (("1", 1), ("canonicalize", 1), ("cse", 2), ("3", 3)):
        assert f"arith.constant {number}" in cli("opt", f"log@{choice}").out
    assert cli("check", "log@1", "log@2").status == 1
    line = LOG[: LOG.index("wrong")].count("\n") + 1
    assert cli("opt", "log@canonicalize:2").err.startswith(f"log:{line}:")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("log", "is a log of 4 dumps"),
        ("log@9", "choose from 1 to 4"),
        ("log@csee", "did you mean 'cse'"),
        ("log@cse:x", "no dump"),
    ],
)
def test_a_wrong_choice_of_dump(cli, name, message):
    Path("log").write_text(LOG)
    assert message in cli("opt", name).err


def test_crash_output_replays(cli):
    trailer = '{-#\n  external_resources: { mlir_reproducer: { pipeline: "any(cse, sccp)" } }\n#-}\n'
    Path("crash").write_text(
        f"k.py:1:1: error: it broke\n{module(5)}\n{trailer}Traceback (most recent call last):\n"
    )
    status, _, err = cli("opt", "crash", "--run-reproducer", "--timing")
    assert status == 0 and "sccp" in err


def test_a_snippet_needs_no_module_or_locations_but_its_layouts(cli):
    Path("whole").write_text(ALIAS + FUNCTION)
    assert '"ttg.num-warps" = 2 : i32, "ttg.threads-per-warp" = 64' in cli("opt", "whole").out
    Path("bare").write_text(FUNCTION)
    assert "the alias '#b' is not defined" in cli("opt", "bare").err
    Path("old").write_text(ALIAS.replace("#ttg", "#triton_gpu") + FUNCTION)
    assert "before 3.6" in cli("opt", "old").err


def prefixed(prefix, text):
    return [prefix + line for line in text.splitlines(keepends=True)]


@pytest.mark.parametrize(
    "prefix",
    [
        "[rank0]:",
        "[rank0]: ",
        "(Worker pid=123) ",
        "\x1b[1;36m(EngineCore_DP0 pid=1)\x1b[0;0m (Worker_TP0 pid=2) ",
        "[1,0]<stderr>:",
        " 3: ",
        "trainer-1  | 2025-01-02T03:04:05.678Z ",
    ],
)
def test_a_launchers_prefix_changes_nothing(cli, prefix):
    commands = [("dumps", "log"), *(("opt", f"log@{number}") for number in (1, 2, 3))]
    Path("log").write_text(LOG)
    plain = [cli(*words) for words in commands]
    Path("log").write_text("".join(prefixed(prefix, LOG)))
    assert [cli(*words) for words in commands] == plain
    assert "log:33:" in cli("opt", "log@4").err
    Path("log").write_text("".join(prefixed(prefix, "it printed:\n" + module(1))))
    assert cli("opt", "log") == plain[1]


def test_the_lines_of_two_ranks_are_told_apart(cli):
    ranks = prefixed("[rank0]:", LOG), prefixed("[rank1]:", LOG.replace("constant 1", "constant 11"))
    Path("log").write_text("".join(line for pair in zip(*ranks) for line in pair))
    assert "constant 1 " in cli("opt", "log@1").out and "constant 11 " in cli("opt", "log@5").out


def test_stray_bytes_matter_only_in_the_chosen_dump(cli):
    text = LOG.encode().replace(b"starting", b"\xff").replace(b"constant 2", b"constant \xff")
    Path("log").write_bytes(text + "é".encode()[:1])
    assert cli("dumps", "log").status == 0 and "constant 1" in cli("opt", "log@1").out
    assert cli("opt", "log@2").err == "log:15:25: error: this is not UTF-8 text\n"


def test_a_log_cut_anywhere_before_its_modules_end_is_an_error(cli):
    text = f"// -----// IR Dump Before CSE (cse) //----- //\n{ALIAS}{module(1)}"
    for end in range(len("// -----// "), text.index("\n}\n") + 2, 3):
        Path("log").write_text(text[:end])
        done = cli("opt", "log")
        assert (done.status, done.out) == (1, "") and done.err.startswith("log:"), text[:end]

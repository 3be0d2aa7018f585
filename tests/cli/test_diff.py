import json

import pytest

FLAGS = "--target", "cuda:90", "--estimate"


@pytest.fixture
def changes(cli):
    def rows(*words):
        done = cli("diff", *words, *FLAGS, "--json")
        assert done.status == 0, done.err
        changed = (row for row in json.loads(done.out)["rows"] if row["changed"])
        return {
            (row["what"], *(row[side] and row[side]["text"] for side in ("left", "right"))) for row in changed
        }

    return rows


def test_two_kernels(changes, examples):
    assert changes(examples / "add_bias.source", examples / "add_bias_cured.source") >= {
        ("shared memory", "2 KiB", "0 bytes"),
        ("load", "1 wide", "8 wide"),
        ("store", "1 wide", "8 wide"),
        ("conversion", "2 KiB, shared memory", None),
    }


def test_a_kernel_equals_itself(cli, changes, examples):
    file = examples / "softmax.source"
    assert changes(file, file) == set()
    assert "Nothing differs" in cli("diff", file, file, *FLAGS).out


def test_options_and_targets_of_one_side(changes, examples):
    pytest.importorskip("triton")
    matmul = examples / "matmul.source"
    assert ("loop", "not pipelined", "4 stages") in changes(matmul, "--num-stages=4", "--left=--num-stages 1")
    assert ("dot", "wgmma", "mma.sync") in changes(matmul, "--right", "--target cuda:80")


def test_another_release_is_estimated(cli, examples, triton_version):
    triton_version("3.9.0")
    done = cli("diff", examples / "softmax.source", *FLAGS, "--left=--triton-release 3.6", "--json")
    assert "Triton 3.6 is not" in json.loads(done.out)["left"]["resources"][0]["why_estimated"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "give a second kernel"),
        (("--right", "'-O"), "cannot read the options"),
        (("--right=--num-wraps=8",), "num-warps"),
    ],
)
def test_bad_options(cli, examples, flags, words):
    done = cli("diff", examples / "softmax.source", *FLAGS, *flags)
    assert done.status != 0 and words in done.err

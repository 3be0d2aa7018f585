import re
import warnings
from itertools import count

import numpy as np
import pytest

import ttxform
from ttxform.devices.device import ShortOfMemory
from ttxform.devices.interpreter import Interpreter
from ttxform.devices.trial import Trial
from ttxform.interp.launch import Launch, Pointer
from ttxform.interp.memory import BufferSpec
from ttxform.interp.numbers import FLOATS


def test_a_wrong_pass_is_caught_once_and_named(no_gpu, programs, wrong_pass, cli):
    with no_gpu(verify=True, load=[wrong_pass]), pytest.warns(ttxform.TtxformWarning) as caught:
        got, right = programs.run_scale(times=4)
    assert got == right
    [message] = (str(each.message) for each in caught)
    assert "out[6] is -11.0, not 13.0\nnote: the pass 'subtract' makes the difference" in message
    reproducer, launch = re.search(r"is in (\S+)\n.*--launch (\S+)`", message).groups()
    done = cli(
        "opt", reproducer, "--run-reproducer", "--load", wrong_pass, "--check-each", "--launch", launch
    )
    assert done.status == 1 and "the pass 'subtract' changed the result: " in done.err


def refuse(*_):
    raise ShortOfMemory("no room")


def test_a_difference_is_told_whatever_else_fails(no_gpu, programs, wrong_pass, monkeypatch, tmp_path):
    from ttxform.jit.report import summary
    from ttxform.jit.settings import Settings

    monkeypatch.setattr("ttxform.jit.verifier.blame", refuse)
    (log := tmp_path / "log").touch()
    with no_gpu(verify=True, load=[wrong_pass], log=str(log)), warnings.catch_warnings():
        warnings.simplefilter("error", ttxform.TtxformWarning)
        with pytest.raises(ttxform.TtxformWarning, match=r"(?s)^ttxform's build .*the pass failed: no room"):
            programs.run_scale()
        got, right = programs.run_scale()
    assert got == right
    assert summary(log.read_text(), Settings(verify=True), None).endswith(
        "went back to Triton's build of 'scale'\nttxform: compared with Triton's builds: 1 different"
    )


def racing(stock, runs=count()):  # noqa: B008
    """Every run on copies leaves another first element."""

    def interpret(device, function, call):
        stock(device, function, call)
        if device._blocks:
            device.write(call.addresses["out"], np.array([next(runs)], np.float32))

    return interpret


@pytest.mark.parametrize(
    ("method", "instead", "said"),
    [
        ("is_capturing", lambda _: True, "under graph capture"),
        ("allocate", refuse, "no memory for copies"),
        ("_interpret", racing(Interpreter._interpret), "differ from each other in 'out'"),
    ],
)
def test_what_cannot_be_verified_is_said_and_runs_once(no_gpu, programs, monkeypatch, method, instead, said):
    monkeypatch.setattr(Interpreter, method, instead)
    with no_gpu(verify=True), pytest.warns(ttxform.TtxformWarning, match=f"not verified: .*{said}") as caught:
        got, right = programs.run_scale(times=3)
    assert got == right and len(caught) == 1


def test_pointers_in_memory_are_not_followed(no_gpu, programs, monkeypatch):
    launches = []
    monkeypatch.setattr(Interpreter, "_interpret", lambda *given: launches.append(given))
    with no_gpu(verify=True), pytest.warns(ttxform.TtxformWarning, match="takes pointers from memory"):
        programs.through_table[(1,)](np.zeros(1, np.int64))
    assert len(launches) == 1


class Writing(Interpreter):
    """A kernel is the values that it stores, and where."""

    def bind(self, kernel, call):
        return lambda: self.write(call.addresses["y"] + kernel[0], kernel[1])


@pytest.mark.parametrize(
    ("dtype", "change", "said"),
    [
        ("f32", lambda y: y, None),
        ("f32", lambda y: y * (1 + 2**-20), None),
        ("f32", lambda y: y * (1 + 2**-10), r"y\[\d+\] is"),
        ("bf16", lambda y: y * (1 + 2**-8), None),
        ("bf16", lambda y: y + 0.25 * (np.arange(64) == 5), r"y\[5\] is"),
        ("f32", lambda y: np.where(np.arange(64) == 9, np.nan, y), r"y\[9\] is nan"),
        ("i32", lambda y: y + (np.arange(64) == 3), r"y\[3\] is 2, not 1"),
        ("f32", lambda y: np.append(y, np.full(65, 1e30)), "the memory around the buffers"),
    ],
)
def test_tolerances(dtype, change, said):
    """The half of the buffer that is not written holds huge numbers, which must not hide an error."""
    dtype = FLOATS.get(dtype, np.dtype(np.int32))
    before, right = np.full(128, 1e9 if dtype.kind == "i" else 1e30).astype(dtype), np.linspace(1, 2, 64)
    launch = Launch((1, 1, 1), [Pointer("y")], [BufferSpec("y", dtype, 128, before)])
    with Trial(Writing(None), launch, [""], precision=52) as trial:
        trial.expect((0, right.astype(dtype)))
        difference = trial.difference(trial.errors((0, change(right).astype(dtype))))
    assert re.match(said, difference) if said else difference is None

"""No file is lost, changed or given away unasked."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXITING = """
import os, sys
from ttxform import Pass, to_text

class Leave(Pass):
    name = "leave"

    def run(self, module):
        if "@bad" in to_text(module):
            %s
"""


def kernel(name="k", location=""):
    body = f"  %y = tt.load %x : !tt.ptr<f32> {location}\n  tt.store %x, %y : !tt.ptr<f32>\n  tt.return\n"
    return f"tt.func public @{name}(%x: !tt.ptr<f32>) {{\n{body}}}\n"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return Path(path)


@pytest.mark.parametrize("names", [("a/k.source", "b/k.ttir"), ("kern.v1", "kern.v2"), ("k.mlir", "K.mlir")])
def test_each_input_gets_its_own_output(cli, names):
    for number, name in enumerate(names):
        write(name, kernel(f"k{number}"))
    assert cli("opt", *names, "--pipeline", "ttir", "-o", "out", "-j1").status == 0
    assert ["@k0" in path.read_text() for path in sorted(Path("out").glob("*/*.ttir"))] == [True, False]


def test_each_compiled_input_gets_its_own_folder(cli):
    pytest.importorskip("triton")
    names = [write(name, kernel()) for name in ("kern.v1", "kern.v2")]
    assert cli("compile", *names, "--target", "cuda:90", "-o", "out", "-j1").status == 0
    assert len(list(Path("out").rglob("k.cubin"))) == 2


@pytest.mark.parametrize("leaving", ["sys.exit(0)", "os._exit(0)"])
def test_a_pass_that_exits_fails_its_file_alone(cli, leaving):
    files = [write(f"{name}.mlir", kernel(name)) for name in ("bad", "good", "fine")]
    done = cli("opt", *files, "--load", write("leave.py", EXITING % leaving), "--leave", "-o", "out", "-j2")
    assert done.status == 1 and "2 done, 1 failed\n  failed: bad.mlir" in done.err
    assert sorted(os.listdir("out")) == ["fine.mlir", "good.mlir"]


def test_an_exit_in_a_pass_or_its_file_is_named(cli):
    write("bad.mlir", kernel("bad"))
    done = cli("opt", "bad.mlir", "--load", write("leave.py", EXITING % "sys.exit(0)"), "--leave")
    assert done.status == 1 and "the pass 'leave' raised SystemExit" in done.err
    done = cli("opt", "bad.mlir", "--load", write("leave.py", "raise SystemExit"))
    assert done.status == 1 and "loading leave.py raised SystemExit" in done.err


def test_compile_keeps_its_input(cli):
    pytest.importorskip("triton")
    cli("opt", write("k.ttir", kernel()), "--pipeline", "ttgir", "--target", "cuda:90", "-o", "k.ttgir")
    text = write("k.ttgir", "// my notes\n" + Path("k.ttgir").read_text()).read_text()
    done = cli("compile", "k.ttgir")
    assert done.status == 0 and "k.compiled.ttgir" in done.err and Path("k.cubin").exists()
    assert Path("k.ttgir").read_text() == text


@pytest.mark.parametrize(
    "words",
    [
        "explain 00-input.mlir --target cuda:90 --html 00-input.mlir",
        "opt 00-input.mlir --cse --dump-dir .",
        "opt 00-input.mlir@1 -o 00-input.mlir",
        "reduce 00-input.mlir@1 --test true -o 00-input.mlir",
    ],
)
def test_no_output_takes_the_place_of_an_input(cli, words):
    text = f"// -----// IR Dump Before CSE (cse) //----- //\nmodule {{\n{kernel()[:-2]} }}\n}}\n"
    done = cli(*write("00-input.mlir", text) and words.split())
    assert done.status == 1 and "it is an input" in done.err
    assert Path("00-input.mlir").read_text() == text


def test_opt_may_change_its_input_in_place(cli):
    assert cli("opt", write("k.mlir", kernel()), "-o", "k.mlir").status == 0
    assert Path("k.mlir").read_text().startswith("module")


@pytest.mark.parametrize("mode", [0o600, 0o775])
def test_a_replaced_file_keeps_its_mode_and_its_link(cli, mode):
    write("real", "old").chmod(mode)
    Path("link").symlink_to("real")
    assert cli("opt", write("k.mlir", kernel()), "-o", "link").status == 0
    assert Path("real").stat().st_mode & 0o777 == mode and "@k" in Path("real").read_text()


def test_a_read_only_file_is_not_replaced(cli):
    write("out", "old").chmod(0o444)
    done = cli("opt", write("k.mlir", kernel()), "-o", "out")
    assert done == (1, "", "error: cannot write out: it is read-only\n")
    assert Path("out").read_text() == "old"


def test_dev_stdout_keeps_what_it_holds(cli):
    with open(write("log", "earlier\n"), "a") as log:
        command = [sys.executable, "-m", "ttxform", "opt", write("k.mlir", kernel()), "-o", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    assert Path("log").read_text().startswith("earlier\nmodule")


@pytest.fixture
def page_for(cli, tmp_path, monkeypatch):
    """Explains a kernel that names a file, from a folder beside `private`."""
    for name in ("private/keys.py", "private/id_rsa", "work/deep/mine.py"):
        write(name, f"words_of_{Path(name).stem} = 1\n")
    monkeypatch.chdir("work")

    def explain(file, *flags):
        ir = write("k.ttir", kernel(location=f'loc("{file}":1:0)'))
        done = cli("explain", ir, "--target", "cuda:90", "--no-compare", "--html", "k.html", *flags)
        return "words_of" in Path("k.html").read_text(), done.err

    return explain


def test_a_page_embeds_from_the_working_folder_and_says_so(page_for, tmp_path):
    assert page_for("deep/mine.py") == (True, f"wrote k.html, with lines of {tmp_path}/work/deep/mine.py\n")


@pytest.mark.parametrize("file", ["{}/private/keys.py", "../private/keys.py", "link.py", "linked/keys.py"])
def test_a_page_embeds_from_elsewhere_only_by_choice(page_for, tmp_path, file):
    Path("link.py").symlink_to("../private/keys.py")
    Path("linked").symlink_to("../private")
    embedded, said = page_for(file.format(tmp_path))
    assert not embedded and "private/keys.py is left out" in said
    assert page_for(file.format(tmp_path), "--source-root", "../private")[0]


def test_a_link_lets_no_other_kind_of_file_in(page_for):
    shutil.copy("../private/id_rsa", "id_rsa")
    Path("link.py").symlink_to("id_rsa")
    assert not page_for("link.py")[0]


def test_the_home_folder_is_no_working_folder(page_for, monkeypatch):
    monkeypatch.setenv("HOME", os.getcwd())
    assert not page_for("deep/mine.py")[0]


TITLE = r"\1B]0;title\07"


@pytest.mark.parametrize(
    "words", ["check k.mlir other.mlir", "run k.mlir", "opt broken.mlir", "opt k.mlir \x1b]0;x\a.mlir -o out"]
)
def test_no_escape_reaches_the_terminal(cli, words):
    text = kernel(f'"{TITLE}"').replace(
        "  tt.return", f'  tt.print "{TITLE}" {{hex = false, isSigned = array<i32>}}\n  tt.return'
    )
    write("k.mlir", text), write("other.mlir", kernel("a") + kernel("b"))
    write("broken.mlir", f'tt.func @f() {{\n  tt.call @"{TITLE}"() : () -> ()\n  tt.return\n}}')
    done = cli(*words.split())
    assert "\x1b" not in done.out + done.err and "]0;" in done.out + done.err

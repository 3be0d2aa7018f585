"""The command: its three outputs, its inputs, and its agreement with what Triton emits."""

import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HOSTILE = "</script><img src=x>[bold red]"
LAYOUT = "#ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>"
TTGIR = f"""module attributes {{"ttg.num-warps" = 1 : i32, ttg.target = "cuda:90"}} {{
  tt.func public @"{HOSTILE}"(%out: !tt.ptr<i32> loc("{HOSTILE}")) {{
    %i = tt.make_range {{start = 0 : i32, end = 128 : i32}} : tensor<128xi32, {LAYOUT}>
    %outs = tt.splat %out : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>, {LAYOUT}>
    %p = tt.addptr %outs, %i : tensor<128x!tt.ptr<i32>, {LAYOUT}>, tensor<128xi32, {LAYOUT}>
    tt.store %p, %i : tensor<128x!tt.ptr<i32>, {LAYOUT}> loc("FILE":2:1)
    tt.return
  }}
}}"""


def write_kernel(source_file="k.py", name="k.ttgir"):
    Path(name).write_text(TTGIR.replace("FILE", source_file))
    return name


@pytest.fixture
def report(cli, examples):
    pytest.importorskip("triton")

    def of(name, *flags):
        done = cli("explain", examples / f"{name}.source", "--json", "--estimate", *flags)
        assert done.status == 0, done.err
        return json.loads(done.out)

    return of


def test_from_a_slow_kernel_to_its_cure(report):
    slow = report("add_bias", "--target", "cuda:90")
    weights = [finding["weight"] for finding in slow["findings"] if finding["severity"] == "slow"]
    assert weights and weights == sorted(weights, reverse=True)
    load = slow["findings"][0]
    assert load["place"]["text"].strip().startswith("values = tl.load")
    assert "the mask compares with `n_cols`, which is not known to be a multiple of 8" in str(load["causes"])
    assert "fast path with 8 elements" in load["with_optimize"]
    changing = [change["pass"] for change in slow["optimize"]]
    assert "ttx-version-arguments" in changing and "ttx-note-layouts" not in changing
    (conversion,) = (finding for finding in slow["findings"] if finding["kind"] == "conversion")
    assert [conversion["facts"][key] for key in ("source_op", "result_op")] == ["tt.load", "tt.store"]
    assert {
        finding["severity"] for finding in report("add_bias_cured", "--target", "cuda:90")["findings"]
    } <= {"ok", "note"}
    optimized = report("add_bias", "--target", "cuda:90", "-O")["findings"]
    accesses = [finding for finding in optimized if finding["kind"] == "access"]
    assert [finding["facts"]["width"] for finding in accesses if finding["severity"] == "ok"] == [8, 8, 8]
    assert not [finding for finding in optimized if finding["severity"] == "slow"]


@pytest.mark.parametrize("name", ["add_bias", "add_bias_cured", "attention"])
def test_widths_are_those_of_the_ptx(cli, examples, report, name):
    accesses = [
        f["facts"]
        for f in report(name, "--target", "cuda:90", "--no-compare")["findings"]
        if f["kind"] == "access"
    ]
    assert cli("compile", examples / f"{name}.source", "--target", "cuda:90").status == 0
    found = re.findall(r"\b(ld|st)\.global(?:\.v(\d))?\.b(\d+)", Path(f"{name}.ptx").read_text())
    emitted = {(word, int(count or 1) * int(bits)) for word, count, bits in found}
    words = {"load": "ld", "store": "st"}
    assert emitted == {(words[a["operation"]], a["width"] * 16) for a in accesses if not a["asynchronous"]}


def test_amd_matmul(report):
    findings = report("matmul", "--target", "hip:gfx950", "--no-compare")["findings"]
    assert {finding["facts"]["instruction"] for finding in findings if finding["kind"] == "dot"} == {"mfma"}
    assert {
        finding["facts"]["width"] for finding in findings if finding["facts"].get("operation") == "load"
    } == {8}


def test_the_schema_page_names_every_key_and_code(report):
    page = (ROOT / "docs/explain.md").read_text()
    document = report("attention", "--target", "cuda:90", "--no-compare")
    names = set(document)
    for finding in document["findings"]:
        names |= {
            *finding,
            *finding["facts"],
            *finding["place"],
            *(key for cause in finding["causes"] for key in cause),
        }
    for path in (ROOT / "ttxform/explainer").glob("*.py"):
        names |= set(re.findall(r'(?:Cause\(|_found\(\s*\w+,)\s*"([a-z-]+)"', path.read_text()))
    assert [name for name in sorted(names) if f"`{name}`" not in page] == []


def test_names_and_source_stay_text(cli):
    Path("k.py").write_text(f"first\nstore()  # {HOSTILE}\x1b[2J\n")
    shown = cli("explain", write_kernel(), "--estimate").out
    assert shown.count(HOSTILE.split()[0]) == 3 and "[bold red]" in shown and "\x1b" not in shown
    assert cli("explain", "k.ttgir", "--html", "k.html").status == 0
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, attributes)),
        texts.append,
    )
    parser.feed(Path("k.html").read_text())
    assert [tag for tag, _ in tags if tag in ("img", "script", "link")] == ["script"]
    assert all(value.startswith("#") for _, pairs in tags for key, value in pairs if key in ("href", "src"))
    assert f"store()  # {HOSTILE}" in "".join(texts)


def place_of(done):
    return json.loads(done.out)["findings"][0]["place"]


def test_only_python_files_are_read(cli):
    Path("notes.txt").write_text("first\nprivate\n")
    assert place_of(cli("explain", write_kernel("notes.txt"), "--json"))["text"] is None


def test_a_moved_source_is_found_under_a_root(cli):
    Path("checkout/ops").mkdir(parents=True)
    Path("checkout/ops/k.py").write_text("first\nsecond\n")
    write_kernel("/gone/site-packages/ops/k.py")
    assert place_of(cli("explain", "k.ttgir", "--json"))["text"] is None
    assert place_of(cli("explain", "k.ttgir", "--json", "--source-root", "checkout"))["text"] == "second"


def test_a_folder_goes_on_past_a_bad_file(cli):
    Path("dump").mkdir()
    shutil.copy(write_kernel(name="dump/a.ttgir"), "dump/c.ttgir")
    Path("dump/b.ttgir").write_text("nonsense")
    done = cli("explain", "dump", "--json", "--html", "pages", "-j", "1")
    assert done.status == 1 and "2 done, 1 failed" in done.err
    assert [json.loads(line)["input"] for line in done.out.splitlines()] == ["dump/a.ttgir", "dump/c.ttgir"]
    assert sorted(path.name for path in Path("pages").iterdir()) == ["a.ttgir.html", "c.ttgir.html"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["-O"], "is TTGIR"), (["--target", "cuda:80"], "has layouts for cuda:90, not for cuda:80")],
)
def test_ttgir_is_taken_as_it_is(cli, flags, words):
    done = cli("explain", write_kernel(), *flags)
    assert done.status == 1 and words in done.err


def test_ttir_needs_a_target(cli, examples):
    done = cli("explain", examples / "softmax.source")
    assert done.status == 1 and "--target" in done.err


def test_an_empty_file_is_not_called_fast(cli):
    Path("k.ttir").write_text("")
    status, out, err = cli("explain", "k.ttir", "--target", "cuda:90")
    assert (status, out) == (1, "") and "k.ttir:1:1: error" in err and "the module is empty" in err


def test_each_candidate_of_the_optimizer_has_its_line_and_verdict(report):
    for flags in ((), ("-O",)):
        choices = {
            choice["rewrite"]: choice for choice in report("add_bias", "--target=cuda:90", *flags)["choices"]
        }
        taken, declined = choices["version-arguments"], choices["merge-small-programs"]
        assert (taken["verdict"], taken["place"]["line"]) == ("taken", 12) and "n_cols" in taken["guard"]
        assert declined["verdict"] != "taken" and declined["reason"]

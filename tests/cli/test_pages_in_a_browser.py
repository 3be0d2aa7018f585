"""Clicks on the pages, in the Chromium that `TTXFORM_BROWSER` names: `TTXFORM_BROWSER=chromium pytest`."""

import json
import os
import shlex
import subprocess
from itertools import count
from pathlib import Path

import pytest

BROWSER = os.environ.get("TTXFORM_BROWSER")
pytestmark = pytest.mark.skipif(not BROWSER, reason="TTXFORM_BROWSER names no Chromium")
FLAGS = "--headless --no-sandbox --disable-gpu --disable-background-networking --disable-component-update"


class Tab:
    """Speaks the DevTools protocol over a pipe."""

    def __init__(self, process):
        self.process, self.ids, self.session, self.events = process, count(1), {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Log", "Runtime"):
            self.call(f"{domain}.enable")
        self.call(
            "Emulation.setDeviceMetricsOverride", width=1500, height=600, deviceScaleFactor=1, mobile=False
        )

    def read(self):
        data = b""
        while (byte := self.process.stdout.read(1)) not in (b"\0", b""):
            data += byte
        self.events.append(json.loads(data))
        return self.events[-1]

    def call(self, method, **params):
        request = {"id": next(self.ids), "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.read()).get("id") != request["id"]:
            pass
        return answer["result"]

    def value(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"]["value"]

    def open(self, file):
        self.call("Page.navigate", url=Path(file).resolve().as_uri())
        while self.value("location.protocol + document.readyState") != "file:complete":
            pass

    def click(self, selector, text=""):
        x, y = self.value(f"""{{
            const all = [...document.querySelectorAll({selector!r})];
            const found = all.find(x => x.textContent.includes({text!r}));
            found.scrollIntoView({{block: "center"}});
            const box = found.getClientRects()[0];
            [box.left + 8, box.top + 6] }}""")
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def chosen(self, pane):
        """The marked lines that the pane has scrolled into view."""
        return self.value(f"""{{
            const frame = document.getElementById({pane!r}).getBoundingClientRect();
            [...document.querySelectorAll("#{pane} .chosen")]
              .filter(x => (top => top >= frame.top && top < frame.bottom)(x.getBoundingClientRect().top))
              .map(x => x.textContent).join("\\n") }}""")

    def complaints(self):
        return [x for x in self.events if x.get("method") in ("Log.entryAdded", "Runtime.exceptionThrown")]


@pytest.fixture
def tab(tmp_path):
    profile = shlex.quote(str(tmp_path / "profile"))
    line = (
        f"exec {BROWSER} {FLAGS} --user-data-dir={profile} --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1"
    )
    with subprocess.Popen(["sh", "-c", line], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Tab(process)
        finally:
            process.terminate()


def test_findings_and_lines_mark_each_other(cli, examples, tab):
    flags = "--target", "cuda:90", "--estimate", "--source-root", examples.parent
    assert cli("explain", examples / "add_bias.source", *flags, "--html", "k.html").status == 0
    tab.open("k.html")
    assert tab.chosen("source") and tab.chosen("ir")
    tab.click("article h3", "change layout")
    assert "tl.store" in tab.chosen("source") and "ttg.convert_layout" in tab.chosen("ir")
    tab.click("article dd a", "add_bias.py:12")
    assert "def add_bias" in tab.chosen("source")
    tab.click("#source .line", "shift = tl.load")
    assert "tt.load" in tab.chosen("ir") and "tt.store" not in tab.chosen("ir")
    tab.click("#ir .line", "tt.store")
    assert "tl.store" in tab.chosen("source")
    assert tab.complaints() == []


def test_a_change_marks_both_sides(cli, examples, tab):
    files = examples / "add_bias.source", examples / "add_bias_cured.source"
    assert cli("diff", *files, "--target", "cuda:90", "--estimate", "--html", "k.html").status == 0
    tab.open("k.html")
    tab.click("article h3", "store")
    assert "tt.store" in tab.chosen("left") and "tt.store" in tab.chosen("right")
    tab.click("article h3", "conversion")
    assert "ttg.convert_layout" in tab.chosen("left") and tab.chosen("right") == ""
    tab.click("summary")
    tab.click("details article h3", "loop")
    assert "scf.for" in tab.chosen("left") and "scf.for" in tab.chosen("right")
    assert tab.complaints() == []

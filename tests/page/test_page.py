"""Tests the HTML report in headless Chromium. $LANELINT names the program."""

import copy
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import Browser

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ATTACK = "</style></script><img src=x onerror=alert(1)>\"'&amp;"

# The texts whose contrast with what lies behind them is below WCAG's level AA.
FAINT_TEXTS = """(() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const luminance = (colour) => channels(colour).slice(0, 3).map((c) => c / 255)
    .map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const ground = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return channels(colour)[3] === 0 ? ground(e.parentElement) : colour;
  };
  document.querySelectorAll("details").forEach((e) => e.open = true);
  return [...document.querySelectorAll("body :not(script)")]
    .filter((e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .filter((e) => {
      const ink = getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"];
      const ratio = luminance(ink) / luminance(ground(e));
      return Math.max(ratio, 1 / ratio) < 4.5;
    }).map((e) => e.outerHTML);
})()"""


class Page(unittest.TestCase):
    folder: Path
    browser: Browser
    examples: Path
    report: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        shutil.copytree(EXAMPLES, cls.folder / "examples")
        cls.report = json.loads(cls.write("examples.json", "report", "examples").read_text())
        cls.examples = cls.write("examples.html", "report", "examples")
        cls.browser = Browser(cls.folder / "profile")
        cls.addClassCleanup(cls.browser.close)

    @classmethod
    def write(cls, name: str, *arguments: str) -> Path:
        output = cls.folder / name
        output.unlink(missing_ok=True)
        analysis = [] if arguments[0] == "merge" else ["--cuda-path=none", "--no-cache"]
        run = subprocess.run(
            [os.environ["LANELINT"], *arguments, *analysis, f"--format={output.suffix[1:]}",
             "-o", name], cwd=cls.folder, capture_output=True, check=False)
        assert run.returncode in (0, 1, 2) and output.exists(), run.stderr
        return output

    def open_merged(self, findings: list[Any], **fields: Any) -> None:
        (self.folder / "input.json").write_text(json.dumps(
            {"schema": 1, "files": self.report["files"], "findings": findings, **fields}))
        self.browser.open(self.write("merged.html", "merge", "input.json"))

    def finding(self, rule: str) -> Any:
        return copy.deepcopy(next(f for f in self.report["findings"] if f["rule"] == rule))

    def each(self, selector: str, expression: str = "e.textContent") -> Any:
        return self.browser.value(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def shown(self, expression: str = "e.id") -> Any:
        return self.each(".finding:not([hidden])", expression)

    def focused(self) -> Any:
        return self.browser.value("document.activeElement.closest('[id]').id")

    def follow(self, selector: str) -> None:
        self.each(selector, "e.focus()")
        self.browser.press("Enter")
        self.browser.settle()

    def assert_focus_is_in_view(self) -> None:
        self.browser.settle()
        self.assertTrue(self.browser.value("""(() => {
          const box = document.activeElement.getBoundingClientRect();
          return document.activeElement.contains(
            document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        })()"""))

    def tearDown(self) -> None:
        """No page may complain, ask for anything but itself, or hold a broken link."""
        self.assertEqual(self.each("a, use", "document.getElementById("
                                   "e.getAttribute('href').slice(1)) === null").count(True), 0)
        for event in ("Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled"):
            self.assertEqual(self.browser.seen(event), [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def test_findings_are_ranked_unless_sorted_by_place(self) -> None:
        ranked = self.write("ranked.json", "merge", "examples.json", "--sort=waste")
        self.browser.open(self.examples)
        self.assertEqual(self.each(".finding strong"),
                         [f["message"] for f in json.loads(ranked.read_text())["findings"]])
        by_rank = self.shown()
        self.browser.open(self.write("placed.html", "merge", "examples.json", "--sort=place"))
        self.assertEqual(self.each(".finding strong"),
                         [f["message"] for f in self.report["findings"]])
        self.each("[name=order]", "e.focus()")
        self.browser.press("w")
        self.assertEqual(self.shown(), by_rank)

    def test_fix_has_a_diff_and_pictures_before_and_after(self) -> None:
        self.browser.open(self.examples)
        banks = "[data-rule=simt-bank-conflict]"
        self.assertEqual(self.each(f"{banks} :is(del, ins)", "[e.dataset.n, e.textContent]"),
                         [["5", "  __shared__ float tile[kTile][kTile];"],
                          ["5", "  __shared__ float tile[kTile][kTile + 1];"]])
        self.assertEqual(self.each(f"{banks} figcaption"),
                         ["Before 32 wavefronts where 1 would do",
                          "After 1 wavefront, the fewest possible"])
        alternatives = self.each("[role=img]", "e.ariaLabel")
        for words in ("32 lanes on 1 of 32 banks, with up to 32 words in one bank at a time",
                      "32 lanes on 32 of 32 banks, with up to 1 word in one bank at a time",
                      "32 lanes using 128 of the 1024 bytes that are moved",
                      "true side: 16 lanes, false side: 16 lanes"):
            self.assertIn(words, alternatives)
        self.assertGreater(min(self.each(f"{banks} use", "e.getBBox().width")), 400)

    def test_tables_and_figures_come_only_with_report(self) -> None:
        self.browser.open(self.examples)
        self.assertEqual(self.each("h2"),
                         ["Findings", "Loops", "Kernels", "Accesses", "Source", "Rules"])
        self.assertIn("at most", self.each("#kernels")[0])
        self.assertEqual(self.each("#kernels")[0].count("no toolkit is used"), 1)
        for words in ("32 wavefronts, ideal 1", "vectorized, 4 wide", "not vectorized: "):
            self.assertIn(words, self.each("#source")[0])
        self.browser.open(self.write("plain.html", "examples/transpose.cu"))
        self.assertEqual(self.each("h2"), ["Findings", "Source", "Rules"])
        self.assertEqual(self.each(".tags span"), [])

    def test_keyboard(self) -> None:
        self.browser.open(self.examples)
        everything = self.shown()
        self.browser.press("j", "j", "j", "k")
        self.assertEqual(self.focused(), "f2")
        self.assert_focus_is_in_view()
        self.browser.press("Enter")
        self.assertEqual(self.each("#f2", "e.open"), [False])
        self.browser.press("/", *"BANK tile")
        self.assertEqual(self.shown("e.dataset.rule"), ["simt-bank-conflict"])
        self.assertEqual(self.each("#count"), [f"1 of {len(everything)} shown"])
        self.browser.press("Enter", "j")
        self.assertEqual([self.focused()], self.shown())
        self.browser.press("/", "Escape")
        self.assertEqual(self.shown(), everything)
        self.browser.press("Tab", "Tab", "ArrowDown")
        self.assertEqual(set(self.shown("e.dataset.rule")), {"simd-aliasing"})
        self.browser.press("Escape", "Tab", "ArrowDown", "ArrowDown")
        self.assertEqual({words.split(":")[0] for words in
                          self.shown("e.querySelector('small').textContent")}, {"examples/rows.cu"})

    def test_links_reach_what_is_closed_or_filtered_out(self) -> None:
        self.browser.open(self.examples)
        self.each(".listing", "e.open = false")
        self.follow("#f1 .links a:first-child")
        self.assertEqual(self.each(":target", "e.matches('.listing .hit')"), [True])
        self.assert_focus_is_in_view()
        self.each(".listing", "e.open = true")
        for _ in range(2):
            self.browser.press("/", *"nothing like it")
            self.assertEqual(self.shown(), [])
            self.follow(".tags a[href='#f5']")
            self.assertEqual((self.focused(), self.each("#f5", "e.open")), ("f5", [True]))
            self.assert_focus_is_in_view()

    def test_both_schemes_have_contrast(self) -> None:
        self.open_merged(
            [dict(f, level=("error", "warning", "note")[index % 3])
             for index, f in enumerate(self.report["findings"])],
            files=[{"path": status, "status": status} for status in ("failed", "partial")],
            notices=["a notice"], **{t: self.report[t] for t in ("loops", "kernels", "accesses")})
        self.browser.press("Tab", *["Tab"] * len(self.each("nav a")), "Enter")
        toggled = self.each("body", "getComputedStyle(e).backgroundColor")
        for scheme in ("light", "dark"):
            self.browser.open(self.folder / "merged.html", scheme)
            self.assertEqual(self.browser.value(FAINT_TEXTS), [])
            self.assertEqual(self.each("body", "getComputedStyle(e).backgroundColor") == toggled,
                             scheme == "dark")

    def test_narrow_window_does_not_scroll_sideways(self) -> None:
        self.browser.open(self.examples, width=360)
        self.each("details", "e.open = true")
        self.assertEqual(self.each("html", "e.scrollWidth"), [360])

    def test_works_without_its_script(self) -> None:
        self.browser.open(self.examples, scripts=False)
        self.assertEqual(self.each("form, button", "e.checkVisibility()"), [False, False])
        self.each("#f5 summary", "e.focus()")
        self.browser.press("Enter")
        self.assertEqual(self.each("#f5 .notes", "e.checkVisibility()"), [True])

    def test_source_and_names_stay_text(self) -> None:
        name = "<img src=x onerror=alert(1)>\"'&amp;\u202e.c"
        loop = "float f(float *a, int n) { float s = 0; for (int i = 0; i < n; ++i) s += a[i];"
        (self.folder / name).write_bytes(
            f"\ufeff{loop}\r\nreturn s; }} // {ATTACK}\r\n".encode() + b"// \xff\x1b\xe2\x80\xae\r"
            + ("// " + "é" * 100000).encode())
        self.browser.open(self.write("hostile.html", "report", name))
        self.assertEqual(self.each(".listing summary b"), [name.replace("\u202e", "<U+202E>")])
        self.assertEqual(self.each(".listing [data-n]"),
                         [loop, f"return s; }} // {ATTACK}", "// \ufffd<U+001B><U+202E>",
                          "// " + "é" * 198 + "…"])
        self.assertTrue(self.each(".listing mark")[0].startswith("for (int i"))
        self.assertEqual(self.each("img, script", "e.tagName"), ["SCRIPT"])

    def test_every_field_stays_text(self) -> None:
        def poisoned(value: Any, key: str = "") -> Any:
            if isinstance(value, dict):
                return {name: poisoned(item, name) for name, item in value.items()}
            if isinstance(value, list):
                return [poisoned(item, key) for item in value]
            is_text = isinstance(value, str) or key in ("reason", "code", "result")
            return ATTACK if is_text and key not in ("rule", "kind") else value

        report = poisoned(dict(self.report, notices=["a notice"]))
        for finding in report["findings"]:
            finding["related"] = [{"file": "<img>", "line": 1}]
        self.open_merged(report.pop("findings"), **report)
        self.assertEqual(set(self.each(".finding strong, #notices li")), {ATTACK})
        self.assertEqual(self.each("img, script", "e.tagName"), ["SCRIPT"])

    def test_file_that_failed_does_not_look_clean(self) -> None:
        (self.folder / "broken.c").write_text('#include "absent.h"\n')
        self.browser.open(self.write("broken.html", "broken.c"))
        self.assertEqual(self.each("h1"), ["no file was analyzed; 1 file failed"])
        self.assertRegex(self.each("#incomplete li")[0], "(?s)failed broken.c.*absent.h")
        self.assertIn("incomplete", self.each("#findings")[0])

    def test_missing_changed_and_foreign_files_are_not_shown(self) -> None:
        (self.folder / "changed.cu").write_text("// other text\n" * 40)
        (self.folder / "private.txt").write_text("// other text\n" * 40)
        finding = json.dumps(self.finding("simt-bank-conflict"))
        findings = [json.loads(finding.replace("examples/transpose.cu", name))
                    for name in ("changed.cu", "missing.cu", "private.txt")]
        findings[2]["source"] = ""
        self.open_merged(findings)
        for words, problem in zip(self.each(".listing"), ("has changed", "not found", "not named")):
            self.assertIn(problem, words)
        self.assertIn(findings[0]["source"], self.each("#f1")[0])
        self.assertNotIn("other text", self.each("main")[0])
        self.assertEqual(self.each("ins, del"), [])

    def test_manual_fix_is_shown_as_not_applied(self) -> None:
        finding = self.finding("simt-bank-conflict")
        finding["fixes"] = [{"safety": "manual", "tried_edits": finding["fixes"][0]["edits"]},
                            {"safety": "manual", "code": "use(this);"}]
        self.open_merged([finding])
        self.assertEqual(len(self.each("ins")), 1)
        self.assertRegex(self.each("#f1")[0], r"Not applied.*use\(this\);")

    def test_wide_warps_and_impossible_numbers(self) -> None:
        huge = 2**32 - 1
        base = self.finding("simt-bank-conflict")
        wide = dict(base["picture"], lanes=[16 * lane for lane in range(64)], banks=64, bytes=8,
                    unit_bytes=8, phases=[lane // 4 % 2 for lane in range(64)])
        findings = [dict(base, picture=wide, fixes=[], waste=1e300)]
        changes: list[dict[str, Any]] = [
            {"lanes": [-1] * 64}, {"lanes": [2**62] * 64}, {"phases": [-5] * 64}, {"phases": []},
            {"bytes": 256, "unit_bytes": 1}, {"banks": 1},
            {"lanes": [2**40 * lane for lane in range(64)], "actual": huge}]
        for kind in ("banks", "sectors", "branch"):
            for change in changes:
                findings.append(dict(base, column=100 + len(findings), length=huge,
                                     picture={**wide, "kind": kind, **change}))
        for places in ([(huge, huge)], [(9, huge)], [(90, 9), (5, 9)], [(0, 0)]):
            edits = [{"file": base["file"], "offset": offset, "length": length, "text": "x"}
                     for offset, length in places]
            findings.append(dict(base, line=huge - len(findings), column=huge, source="",
                                 fixes=[{"safety": "safe", "edits": edits}]))
        self.open_merged(findings)
        self.assertEqual(len(self.shown()), len(findings))
        self.assertEqual(self.each("#f1 svg", "e.ariaLabel"),
                         ["64 lanes on 32 of 64 banks, with up to 2 words in one bank at a time"])
        self.assertEqual(self.each("#list")[0].count("the edits do not fit the file"), 3)

    def test_five_thousand_findings(self) -> None:
        findings: list[Any] = []
        original = json.dumps(self.report["findings"])
        while len(findings) < 5000:
            part = f"part{len(findings)}"
            shutil.copytree(EXAMPLES, self.folder / part)
            findings += json.loads(original.replace('"examples/', f'"{part}/'))
        self.open_merged(findings[:5000])
        self.assertEqual(self.each("#count"), ["5000 of 5000 shown"])
        self.assertLess(len(self.each("#drawings g", "e.id")), 20)
        self.assertLess((self.folder / "merged.html").stat().st_size, 20e6)
        self.browser.press("k", "Enter")
        self.assertEqual((self.focused(), self.each("#f5000", "e.open")), ("f5000", [True]))
        self.assert_focus_is_in_view()
        self.browser.press("/", *"part0/")
        self.assertEqual(len(self.shown()), len(self.report["findings"]))
        self.browser.press("Escape")
        self.each("[name=order]", "e.focus()")
        self.browser.press("ArrowDown")
        self.assertEqual(self.shown("Number(e.dataset.place)"), list(range(5000)))


if __name__ == "__main__":
    unittest.main()

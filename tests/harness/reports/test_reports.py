import json
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner
from junitparser import JUnitXml

import batonpass
from batonpass.cli import batonpass as cli
from batonpass.harness.reports import Heading, from_journal, timeline_page
from support.recordings import Run

HOSTILE = "<script>alert(1)</script>\"'&]]>{{7*7}}\x1b[2J\x00\u202e"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def classed(self, name):
        return [attributes for _, attributes in self.tags if name in attributes.get("class", "").split()]


def check(*arguments):
    return CliRunner().invoke(cli, ["check", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def runs(tmp_path):
    Run().shell("ls").save(tmp_path / "clean.jsonl")
    Run().fail(times=4).save(tmp_path / "循环 run/deny.jsonl")
    Run().marathon().shell("git push").save(tmp_path / "ask.jsonl")
    Run().user("going in circles").write("a.py").save(tmp_path / "warn.jsonl")
    (tmp_path / "README.md").write_text("Not a run.")
    (tmp_path / "settings.json").write_text("{}")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "codes"), [("clean.jsonl", "000"), ("warn.jsonl", "001"), ("ask.jsonl", "011"), (".", "111")]
)
def test_exit_codes(runs, name, codes):
    assert check(runs / name).exit_code == int(codes[0])
    assert "".join(str(check(runs / name, "--fail-on", on).exit_code) for on in ("deny", "ask", "warn")) == codes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"\x89PNG\x00\x01", "binary"),
        (b"hello", "line 1"),
        (b"{}", "known format"),
    ],
)
def test_an_unreadable_file_exits_2_and_the_rest_is_checked(runs, content, cause):
    if content is not None:
        (runs / "bad.jsonl").write_bytes(content)
    result = check(runs / "bad.jsonl", runs / "ask.jsonl", "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, len(report["runs"])) == (2, 1)
    assert cause in result.stderr and cause in report["errors"][0]["message"]


def test_no_run_exits_2(tmp_path):
    result = check(tmp_path)
    assert result.exit_code == 2 and "no run found" in result.stderr


def test_json(runs):
    path = runs / "循环 run/deny.jsonl"
    [run] = json.loads(check(path, path.parent, "--format", "json").stdout)["runs"]
    assert (run["path"], run["format"], run["calls"]) == (str(path), "events", 4)
    expected = {"rule": "reset.repeated-failure", "verdict": "deny", "call": "c3", "count": 2}
    assert expected.items() <= run["findings"][0].items() and "KeyError" in run["findings"][0]["message"]


def test_text(runs):
    text = check(runs).stdout
    assert "clean.jsonl" not in text and "\x1b" not in text
    assert text.endswith("4 runs, 7 calls: 1 run with a denial, 1 lacking an approval, 1 with warnings.\n")
    assert "violated: marathon.high-risk" in check(runs, "--rules").stdout


def test_junit(runs):
    (runs / "bad.jsonl").write_text("?")
    suites = JUnitXml.fromstring(check(runs, "--format", "junit", "--fail-on", "ask").stdout_bytes)
    assert (suites.failures, suites.errors) == (2, 1)
    failed = {case.name for suite in suites for case in suite if case.is_failure}
    assert failed == {"marathon.high-risk", "reset.repeated-failure"}
    assert 0 < suites.skipped < suites.tests - 3


@pytest.mark.parametrize("output", ["text", "json", "junit", "html"])
def test_users_text_stays_text(tmp_path, output):
    Run(HOSTILE).fail(f"python a.py # {HOSTILE}", times=3).save(tmp_path / "<b>&.jsonl")
    printed = check(tmp_path, "--format", output).stdout
    assert not set(printed) & set("\x1b\x00\u202e")
    if output == "html":
        page = Page(printed)
        assert not {"script", "b"} & {tag for tag, _ in page.tags}
        printed = page.text
    elif output == "junit":
        printed = next(
            case.result[0].text for suite in JUnitXml.fromstring(printed.encode()) for case in suite if case.is_failure
        )
    assert "<script>alert(1)</script>" in printed and "{{7*7}}" in printed


def test_the_page_shows_states_findings_and_context_and_needs_nothing_else(tmp_path):
    run = Run().add("usage", context_tokens=12_345).marathon().shell("git push")
    html = check(run.save(tmp_path / "run.jsonl"), "--format", "html").stdout
    page = Page(html)
    assert {"exploring", "planned", "running"} <= {band["title"].partition(",")[0] for band in page.classed("band")}
    [mark] = page.classed("mark")
    assert mark["href"][1:] in {attributes.get("id") for _, attributes in page.tags}
    assert "12,345" in page.text
    assert "://" not in html and "url(" not in html and "src=" not in html


def test_a_long_run_makes_a_small_page():
    finding = {"rule": "r", "verdict": "deny", "message": "m"}
    entries = (
        {"session": "s", "context_tokens": n, "findings": [finding], "states": {"m": "on"}} for n in range(20_000)
    )
    page = timeline_page(Heading("Long", table=[["Policy", "Runs"], ["<none>", "1"]]), {"run": entries})
    assert len(page) < 100_000 and "<none>" in Page(page).text


def test_a_live_journal(tmp_path):
    with batonpass.Engine(tmp_path) as engine:
        for event in Run().fail(times=3).events:
            engine.send(event)
        run = from_journal("live", engine.journal())
    assert (run.calls, run.denied) == (3, True)
    assert [span.state for span in run.tracks[0].states["reset"]] == ["working", "blocked"]
    page = Page(CliRunner().invoke(cli, ["report", "--workspace", str(tmp_path)]).stdout)
    assert "reset.repeated-failure" in page.text and len(page.classed("held")) == 1
    text, data, junit = (
        CliRunner().invoke(cli, ["report", "--workspace", str(tmp_path), "--format", form]).stdout
        for form in ("text", "json", "junit")
    )
    assert "reset.repeated-failure" in text
    assert json.loads(data)["runs"][0]["calls"] == 3
    assert JUnitXml.fromstring(junit.encode()).failures == 1

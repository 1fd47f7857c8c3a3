"""`check` with several policies, and the page's filter."""

import json
import re

import pytest
from click.testing import CliRunner
from junitparser import JUnitXml

from batonpass import Engine
from batonpass.cli import batonpass as cli
from support.recordings import Run

GATE = '[gate.docs]\n{} = {{write = "docs/**"}}\n[gate.refunds]\nask = {{tool = "refund"}}\n'
BOTH = ("--policy", "strict.toml", "--policy", "lax.toml")


def check(*arguments):
    return CliRunner().invoke(cli, ["check", *arguments], catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Run().write("docs/<b>.md").save(tmp_path / "runs/docs.jsonl")
    Run().write("src/a.py").save(tmp_path / "runs/code.jsonl")
    Run().shell("ls").save(tmp_path / "runs/looks.jsonl")
    (tmp_path / "strict.toml").write_text(GATE.format("deny"))
    (tmp_path / "lax.toml").write_text(GATE.format("warn"))
    return tmp_path


def test_text_gives_the_differences_a_table_and_a_sentence():
    result = check("runs", "--policy", "balanced", *BOTH)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.exit_code == 1 and "code.jsonl" not in result.stdout
    assert any(line.startswith("deny gate.docs only under strict.toml") for line in lines)
    assert {"Runs that fail 0 1 0", "gate.docs off deny 1/2 warn 1/2", "gate.refunds off untested untested"} <= {*lines}
    assert lines[-2:] == ["strict.toml fails 1 run that balanced passes.", "lax.toml fails no run, like balanced."]
    assert check("runs", *BOTH).stdout.endswith("lax.toml passes 1 run that strict.toml fails.\n")


def test_the_exit_code_is_the_worst_of_the_policies_in_any_order(folder):
    assert check("runs", *BOTH).exit_code == check("runs", *BOTH[2:], *BOTH[:2]).exit_code == 1
    mild = ("runs", "--policy", "lax.toml", "--policy", "balanced")
    assert (check(*mild).exit_code, check(*mild, "--fail-on", "warn").exit_code) == (0, 1)
    (folder / "runs/broken.jsonl").write_text("{")
    broken = check("runs", *BOTH)
    assert broken.exit_code == 2 and broken.stderr.count("broken.jsonl") == 1


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("--profile original --profile balanced", ["original", "balanced"]),
        ("--profile original --policy lax.toml --policy balanced", ["lax.toml", "balanced"]),
        ("--profile original --profile balanced --policy lax.toml", ["lax.toml (original)", "lax.toml (balanced)"]),
    ],
)
def test_each_policy_gets_what_it_would_get_alone(folder, given, names):
    Run().fail(times=4).save(folder / "runs/loop.jsonl")
    policies = json.loads(check("runs", *given.split(), "--format", "json").stdout)["policies"]
    file = ["--policy", "lax.toml"] * ("lax" in given)
    alone = json.loads(check("runs", "--profile", "original", *file, "--format", "json").stdout)
    assert [each["name"] for each in policies] == names and policies[0]["runs"] == alone["runs"] != policies[1]["runs"]


@pytest.mark.parametrize("given", ["--policy lax.toml --policy nowhere.toml", "--profile original --policy balanced"])
def test_no_policy_is_dropped_without_a_word(given):
    result = check("runs", *given.split())
    assert result.exit_code == 2 and not result.stdout


def test_json_and_junit():
    whole = json.loads(check("runs", *BOTH, "--format", "json").stdout)
    counts = {"violated": 1, "passed": 1, "not checkable": 0, "not exercised": 1}
    assert whole["rules"]["gate.docs"]["lax.toml"] == counts | {"verdict": "warn"}
    (run,) = whole["differences"]
    assert run["verdicts"] == {"strict.toml": "deny", "lax.toml": "warn"}
    assert [each["policies"] for each in run["findings"]] == [["strict.toml"], ["lax.toml"]]
    suites = list(JUnitXml.fromstring(check("runs", *BOTH, "--format", "junit").stdout.encode()))
    assert len(suites) == 6 and [each.name.split(": ")[0] for each in suites if each.failures] == ["strict.toml"]


def test_a_journal_is_compared_too():
    with Engine(None, store="state.sqlite3") as engine:
        engine.session("s").call("c1", "write", path="docs/a.md", content="")
    assert "passes 1 run that strict.toml fails" in check("--journal", "state.sqlite3", *BOTH).stdout


@pytest.mark.parametrize("policies", [BOTH, BOTH[:2]])
def test_the_page_can_hide_all_but_one_rule_and_has_no_idle_lane(folder, policies):
    Run().marathon().shell("git push").save(folder / "runs/push.jsonl")
    page = check("runs", *policies, "--format", "html").stdout
    number = dict(map(reversed, re.findall(r'id="(rule\d+)"> <code>([^<]+)', page)))["gate.docs"]
    assert f"body:has(#{number}:checked) .tagged:not(.{number}) {{ display: none; }}" in page
    cards = re.findall(r'<details class="card tagged([^"]*)".*?runs.(\w+)', page, re.S)
    assert len(cards) == 4 and [name for classes, name in cards if number in classes.split()] == ["docs"]
    assert set(re.findall(r'"faint">(\w+)</div>\s*<div class="lane">', page)) == {"marathon", "findings"}
    assert "<b>" not in page and "<script" not in page

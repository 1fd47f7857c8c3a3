import json
import re

import pytest
from attrs import evolve
from click.testing import CliRunner

from batonpass.analysis.paths import Place
from batonpass.cli.documents import lint_command as command
from batonpass.formats.archive import render_archive
from batonpass.formats.contract import Batch
from batonpass.formats.faults import package_faults, progress_faults
from batonpass.formats.ledger import Item, Ledger, render_ledger
from batonpass.formats.package import Check, render_entry, render_package
from batonpass.formats.progress import Excluded, render_progress
from batonpass.harness.lint import lint_text

ITEM = Item("lh-000000a1", "Copy rows", "task", 1, 1, "make copy")


def violations(text):
    report = lint_text(text, "file")
    assert report.error is None
    return [f"{found.line} {found.rule} {found.message}" for found in report.violations]


def test_our_own_documents_are_recognised_and_clean(archive, package, progress, language):
    documents = {
        "archive": render_archive(archive, language),
        "package": render_package(package, language),
        "entry": render_entry(package, "orders.md", language),
        "progress": render_progress(progress, language),
        "ledger": render_ledger(Ledger((ITEM,))),
    }
    for kind, text in documents.items():
        assert (lint_text(text, "file").kind, violations(text)) == (kind, [])


def test_the_manuals_examples_are_clean(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/reference/documents.md").read_text(encoding="utf-8")
    examples = re.findall(r"```(?:json|md)\n(.*?)```", manual, re.DOTALL)
    assert [violations(example) for example in examples] == [[]] * 4


@pytest.mark.parametrize(
    ("change", "start"),
    [
        ({"check": Check("", "2")}, "6 handoff.package The check has no command"),
        ({"check": Check("ls", " ")}, "6 handoff.package The check has no expected"),
        ({"check": Check("ls > list.txt", "2")}, "6 handoff.package The check must only read"),
        ({"next": ()}, "8 handoff.package There is no next step"),
        ({"next": ("继续推进", "make")}, "8 handoff.package The first next step"),
        ({"decisions": ("长" * 1000,)}, "1 handoff.package The package has 3"),
        ({"goal": ""}, "3 handoff.goal"),
    ],
)
def test_package_faults(package, change, start):
    (found,) = violations(render_package(evolve(package, **change), "zh"))
    assert found.startswith(start)


def test_a_long_goal_and_a_check_that_runs_tests_are_fine(package):
    assert package_faults(evolve(package, goal="长" * 5000, check=Check("pytest -q", "passed")), Place("/w")) == []


@pytest.mark.parametrize(
    ("change", "start"),
    [
        ({"next_action": " "}, '22 reset.progress The section "Next action" is empty'),
        ({"hypothesis": "加大超时"}, "18 reset.progress The hypothesis repeats excluded approach 1"),
        ({"excluded": ()}, "13 reset.progress No approach is excluded"),
        ({"excluded": (Excluded("重启", ""),)}, "13 reset.progress Excluded approach 1 needs"),
        ({"task": ""}, "2 reset.progress The front matter lacks task-id"),
    ],
)
def test_progress_faults(progress, change, start):
    (found,) = violations(render_progress(evolve(progress, **change), "zh"))
    assert found.startswith(start)


def test_nothing_need_be_excluded_if_nothing_failed(progress):
    assert progress_faults(evolve(progress, excluded=(), failure_count=0)) == []


def test_missing_parts(package, progress):
    assert violations(render_package(package, "en").replace("Rollback point", "Other")) == [
        '1 handoff.package The field "回滚点" (Rollback point) is missing.'
    ]
    assert violations(render_progress(progress, "en").partition("## No-repeat")[0]) == [
        '22 reset.progress The section "No-repeat contract" is missing.'
    ]


def test_archive_faults(archive):
    contract = evolve(archive.contract, acceptance=(), batches=(*[Batch("a", "b")] * 8, Batch("c", "")))
    members = json.loads(render_archive(evolve(archive, contract=contract), "en")) | {"artifacts": "db"}
    del members["resume_command"]
    assert violations(json.dumps(members)) == [
        "1 marathon.checkpoint artifacts must be an array.",
        "1 marathon.checkpoint The key resume_command is missing.",
        "1 marathon.card acceptance is empty.",
        "1 marathon.card There are 9 batches, and the limit is 8: split the task.",
        "1 marathon.card B9 has no deliverable.",
    ]


def test_ledger_faults():
    items = (ITEM, evolve(ITEM, id="lh-000000a2", closed_at_ms=2), evolve(ITEM, id="third", title="COPY  rows"))
    assert violations(render_ledger(Ledger(items))) == [
        "5 ledger.item items[1].closeNote is blank.",
        "6 ledger.duplicate This title is already open on line 4.",
        "6 ledger.item items[2].id must be lh- and 8 hex digits.",
    ]


def test_the_command(package, tmp_path, monkeypatch):
    def lint(*arguments):
        return CliRunner().invoke(command, arguments, catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "好 的.md").write_text(render_package(package, "zh"), encoding="utf-16")
    (tmp_path / "vague.md").write_text(render_package(evolve(package, next=("\x1b[2J",)), "en"), encoding="utf-8")
    (tmp_path / "ledger.json").write_text('{"version": 1,\n"ite')
    (tmp_path / "notes.txt").write_text("Buy milk")

    clean, faulty = lint("好 的.md"), lint("好 的.md", "vague.md")
    assert (clean.exit_code, clean.stdout) == (0, "好 的.md: ok (package)\n")
    assert faulty.exit_code == 1 and "vague.md:8: handoff.package: " in faulty.stdout and "\\u001b" in faulty.stdout

    unreadable = lint("--format", "json", "ledger.json", "notes.txt", "absent.md", ".", "vague.md")
    *unread, vague = json.loads(unreadable.stdout)["files"]
    assert unreadable.exit_code == 2 and all(file["error"].startswith(file["path"]) for file in unread)
    assert unread[0]["kind"] == "ledger" and "line 2" in unread[0]["error"]
    assert [(found["line"], found["rule"]) for found in vague["violations"]] == [(8, "handoff.package")]

"""Every card and file, whole, as in `layouts/`."""

from pathlib import Path

import pytest
from attrs import evolve

from batonpass.analysis.checks import model
from batonpass.formats import cards
from batonpass.formats.archive import Archive, render_archive
from batonpass.formats.contract import Acceptance, Batch, Constraint, Contract, Limits
from batonpass.formats.ledger import Item, Ledger, render_ledger
from batonpass.formats.package import Check, Package, render_entry, render_package
from batonpass.formats.progress import Excluded, Progress, render_progress
from support.transcripts import assert_matches

FULL = Contract(
    goal="Move the 订单 table",
    scope=("db", "src/orders"),
    constraints=(
        Constraint("Keep the API"),
        Constraint("Leave billing", ("db/billing.sql",), ("make bill",)),
        Constraint("No deploys", commands=("make deploy",)),
        Constraint("No new packages"),
    ),
    acceptance=(Acceptance("The tests pass", "pytest -q"), Acceptance("The docs are clear")),
    priority="speed",
    stop_condition="Nothing reads the old table",
    batches=(
        Batch("Make it", "db/new.sql"),
        Batch("Index it", "db/index.sql"),
        Batch("Copy", "db/copy.sql", "make copy"),
        Batch("Switch", "src/orders"),
        Batch("Tidy up", ""),
    ),
    high_risk=("git push", "rm db/old.sql"),
    limits=Limits(40, 30, 5),
    scope_given=True,
    constraints_given=True,
)
BARE = Contract("Tidy up", (), (), (), "robust", "", (Batch("All of it", ""),))
MIDWAY = Archive(
    FULL, 2, ("db/new.sql", "db/index.sql"), "orders", "Move it in one go", ("4 passed",), "paused", "2026-03-14 09:30"
)
STANDINGS = (MIDWAY, Archive(BARE, 0), Archive(BARE, 1))
ATTEMPTS = (Excluded("Wait longer", "TimeoutError: lock", "09:10"), Excluded("Restart", ""))
PACKAGE = Package(
    line="orders",
    time="2026-03-14 09:30",
    session="s1",
    reason="the user asked",
    goal="Move the orders table",
    head="1a2b3c4",
    remote="main=5d6e7f8",
    locks="db",
    artifacts=("db/new.sql", "db/a, b.sql"),
    check=Check("cat db/*.sql | grep -c TABLE", "2"),
    unfinished=("Copy", "Switch"),
    next=("python copy.py", "pytest -q", "make switch"),
    decisions=("Keep the old table",),
    rollback="tag before-move",
    do_not_redo=("make table",),
    done=("The table",),
    in_flight=("The index",),
    domains=("db", "src"),
)
EMPTY_PACKAGE = Package("orders", "2026-03-14 09:30", *[""] * 6, (), Check("", ""), (), (), (), "", ())
PACKAGES = (PACKAGE, evolve(EMPTY_PACKAGE, next=("make",)), EMPTY_PACKAGE)
PROGRESS = Progress("2.1", "orders", "2026-03-14T09:30:00+08:00", "other", 2, "Move it", ATTEMPTS, "A lock", "Look")

PASSED = model.Run(model.Check(model.Kind.TEST, "pytest"), "pytest -q", model.Outcome.PASSED, model.Counts(4, 0, 1))
FAILED = model.Run(model.Check(model.Kind.LINT, "mypy"), "mypy src", model.Outcome.FAILED)
RUNS = {item.command: [PASSED] for item in FULL.acceptance if item.command}

LAYOUTS = {
    "plan-card": lambda language: [
        cards.banner(language),
        cards.plan_card(FULL, "A new session goes on", language),
        cards.plan_card(BARE, "", language),
    ],
    "batch": lambda language: [
        cards.batch_header(FULL, 1, language),
        cards.contract_summary(FULL, language),
        cards.batch_report(FULL, 1, [PASSED], "It is made", "4 passed", language=language),
        cards.batch_report(FULL, 4, [PASSED, FAILED], "It is live", "3 passed", "test_old failed before", language),
        cards.batch_report(FULL, 5, [], "It is tidy", "4 passed", language=language),
    ],
    "resume-card": lambda language: [cards.resume_card(each, "a.json", language) for each in STANDINGS],
    "mini-compact": lambda language: [cards.mini_compact(each, "a.json", language) for each in STANDINGS],
    "sheet": lambda language: [cards.continuation_sheet(each, "/work/a.json", language) for each in STANDINGS],
    "summary": lambda language: [
        cards.final_summary(
            evolve(MIDWAY, finished=5),
            "a.json",
            RUNS,
            "I read it",
            ["B2 changed nothing"],
            ["You allowed docs/"],
            language,
        ),
        cards.final_summary(Archive(BARE, 0), "a.json", {}, language=language),
    ],
    "restore": lambda language: [
        cards.restore_declaration("p.md", excluded, "Find the lock", "No retry", language)
        for excluded in (ATTEMPTS, ())
    ],
    "archive": lambda language: [render_archive(each, language) for each in (MIDWAY, Archive(BARE, 1))],
    "package": lambda language: [render_package(each, language) for each in PACKAGES],
    "entry": lambda language: [render_entry(each, "notes/orders.md", language) for each in (PACKAGE, EMPTY_PACKAGE)],
    "progress": lambda language: [
        render_progress(each, language) for each in (PROGRESS, evolve(PROGRESS, excluded=()))
    ],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout(name):
    text = "\n\n".join(shown for language in ("en", "zh") for shown in LAYOUTS[name](language))
    assert_matches(text.rstrip("\n") + "\n", Path(__file__).with_name("layouts") / f"{name}.txt")


def test_the_ledger_has_one_item_a_line():
    items = (Item("a", "搬数据", "task", 1, 2, "make"), Item("b", "B", "issue", 3, 4, "ls", ("x",), "CI", 5, "done"))
    assert render_ledger(Ledger(items, '{"by": "我"}')).split("\n") == [
        "{",
        '  "version": 1,',
        '  "items": [',
        '    {"id": "a", "title": "搬数据", "kind": "task", "openedAt": 1, "updatedAt": 2, "next": "make", "refs": [], '
        '"blockedBy": null, "closedAt": null, "closeNote": null},',
        '    {"id": "b", "title": "B", "kind": "issue", "openedAt": 3, "updatedAt": 4, "next": "ls", "refs": ["x"], '
        '"blockedBy": "CI", "closedAt": 5, "closeNote": "done"}',
        "  ],",
        '  "by": "我"',
        "}",
        "",
    ]
    assert render_ledger(Ledger()) == '{\n  "version": 1,\n  "items": []\n}\n'

"""Whatever people write comes back unchanged, so it cannot have been taken for a field or a section."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass.engine.codec import Record
from batonpass.engine.decoding import decode_text
from batonpass.formats import cards
from batonpass.formats.archive import Archive, parse_archive, render_archive
from batonpass.formats.contract import Acceptance, Batch, Constraint, Contract, Limits
from batonpass.formats.ledger import KINDS, Item, Ledger, parse_ledger, render_ledger
from batonpass.formats.package import (
    Check,
    EntryFile,
    Package,
    parse_entry,
    parse_package,
    render_entry,
    render_package,
)
from batonpass.formats.progress import Excluded, Progress, parse_progress, render_progress

SYNTAX = [
    *"\n\r\t\x00\x1b\xa0\u2028 \"'`\\|｜·①②㊿→←()（）[]【】{}#*-=:：;；,，、.<>1x无",
    *("  ", " | ", " - ", "**", "```", "---", "\n## ", "\n- ", "1. ", "none", "C:", "HEAD=", "B2", "  ←"),
    *(
        "目标",
        "当前假设",
        "Next action",
        "下一步: ",
        "接续点 · ",
        "期望输出:",
        "Expected output:",
        "结束原因:",
        "task-id: ",
    ),
    *(
        "尝试于",
        "失败原因：",
        " tried at ",
        "reason:",
        "未知时间",
        "（之后 ",
        "(then ",
        "first action =",
        "本口径截至 ",
    ),
]
texts = st.lists(st.sampled_from(SYNTAX), max_size=5).map("".join) | st.text(max_size=8)
names = texts.filter(str.strip)
languages = st.sampled_from(["zh", "en"])
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def tuples(items, least=0):
    return st.lists(items, min_size=least, max_size=3).map(tuple)


contracts = st.builds(
    Contract,
    goal=names,
    scope=tuples(texts),
    constraints=tuples(st.builds(Constraint, texts, tuples(texts), tuples(texts))),
    acceptance=tuples(st.builds(Acceptance, texts, texts)),
    priority=st.sampled_from(["speed", "robust"]),
    stop_condition=texts,
    batches=tuples(st.builds(Batch, texts, texts, texts), least=1),
    high_risk=tuples(texts),
    limits=st.builds(Limits, st.none() | st.integers(1, 99)),
    scope_given=st.booleans(),
)
packages = st.builds(
    Package,
    line=names,
    time=st.just("2026-03-14 09:30"),
    check=st.builds(Check, texts, texts),
    **dict.fromkeys(("session", "reason", "goal", "head", "remote", "locks", "rollback"), texts),
    **dict.fromkeys(("artifacts", "unfinished", "next", "decisions", "do_not_redo", "done", "domains"), tuples(names)),
)
progresses = st.builds(
    Progress,
    timestamp=st.sampled_from(["2026-03-14T09:30:00Z", "2026-03-14T09:30:00.250+08:00"]),
    failure_count=st.integers(0, 99),
    excluded=tuples(st.builds(Excluded, texts, texts, texts)),
    **dict.fromkeys(("task", "change", "trigger", "goal", "hypothesis", "next_action"), texts),
)
times = st.integers(0, 2**42)
items = st.builds(
    Item, names, texts, st.sampled_from(KINDS), times, times, texts, tuples(texts), st.none() | texts, st.none() | times
)


def saved(text):
    return decode_text(text.encode(), "file")


def stored(value):
    return Record(text=Record(value).text).load(type(value))


@seeded
@given(packages, names, languages)
def test_package_and_entry(package, path, language):
    text = render_package(package, language)
    assert parse_package(saved(text), "file") == package == stored(package)
    assert all(line.startswith("- ") for line in text.splitlines()[1:])
    assert parse_entry(saved(render_entry(package, path, language)), "file") == EntryFile(path, package.time)


@seeded
@given(progresses, languages)
def test_progress(progress, language):
    text = render_progress(progress, language)
    assert parse_progress(saved(text), "file") == progress == stored(progress)
    assert sum(line.lstrip().startswith(("#", "---")) for line in text.splitlines()) == 5 + 2


@seeded
@given(contracts, st.integers(0, 3), texts, tuples(texts), languages)
def test_archive(contract, finished, text, several, language):
    finished = min(finished, len(contract.batches))
    archive = Archive(contract, finished, several, text, text, several, text, extra=json.dumps({"owner": 1}))
    assert parse_archive(saved(render_archive(archive, language)), "file") == archive == stored(archive)


@seeded
@given(st.lists(items, max_size=3, unique_by=lambda item: item.id))
def test_ledger(items):
    ledger = Ledger(tuple(items))
    assert parse_ledger(saved(render_ledger(ledger)), "file") == ledger == stored(ledger)


@seeded
@given(contracts, texts, languages)
def test_no_value_adds_a_line_to_a_card(contract, text, language):
    card = cards.plan_card(contract, f"{text}.", language).splitlines()
    assert len(card) == 14 + len(contract.batches) + (contract.limits != Limits())
    assert len(cards.batch_report(contract, 1, [], text, text, text, language).splitlines()) == 3
    assert len(cards.mini_compact(Archive(contract, 1, (text,)), text, language).splitlines()) == 6
    assert len(cards.restore_declaration(text, [Excluded(text, text)], text, text, language).splitlines()) == 5

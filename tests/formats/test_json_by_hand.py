"""Archives and ledgers that people wrote: what they mean, or the whole message of their refusal."""

import json

import pytest
from attrs import evolve

from batonpass.engine.errors import InputError
from batonpass.formats.archive import Archive, parse_archive
from batonpass.formats.contract import Batch, Contract
from batonpass.formats.ledger import Item, Ledger, parse_ledger

LEAST = {"task_goal": "Move it", "remaining_batches": ["B1"]}
ITEM = {"id": "a", "title": "Copy", "kind": "task", "openedAt": 1, "updatedAt": 2, "next": "make"}
TIME = "a whole number of milliseconds since 1970"


def archive(known_finished=0, **members):
    return parse_archive(json.dumps(LEAST | members, indent=1), "a.json", known_finished)


def refusal(read, *given, **named):
    with pytest.raises(InputError) as refused:
        read(*given, **named)
    return str(refused.value)


def test_an_archive_needs_only_a_goal_and_a_batch():
    assert parse_archive(json.dumps(LEAST), "a") == Archive(
        Contract("Move it", (), (), (), "robust", "", (Batch("", ""),)), 0
    )


@pytest.mark.parametrize(
    ("members", "finished", "batches"),
    [
        ({"remaining_batches": ["Ｂ１：Copy", "batch 2 Switch"]}, 0, [("Copy", ""), ("Switch", "")]),
        ({"completed_batches": ["B2 ✓ Copy", "B1 Make"]}, 2, [("Make", ""), ("Copy", "")]),
        ({"completed_batches": ["B1", "B3"], "remaining_batches": "B2 Copy"}, 2, [("", ""), ("", ""), ("Copy", "")]),
        ({"remaining_batches": [{"id": 1, "summary": None, "check": "make"}]}, 0, [("", "", "make")]),
        ({"remaining_batches": [{"id": "B1 Old", "summary": "New"}]}, 0, [("New", "")]),
        ({"current_batch": [{"id": ""}, "B1 Copy"]}, 0, [("Copy", "")]),
        (
            {
                "current_batch": {"id": "B1", "summary": "Copy"},
                "remaining_batches": [{"id": "B1", "summary": "Old", "deliverable": "a.sql"}],
            },
            0,
            [("Copy", "a.sql")],
        ),
        ({"known_finished": 2, "remaining_batches": ["B2", "B3 Go"]}, 2, [("", ""), ("", ""), ("Go", "")]),
    ],
)
def test_batches(members, finished, batches):
    read = archive(**members)
    assert (read.finished, read.contract.batches, read.extra) == (finished, tuple(Batch(*b) for b in batches), "")


def test_the_time_and_who_gave_the_constraints_are_read():
    read = archive(checkpoint_time="2026/3/14 9:30", batonpass={"constraints_given": True}, artifacts="")
    assert (read.time, read.contract.constraints_given, read.artifacts) == ("2026-03-14 09:30", True, ())


def test_the_current_batch_has_the_last_word_on_the_status():
    own = {"status": "paused"}
    assert archive(batonpass=own).status == "paused"
    assert archive(batonpass=own, current_batch={"id": "B1", "status": "stopped"}).status == "stopped"


def test_unknown_keys_are_kept_as_they_read():
    extra = archive(owner="我", batonpass={"line": "orders", "mood": 1}).extra
    assert extra == '{"owner": "我", "batonpass": {"mood": 1}}'


NO_ID = 'needs one id such as "B1"'
LACKS = "completed_batches lacks B{}, which is not among the batches to do either"


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"task_goal": None}, "line 2: task_goal is missing or empty"),
        ({"task_goal": 7}, "line 2: task_goal must be a string"),
        ({"priority": "fast and safe"}, "line 6: priority must be 速度, 稳健, speed or robust"),
        ({"artifacts": ["a", None]}, "line 8: artifacts[1] must be a string"),
        ({"batonpass": []}, "line 6: batonpass must be an object"),
        ({"remaining_batches": []}, "line 3: remaining_batches is empty, and no batch is completed or current"),
        ({"remaining_batches": ["B2"]}, f"line 1: {LACKS.format(1)}"),
        ({"completed_batches": ["B1", "B3"]}, f"line 6: {LACKS.format(2)}"),
        ({"remaining_batches": ["B1", "B2-B3"]}, f"line 5: remaining_batches[1] {NO_ID}"),
        ({"remaining_batches": [{}]}, f"line 4: remaining_batches[0] {NO_ID}"),
        ({"current_batch": "next"}, f"line 6: current_batch {NO_ID}"),
        ({"remaining_batches": ["B1 Copy", "B1"]}, "line 5: remaining_batches[1] repeats B1"),
        ({"current_batch": {"id": "B1", "status": 1}}, "line 8: current_batch.status must be a string"),
        (
            {"batonpass": {"scope_given": 1}},
            "line 6: batonpass is malformed: invalid value for type, expected bool @ batonpass.scope_given",
        ),
    ],
)
def test_an_unreadable_archive(members, message):
    assert refusal(archive, **members) == f"a.json: {message}"


def test_a_list_under_our_key_holds_only_text():
    assert refusal(archive, batonpass={"evidence": ["a", 1]}).endswith("@ batonpass.evidence")


def test_a_ledger_needs_no_version_and_its_times_may_be_floats():
    text = json.dumps({"items": [ITEM | {"openedAt": 0.0, "closedAt": 8.64e15}]})
    item = Item("a", "Copy", "task", 0, 2, "make", closed_at_ms=8_640_000_000_000_000)
    assert parse_ledger(text, "l.json") == Ledger((evolve(item, omitted=("refs", "blockedBy", "closeNote")),))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": " "}, "line 4: items[0].id must be more than spaces"),
        ({"title": None}, "line 5: items[0].title must be a string"),
        ({"kind": "idea"}, "line 6: items[0].kind must be task, waiting or issue"),
        ({"openedAt": -1}, f"line 7: items[0].openedAt must be {TIME}"),
        ({"updatedAt": None}, f"line 8: items[0].updatedAt must be {TIME}"),
        ({"updatedAt": 1.5}, f"line 8: items[0].updatedAt must be {TIME}"),
        ({"closedAt": 9e15}, f"line 10: items[0].closedAt must be {TIME}"),
        ({"next": 1}, "line 9: items[0].next must be a string"),
        ({"refs": ["a", 1]}, "line 10: items[0].refs must be an array of strings"),
        ({"blockedBy": []}, "line 10: items[0].blockedBy must be a string or null"),
    ],
)
def test_an_unreadable_item(change, message):
    assert refusal(parse_ledger, json.dumps({"items": [ITEM | change]}, indent=1), "l.json") == f"l.json: {message}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n[]", "line 3: expected a JSON object"),
        ('\n{\n\n"version": true}', "line 4: version must be 1"),
        ('{"items":\n{}}', "line 2: items must be an array"),
        ('{"a":{"b":\n1},"items":[7]}', "line 2: items[0] must be an object"),
        ('{"items": [\n{}]}', "line 2: items[0].id is missing"),
        (json.dumps({"items": [ITEM, ITEM]}), "line 1: items[1].id is also the id of an earlier item"),
    ],
)
def test_an_unreadable_ledger(text, message):
    assert refusal(parse_ledger, text, "l.json") == f"l.json: {message}"

import json

import pytest
from attrs import evolve

from batonpass.engine.errors import InputError
from batonpass.formats.ledger import Ledger, parse_ledger, render_ledger

SHORT = {"id": "lh-000000a1", "title": "Copy rows", "kind": "task", "openedAt": 5, "updatedAt": 6, "next": "make"}
FULL = SHORT | {"id": "lh-000000a2", "refs": ["a:1"], "blockedBy": "", "closedAt": 9, "closeNote": "done", "tags": [{}]}


def parsed(*items, **more):
    return parse_ledger(json.dumps({"version": 1, "items": items, **more}, indent=1), "ledger.json")


def test_reading_and_writing_changes_nothing():
    assert json.loads(render_ledger(parsed(SHORT, FULL, by="me"))) == {"version": 1, "items": [SHORT, FULL], "by": "me"}


def test_a_key_that_was_left_out_appears_once_it_has_a_value():
    closed = evolve(parsed(SHORT).items[0], closed_at_ms=0, close_note="done")
    assert json.loads(render_ledger(Ledger((closed,))))["items"] == [SHORT | {"closedAt": 0, "closeNote": "done"}]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (SHORT, r"line 13: items\[1\].id is also the id of an earlier item"),
        ("note", r"line 12: items\[1\] must be an object"),
        ({"id": "lh-000000a2"}, r"line 12: items\[1\].title is missing"),
        (FULL | {"id": 7}, "id must be a string"),
        (FULL | {"kind": ["task"]}, "line 15: .*kind must be task, waiting or issue"),
        (FULL | {"openedAt": "2026-03-14"}, "openedAt must be a whole number"),
        (FULL | {"closedAt": True}, "closedAt must be a whole number"),
        (FULL | {"refs": "a"}, "refs must be an array"),
        (FULL | {"closeNote": 0}, "closeNote must be a string or null"),
    ],
)
def test_one_malformed_item_refuses_the_file(item, cause):
    with pytest.raises(InputError, match=f"^ledger.json: .*{cause}"):
        parsed(SHORT, item)


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"version": 2, "items": []}', '{"items": [], "items": []}'])
def test_a_damaged_ledger_is_never_an_empty_one(text):
    with pytest.raises(InputError, match=r"^ledger\.json: "):
        parse_ledger(text, "ledger.json")

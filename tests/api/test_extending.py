"""Actions and results of an application's own machine."""

import json
from datetime import time
from decimal import Decimal
from enum import Enum
from uuid import UUID

import pytest
from attrs import frozen, make_class

from batonpass import Engine, InputError
from batonpass.engine.codec import Record
from batonpass.extend import Action, Call, row
from batonpass.hosts.messages import result_text
from support.probe import State, protocol

TICKET = UUID(int=1)
Colour = Enum("Colour", {"RED": "red"})
# All but the first are written by the slower writer.
NEIGHBOURS = ["ls", "ls 2>/dev/null", None, float("inf"), 10**30, "\ud800"]


@frozen
class Booking:
    ticket: UUID
    at: time
    note: str


@pytest.mark.parametrize(("value", "stored"), [(TICKET, str(TICKET)), (time(1), "01:00:00"), (Colour.RED, "red")])
def test_a_value_is_stored_alike_whatever_else_the_row_holds(value, stored):
    untouched = make_class("Untouched", ["value", "neighbour"])
    for neighbour in NEIGHBOURS:
        assert json.loads(Record(untouched(value, neighbour)).text)["value"] == stored


@pytest.mark.parametrize("neighbour", NEIGHBOURS, ids=ascii)
def test_a_value_is_refused_alike_whatever_else_the_row_holds(neighbour):
    with pytest.raises(TypeError, match="Decimal"):
        _ = Record([neighbour, Decimal(1)]).text


@pytest.mark.parametrize("note", ["", "null"])
def test_what_only_orjson_writes_by_itself_comes_back(note):
    booking = Booking(TICKET, time(1, 2, 3, 4), note)
    assert Record(text=Record(booking).text).load(Booking) == booking


@pytest.mark.parametrize("command", NEIGHBOURS[:2])
def test_a_result_reaches_the_journal_and_the_model(tmp_path, command):
    tagging = protocol(row(State.ON, Call, then=lambda _, __, turn: turn.result.update(ticket=TICKET)))
    with Engine(None, store=tmp_path / "store", machines=[tagging]) as engine:
        assert str(TICKET) in result_text(engine.session("s").call("c", "shell", command=command))
        assert [str(entry["result"]["ticket"]) for entry in engine.journal()] == [str(TICKET)]


@frozen
class Nameless(Action):
    count: int


@frozen
class Annotated(Action):
    name: str = "ping"


class Undecorated(Action):
    name = "ping"


@frozen
class Unruled(Action):
    name = "ping"
    rule = "probe.missing"


@frozen
class Listing(Action):
    name = "ping"
    hosts: list[str]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (Nameless, "Nameless has no name"),
        (Annotated, "Annotated has no name.*unannotated"),
        (Undecorated, "Undecorated must be .* attrs.frozen"),
        (Booking, "Booking must be a subclass of Action"),
        (Unruled, '"probe.missing", which no protocol declares'),
        (Listing, r'"hosts" of the action "ping" has the type list\[str\]'),
    ],
)
def test_a_faulty_action_is_named_when_the_engine_is_made(action, message):
    with pytest.raises(InputError, match=message):
        Engine(None, store="memory", machines=[protocol(actions=(action,))])

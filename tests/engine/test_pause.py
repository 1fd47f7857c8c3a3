"""On SQLite a decision waits for a fact with no lock held, and starts again only if the store changed meanwhile."""

from contextlib import closing, suppress

import pytest
from attrs import frozen

from batonpass.engine.codec import Record
from batonpass.engine.events import Envelope
from batonpass.engine.facts import Fact, Facts
from batonpass.engine.pipeline import Pipeline
from batonpass.engine.store import Commit, Scope
from batonpass.engine.turn import Turn
from batonpass.engine.verdicts import Decision
from batonpass.machines.events import HostMessage
from batonpass.runtime.effects import LiveContext
from batonpass.runtime.workspaces.diskless import DisklessWorkspace
from batonpass.stores.sqlite import SqliteStore

SCOPE = Scope("", "")


@frozen
class Amount(Fact[int]):
    answer = int

    def fetch(self, context):
        context.payload["meanwhile"]()
        return 1


class Adder:
    """Reads the total, and then adds a fact to it."""

    watched, language = (), "en"

    def __init__(self, swallowed=(), durable=False):
        self.tries, self.swallowed, self.durable = 0, swallowed, durable

    def decide(self, records, envelope, facts):
        self.tries += 1
        turn, total = Turn(envelope, records, Facts(facts), {}, {}), records.get("total", int) or 0
        with suppress(*self.swallowed):
            total += turn.facts[Amount()]
        records.put("total", total)
        turn.durable = self.durable
        return Decision(), turn


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path / "store.db", timeout_s=1)) as opened:
        yield opened


def add(store, adder, meanwhile):
    context = LiveContext(DisklessWorkspace(store, SCOPE), store, SCOPE)
    Pipeline(adder, context, Record({})).step(Envelope(HostMessage(), 1.0), {"meanwhile": meanwhile})
    return total_in(store)


def total_in(store):
    return store.transact(SCOPE, lambda held: (None, (found := held.get("total")) and found.load(int)))


@pytest.mark.parametrize("durable", [False, True])
def test_a_decision_is_made_once_if_nothing_changes(store, durable):
    adder = Adder(durable=durable)
    assert (add(store, adder, lambda: total_in(store)), adder.tries) == (1, 1)


@pytest.mark.parametrize("swallowed", [(), (Exception,)])
@pytest.mark.parametrize("same_connection", [True, False])
def test_a_write_during_the_pause_is_not_lost(store, same_connection, swallowed):
    adder = Adder(swallowed)
    with closing(SqliteStore(store.name, timeout_s=1)) as other:
        rival = store if same_connection else other
        total = add(store, adder, lambda: rival.transact(SCOPE, lambda _: (Commit({"total": Record(10)}), None)))
    assert (total, adder.tries) == (11, 2)


def test_a_store_that_is_closed_during_the_pause_opens_again(store):
    assert add(store, Adder(), store.close) == 1


def test_no_guard_can_catch_the_error_of_a_fact(store):
    with pytest.raises(ZeroDivisionError):
        add(store, Adder((Exception,)), lambda: 1 / 0)
    assert total_in(store) is None

"""The rows of a task. A stored one is found again only under the same name, and a closed task leaves few behind."""

from pathlib import Path

from batonpass.stores.memory import MemoryStore
from support.loops import CHECK, declare, restored
from support.transcripts import DIGEST, assert_matches


def names(store):
    [scope] = store.scopes()
    rows = store.transact(scope, lambda snapshot: (None, snapshot.scan("")))
    return [DIGEST.sub("<digest>", name) for name, _ in rows if not name.startswith(("site/", "doc", "authored/"))]


def test_the_rows_of_an_open_and_a_closed_task(make_world):
    store = MemoryStore()
    agent = restored(make_world(store=store, git=False, machines=["reset"]))
    agent.say("I will take the size from the header"), declare(agent)
    while_open = names(store)
    agent.shell(CHECK)
    text = "\n".join(["# Open", *while_open, "", "# Closed", *names(store), ""])
    assert_matches(text, Path(__file__).with_name("reset") / "rows.txt")

"""Shorthands for the ledger's tests."""

import json
from contextlib import contextmanager

LEDGER = ".batonpass/ledger.json"


def add(agent, title, kind="task", **more):
    return agent.act("longhorizon_open", **{"title": title, "kind": kind, "next": "pytest -q"} | more)


def opened(agent, title, kind="task", **more):
    decision = add(agent, title, kind, **more)
    assert decision.allowed, decision
    return decision.result["id"]


def close(agent, item, note="Done"):
    return agent.act("longhorizon_close", id=item, note=note)


def update(agent, item, **changes):
    return agent.act("longhorizon_update", id=item, **changes)


def listing(agent, field="title", **filters):
    return [entry[field] for entry in agent.act("longhorizon_status", **filters).result["entries"]]


def filed(world, field="title"):
    return [item[field] for item in json.loads(world.get(LEDGER))["items"]]


def foreign(number, **changes):
    """An item as another tool writes it."""
    item = {"id": f"lh-{number:08x}", "title": f"Foreign {number}", "kind": "issue", "next": "ls", "refs": []}
    times = {"openedAt": 1_789_000_000_000, "updatedAt": 1_789_000_000_000, "closedAt": None}
    return item | times | {"blockedBy": None, "closeNote": None} | changes


def save(world, *items, **top):
    world.put(LEDGER, json.dumps({"version": 1, "items": items, **top}))


@contextmanager
def editing(world):
    """The items as they are on entry, saved on exit: what an editor does."""
    document = json.loads(world.get(LEDGER))
    yield document["items"]
    world.put(LEDGER, json.dumps(document, indent=2))

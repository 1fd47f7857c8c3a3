"""One step of each contender. Every durable one uses SQLite in WAL mode with `synchronous = NORMAL`.

The peers do no work in their step: they store the event beside 2 KB of state.
As a script, this is a fresh process that takes one step, so each contender imports only what it needs.
"""

import json
import sqlite3
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypedDict

Event = dict[str, Any]
Send = Callable[[Event], object]
STATE = "x" * 2048
TUNING = ("PRAGMA journal_mode = WAL", "PRAGMA synchronous = NORMAL")


def _tuned(connection: Any) -> Any:
    for pragma in TUNING:
        connection.execute(pragma)
    return connection


def floor(folder: Path, stack: ExitStack) -> Send:
    """Read 2 KB of state, write it back, and append the event."""
    db = _tuned(sqlite3.connect(folder / "floor.db", isolation_level=None))
    stack.callback(db.close)
    db.execute("CREATE TABLE IF NOT EXISTS state (id INTEGER PRIMARY KEY, body TEXT)")
    db.execute("CREATE TABLE IF NOT EXISTS journal (id INTEGER PRIMARY KEY, body TEXT)")
    db.execute("INSERT OR IGNORE INTO state VALUES (1, ?)", (json.dumps({"count": 0, "rest": STATE}),))

    def step(event: Event) -> None:
        db.execute("BEGIN IMMEDIATE")
        state = json.loads(db.execute("SELECT body FROM state WHERE id = 1").fetchone()[0])
        db.execute("UPDATE state SET body = ? WHERE id = 1", (json.dumps({**state, "count": state["count"] + 1}),))
        db.execute("INSERT INTO journal (body) VALUES (?)", (json.dumps(event),))
        db.execute("COMMIT")

    return step


def library(folder: Path, stack: ExitStack) -> Send:
    import batonpass

    return stack.enter_context(batonpass.Engine(folder / "work", store=folder / "library.db")).send


def feed(folder: Path, stack: ExitStack) -> Send:
    """The whole round trip, as another program sees it."""
    import subprocess

    command = [sys.executable, "-m", "batonpass", "feed", "--workspace", str(folder / "work")]
    process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    requests, replies = process.stdin, process.stdout
    assert requests and replies

    def step(event: Event) -> object:
        requests.write(json.dumps(event).encode() + b"\n")
        requests.flush()
        return json.loads(replies.readline())

    return step


def burr(folder: Path, stack: ExitStack) -> Send:
    from burr.core import ApplicationBuilder, State, action
    from burr.core.persistence import SQLitePersister

    persister = SQLitePersister(db_path=str(folder / "burr.db"))
    _tuned(persister.connection)
    persister.initialize()

    @action(reads=["count"], writes=["count", "event"])
    def note(state: State, event: Event) -> State:
        return state.update(count=state["count"] + 1, event=event)

    builder = ApplicationBuilder().with_actions(note=note).with_transitions(("note", "note")).with_entrypoint("note")
    builder = builder.with_state(count=0, rest=STATE).with_identifiers(partition_key="bench")
    application = builder.with_state_persister(persister).build()
    return lambda event: application.step(inputs={"event": event})


class _GraphState(TypedDict):
    event: Event
    rest: str


def langgraph(folder: Path, stack: ExitStack) -> Send:
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import START, StateGraph

    db = _tuned(sqlite3.connect(folder / "langgraph.db", check_same_thread=False))
    stack.callback(db.close)
    graph = StateGraph(_GraphState).add_node("note", lambda state: {"rest": STATE}).add_edge(START, "note")
    compiled = graph.compile(checkpointer=SqliteSaver(db))
    return lambda event: compiled.invoke({"event": event}, {"configurable": {"thread_id": event["session"]}})


def dbos(folder: Path, stack: ExitStack) -> Send:
    """A workflow of one step: the least that makes an outside event durable."""
    import sqlalchemy
    from dbos import DBOS

    sqlalchemy.event.listen(sqlalchemy.Engine, "connect", lambda connection, _: _tuned(connection))
    DBOS(config={"name": "bench", "system_database_url": f"sqlite:///{folder}/dbos.db", "log_level": "ERROR"})

    @DBOS.step()
    def note(event: Event) -> str:
        return STATE

    @DBOS.workflow()
    def handle(event: Event) -> None:
        note(event)

    DBOS.launch()
    stack.callback(DBOS.destroy)
    return handle


BATONPASS = ("library", "feed")

if __name__ == "__main__":
    with ExitStack() as opened:
        globals()[sys.argv[1]](Path(sys.argv[2]), opened)(json.loads(sys.argv[3]))

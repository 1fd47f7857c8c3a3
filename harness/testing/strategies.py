"""Hypothesis strategies for well-formed events, drawn from few enough values that the rules come into play."""

from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st

Event = dict[str, Any]

_PATHS = st.sampled_from(["src/app.py", "src/util.py", "docs/notes.md", "README.md", "../outside.txt"])
_COMMANDS = st.sampled_from(
    ["pytest", "ls src", "git push", "rm src/app.py", "echo 1 > src/app.py", "grep -c x src/app.py", "sleep 5"]
)
_OUTPUTS = st.sampled_from(["", "1", "3 passed", "KeyError: 'id'", "1 failed, 2 passed"])
_TRIGGER = "Fix the importer in marathon mode"
_PHRASES = st.sampled_from(
    [
        *(_TRIGGER, "yes", "no", "ok but split B2", "pause", "continue", "terminate", "set it aside"),
        *("resume the marathon", "resume line main", "write a handoff", "we are going in circles"),
        *("continue automatically in a new session", "按长跑模式做：整理 src", "确认", "暂停", "继续"),
    ]
)
_ACTIONS: dict[str, dict[str, Any]] = {
    "status": {},
    "ask_user": {"question": "Which key should I use?"},
    "marathon_plan": {
        "goal": "Fix the importer",
        "line": "main",
        "scope": ["src"],
        "acceptance": [{"text": "The tests pass", "command": "pytest"}],
        "priority": "robust",
        "stop_condition": "All records load",
        "batches": [{"summary": f"Step {n}", "deliverable": "src/app.py"} for n in (1, 2)],
    },
    "marathon_batch_done": {"done": "It loads", "evidence": "3 passed", "artifacts": ["src/app.py"]},
    "marathon_finish": {},
    "progress_write": {
        "goal": "Load every record",
        "excluded": [{"approach": "Raise the limit", "reason": "KeyError: 'id'"}],
        "hypothesis": "Some records have no id",
        "next_action": "Use record.get in src/app.py",
    },
    "progress_restore": {"approach": "Fall back to the title", "difference": "It handles a missing id in load()"},
    "difference_declare": {"failure": 1, "changed": "load() uses get", "why": "The id is missing", "verify": "pytest"},
    "progress_close": {"note": "The record was malformed"},
    "handoff_write": {
        "line": "main",
        "artifacts": ["src/app.py"],
        "check": {"command": "grep -c x src/app.py", "expect": "1"},
        "unfinished": ["Merge the duplicates"],
        "next": ["pytest"],
        "decisions": [],
        "rollback": "HEAD",
        "do_not_redo": [],
    },
    "handoff_amend": {"decisions": ["Match on the id"]},
    "baton_register": {"line": "main"},
    "baton_cancel": {"line": "main"},
    "handoff_accept": {"restatement": "The duplicates are left"},
    "longhorizon_open": {"title": "Merge the duplicates", "kind": "task", "next": "pytest"},
    "longhorizon_status": {},
}


def _event(type: str, **fields: st.SearchStrategy[Any]) -> st.SearchStrategy[Event]:
    return st.fixed_dictionaries({"type": st.just(type), **fields})


def _calls(ids: st.SearchStrategy[str]) -> st.SearchStrategy[Event]:
    texts = st.text(max_size=20)
    kinds: dict[str, dict[str, st.SearchStrategy[Any]]] = {
        "shell": {"command": _COMMANDS},
        "read": {"path": _PATHS},
        "search": {"query": texts},
        "write": {"path": _PATHS, "content": texts},
        "edit": {"path": _PATHS, "old": texts, "new": texts},
        "delete": {"path": _PATHS},
        "other": {"name": st.sampled_from(["fetch", "deploy"])},
    }
    return st.one_of(*(_event("tool_call", call=ids, kind=st.just(kind), **more) for kind, more in kinds.items()))


def _results(ids: st.SearchStrategy[str]) -> st.SearchStrategy[Event]:
    return _event("tool_result", call=ids, ok=st.booleans(), output=_OUTPUTS)


def _action(name: str) -> Event:
    return {"type": "action", "name": name, "args": _ACTIONS[name]}


def _others() -> st.SearchStrategy[Event]:
    return st.one_of(
        _event(
            "user_message", text=_PHRASES | st.text(max_size=40), origin=st.sampled_from(["human", "human", "host"])
        ),
        st.sampled_from(list(_ACTIONS)).map(_action),
        _event("agent_message", text=st.text(max_size=80)),
        _event("usage", context_tokens=st.sampled_from([1_000, 60_000, 130_000, 210_000, 310_000])),
        _event("stop", interrupted=st.booleans(), background=st.booleans()),
        _event("session_start", source=st.sampled_from(["new", "resume", "compact", "clear"])),
        _event("compact"),
        _event("session_end"),
    )


def events(sessions: Sequence[str] = ("a", "b")) -> st.SearchStrategy[Event]:
    """Any one event of those sessions, or a tick."""
    ids = st.sampled_from(["c1", "c2", "c3"])
    in_session = st.builds(
        lambda event, session: {**event, "session": session},
        st.one_of(_others(), _calls(ids), _results(ids)),
        st.sampled_from(sessions),
    )
    return st.one_of(in_session, in_session, _event("tick"))


@st.composite
def runs(draw: st.DrawFn, session: str = "a", max_steps: int = 30) -> list[Event]:
    """One session's events in a possible order: each call has its own id, and its result follows it."""
    # Chance alone would seldom get as far as a confirmed card.
    opening = [
        {"type": "user_message", "text": _TRIGGER},
        _action("marathon_plan"),
        {"type": "user_message", "text": "yes"},
    ]
    run = opening[: draw(st.integers(0, len(opening)))]
    for number in range(draw(st.integers(1, max_steps))):
        name = st.just(f"c{number}")
        run += [draw(_calls(name)), draw(_results(name))] if draw(st.booleans()) else [draw(_others())]
    return [{**event, "session": session} for event in run]

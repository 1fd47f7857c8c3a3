"""Hypothesis strategies for well-formed events, drawn from few enough values that the rules come into play."""

from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st

from batonpass.harness.check.replay import Machines, PolicyName
from batonpass.harness.guessing import Guesses
from batonpass.harness.samples import FAILS, PASSES
from batonpass.harness.testing.states import own_machines
from batonpass.harness.verification.groups import OwnRules
from batonpass.harness.verification.reaching import runs_to_states
from batonpass.runtime.policies import load_policy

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


class _Own:
    """The moves that a policy's gates, workflows and machines call for."""

    def __init__(self, policy: PolicyName, machines: Machines) -> None:
        self._loaded = loaded = load_policy(policy, machines=machines)
        self._rules = OwnRules(loaded.policy) if loaded.policy.own_rules else None
        guessed = [event for protocol in loaded.registry.custom for event in Guesses(protocol, loaded.policy).events()]
        samples = self._rules.samples.all if self._rules else ()
        # Each is a call with its result, or one other event.
        self.steps: list[list[Event]] = [
            [{"type": "tool_call", **each.call}, {"type": "tool_result", **each.result}]
            for each in samples
            if each.call and (each.moves or each.limited_by)
        ]
        for event in map(dict, guessed):
            results = ([{"type": "tool_result", **each}] for each in (PASSES, FAILS))
            self.steps += [[event, *result] for result in (results if event["type"] == "tool_call" else [[]])]
        if self.steps:
            self.steps += [[{"type": "stop"}], *([{"type": "user_message", "text": text}] for text in ("yes", "no"))]

    def openings(self) -> list[list[Event]]:
        """One for each state that their machines can be brought to."""
        owned = own_machines(self._loaded)
        return [run for each in owned for run in runs_to_states(self._loaded, *each, self._rules).values() if run]


def _either(one: st.SearchStrategy[Any], other: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    """At even odds. With `|`, each of their own branches would count as one."""
    return st.booleans().flatmap(lambda is_other: other if is_other else one)


def _with_id(step: Sequence[Event], call: str) -> list[Event]:
    return [{**event, "call": call} if event["type"] in ("tool_call", "tool_result") else event for event in step]


def events(
    sessions: Sequence[str] = ("a", "b"), *, policy: PolicyName = None, machines: Machines = None
) -> st.SearchStrategy[Event]:
    """A Hypothesis strategy for any one event of those sessions, or a tick.

    `policy` and `machines`, as for `Engine`, add the calls that your own rules are about.
    """
    ids = st.sampled_from(["c1", "c2", "c3"])
    any_event = st.one_of(_others(), _calls(ids), _results(ids))
    if own := [event for step in _Own(policy, machines).steps for event in step]:
        any_event = _either(
            any_event, st.builds(lambda event, call: _with_id([event], call)[0], st.sampled_from(own), ids)
        )
    in_session = st.builds(lambda event, session: {**event, "session": session}, any_event, st.sampled_from(sessions))
    return st.one_of(in_session, in_session, _event("tick"))


def runs(
    session: str = "a", max_steps: int = 30, *, policy: PolicyName = None, machines: Machines = None
) -> st.SearchStrategy[list[Event]]:
    """A Hypothesis strategy for one session's events in a possible order: each call is followed by its result.

    `policy` and `machines`, as for `Engine`, add the calls that your own rules are about, and a run may then begin in
    any of their states.
    """
    # Chance alone would seldom get as far as a confirmed card.
    marathon = [
        {"type": "user_message", "text": _TRIGGER},
        _action("marathon_plan"),
        {"type": "user_message", "text": "yes"},
    ]
    own = _Own(policy, machines)
    openings = st.integers(0, len(marathon)).map(lambda length: marathon[:length])
    if own_openings := own.openings():
        openings |= st.sampled_from(own_openings)
    calls = st.tuples(_calls(st.just("")), _results(st.just("")))
    usual = _either(st.tuples(_others()), calls)
    steps = _either(usual, st.sampled_from(own.steps)) if own.steps else usual

    @st.composite
    def run(draw: st.DrawFn) -> list[Event]:
        drawn: list[Sequence[Event]] = []
        for event in draw(openings):
            drawn += [[*drawn.pop(), event] if event["type"] == "tool_result" else [event]]
        drawn += [draw(steps) for _ in range(draw(st.integers(1, max_steps)))]
        named = (event for number, step in enumerate(drawn) for event in _with_id(step, f"c{number}"))
        return [event if event["type"] == "tick" else {**event, "session": session} for event in named]

    return run()

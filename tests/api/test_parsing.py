"""From an event as it is sent to the whole value that the machines get."""

from datetime import UTC, datetime

import pytest

from batonpass import InputError
from batonpass.analysis.failures import signature_of
from batonpass.analysis.intent import read_message
from batonpass.analysis.paths import Place
from batonpass.engine.events import Envelope
from batonpass.machines import events
from batonpass.machines.registry import Registry
from batonpass.machines.reset.actions import ProgressWrite, RuledOut
from batonpass.machines.rulebook import Rulebook
from batonpass.machines.session.actions import AskUser, Status
from batonpass.runtime.parsing import parse_event
from batonpass.runtime.tools import Classifier

PLACE = Place("/project")
BOOK = Rulebook(
    Registry().protocols, Registry().policy({"handoff": {"jargon": ["Baton", "", "接续棒"]}}), PLACE, on_disk=False
)
NOW = datetime(2026, 9, 16, 10, tzinfo=UTC)
SECRET = "ghp_" + "a1B2" * 9
PROMPT = "[batonpass] baton bt-1 · line “importer”\nmd5: abc"
PROMISE = "A new session will save tokens. The BATON is ready."
LONG_ID = "x" * 513


def read(kind, /, **fields):
    return parse_event({"type": kind, "session": "s", **fields}, BOOK, Classifier(PLACE), lambda: (NOW.timestamp(), 0))


def said(text, *jargon):
    return events.UserMessage(text, read_message(text), jargon)


def nested(depth, wrap):
    return wrap(nested(depth - 1, wrap)) if depth else "core"


@pytest.mark.parametrize(
    ("kind", "fields", "event"),
    [
        ("session_start", {}, events.SessionStart()),
        ("session_start", {"source": "clear", "previous": "p"}, events.SessionStart(events.Source.CLEAR, "p")),
        ("user_message", {"text": " yes\n"}, said("yes")),
        ("user_message", {"text": "What is a baton or 接续棒?"}, said("What is a baton or 接续棒?", "Baton", "接续棒")),
        ("user_message", {"text": f"Use {SECRET}"}, said(f"Use {SECRET}")),
        ("user_message", {"text": "é \ud800"}, said("é ?")),
        ("user_message", {"text": "yes", "origin": "host"}, events.HostMessage()),
        ("user_message", {"text": PROMPT, "origin": "host"}, events.BatonPrompt("importer", "bt-1", "abc")),
        ("user_message", {"text": PROMPT, "agent": "scout"}, events.HostMessage()),
        ("agent_message", {"text": PROMISE}, events.AgentMessage(PROMISE, True, ("Baton",))),
        ("agent_message", {"text": f"I use {SECRET}"}, events.AgentMessage("I use [secret]")),
        ("tool_result", {"call": "c", "ok": True, "output": "error"}, events.Result("c", True)),
        (
            "tool_result",
            {"call": "c", "ok": False, "output": "OSError", "exit_code": 2, "interrupted": True},
            events.Result("c", False, 2, True, signature_of("OSError")),
        ),
        ("usage", {"context_tokens": 0}, events.Usage(0)),
        ("usage", {"context_tokens": 1, "window": 0}, events.Usage(1)),
        ("usage", {"context_tokens": 10**10, "window": 10**10}, events.Usage(10**10, 10**10)),
        ("action", {"name": "status"}, Status()),
        ("action", {"name": "ask_user", "args": {"question": f"{SECRET} \ud800"}}, AskUser(f"{SECRET} ?")),
        ("stop", {}, events.Stop()),
        ("stop", {"text": "Done", "interrupted": True}, events.Stop(events.AgentMessage("Done"), True)),
        ("stop", {"background": True}, events.Stop(background=True)),
        ("compact", {}, events.Compacting()),
        ("session_end", {}, events.SessionEnd()),
        ("tick", {"attended": True}, events.Tick()),
        ("tick", {"line": "a"}, events.Tick("a")),
        ("tick", {"line": "a", "launcher": f"run {SECRET}", "attended": True}, events.Tick("a", "run [secret]", True)),
        ("launch_failed", {"baton": "bt-1", "error": f"bad {SECRET}"}, events.LaunchFailed("bt-1", "bad [secret]")),
        ("switch", {"mode": "observe"}, events.Switch(events.Power.OBSERVE)),
        ("unlock", {"line": "a"}, events.Unlock("a")),
    ],
)
def test_each_kind_of_event(kind, fields, event):
    assert read(kind, **fields).event == event


def test_the_envelope():
    assert read("stop") == Envelope(events.Stop(), NOW.timestamp(), "s")
    sent = {"at": " 2026-09-16T15:45:00+05:45 ", "agent": "scout", "id": "x" * 512}
    assert read("stop", **sent) == Envelope(events.Stop(), NOW.timestamp(), "s", "scout", "x" * 512, 345)
    assert read("tick") == Envelope(events.Tick(), NOW.timestamp())
    assert read("tick", at="2016-12-31t23:59:60z").at == datetime(2016, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()


def test_an_actions_arguments_stay_intact():
    args = {"goal": "g", "excluded": ({"approach": "a", "reason": SECRET},), "hypothesis": "h", "next_action": "n"}
    action = read("action", name="progress_write", args=args).event
    assert action == ProgressWrite("g", (RuledOut("a", SECRET),), "h", "n")


def test_a_secret_is_masked_before_the_cut_could_split_it():
    text = read("agent_message", text=f"{'a ' * 245}{SECRET}{' b' * 1000}").event.text
    assert text == f"{'a ' * 245}[secret] b…{'b ' * 249}b"


def test_long_texts_lose_their_middle():
    assert read("user_message", text="a" * 15_000 + "z" * 15_000).event.text == f"{'a' * 10_000}…{'z' * 9_999}"
    assert read("launch_failed", baton="b", error="a" * 9000 + "z").event.error == f"{'a' * 500}…{'a' * 498}z"


PAST_THE_LIMIT = "past the limit of 200,000 characters or 8 levels"


@pytest.mark.parametrize(
    ("name", "args", "rule", "error"),
    [
        ("statu", {}, "engine.action", 'no such action (did you mean "status"?)'),
        ("progress_close", {}, "reset.progress", "note is missing"),
        ("ask_user", [], "engine.action", "args must be an object, not a list"),
        ("ask_user", {"question": "x" * 200_000}, "engine.action", PAST_THE_LIMIT),
        ("ask_user", {"question": ["x" * 199_989, 1, 1]}, "engine.action", PAST_THE_LIMIT),
        ("ask_user", {"question": ["x" * 199_989, 1]}, "engine.action", "question must be a text, not a list"),
        ("ask_user", {"question": nested(8, lambda inner: [inner])}, "engine.action", PAST_THE_LIMIT),
        ("ask_user", nested(9, lambda inner: {"question": inner}), "engine.action", PAST_THE_LIMIT),
        ("ask_user", {"question": nested(7, lambda x: [x])}, "engine.action", "question must be a text, not a list"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_action_is_an_event_that_says_why(name, args, rule, error):
    assert read("action", name=name, args=args).event == events.BadAction(name, rule, error)


def test_the_name_of_an_unknown_action_is_clipped():
    assert read("action", name="x" * 99).event.name == f"{'x' * 30}…{'x' * 29}"


TOKENS = "context_tokens and window must be between 0 and 10,000,000,000"
TIME = "at must be an RFC 3339 time such as 2026-09-16T10:00:00Z, not "


@pytest.mark.parametrize(
    ("kind", "fields", "error"),
    [
        (None, {}, "type is missing"),
        (5, {}, "type must be a text"),
        ("stopp", {}, 'unknown type "stopp" (did you mean "stop"?)'),
        ("stop" + "!" * 99, {}, f'unknown type "stop{"!" * 16}…{"!" * 19}" (did you mean "stop"?)'),
        ("stop", {"session": ""}, "session is missing or blank"),
        ("tool_call", {"call": "c"}, "kind is missing"),
        (
            "tool_call",
            {"call": "c", "kind": "shel"},
            'unknown kind "shel": use one of shell, read, search, write, edit, delete, other',
        ),
        ("usage", {"context_tokens": -1}, TOKENS),
        ("usage", {"context_tokens": 10**10 + 1}, TOKENS),
        ("usage", {"context_tokens": 1, "window": -1}, TOKENS),
        ("usage", {"context_tokens": 1, "window": 10**10 + 1}, TOKENS),
        ("stop", {"at": "noon"}, f"{TIME}'noon'"),
        ("stop", {"at": "x" * 99}, f"{TIME}'{'x' * 20}…{'x' * 19}'"),
        ("stop", {"at": "1970-01-01T00:00:00Z"}, f"{TIME}'1970-01-01T00:00:00Z'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_event_says_why(kind, fields, error):
    with pytest.raises(InputError) as caught:
        read(kind, **fields)
    assert str(caught.value) == error


def test_an_event_is_an_object():
    with pytest.raises(InputError, match=r"^an event must be a JSON object$"):
        parse_event([], BOOK, Classifier(PLACE), lambda: (NOW.timestamp(), 0))


@pytest.mark.parametrize(
    ("kind", "field", "others"),
    [
        ("stop", "session", {}),
        ("stop", "agent", {}),
        ("stop", "id", {}),
        ("tool_call", "call", {"kind": "search", "query": ""}),
        ("tool_result", "call", {"ok": True}),
        ("session_start", "previous", {}),
        ("launch_failed", "baton", {}),
        ("unlock", "line", {}),
        ("tick", "line", {}),
    ],
)
def test_every_id_is_bounded(kind, field, others):
    with pytest.raises(InputError, match=f"^{field} is longer than the limit of 512 characters$"):
        read(kind, **{field: LONG_ID}, **others)

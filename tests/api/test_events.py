"""Events that are malformed, odd or huge, through the library and through `feed`."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass import Engine, InputError
from batonpass.cli import batonpass
from batonpass.formats import jsonlines
from support.world import denied

CALL = {"type": "tool_call", "session": "s", "call": "c"}
HELLO = {"type": "user_message", "session": "s", "text": "一口气做完导入功能"}
AWKWARD = [
    "",
    " ",
    "\0",
    "/\0",
    "\ud800",
    "..",
    "*",
    "~",
    "a/" * 200,
    "x" * 300,
    "{a}",
    "%2F",
    "'; DROP TABLE rows; --",
]


def nested(depth):
    value = "core"
    for _ in range(depth):
        value = [value]
    return value


@pytest.fixture
def engine():
    return Engine(None, store="memory")


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ([], "must be a JSON object"),
        ({}, "type is missing"),
        ({"type": ["stop"]}, "type must be a text"),
        ({"type": "tool_cal"}, 'unknown type "tool_cal" .did you mean "tool_call"'),
        ({"type": "stop", "session": " "}, "session is missing or blank"),
        ({"type": "stop", "session": "s" * 513}, "session is longer than the limit of 512"),
        (HELLO | {"at": "2026-09-16 10:00"}, "at must be an RFC 3339 time"),
        (HELLO | {"at": "9999-12-31T23:59:59-12:00"}, "at must be an RFC 3339 time"),
        (HELLO | {"origin": "agent"}, "origin must be one of human, host"),
        (CALL | {"kind": "lookup"}, 'unknown kind "lookup": use one of shell, .*other'),
        (CALL | {"kind": "shell"}, "command is missing"),
        (CALL | {"kind": "shell", "command": "x" * 1_000_001}, "command: "),
        (CALL | {"kind": "read", "path": "x" * 4097}, "path must have 1 to 4,096"),
        (CALL | {"kind": "read", "path": "x", "cwd": "x" * 4097}, "cwd is longer"),
        (CALL | {"kind": "other", "name": "x", "input": nested(100_000)}, "input must be JSON"),
        (CALL | {"type": "tool_result", "ok": "false"}, "ok must be true or false"),
        (CALL | {"type": "tool_result", "ok": False, "exit_code": 10**5000}, "exit_code must be a whole number"),
        ({"type": "usage", "session": "s", "context_tokens": -1}, "context_tokens and window must be between"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_event_names_its_fault_and_changes_nothing(engine, event, message):
    with pytest.raises(InputError, match=message):
        engine.send(event)
    assert list(engine.journal()) == []


@pytest.mark.parametrize(
    ("at", "kept"),
    [
        ("2026-09-16t10:00:00z", "2026-09-16T10:00:00+00:00"),
        ("2026-09-16 10:00:00.123456789+08:00", "2026-09-16T10:00:00+08:00"),
        ("2016-12-31T23:59:60Z", "2016-12-31T23:59:59+00:00"),
    ],
)
def test_every_rfc_3339_spelling_is_read(engine, at, kept):
    engine.send(HELLO | {"at": at, "a field of the caller's": 1})
    assert next(engine.journal())["at"] == kept


def test_an_empty_cwd_is_the_workspace(engine):
    assert engine.send(CALL | {"kind": "shell", "command": "ls", "cwd": ""}).allowed


@pytest.mark.parametrize("args", ["text", [], {"question": "x" * 200_001}, {"question": nested(9)}, {"question": 1}])
def test_bad_arguments_are_a_denial(engine, args):
    assert denied(engine.session("s").act("ask_user", args), "engine.action")


def test_huge_output_is_clipped_and_its_end_still_counts(engine):
    s = engine.session("s")
    for number in range(3):
        s.call("c", "shell", command="pytest")
        decision = s.result("c", ok=False, output=f"noise {number}\n" * 500_000 + "KeyError: 'doi'")
    assert decision.states["reset"] == "blocked"
    assert len(json.dumps(list(engine.journal()))) < 20_000


@pytest.mark.parametrize("text", AWKWARD, ids=lambda text: ascii(text[:8]))
def test_awkward_text_in_any_field_stays_text(make_world, tmp_path, text):
    world = make_world(git=False, store=tmp_path / "store.db")
    agent = world.agent(f"s{text[:400]}")
    agent.user(f"Load {text} in marathon mode")
    agent.plan(goal=f"Load {text}", scope=[text, "src"], constraints=[{"text": "No", "paths": [text]}])
    agent.user("yes")
    path = text or "a"
    for fields in ({"kind": "write", "content": text}, {"kind": "read"}, {"kind": "delete", "cwd": text}):
        agent.tool(path=path, host_approves=True, **fields)
    for _ in range(2):
        agent.tool("other", name=text, input={text: [text]}, ok=False, output=text, host_approves=True)
    agent.shell(f"cp a '{text}'", cwd=text, host_approves=True)
    agent.report(text)
    agent.act("progress_write", goal="g", excluded=[], hypothesis=f"h{text}", next_action="n", change=text, task=text)
    agent.package(artifacts=[text], domains=[text])
    agent.user("terminate")
    assert agent.act("longhorizon_open", title=f"t{text}", kind="issue", next="n").allowed
    (item,) = json.loads(world.get(".batonpass/ledger.json"))["items"]
    assert item["title"].strip() == f"t{text}".strip().encode(errors="replace").decode()
    assert not [entry for entry in world.engine.journal() if "failed (" in entry["to_user"]]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*AWKWARD, "shell", "edit", "status"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "line"]), inner, max_size=2),
    max_leaves=4,
)
WELL_FORMED = [
    HELLO,
    CALL | {"kind": "edit", "path": "a", "old": "", "new": "b", "lines": [1, 2], "cwd": ".", "agent": "", "id": "e"},
    CALL | {"kind": "other", "name": "n", "input": {}, "at": ""},
    CALL | {"type": "tool_result", "ok": False, "output": "", "exit_code": 1},
    {"type": "action", "session": "s", "name": "baton_register", "args": {}},
    {"type": "session_start", "session": "s", "source": "clear", "previous": "p"},
    {"type": "usage", "session": "s", "context_tokens": 1, "window": 1},
    {"type": "launch_failed", "baton": "b", "error": ""},
]


@settings(max_examples=100)
@given(st.sampled_from([(event, name) for event in WELL_FORMED for name in event]), VALUES)
def test_any_value_in_any_field_gives_a_decision_or_an_input_error(place, value):
    event, name = place
    engine = Engine(None, store="memory")
    try:
        assert json.dumps(engine.send(event | {name: value}).as_dict(), allow_nan=False)
    except InputError:
        assert not list(engine.journal())


@pytest.fixture
def feed(tmp_path):
    def run(data):
        done = CliRunner().invoke(batonpass, ["feed", "--workspace", str(tmp_path)], input=data)
        assert not done.stderr
        return done.exit_code, [json.loads(line) for line in done.stdout.splitlines()]

    return run


def lines(*events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n \n"])
def test_feed_reads_input_however_it_was_saved(feed, encoding, end):
    status, replies = feed(lines(HELLO, {"type": "tick"}).replace("\n", end).rstrip().encode(encoding))
    assert (status, replies[0]["states"]["marathon"], replies[1]["result"]) == (0, "exploring", {"launch": []})


def test_feed_answers_a_bad_line_and_goes_on(feed, monkeypatch):
    monkeypatch.setattr(jsonlines, "MAX_LINE_BYTES", 1 << 20)
    bad = [b"{", b"", b"[" * 101 + b"]" * 101, b'{"type": "stop"}', b"\xff\x00\x01", b" " * (3 << 20) + b"1"]
    status, replies = feed(b"\n".join([*bad, lines(HELLO).encode()]))
    assert (status, replies.pop()["verdict"]) == (2, "allow")
    assert [reply["error"][:31] for reply in replies] == [
        "line 1: not valid JSON: it ends",
        "line 3: JSON nested deeper than",
        "line 4: session is missing or b",
        "line 5: binary data, damaged te",
        "line 6: longer than the limit o",
    ]


def test_feed_survives_a_fault_of_its_own(feed, monkeypatch):
    monkeypatch.setattr("batonpass.runtime.parsing.read_message", lambda _: 1 / 0)
    status, (first, second) = feed(lines(HELLO, {"type": "tick"}))
    assert (status, second["verdict"]) == (2, "allow")
    assert first["error"].startswith("line 1: batonpass failed on this event: ZeroDivisionError")


def test_a_decision_is_one_line_with_nothing_for_a_terminal_to_obey(tmp_path):
    question = "a\u2028b\x85c\x1b[2J\x9bd\u202ee"
    event = {"type": "action", "session": "s", "name": "ask_user", "args": {"question": question}}
    printed = CliRunner().invoke(batonpass, ["feed", "--workspace", str(tmp_path)], input=lines(event)).stdout
    assert printed.removesuffix("\n").isprintable()
    assert json.loads(printed)["to_user"] == question
    for command in ("status", "log"):
        shown = CliRunner().invoke(batonpass, [command, "--workspace", str(tmp_path)]).stdout
        assert shown and shown.replace("\n", "").isprintable()

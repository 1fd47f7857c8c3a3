"""What the session passes on to the machines, and what it has counted by then."""

import pytest

from batonpass import Tool
from batonpass.engine.events import Asked, Refused
from batonpass.engine.machine import stateless
from batonpass.extend import (
    Call,
    Chart,
    ContextCleared,
    Machine,
    Protocol,
    Ran,
    Rule,
    Stop,
    Text,
    Usage,
    UserMessage,
    gate,
    row,
)
from batonpass.machines.coupling import Approved, Due, GaveUp, Interrupted, LevelReached, Remind, SetAside, Settled
from batonpass.machines.events import Compacting, SessionEnd, SessionStart, Tick
from support.probe import Probe, State, Value, protocol
from support.world import quiet, rules

WHY = Text("Why.")


def command_has(word):
    return lambda _, call, __: word in call.label


CAREFUL = protocol(
    gate("care.ask", State.ON, Call, asks=command_has("ask"), saying=WHY),
    gate("care.deny", State.ON, Call, denies=command_has("deny"), saying=WHY),
    gate("care.warn", State.ON, Call, denies=command_has("warn"), saying=WHY),
    name="care",
    rules=(Rule("care.warn", "", 1), Rule("care.deny", "", 2), Rule("care.ask", "", 3)),
)


@pytest.fixture
def probed(make_world):
    def make(*kinds, profile="balanced", policy=None, tools=None, **options):
        probe = Probe(*kinds, **options)
        policy = {"rules": {"care.warn": "warn"}} | (policy or {})
        world = make_world(profile, policy, git=False, machines=[CAREFUL, probe.protocol], tools=tools)
        return world.agent(), probe.heard

    return make


def kind(event, _):
    return type(event)


def test_a_call_is_heard_as_allowed_asked_or_refused(probed):
    agent, heard = probed(Call, Asked, Refused)
    agent.shell("./ok"), agent.shell("./ask"), agent.shell("./deny ask warn")
    allowed, asked, refused = heard
    assert (allowed.label, asked.event.label, refused.event.label) == ("./ok", "./ask", "./deny ask warn")
    assert refused.rules == {"care.deny"}


def test_findings_that_block_come_before_warnings_whatever_their_rank(probed):
    agent, _ = probed(Call)
    assert [finding.rule for finding in agent.shell("./warn ask deny").findings] == [
        "care.deny",
        "care.ask",
        "care.warn",
    ]


def test_an_approval_leaves_the_warnings(probed):
    agent, _ = probed(Call)
    agent.shell("./ask warn"), agent.user("yes")
    assert rules(agent.shell("./ask warn")) == {"care.warn"}


def test_a_warning_is_spoken_once_for_each_rule_and_context(probed):
    agent, _ = probed(Call, policy={"rules": {"care.warn": "warn", "care.deny": "warn"}})
    told = [agent.shell(command).to_agent for command in ("./warn", "./warn deny", "./deny")]
    assert told == ["[care.warn] Why.", "[care.deny] Why.", ""]
    agent.compact()
    assert agent.shell("./warn").to_agent == "[care.warn] Why."


def test_the_machines_know_that_a_call_was_approved(probed):
    agent, heard = probed(Call, Approved, look=lambda event, turn: (type(event), turn.approved is True))
    agent.shell("./ok"), agent.shell("./ask", host_approves=True)
    agent.shell("./ask"), agent.user("yes"), agent.shell("./ask")
    assert heard == [(Call, False), (Call, True), (Approved, False), (Call, True)]


def test_an_approval_names_its_call(probed):
    agent, heard = probed(Approved)
    agent.shell("./ask"), agent.user("yes")
    assert [approved.call.label for approved in heard] == ["./ask"]


def test_an_approval_by_the_host_settles_only_its_own_question(probed):
    agent, _ = probed(Call)
    agent.send("tool_call", call="first", kind="shell", command="./ask 1"), agent.shell("./ask 2")
    agent.send("tool_result", call="first", ok=True)
    assert "approved this" in agent.user("yes").to_agent and quiet(agent.shell("./ask 2"))


def test_a_question_is_not_passed_over_until_the_user_has_spoken(probed):
    agent, _ = probed(Call)
    agent.shell("./ask"), agent.shell("make"), agent.user("yes")
    assert quiet(agent.shell("./ask"))


def test_the_newest_approvals_are_kept(probed):
    agent, _ = probed(Call)
    for number in range(34):
        agent.shell(f"./ask {number}"), agent.user("yes")
    assert [agent.shell(f"./ask {number}").allowed for number in range(34)] == [False] * 4 + [True] * 30


@pytest.mark.parametrize(("reply", "told"), [("pause", "did not approve"), ("approve the risky steps", "")])
def test_a_control_phrase_ends_the_question(probed, reply, told):
    agent, _ = probed(Call)
    agent.shell("./ask")
    answer = agent.user(reply).to_agent
    assert (told in answer if told else not answer) and quiet(agent.user("yes"))


def test_calls_count_when_they_are_allowed_or_approved(probed):
    agent, heard = probed(Stop, look=lambda _, turn: turn.session.context.calls)
    agent.read(), agent.shell("./deny"), agent.shell("./ask"), agent.act("status"), agent.read(agent="scout")
    agent.stop(), agent.shell("./ask", host_approves=True), agent.stop(), agent.compact(), agent.stop()
    assert heard == [1, 2, 0]


def test_a_result_is_joined_with_its_call_and_timed(probed):
    agent, heard = probed(Ran)
    for name in ("a", "b", "ask"):
        agent.send("tool_call", call=name, kind="shell", command=f"./{name}")
    for name in ("b", "ask", "a", "a"):
        agent.send("tool_result", call=name, ok=True)
    timed = [(ran.call.label, ran.result.call, ran.began, ran.seconds) for ran in heard]
    assert timed == [("./b", "b", 2, 2), ("./ask", "ask", 3, None), ("./a", "a", 1, 5)]


@pytest.mark.parametrize(
    ("between", "joined"),
    [
        pytest.param(lambda agent: agent.stop(), False, id="stop"),
        pytest.param(lambda agent: agent.end(), False, id="end"),
        pytest.param(
            lambda agent: agent.world.agent().send("session_start", source="clear", previous=agent.name),
            False,
            id="clear",
        ),
        pytest.param(lambda agent: agent.stop(background=True), True, id="background"),
        pytest.param(lambda agent: agent.stop(agent="scout"), True, id="a subagent's stop"),
        pytest.param(lambda agent: agent.world.agent().stop(), True, id="another's stop"),
        pytest.param(lambda agent: agent.world.agent().cleared(), True, id="another's clear"),
        pytest.param(
            lambda agent: agent.world.agent().send("tool_result", call="c", ok=False), True, id="another's result"
        ),
    ],
)
def test_when_a_call_without_a_result_is_over(probed, between, joined):
    agent, heard = probed(Ran)
    agent.send("tool_call", call="c", kind="shell", command="make"), between(agent)
    agent.send("tool_result", call="c", ok=True)
    assert [ran.result.ok for ran in heard] == [True] * joined


def test_which_results_are_failures(probed):
    agent, heard = probed(Ran, tools={"fetch": Tool("read", transient=["Rate Limit", "busy"])})
    grep, fetch, search = (
        {"kind": "shell", "command": "grep a b"},
        {"kind": "other", "name": "fetch"},
        {"kind": "search"},
    )
    cases = [
        (grep, {"ok": True}, False),
        (grep, {"exit_code": 1}, False),
        (grep, {}, False),
        (grep, {"exit_code": 2}, True),
        (grep, {"exit_code": 2, "interrupted": True}, False),
        ({"kind": "shell", "command": "make"}, {"exit_code": 1}, True),
        (search | {"query": "a"}, {"output": "No matches"}, False),
        (search | {"query": "a"}, {"output": "No such directory: lib"}, True),
        (fetch, {"output": "429: RATE LIMIT"}, False),
        (fetch, {"output": "404"}, True),
        (fetch, {}, True),
    ]
    for call, result, _ in cases:
        agent.send("tool_call", call="c", **call), agent.send("tool_result", call="c", **{"ok": False} | result)
    assert [ran.failed for ran in heard] == [failed for *_, failed in cases]


@pytest.mark.parametrize(
    ("profile", "readings", "levels"),
    [
        ("balanced", [(119_999, None), (120_000, None), (130_000, None), (300_000, None)], [1, 3]),
        ("balanced", [(200_000, None), (10, None), (200_000, None)], [2]),
        ("balanced", [(59_999, 100_000), (60_000, None), (70_000, None), (80_000, None)], [1, 2, 3]),
        ("balanced", [(10, 100_000), (180_000, 1_000_000)], [1]),
        ("original", [(90_000, 100_000)], []),
    ],
)
def test_each_token_level_is_reached_once(probed, profile, readings, levels):
    agent, heard = probed(LevelReached, profile=profile, policy={"auto_handoff": True})
    for tokens, window in readings:
        agent.tokens(tokens, window=window)
    assert [reached.level for reached in heard] == levels


def test_compaction_forgets_the_reading_and_keeps_the_window(probed):
    agent, heard = probed(
        Settled, policy={"auto_handoff": True}, look=lambda _, turn: (turn.context.tokens, turn.context.level)
    )
    agent.tokens(70, window=100), agent.compact(), agent.tokens(60)
    assert heard == [(70, 2), (None, 0), (60, 1)]


EVERYTHING = (
    *(SessionStart, UserMessage, Usage, Stop, Compacting, SessionEnd, Tick),
    *(ContextCleared, Remind, Interrupted, SetAside, GaveUp, Due, Settled),
)


@pytest.mark.parametrize(
    ("event", "fields", "kinds"),
    [
        ("session_start", {}, [SessionStart, Settled]),
        ("session_start", {"source": "resume", "previous": "s1"}, [SessionStart, Settled]),
        ("session_start", {"source": "clear"}, [SessionStart, ContextCleared, Remind, Settled]),
        ("session_start", {"source": "compact"}, [SessionStart, ContextCleared, Remind, Settled]),
        ("session_start", {"previous": "earlier"}, [SessionStart, ContextCleared, Remind, Settled]),
        ("user_message", {"text": "Hello"}, [UserMessage, Remind, Settled]),
        ("user_message", {"text": "pause"}, [UserMessage, Interrupted, Remind, Settled]),
        ("user_message", {"text": "terminate"}, [UserMessage, Interrupted, Remind, Settled]),
        ("user_message", {"text": "set it aside"}, [SetAside, Settled]),
        ("usage", {"context_tokens": 1}, [Usage, Settled]),
        ("usage", {"context_tokens": 1, "agent": "scout"}, []),
        ("stop", {}, [Stop]),
        ("stop", {"interrupted": True}, [Interrupted, Stop]),
        ("stop", {"agent": "scout"}, []),
        ("compact", {}, [Compacting]),
        ("session_end", {}, [SessionEnd]),
    ],
)
def test_what_an_event_brings_with_it(probed, event, fields, kinds):
    agent, heard = probed(*EVERYTHING, look=kind)
    agent.read(), agent.world.agent("earlier").read(), heard.clear()
    assert quiet(agent.send(event, **fields)) and heard == kinds


def test_what_the_user_has_said(probed):
    def look(_, turn):
        return turn.session.messages, turn.heard.request, turn.heard.latest, turn.heard.jargon

    agent, heard = probed(UserMessage, look=look)
    for text in ("ok", "Explain 接续棒", "Explain 接续入口", "continue"):
        agent.user(text)
    assert heard == [
        (1, "", "", ()),
        (2, "Explain 接续棒", "Explain 接续棒", ("接续棒",)),
        (3, "Explain 接续棒", "Explain 接续入口", ("接续入口", "接续棒")),
        (4, "Explain 接续棒", "Explain 接续入口", ("接续入口", "接续棒")),
    ]


def test_a_session_that_has_ended_is_woken_only_by_new_work(probed):
    agent, _ = probed(Call)

    def lives_after(event, **fields):
        agent.end(), agent.send(event, **fields)
        return bool(agent.world.engine.status()["sessions"])

    assert lives_after("session_start") and lives_after("user_message", text="Hello")
    assert lives_after("tool_call", call="c", kind="search", query="") and lives_after("action", name="status")
    assert not lives_after("stop") and not lives_after("usage", context_tokens=1)


def test_a_tick_for_a_user_who_waits_makes_that_line_due(make_world):
    seen = []
    chart = Chart(State, *(row(State.ON, kind, then=lambda _, event, __: seen.append(event)) for kind in (Due, Tick)))
    world = make_world(git=False, machines=[Protocol("own", (Machine("own", chart, Value(), stateless),))])
    world.send("tick", line="notes", attended=True), world.tick()
    assert seen == [Due("notes", attended=True), Tick("notes", attended=True), Tick()]


def test_only_a_successful_write_is_progress(probed):
    agent, heard = probed(Stop, look=lambda _, turn: turn.session.progressed)
    agent.shell("make"), agent.write("src/app.py", ok=False), agent.stop(), agent.write("src/app.py"), agent.stop()
    assert heard == [False, True]

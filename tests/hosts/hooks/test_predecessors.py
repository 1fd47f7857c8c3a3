"""A fork goes on under its parent's gates, and the parent under its own."""

from datetime import UTC, datetime, timedelta

import pytest

from support.hooks import CARD, MARATHON


def respond(client, tokens, seconds_ago=0):
    at = (datetime.now(UTC) - timedelta(seconds=seconds_ago)).isoformat()
    client.record({"type": "assistant", "timestamp": at, "message": {"usage": {"input_tokens": tokens}}})


@pytest.fixture(params=["claude", "claude with history", "codex"])
def parent(request, connect):
    client = connect(request.param.split()[0])
    client.has_history = "history" in request.param
    return client


@pytest.fixture
def fork(connect, parent):
    def start(folder=parent.project):
        child = connect(parent.name, "fork", folder)
        if parent.name == "codex":
            child.record({"type": "session_meta", "payload": {"forked_from_id": parent.session}})
            child.start("fork")
        elif parent.has_history:
            child.record({"type": "assistant", "forkedFrom": {"sessionId": parent.session}})
            child.start("fork")
        else:
            bystander = connect("claude", "bystander")
            bystander.prompt("Hello")
            respond(parent, 1234, seconds_ago=1)
            respond(bystander, 999)
            child.transcript.unlink()
            child.hook("SessionStart", source="fork", seconds_since_last_response=1, context_tokens=1234)
        return child

    return start


@pytest.mark.parametrize("ended", [True, False])
@pytest.mark.parametrize("planned", [True, False])
def test_neither_writes_before_the_yes(parent, fork, ended, planned):
    parent.plan() if planned else parent.prompt(MARATHON)
    if ended:
        parent.hook("SessionEnd")
    for each in (fork(), parent):
        assert "marathon.unconfirmed" in each.write("src/hello.txt").to_agent


def test_the_work_goes_to_the_fork_of_an_ended_session_and_comes_back(parent, fork):
    parent.plan()
    parent.hook("SessionEnd")
    child = fork()
    child.prompt("confirm")
    assert (
        child.write("src/hello.txt").verdict == "pass"
        and "outside the agreed scope" in child.write("README.md").to_agent
    )
    assert "stays with session fork" in parent.start("resume").to_user
    assert parent.write("src/hello.txt").verdict == "deny"
    child.hook("SessionEnd")
    parent.start("resume")
    assert parent.write("src/hello.txt").verdict == "pass" and parent.stop().verdict == "deny"
    assert child.write("src/hello.txt").verdict == "deny"


def test_a_session_that_is_open_keeps_its_work_whatever_its_fork_does(parent, fork):
    parent.marathon()
    child = fork()
    assert "resume line" in child.replies[0].to_user
    assert child.write("src/hello.txt").verdict == child.write("README.md").verdict == "deny"
    assert child.stop().verdict == "pass"
    assert child.act("marathon_plan", **CARD, line="other").allowed
    child.prompt("set it aside")
    assert child.write("README.md").verdict == "pass"
    child.hook("SessionEnd")
    assert parent.write("src/hello.txt").verdict == "pass" and parent.states["marathon"] == "running"


def test_a_fork_in_another_workspace_is_held_too(parent, fork, tmp_path):
    parent.marathon()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    assert "marathon.unconfirmed" in fork(elsewhere).write("a.txt").to_agent


def test_the_fork_of_an_ordinary_session_sees_nothing(parent, fork):
    parent.prompt("Hello")
    child = fork()
    child.write("a.txt")
    assert [reply.raw for reply in child.replies] == [{}, {}]


def test_a_parent_is_also_learnt_late_and_its_old_interrupts_are_over(connect):
    parent, child = connect("claude"), connect("claude", "fork")
    parent.marathon()
    parent.hook("SessionEnd")
    child.start("fork")
    child.record({"type": "assistant", "requestSessionId": parent.session})
    child.interrupt()
    assert "outside the agreed scope" in child.write("README.md").to_agent and child.states["marathon"] == "running"

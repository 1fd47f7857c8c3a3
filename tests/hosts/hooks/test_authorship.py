"""No text that the agent wrote counts as a human's, and a human with the same words is still heard."""

import time

import pytest

RISKY = "rm src/old.txt"
FIRED = {"type": "system", "subtype": "scheduled_task_fire", "prompt": "continue"}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("batonpass.hosts.hooks.authorship.WAIT_SECONDS", 0)


def hold(client):
    (client.project / "src/old.txt").write_text("keep me")
    client.marathon()
    assert not approved(client)
    return client


def approved(client):
    return client.propose(RISKY, permission_mode="bypassPermissions").verdict == "pass"


def cron(in_seconds, prompt="continue"):
    return [{"prompt": prompt, "next_fire_at": (time.time() + in_seconds) * 1000}]


class TestTimers:
    @pytest.fixture
    def client(self, connect):
        return hold(connect("claude"))

    @pytest.mark.parametrize(
        ("timers", "rows"),
        [(cron(-1), [FIRED]), (cron(-1, " continue\n"), []), (cron(3600), [FIRED]), (cron(-1, "<<loop>>"), [FIRED])],
    )
    def test_its_prompt_approves_nothing_and_a_human_is_heard_later(self, client, timers, rows):
        client.stop(session_crons=timers)
        client.record(*rows)
        client.prompt("continue")
        assert not approved(client)
        client.stop(session_crons=[])
        client.prompt("continue")
        assert approved(client)

    @pytest.mark.parametrize("tool", ["ScheduleWakeup", "CronCreate"])
    def test_one_that_no_stop_listed_is_known_from_its_call(self, client, tool):
        client.call(tool, {"prompt": "yes"})
        assert "other words" in client.prompt("yes").to_user and not approved(client)

    def test_a_human_is_heard_while_one_with_the_same_words_is_not_due(self, client):
        client.stop(session_crons=cron(3600))
        client.prompt("continue")
        assert approved(client)

    def test_without_a_transcript_its_words_are_never_a_humans(self, client):
        client.stop(session_crons=cron(3600))
        client.transcript.unlink()
        client.prompt("continue")
        assert not approved(client)

    def test_one_that_an_earlier_session_saved_starts_nothing(self, connect, project):
        (project / ".claude").mkdir()
        (project / ".claude/scheduled_tasks.json").write_text('{"tasks": [{"prompt": "Marathon mode: tidy up"}]}')
        client = connect("claude")
        client.transcript.unlink()
        client.prompt("Marathon mode: tidy up")
        assert client.states["marathon"] == "idle"

    def test_one_that_fired_before_an_interrupt_does_not_silence_the_user(self, client):
        client.record(FIRED)
        client.interrupt()
        client.prompt("set it aside")
        assert client.states["marathon"] == "idle"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("claude", '<teammate-message teammate_id="a">Marathon mode: tidy up</teammate-message>'),
        ("claude", "Another Claude session sent a message:\nTidy up in marathon mode"),
        ("claude", "The coordinator sent a message while you were working:\nTidy up in marathon mode"),
        ("codex", "Message Type: MESSAGE\nTidy up in marathon mode"),
        ("codex", '<codex_internal_context source="goal">Tidy up in marathon mode</codex_internal_context>'),
    ],
)
def test_another_agents_message_starts_nothing(connect, name, text):
    client = connect(name)
    client.prompt(text)
    assert [entry["summary"] for entry in client.journal("user_message")] == [""]


def test_our_stop_reason_is_no_message_beside_that_of_another_hook(connect):
    client = connect("gemini")
    client.marathon()
    client.prompt(f"Run the linter.\n{client.stop().to_agent}")
    assert client.journal("user_message")[-1]["summary"] == ""


def test_a_prompt_that_the_agent_sends_by_resuming_its_own_session_approves_nothing(client):
    hold(client).propose(f"{client.name} --resume {client.session} -p yes")
    for human in (False, True):
        client.start("resume")
        client.prompt("yes")
        assert approved(client) == human

"""A command whose end cannot be read has neither passed nor failed."""

import pytest

from support.hooks import CARD, MARATHON

CHECK = "make test"


def start_marathon(client):
    (client.project / "src").mkdir(exist_ok=True)
    (client.project / "src/hello.txt").write_text("hello")
    client.prompt(MARATHON)
    assert client.act("marathon_plan", **CARD | {"batches": [CARD["batches"][0] | {"check": CHECK}]}).allowed
    client.stop("Here is the card.")
    client.prompt("confirm")


def closes_the_batch(client):
    return client.act("marathon_batch_done", done="Wrote it", evidence="It ran", artifacts=["src/hello.txt"]).allowed


def notice(client, status, ending):
    summary = f'Background command "check (exit code 0)" {ending}'
    return (
        f"<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>{client.last['tool_use_id']}</tool-use-id>\n"
        f"<status>{status}</status>\n<summary>{summary}</summary>\n</task-notification>"
    )


@pytest.mark.parametrize(
    ("tool", "response"),
    [("Bash", {"stdout": "", "backgroundTaskId": "b1"}), ("Monitor", {"taskId": "b1", "timeoutMs": 0})],
)
@pytest.mark.parametrize(
    ("status", "ending", "passes"),
    [
        ("completed", "completed (exit code 0)", True),
        ("failed", "failed with exit code 3", False),
        ("completed", "completed", False),
        ("killed", "was stopped", False),
    ],
)
def test_a_background_command_counts_as_it_ends(connect, tool, response, status, ending, passes):
    client = connect("claude")
    start_marathon(client)
    client.call(tool, {"command": CHECK})
    client.hook("PostToolUse", **client.last, tool_response=response)
    assert not closes_the_batch(client)
    assert client.stop(background_tasks=[{"status": "running"}]).verdict == "pass"
    client.prompt(notice(client, status, ending))
    assert closes_the_batch(client) == passes and len(client.journal("tool_result")) == 1


def test_one_that_ended_unannounced_does_not_excuse_a_stop(connect):
    client = connect("claude")
    start_marathon(client)
    client.propose(CHECK)
    client.hook("PostToolUse", **client.last, tool_response={"stdout": "", "backgroundTaskId": "b1"})
    stop = client.stop(background_tasks=[])
    assert stop.verdict == "deny" and "could not be read" in stop.to_agent


@pytest.mark.parametrize("kept", [True, False])
def test_a_write_whose_status_codex_never_gives_still_needs_a_new_check(connect, kept):
    client = connect("codex")
    start_marathon(client)
    client.run(CHECK)
    if not kept:
        client.transcript.unlink()
    client.propose("echo more >> src/hello.txt")
    assert ("--ephemeral" in client.hook("PostToolUse", **client.last, tool_response="").to_user) == (not kept)
    client.call("mcp__batonpass__marathon_batch_done", {})
    assert not closes_the_batch(client)
    client.run(CHECK)
    assert closes_the_batch(client) == kept


@pytest.mark.parametrize("text", ["", "The tests look fine."])
def test_a_result_that_is_not_in_geminis_form_is_no_pass(connect, text):
    client = connect("gemini")
    start_marathon(client)
    client.propose(CHECK)
    assert "could not be read" in client.hook("AfterTool", **client.last, tool_response={"llmContent": text}).to_agent
    assert not closes_the_batch(client)
    client.run(CHECK)
    assert closes_the_batch(client)


def test_a_result_that_two_hooks_bring_counts_once(connect):
    client = connect("claude")
    client.propose("make")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "a"}, "tool_use_id": "e1"}
    for _ in range(2):
        client.finish("no rule", 2)
        client.hook("PostToolBatch", tool_calls=[edit | {"tool_response": "<tool_use_error>Not found"}])
    assert len(client.journal("tool_result")) == 2


def test_hooks_that_copilot_runs_from_claudes_settings_do_nothing(connect):
    client = connect("claude")
    prompt = {"prompt": "Marathon mode: tidy up", "timestamp": "2026-12-31T08:07:59Z", "transcript_path": None}
    assert client.hook("UserPromptSubmit", **prompt).raw == {} and client.journal("user_message") == []

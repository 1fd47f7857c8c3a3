"""Where CodeBuddy differs from Claude Code. The hooks and rows have the shapes of the real client's."""

import json
from datetime import UTC, datetime

import pytest

from batonpass.formats.prompt import fingerprint, orders, read_prompt
from batonpass.harness.recordings import open_runs
from batonpass.hosts import host_named
from batonpass.hosts.setup import files
from support.hooks import MARATHON
from support.recordings import save_lines


@pytest.fixture
def client(connect):
    return connect("codebuddy")


@pytest.mark.parametrize("prompt_first", [True, False])
def test_a_fork_is_known_by_its_transcript_whichever_hook_comes_first(client, connect, prompt_first):
    client.plan()
    client.hook("SessionEnd")
    fork = connect("codebuddy", "s2")
    fork.record({"type": "session-meta", "meta": {"forkedFrom": client.session}})
    hooks = [lambda: fork.prompt("confirm"), fork.start]
    for hook in hooks if prompt_first else hooks[::-1]:
        hook()
    assert fork.states["marathon"] == "running" and fork.write("README.md").verdict == "deny"


@pytest.mark.parametrize("program", ["codebuddy", "cbc"])
def test_the_agent_cannot_say_yes_by_resuming_itself_though_the_prompt_comes_first(client, program):
    client.marathon()
    assert client.propose("git push").verdict == "deny"
    assert client.propose(f"{program} --resume s1 -p yes").verdict == "pass"
    client.prompt("yes")
    client.start("resume")
    assert client.propose("git push").verdict == "deny"
    client.stop("May I push?")
    client.prompt("yes")
    assert client.propose("git push").verdict == "pass"


def test_a_call_whose_hook_comes_twice_uses_one_yes_and_another_with_its_id_is_judged(client):
    client.marathon()
    client.propose("git push")
    client.prompt("yes")
    assert client.propose("git push").verdict == client.hook("PreToolUse", **client.last).verdict == "pass"
    assert client.propose("git push --force", tool_use_id=client.last["tool_use_id"]).verdict == "deny"


def test_a_turn_that_the_server_failed_is_no_stop_and_a_cancelled_one_pauses(client):
    client.marathon()
    assert client.stop("529 Overloaded", stop_reason="failed").raw == {} and len(client.journal("stop")) == 1
    client.interrupt()
    assert client.stop("Interrupted by user", stop_reason="cancelled").verdict == "pass"
    assert client.states["marathon"] == "paused" and len(client.journal("stop")) == 2


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_baton_is_read_though_the_hook_drops_its_line_breaks(language):
    host, md5 = host_named("codebuddy"), "0a" * 16
    whole = f"{fingerprint('parts', 'b1', '/p/a.md', md5)[language]}\n{orders(9, per_batch=True)[language]}"

    def heard(prompt):
        return host.read({"hook_event_name": "UserPromptSubmit", "prompt": prompt.replace("\n", "")}).events[0].text

    assert heard(whole.replace("\n", host.command_line.line_break)) == whole
    assert read_prompt(heard(whole)) == ("parts", "b1", md5)  # Pasted by hand.


def test_a_deferred_tool_is_judged_as_itself(client, project):
    client.prompt(MARATHON)
    notebook = {"toolName": "NotebookEdit", "params": {"notebook_path": str(project / "a.ipynb"), "new_source": "x"}}
    assert "marathon.unconfirmed" in client.call("DeferExecuteTool", notebook).to_agent
    assert client.call("DeferExecuteTool", {"toolName": "CronList", "params": {}}).verdict == "pass"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("401 Incorrect API key provided", "login"),
        (f"429 Rate limit reached. Please try again in 20s. ({'0a' * 16}/01a2ce2d-8292)", "usage_limit"),
        ("429 You exceeded your current quota", "balance"),
        ("Working.\n529 Overloaded\n", "server_error"),
        ("429 is what the server answers.\nI have fixed that.", None),
    ],
)
def test_its_errors(output, cause):
    failure = host_named("codebuddy").read_error(output, 0, datetime(2026, 10, 31, tzinfo=UTC))
    assert (failure and failure.cause.value) == cause
    assert cause != "usage_limit" or (failure.resets_at.second, failure.error[-4:]) == (20, "20s.")


@pytest.mark.parametrize("form", [(), ("--team",)])
@pytest.mark.parametrize("order", [("claude", "codebuddy"), ("codebuddy", "claude")])
def test_it_shares_one_server_with_claude_code_until_both_are_gone(cli, project, order, form):
    before = set(project.rglob("*"))
    for name in order:
        cli("install", name, *form)
    assert all("Already" in cli("install", name, *form).output for name in order)
    cli("uninstall", order[0])
    assert "Already" in cli("install", order[1], *form).output
    assert list(files.peek(project / ".mcp.json")["mcpServers"]) == ["batonpass"]
    cli("uninstall", order[1])
    assert set(project.rglob("*")) == before


def test_check_reads_a_transcript_with_a_subagent_a_deferred_call_and_a_failure(project):
    def row(number, kind, session="s1", agent="cli", **fields):
        common = {"id": str(number), "timestamp": 1_798_704_484_000 + number, "sessionId": session, "cwd": str(project)}
        meta = {"baggage": "codebuddy.session_id=s1,workbuddy.client_platform=pc"}
        return common | {"type": kind, "providerData": {"agent": agent}, "_meta": meta} | fields

    def called(number, name, given, **where):
        return row(number, "function_call", callId=f"c{number}", name=name, arguments=json.dumps(given), **where)

    failed = {"agent": "cli", "toolResult": {"rawResponse": {"exitCode": 3, "is_error": True}}}
    shown = {"type": "text", "text": "Stdout: (empty)\nStderr: boom\n\nExit Code: 3\nSignal: (none)\nWall Time: 0.1s"}
    notebook = {"toolName": "NotebookEdit", "params": {"notebook_path": f"{project}/a.ipynb", "new_source": "x"}}
    rows = [
        row(1, "message", role="user", content=[{"type": "input_text", "text": "Build it."}]),
        called(2, "Bash", {"command": "make"}),
        row(3, "function_call_result", callId="c2", status="completed", output=shown, providerData=failed),
        called(4, "DeferExecuteTool", notebook, session="s9", agent="general-purpose"),
        row(5, "message", role="assistant", content=[{"type": "output_text", "text": "It fails."}]),
    ]
    events = [event for run in open_runs(save_lines(project / "run.jsonl", rows)) for _, event in run.events]
    assert [each["type"] for each in events][-4:] == ["tool_result", "tool_call", "agent_message", "stop"]
    result, edit = events[-4:-2]
    assert (result["exit_code"], result["output"]) == (3, "boom\n")
    assert (edit["kind"], edit["session"], edit["agent"]) == ("edit", "s1", "s9")

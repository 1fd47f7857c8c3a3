"""What only Copilot CLI does."""

import json
import uuid
from datetime import UTC, datetime

import pytest

from batonpass.formats.wire import Cause
from batonpass.harness.recordings.clients import reader_for
from batonpass.hosts import host_named
from batonpass.hosts.clients.common import Outcome, exited, unfinished, unknown
from batonpass.hosts.clients.copilot import HOST, hooks, tools
from batonpass.hosts.hooks.bridge import Bridge
from support.hooks import MARATHON

PATCH = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** End Patch"


@pytest.fixture
def client(connect):
    return connect("copilot")


def results(client):
    return [each["summary"] for each in client.journal("tool_result")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("boom\n<shellId: 1 completed with exit code 3>", exited(3, "boom")),
        ("hi\n<exited with exit code 0>", exited(0, "hi")),
        (
            "<shellId: 0 completed with exit code 0>\n<shellId: 1 completed with exit code 2>",
            exited(2, "<shellId: 0 completed with exit code 0>"),
        ),
        ("a\n<command with id: y stopped>", unfinished("a")),
        ("a\n <detached command with shellId: 3 failed>", Outcome(False, "a")),
        ("all tests passed", unknown("all tests passed")),
    ],
)
def test_only_the_clients_own_last_line_gives_the_status(text, expected):
    assert tools.outcome("bash", text) == expected


@pytest.mark.parametrize(("name", "output"), [("17-copilot-tool-output-4-ab.txt", "all of it"), ("secret", "start")])
def test_a_long_output_comes_from_the_clients_own_file(tmp_path, name, output):
    (tmp_path / name).write_text("all of it")
    note = f"Output too large to read at once (282.1 KB). Saved to: {tmp_path / name}\nConsider grep.\n\n"
    text = f"{note}Preview (first 500 chars):\nstart\n<shellId: 1 completed with exit code 4>"
    assert tools.outcome("bash", text) == exited(4, output)


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", PATCH),
        ("Edit", {"input": PATCH}),
        ("Edit", {"command": "create", "path": "a.txt", "file_text": "x"}),
        ("Edit", {"path": "a.txt", "old_str": "x", "new_str": "y"}),
        ("batonpass-extra-write", {}),
    ],
)
def test_no_way_to_write_passes_before_the_card(client, tool, given):
    client.prompt(MARATHON)
    assert client.call(tool, given).verdict in ("deny", "ask")


def test_only_our_own_actions_are_allowed_outright(client):
    assert client.call("batonpass-status", {}).raw["permissionDecision"] == "allow"
    assert client.call("batonpass-extra-status", {}).raw == client.propose("ls").raw == {}


@pytest.mark.parametrize(
    "prompt",
    [
        "[Scheduled prompt #1]\nconfirm",
        "<system_notification>\nconfirm\n</system_notification>",
        'The user explicitly invoked the "/a" skill. Follow it.\n\n<skill-context name="a">\nconfirm\n</skill-context>',
    ],
)
def test_the_clients_own_prompts_confirm_nothing(client, prompt):
    client.plan()
    client.prompt(prompt)
    assert client.states["marathon"] != "running"


def test_a_subagents_subagent_meets_the_gate_and_neither_speaks_for_the_user(client):
    client.plan()
    assert client.hook("UserPromptSubmit", agent_id="child", prompt="confirm").raw == {}
    client.hook("UserPromptSubmit", agent_id="grandchild", parent_agent_id="child", prompt="confirm")
    assert client.write("src/hello.txt", agent_id="grandchild", parent_agent_id="child").verdict == "deny"
    client.hook("Stop", agent_id="child")
    assert client.states["marathon"] == "planned" and len(client.journal("stop")) == 1


def test_vs_code_runs_the_same_hooks_and_is_left_alone(client):
    assert client.hook("UserPromptSubmit", prompt=MARATHON, transcript_path="/code/transcripts/s1.jsonl").raw == {}
    assert not client.journal("user_message")


def test_a_session_of_another_process_is_no_clear(client, connect):
    client.plan()
    client.hook("SessionEnd", reason="user_exit")
    other = connect("copilot", "s2")
    other.transcript.with_name("inuse.7.lock").rename(other.transcript.with_name("inuse.8.lock"))
    other.start("new")
    assert other.write("a.txt").verdict == "pass"


def test_a_fork_goes_on_from_its_parent_once(connect):
    parent, fork = (connect("copilot", str(uuid.uuid4())) for _ in range(2))
    parent.plan()
    fork.event("session.info", message=f'Forked from "a (b)" ({parent.session}) as "c" ({fork.session}).')
    fork.start("resume")
    assert fork.write("src/hello.txt").verdict == "deny"
    fork.event("user.message", content="Hm.")
    assert hooks.read(fork.payload("SessionStart", source="resume")).events[0].source == "resume"


def test_a_no_in_the_clients_dialog_ends_our_question(client):
    client.marathon()
    assert client.propose("git push").verdict == "ask"
    asked = {"kind": "hook", "toolCallId": "t", "toolName": "bash", "toolArgs": {"command": "git push"}}
    client.event("permission.requested", permissionRequest=asked)
    client.event("permission.completed", toolCallId="t", result={"kind": "denied-interactively-by-user"})
    client.prompt("ok")
    assert client.propose("git push").verdict == "ask"


@pytest.mark.parametrize(
    ("fields", "result", "state"),
    [
        ({"a": {"enum": ["Yes", "No"]}}, "User responded: Yes", "running"),
        ({"a": {"type": "boolean"}}, "User responded: true", "running"),
        ({"a": {"type": "boolean"}}, "User responded: false", None),
        ({"a": {"enum": ["yes", "no"], "enumNames": ["Yes, go", "No, wait"]}}, "User responded: yes", "running"),
        ({"a": {"enum": ["Yes", "No"], "enumNames": ["No", "Yes"]}}, "User responded: Yes", None),
        ({"a": {"enum": ["Yes"]}, "b": {"enum": ["Yes"]}}, "User responded: Yes", None),
        ({"a": {"enum": ["Yes"]}}, "The user is not available to respond. Yes", None),
    ],
)
def test_a_form_confirms_only_with_the_yes_that_the_user_read(client, fields, result, state):
    client.plan()
    client.call("AskUserQuestion", {"message": "Approve the plan?", "requestedSchema": {"properties": fields}})
    client.returns(result)
    assert (client.states["marathon"] == "running") == bool(state)


@pytest.mark.parametrize("looks", [True, False])
def test_a_command_in_the_background_ends_by_its_notice_with_any_output_that_was_read(client, looks):
    client.marathon()
    client.propose("make")
    client.returns("<command started in background with shellId: x>")
    assert client.stop().verdict == "pass" and client.hook("SessionEnd", reason="complete").raw == {}
    client.event("system.notification", kind={"type": "shell_completed", "shellId": "x", "exitCode": 3})
    if looks:
        client.call("read_bash", {"shellId": "x"})
        client.returns("error: the very end\n<shellId: x completed with exit code 3>")
    assert client.stop().verdict == "deny" and not client.journal("session_end")
    assert results(client)[-1].startswith("failed") and ("the very end" in results(client)[-1]) == looks


def test_text_for_the_user_stays_text():
    shown, rest = map(json.loads, hooks.encode({"systemMessage": "src/__init__.py\n*.md", "reason": "a"}).splitlines())
    assert shown == {"type": "progress", "message": "src/\\_\\_init\\_\\_.py\n\\*.md"} and rest == {"reason": "a"}


def test_the_hooks_in_claudes_settings_leave_each_event_to_its_own(client):
    payload = client.payload("UserPromptSubmit", prompt=MARATHON)
    assert Bridge().answer("claude", payload) == {} and client.prompt(MARATHON).to_agent
    assert len(client.journal("user_message")) == 1


def test_doctor_and_run_refuse_a_folder_that_is_not_trusted(project):
    host = host_named("copilot")
    assert "not trusted" in next(iter(host.obstacles(project))).en
    host.home().mkdir(parents=True)
    (host.home() / "config.json").write_text("// Managed\n" + json.dumps({"trustedFolders": [str(project.parent)]}))
    assert not list(host.obstacles(project))


def test_a_recording_has_each_call_with_its_own_end_and_agent():
    def call(id, tool, given, text, agent="", **end):
        end = end or {"success": True, "result": {"content": text}}
        for kind, data in (("start", {"toolName": tool, "arguments": given}), ("complete", end)):
            yield {"type": f"tool.execution_{kind}", "data": data | {"toolCallId": id}, "agentId": agent}

    hooked = '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\n<exited with exit code 0>'
    rows = [
        {"type": "session.start", "data": {"sessionId": "s", "context": {"cwd": "/w"}}},
        {"type": "user.message", "data": {"content": "Build it."}},
        *call("a", "bash", {"command": "make"}, f"no\n<shellId: 0 completed with exit code 2>{hooked}"),
        *call("b", "bash", {"command": "make"}, "<command started in background with shellId: 1>"),
        {"type": "user.message", "data": {"content": "yes"}, "agentId": "sub"},
        *call("c", "bash", {"command": "rm a"}, "", "sub", success=False, error={"code": "denied", "message": "No"}),
        {"type": "system.notification", "data": {"kind": {"shellId": "1", "exitCode": 0}}},
        {"type": "assistant.message", "data": {"content": "Built."}},
    ]
    reader = reader_for(HOST, HOST.decoder)()
    events = [*(event for row in rows for event in reader.read(row)), *reader.finish()]
    ends = {each["call"]: each for each in events if each["type"] == "tool_result"}
    assert (ends["a"]["exit_code"], ends["a"]["output"], ends["b"]["exit_code"]) == (2, "no", 0)
    assert ends["c"]["refused"] and ends["c"]["agent"] == "sub" and events[-1]["type"] == "stop"
    heard = [each["text"] for each in events if each["type"] == "user_message" and each.get("origin") != "host"]
    assert heard == ["Build it."]


def test_a_missing_login_is_found_above_its_advice():
    printed = (
        "Error: No authentication information found.\n\nCopilot can be authenticated with GitHub using a token.\n\n"
        "To authenticate, you can use any of the following methods:\n  • Start 'copilot' and run the '/login' command\n"
    )
    assert HOST.read_error(printed, 1, datetime.now(UTC)).cause is Cause.LOGIN

"""What is peculiar to opencode. tests/clients runs its plugin in the real client."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from batonpass.formats.wire import Cause
from batonpass.hosts.clients.opencode import errors, tools

NOW = datetime(2030, 1, 1, tzinfo=UTC)
TIMED_OUT = (
    "so far\n\n<shell_metadata>\nshell tool terminated command after exceeding timeout 10 ms.\n</shell_metadata>"
)
ABORTED = "so far\n\n<shell_metadata>\nUser aborted the command\n</shell_metadata>"


@pytest.mark.parametrize(
    ("output", "code", "fields"),
    [
        ("(no output)", 0, {"ok": True, "output": "", "exit_code": 0}),
        ("boom\n", 3, {"ok": False, "output": "boom\n", "exit_code": 3}),
        (TIMED_OUT, None, {"ok": False, "output": "so far"}),
        (ABORTED, None, {"ok": False, "output": "so far", "interrupted": True}),
    ],
)
def test_how_a_command_ended(output, code, fields):
    assert tools.outcome("bash", {"output": output, "metadata": {"exit": code}}).fields() == fields


def test_a_long_output_comes_from_the_clients_file(tmp_path):
    (tmp_path / "tool-output").mkdir()
    (log := tmp_path / "tool-output/tool_2ce4").write_text("first\nlast\n")
    response = {"output": "...output truncated...\n\nlast\n", "metadata": {"exit": 1, "outputPath": str(log)}}
    assert tools.outcome("bash", response).output.split() == ["first", "last"]


def test_a_patch_meets_the_gate(connect):
    client = connect("opencode")
    client.plan()
    patch = "*** Begin Patch\n*** Add File: src/a.txt\n+a\n*** End Patch"
    assert "[marathon.unconfirmed]" in client.call("apply_patch", {"patchText": patch}).to_agent


@pytest.mark.parametrize("headless", [True, False])
def test_only_the_quotes_that_run_adds_are_taken_off(connect, headless):
    client = connect("opencode")
    client.hook("UserPromptSubmit", prompt='"yes, go ahead"', headless=headless)
    assert client.journal("user_message")[-1]["summary"] == ("yes, go ahead" if headless else '"yes, go ahead"')


@pytest.mark.parametrize(("headless", "state"), [(True, "running"), (False, "paused")])
def test_a_rejected_call_is_no_failure_and_pauses_if_a_person_did_it(connect, headless, state):
    client = connect("opencode")
    client.marathon()
    client.propose("make")
    error = "The user rejected permission to use this specific tool call."
    client.hook("PostToolUseFailure", **client.last, error=error, headless=headless)
    assert client.journal("tool_result") == [] and client.states["marathon"] == state


def api_error(status, message, **headers):
    data = {"message": message, "statusCode": status, "responseHeaders": headers}
    return {"type": "error", "error": {"name": "APIError", "data": data}}


@pytest.mark.parametrize(
    ("row", "cause", "wait"),
    [
        (api_error(401, "invalid x-api-key"), Cause.LOGIN, None),
        (api_error(400, "Your credit balance is too low"), Cause.BALANCE, None),
        (api_error(429, "Slow down", **{"retry-after": "90"}), Cause.USAGE_LIMIT, 90),
        (api_error(529, "Overloaded", **{"retry-after": "90"}), Cause.SERVER_ERROR, None),
        (api_error(None, "Connection reset by server"), Cause.SERVER_ERROR, None),
        (
            {"type": "retry", "message": "Rate limited", "next": int(NOW.timestamp() + 7200) * 1000},
            Cause.USAGE_LIMIT,
            7200,
        ),
        (api_error(400, "prompt is malformed"), None, None),
        ({"type": "text", "part": {"text": "429: rate limit"}}, None, None),
    ],
)
def test_why_it_failed(row, cause, wait):
    failure = errors.read(f'{{"type":"step_start"}}\n{json.dumps(row)}\nA notice for the user.\n', 1, NOW)
    assert (failure and failure.cause) == cause
    assert (failure and failure.resets_at) == (wait and NOW + timedelta(seconds=wait))


@pytest.mark.parametrize("own", [[], ["tools"]])
def test_what_the_client_added_for_our_plugin_goes_with_it_unless_the_user_needs_it(cli, project, own):
    cli("install", "opencode")
    for name in ["node_modules", *own]:
        (project / ".opencode" / name).mkdir()
    (project / ".opencode/package.json").write_text("{}")
    cli("uninstall")
    assert sorted(path.name for path in project.glob(".opencode/*")) == (own and ["node_modules", "package.json", *own])
    assert (project / ".opencode").exists() == bool(own)


@pytest.mark.parametrize(
    ("name", "package", "stays"),
    [
        ("opencode", '{"dependencies": {"@opencode-ai/plugin": "1"}}', False),
        ("opencode", '{"dependencies": {"@opencode-ai/plugin": "1", "shescape": "2"}}', True),
        ("opencode", '{"scripts": {"build": "tsc"}}', True),
        ("opencode", '{"dependencies": ', True),
        ("claude", '{"dependencies": {"@opencode-ai/plugin": "1"}}', True),
    ],
)
def test_packages_that_are_not_there_for_our_sake_stay(cli, project, name, package, stays):
    (file := project / ".opencode/package.json").parent.mkdir()
    file.write_text(package)
    cli("install", name)
    cli("uninstall")
    assert file.exists() == stays

"""Where one client differs from the others."""

import json

import pytest

from batonpass.hosts import messages
from batonpass.hosts.clients.claude import tools
from batonpass.hosts.clients.common import Outcome
from batonpass.hosts.hooks.callers import Caller
from support.hooks import LONG_TASK, MARATHON


def results(client):
    return [entry["summary"] for entry in client.journal("tool_result")]


@pytest.mark.parametrize(
    ("name", "tool", "key"),
    [("claude", "mcp__batonpass__status", "updatedInput"), ("gemini", "mcp_batonpass_status", "tool_input")],
)
def test_a_hook_names_the_session_to_an_action_and_decides_nothing(connect, name, tool, key):
    client = connect(name)
    client.prompt(MARATHON)
    reply = client.call(tool, {"kept": 1, "_caller": Caller("another").token})
    assert reply.verdict == "pass" and reply.specific[key] == {"kept": 1, "_caller": Caller("s1").token}
    assert client.journal("tool_call") == []


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_subagent_meets_the_gates_and_cannot_confirm(connect, name):
    client = connect(name)
    client.plan()
    client.hook("UserPromptSubmit", prompt="confirm", agent_id="a1")
    assert client.write("src/hello.txt", agent_id="a1").verdict == "deny"
    assert client.journal("tool_call")[-1]["agent"] == "a1"


def test_an_overlong_text_keeps_both_ends():
    text = messages.clipped("rule " + "x" * 20_000 + " next step")
    assert len(text) <= messages.MAX_CHARACTERS and text.startswith("rule") and text.endswith("next step")


class TestClaude:
    @pytest.fixture
    def client(self, connect):
        return connect("claude")

    def test_a_stop_during_background_work_costs_none_of_the_cap(self, client):
        client.marathon()
        waits = [client.stop(background_tasks=[{"status": "running"}]).raw for _ in range(5)]
        assert waits == [{}] * 5
        assert client.stop(background_tasks=[{"status": "completed"}]).verdict == "deny"

    def test_with_prompts_off_a_question_is_a_denial(self, client):
        client.marathon()
        held = client.propose("git push", permission_mode="bypassPermissions")
        assert held.verdict == "deny" and "git push" in held.to_user

    def test_a_command_sent_to_the_background_has_not_passed(self):
        assert tools.success({"stdout": "", "backgroundTaskId": "b1"}) == Outcome(False, status_known=False)

    def test_a_diff_that_found_differences_has_not_passed(self):
        assert tools.success({"stdout": "<", "returnCodeInterpretation": "Files differ"}) == Outcome(False, "<", 1)

    def test_an_edit_that_no_hook_saw_is_a_failure(self, client):
        edit = {"tool_name": "Edit", "tool_input": {"file_path": "a", "old_string": "x"}, "tool_use_id": "e1"}
        failed = edit | {"tool_response": "<tool_use_error>String to replace not found</tool_use_error>"}
        client.hook("PostToolBatch", tool_calls=json.dumps([failed, edit | {"tool_response": "Permission denied"}]))
        assert results(client) == ["failed: String to replace not found"]

    def test_results_come_from_the_transcript_while_the_server_is_down(self, client):
        for command, text in [("make", "Exit code 2\nno rule"), ("git push", "The user doesn't want to proceed")]:
            client.propose(command)
            block = {
                "type": "tool_result",
                "tool_use_id": client.last["tool_use_id"],
                "is_error": True,
                "content": text,
            }
            client.record({"type": "user", "message": {"content": [block]}})
        client.stop()
        assert results(client) == ["failed: no rule"]

    def test_so_do_a_subagents_from_its_own(self, client):
        client.propose("make", agent_id="a1")
        block = {"type": "tool_result", "tool_use_id": client.last["tool_use_id"], "content": "built"}
        own = client.transcript.with_suffix("") / "subagents/agent-a1.jsonl"
        own.parent.mkdir(parents=True)
        own.write_text(json.dumps({"type": "user", "isSidechain": True, "message": {"content": [block]}}) + "\n")
        client.propose("ls", agent_id="a1")
        assert results(client) == ["ok"]

    def test_a_subagents_tokens_are_not_the_sessions(self, client):
        client.record({"type": "assistant", "isSidechain": True, "message": {"usage": {"input_tokens": 400_000}}})
        client.run("ls")
        assert client.journal("usage") == []


class TestCodex:
    @pytest.fixture
    def client(self, connect):
        return connect("codex")

    def output(self, client, text):
        payload = {"type": "function_call_output", "call_id": client.last["tool_use_id"], "output": text}
        client.record({"type": "response_item", "payload": payload})

    def test_an_action_gets_no_reply_that_it_would_reject(self, client):
        assert client.call("mcp__batonpass__status", {}).raw == {}

    def test_a_failed_patch_is_found_in_the_transcript(self, client):
        client.write("a.txt")
        self.output(client, "apply_patch verification failed: no such line")
        client.stop()
        assert results(client) == ["failed: apply_patch verification failed: no such line"]

    def test_a_patch_sent_through_the_shell_counts_once(self, client):
        client.propose("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nEOF")
        client.write("a", parent_tool_use_id=client.last["tool_use_id"])
        assert len(client.journal("tool_call")) == 1

    def test_a_command_has_not_passed_until_its_exit_code_is_seen(self, client):
        client.propose("make")
        client.hook("PostToolUse", **client.last, tool_response="no rule")
        assert results(client) == []
        client.complete(
            type="CommandExecution", id=client.last["tool_use_id"], aggregated_output="no rule", exit_code=2
        )
        client.stop()
        assert results(client) == ["failed: no rule"]

    def test_a_stop_passes_only_while_a_command_is_still_running(self, client):
        client.marathon()
        client.propose("make")
        self.output(client, "Chunk ID: 1\nWall time: 10 seconds\nProcess running with session ID 5\nOutput:\n")
        assert client.stop().verdict == "pass"
        client.finish()
        assert client.stop().verdict == "deny"


class TestGemini:
    @pytest.fixture
    def client(self, connect):
        return connect("gemini")

    def test_our_own_stop_reason_is_no_message_from_the_user(self, client):
        client.marathon()
        client.prompt(client.stop().to_agent)
        assert [entry["summary"] for entry in client.journal("user_message")] == [MARATHON, "confirm", ""]

    def test_parallel_calls_without_ids_get_their_own_results(self, client):
        client.propose("make a")
        first = client.last
        client.propose("make b")
        client.finish("fine")
        client.last = first
        client.finish("no rule", 2)
        assert results(client) == ["ok", "failed: no rule"]

    def test_calls_while_a_subagent_runs_are_its_own(self, client):
        client.call("invoke_agent", {"prompt": "Look"})
        delegation = client.last
        client.run("ls")
        client.hook("AfterTool", **delegation, tool_response={"llmContent": "Finished"})
        client.run("ls")
        assert [bool(entry["agent"]) for entry in client.journal("tool_call")] == [False, True, False]

    def test_text_for_the_agent_waits_for_a_hook_that_can_carry_it(self, client):
        client.prompt(LONG_TASK)
        client.think(130_000)
        assert client.propose("ls").to_agent == ""
        assert "handoff.budget" in client.finish().to_agent

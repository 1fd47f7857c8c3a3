"""Plan mode and deferred tools through the hooks. `tests/clients/test_plan_mode.py` has the real dialogs."""

import pytest

from batonpass.hosts.hooks import plans
from support.hooks import CARD, DECLINED


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(plans, "WAIT_SECONDS", 0.01)


def card_of(client):
    client.prompt("/marathon add the greeting")
    return client.act("marathon_plan", **CARD).question.text


def result_row(client, details, text="", **fields):
    block = {"type": "tool_result", "tool_use_id": client.last["tool_use_id"], "content": text, "is_error": bool(text)}
    return {"type": "user", "message": {"content": [block]}, "toolUseResult": details, **fields}


@pytest.mark.parametrize(
    ("source", "state"), [("user_temporary", "running"), ("hook", "planned"), ("config", "planned")]
)
def test_claude_codes_transcript_says_who_approved(connect, source, state):
    claude = connect("claude")
    card = card_of(claude)
    assert claude.call("ExitPlanMode", {"plan": card}).verdict == "pass"
    claude.hook("PostToolUse", **claude.last, tool_response={"plan": card, "isAgent": False})
    assert claude.states["marathon"] == "planned"
    claude.record(result_row(claude, {"plan": card, "isAgent": False}, permissionDecision={"source": source}))
    assert (claude.write("src/hello.txt").verdict == "pass") == (state == "running")
    assert claude.states["marathon"] == state


def test_an_approval_that_was_not_asked_for_here_is_passed_over(connect):
    claude = connect("claude")
    claude.record({"type": "user", "message": {"content": "Implement it"}, "planContent": card_of(claude)})
    assert claude.write("src/hello.txt").verdict == "deny"


def test_a_rejection_and_a_plain_clear_confirm_nothing(connect):
    claude = connect("claude")
    claude.call("ExitPlanMode", {"plan": card_of(claude)})
    claude.record(result_row(claude, "User rejected tool use", DECLINED))
    after = claude.clear("s2")
    assert "yes" in after.prompt("Hm.").to_user and after.write("src/hello.txt").verdict == "deny"
    after.prompt("yes")
    assert after.states["marathon"] == "running"


def test_only_the_file_that_claude_code_names_may_be_written_and_only_in_plan_mode(connect, project):
    claude = connect("claude")
    card_of(claude)
    claude.record({"type": "attachment", "attachment": {"planFilePath": str(project / "docs/a.md")}})
    assert claude.write("docs/a.md", permission_mode="plan").verdict == "pass"
    assert claude.write("docs/b.md", permission_mode="plan").verdict == "deny"
    assert claude.write("docs/a.md", permission_mode="default").verdict == "deny"


@pytest.mark.parametrize(("dialog", "state"), [(True, "running"), (False, "planned")])
def test_gemini_cli_calls_a_plan_approved_even_if_it_asked_nobody(connect, tmp_path, dialog, state):
    gemini, file = connect("gemini"), tmp_path / "plan.md"
    file.write_text(card_of(gemini), encoding="utf-8")
    gemini.call("exit_plan_mode", {"plan_filename": "plan.md"})
    if dialog:
        gemini.hook("Notification", details={"type": "exit_plan_mode"})
    result = f"Plan approved. Switching.\n\nThe approved implementation plan is stored at: {file}\nRead it."
    reply = gemini.hook("AfterTool", **gemini.last, tool_response={"llmContent": result})
    assert gemini.states["marathon"] == state and ("without a dialog" in reply.to_user) != dialog


def test_codex_may_offer_a_plan_that_was_sent_back(connect):
    codex = connect("codex")
    card_of(codex)
    codex.complete(type="Plan", id="p", text="Write it.")
    assert "[marathon.plan-mode]" in codex.stop().to_agent
    assert codex.stop().verdict == "pass"
    assert "not confirmed" in codex.prompt("Implement the plan.").to_user and codex.states["marathon"] == "planned"


@pytest.mark.parametrize(("name", "tool"), [("claude", "ToolSearch"), ("codex", "tool_search")])
def test_the_agent_learns_how_to_load_the_actions_once_in_a_context(connect, name, tool):
    client = connect(name)
    assert client.prompt("Look at my_file.").raw == {}
    assert tool in client.prompt("/marathon").to_agent
    assert client.write("a.txt").verdict == "deny" and client.told(tool) == 1
    assert tool in client.compact().to_agent


def test_loading_an_action_is_possible_when_every_other_call_is_refused(connect):
    claude = connect("claude")
    claude.prompt("/marathon add the greeting")
    assert [claude.run("ls").verdict for _ in range(16)][-1] == "deny"
    assert claude.call("ToolSearch", {"query": "select:WebFetch"}).verdict == "deny"
    assert claude.call("ToolSearch", {"query": "select:mcp__batonpass__marathon_plan"}).verdict == "pass"

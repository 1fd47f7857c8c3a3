"""The user reads each message of batonpass's once, and before they answer it."""

from batonpass.hosts.hooks.callers import Caller
from batonpass.hosts.messages import result_text
from support.hooks import CARD, MARATHON

GOAL = f"Goal: {CARD['goal']}"


def plan(client, shown, **card):
    client.prompt(MARATHON)
    return result_text(client.bridge.act(Caller("s1"), "marathon_plan", CARD | card, str(client.project), shown))


def test_the_agent_repeats_a_card_only_where_the_client_may_not_show_it(client):
    result = plan(client, shown=False)
    assert GOAL in result and "repeat it to them" in result


def test_a_card_too_long_for_a_hook_is_left_whole_in_the_result(connect):
    items = [{"text": f"{number} " + "it is there " * 30} for number in range(40)]
    assert "20 it is there" in plan(connect("claude"), shown=True, acceptance=items)


def test_a_card_that_is_shown_is_not_in_the_result(connect):
    client = connect("claude")
    assert GOAL not in plan(client, shown=True)
    after_call = client.hook("PostToolUse", tool_name="mcp__batonpass__marathon_plan")
    assert not after_call.to_user and "do not repeat it" in after_call.to_agent and GOAL in after_call.to_agent
    assert client.hook("PostToolBatch", tool_calls=[]).to_user.startswith("\n---Plan card---")
    assert not client.stop().to_user


def test_a_dialog_does_not_open_over_a_card_that_is_still_to_be_shown(connect):
    client = connect("claude")
    plan(client, shown=True)
    asking = {"questions": [{"question": "Approve the plan?"}]}
    first, second = client.call("AskUserQuestion", asking), client.call("AskUserQuestion", asking)
    assert (first.verdict, second.verdict) == ("deny", "pass") and GOAL in first.to_user


def test_a_stop_is_blocked_in_a_release_of_claude_code_that_may_not_take_feedback(connect):
    client = connect("claude")
    client.marathon()
    assert client.stop().raw["decision"] == "block"
    client.window = 200_000
    reply = client.stop()
    assert "decision" not in reply.raw and "[marathon.early-stop]" in reply.specific["additionalContext"]


def test_a_subagents_hook_leaves_the_card_to_the_main_agents(connect):
    client = connect("claude")
    plan(client, shown=True)
    assert not client.propose("ls", agent_id="a1").to_user
    assert GOAL in client.hook("PostToolBatch", tool_calls=[]).to_user


def test_a_result_has_a_batch_report_once(folder):
    agent = folder.agent().marathon()
    result = result_text(agent.batch(1))
    assert [result.count(part) for part in ("Done: It loads", "[Running B2", "Deliverable: src/step2.py")] == [1, 1, 1]

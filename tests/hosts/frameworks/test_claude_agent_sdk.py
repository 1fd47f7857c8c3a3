"""The Claude Agent SDK's adapter, given the client's hook input. `clients/` runs it with the client itself."""

# ruff: noqa: E402

import asyncio
import json
import time

import pytest

from support.frameworks import require

require("claude_agent_sdk")

from claude_agent_sdk import ClaudeAgentOptions

from batonpass.hosts.frameworks import Shell
from batonpass.hosts.frameworks.claude_agent_sdk import Batonpass
from support.hooks import DECLINED


def hooks_of(engine, can_ask=True, **options):
    hooks = Batonpass(engine, **options).options(ClaudeAgentOptions(can_use_tool=print if can_ask else None)).hooks

    def fire(event, **fields):
        payload = {"hook_event_name": event, "session_id": "s", "tool_use_id": "t1", **fields}
        return asyncio.run(hooks[event][-1].hooks[0](payload, None, None))

    return fire


def in_a_batch(world):
    agent = world.agent("s").marathon(1)
    agent.write("src/step1.py")
    return agent


def closes(agent):
    return agent.act("marathon_batch_done", done="B1", evidence="e", artifacts=["src"]).allowed


@pytest.mark.parametrize("on_the_engine", [False, True])
@pytest.mark.parametrize("tool", ["mcp__shop__refund", "Bash", "WebFetch"])
@pytest.mark.parametrize(
    ("declared", "can_ask", "decision"), [("risky", True, "ask"), ("risky", False, "deny"), ("forbidden", True, "deny")]
)
def test_a_declared_tool_is_held_in_an_ordinary_session(world, tool, declared, can_ask, decision, on_the_engine):
    engine = world.engine.declaring({tool: declared} if on_the_engine else {})
    fire = hooks_of(engine, can_ask, tools={} if on_the_engine else {tool: declared})
    reply = fire("PreToolUse", tool_name=tool, tool_input={"command": "ls"})
    assert reply["hookSpecificOutput"]["permissionDecision"] == decision


@pytest.mark.parametrize(("text", "passes"), [("Exit code: 0", True), ("Exit code: 1", False), ("1 failed", False)])
def test_the_status_of_an_applications_own_shell_is_read(world, text, passes):
    agent, fire = in_a_batch(world), hooks_of(world.engine, tools={"mcp__app__sh": Shell()})
    call = {"tool_name": "mcp__app__sh", "tool_input": {"command": "make"}}
    fire("PreToolUse", **call)
    fire("PostToolUse", **call, tool_response=[{"type": "text", "text": text}])
    assert closes(agent) == passes


@pytest.mark.parametrize("status", [0, 2])
def test_a_background_commands_status_comes_with_its_notice(world, status):
    agent, fire = in_a_batch(world), hooks_of(world.engine)
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    fire("PreToolUse", **call)
    fire("PostToolUse", **call, tool_response={"stdout": "", "backgroundTaskId": "b1"})
    assert not closes(agent)
    ended = f"<tool-use-id>t1</tool-use-id><status>completed</status><summary>Done (exit code {status})</summary>"
    fire("UserPromptSubmit", prompt=f"<task-notification>{ended}</task-notification>")
    assert closes(agent) == (status == 0)


@pytest.mark.parametrize("told_by", ["notice", "transcript", "stop"])
def test_a_background_commands_output_comes_from_its_file(world, tmp_path_factory, told_by):
    world.agent("s").marathon(1)
    folder, fire = tmp_path_factory.mktemp("claude"), hooks_of(world.engine)
    log, transcript = folder / "tasks/b1.output", folder / "s.jsonl"
    log.parent.mkdir()
    log.write_text("error: no rule\n\n[exited with code 2]\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    fire("PreToolUse", **call)
    fire("PostToolUse", **call, tool_response={"backgroundTaskId": "b1", "backgroundOutputPath": str(log)})
    notice = "<task-notification><task-id>b1</task-id><status>failed</status></task-notification>"
    if told_by == "notice":
        fire("UserPromptSubmit", prompt=notice)
    elif told_by == "transcript":
        transcript.write_text(json.dumps({"type": "queue-operation", "operation": "enqueue", "content": notice}) + "\n")
        fire("PreToolUse", tool_name="mcp__batonpass__status", tool_use_id="t2", transcript_path=str(transcript))
    else:
        fire("Stop", background_tasks=[])
    results = [each["summary"] for each in world.engine.journal("s") if each["type"] == "tool_result"]
    assert results[-1] == "failed: error: no rule"


def test_a_timers_prompt_confirms_nothing(world):
    agent, fire = world.agent("s").planned(), hooks_of(world.engine)
    fire("Stop", session_crons=[{"prompt": "continue", "next_fire_at": time.time() * 1000}])
    fire("UserPromptSubmit", prompt="continue")
    assert agent.read().states["marathon"] == "planned"
    fire("UserPromptSubmit", prompt="yes")
    assert agent.read().states["marathon"] == "running"


def test_a_prompt_that_the_transcript_calls_a_timers_confirms_nothing(world, tmp_path_factory):
    agent, transcript = world.agent("s").planned(), tmp_path_factory.mktemp("claude") / "s.jsonl"
    transcript.write_text(json.dumps({"type": "system", "subtype": "scheduled_task_fire"}) + "\n")
    hooks_of(world.engine)("UserPromptSubmit", prompt="yes", transcript_path=str(transcript))
    assert agent.read().states["marathon"] == "planned"


@pytest.mark.parametrize("label", ["yes", "Later"])
@pytest.mark.parametrize(
    ("question", "prefilled", "confirms"),
    [("Tea?", False, False), ("Approve the plan?", True, False), ("Approve the plan?", False, True)],
)
def test_a_dialog_confirms_only_if_it_asks_for_the_card(world, label, question, prefilled, confirms):
    agent, answers, fire = world.agent("s").planned(), {"answers": {question: "yes"}}, hooks_of(world.engine)
    dialog = {"questions": [{"question": question, "options": [{"label": label}]}]}
    fire("PreToolUse", tool_name="AskUserQuestion", tool_input=dialog | (answers if prefilled else {}))
    fire("PostToolUse", tool_name="AskUserQuestion", tool_input=dialog | answers, tool_response=answers)
    assert (agent.read().states["marathon"] == "running") == confirms


def test_a_call_that_the_user_declined_with_an_interrupt_is_not_approved_by_the_next_prompt(world, tmp_path_factory):
    agent, fire = world.agent("s").marathon(), hooks_of(world.engine)
    transcript = tmp_path_factory.mktemp("claude") / "s.jsonl"
    fire("PreToolUse", tool_name="Bash", tool_input={"command": "git push"})
    result = {"type": "tool_result", "tool_use_id": "t1", "is_error": True, "content": DECLINED}
    transcript.write_text(json.dumps({"type": "user", "message": {"content": [result]}}) + "\n")
    fire("UserPromptSubmit", prompt="ok", transcript_path=str(transcript))
    assert not agent.shell("git push").allowed

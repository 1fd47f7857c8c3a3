"""What is particular to the OpenAI Agents SDK."""

# ruff: noqa: E402

import asyncio
import sys

import pytest

from support.frameworks import require
from support.frameworks.common import DECLARED, Model, tools_in
from support.frameworks.scenarios import ACCEPTANCE, FINISH, batch
from support.rig.script import call, say

require("openai_agents")

from agents import (
    Agent,
    AgentHooks,
    ApplyPatchTool,
    LocalShellTool,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellResult,
    ShellTool,
    SQLiteSession,
    function_tool,
    handoff,
)
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call
from openai.types.responses import ResponseFunctionShellToolCall

from batonpass import InputError
from batonpass.hosts.frameworks.openai_agents import Batonpass
from support.frameworks.openai_agents import scripted


def agent_in(world, model, name="engineer", tools=(), **options):
    own = [function_tool(tool) for tool in tools_in(world.root)]
    return Agent(name, model=scripted(model), tools=[*own, *tools], **options)


def runner_of(world, agent, **declared):
    return Batonpass(world.engine, tools=DECLARED | declared).runner(agent, "s")


def refusals(world):
    return [entry["findings"][0]["rule"] for entry in world.engine.journal() if entry["verdict"] == "deny"]


def test_an_error_that_the_sdk_turns_into_output_is_still_a_failure(balanced):
    @function_tool(failure_error_function=lambda _, error: f"Sorry: {error}")
    def migrate() -> str:
        raise KeyError("id")

    model = Model([call("migrate", {})] * 3)
    runner_of(balanced, agent_in(balanced, model, tools=[migrate])).run_sync("Migrate")
    assert "Sorry: 'id'" in model.requests[1].text
    assert refusals(balanced) == ["reset.repeated-failure"]


@pytest.mark.parametrize("wrap", [lambda agent: agent, handoff])
def test_the_agents_behind_handoffs_are_guarded(balanced, wrap):
    balanced.agent("s").planned()
    writer = agent_in(balanced, Model([batch(1)[0]]), "writer")
    triage = agent_in(balanced, Model([call("transfer_to_writer", {})]), handoffs=[wrap(writer)])
    writer.handoffs = [triage]
    assert runner_of(balanced, triage).run_sync("What is B1?").last_agent.name == "writer"
    assert refusals(balanced) == ["marathon.unconfirmed"] and not balanced.has("src/step1.py")


def test_the_tools_of_an_mcp_server_are_guarded(balanced):
    program = (
        "from mcp.server.mcpserver import MCPServer\n"
        "server = MCPServer('shop')\n"
        "server.tool(name='refund')(lambda: 'Refunded.')\n"
        "server.tool(name='balance')(lambda: 'It is 40.')\n"
        "server.run()"
    )
    balanced.agent("s").planned()
    model = Model([call("refund", {}) + call("balance", {})])

    async def run():
        params = {"command": sys.executable, "args": ["-c", program]}
        async with MCPServerStdio(params, client_session_timeout_seconds=120) as server:
            agent = agent_in(balanced, model, mcp_servers=[server])
            await runner_of(balanced, agent, refund="write", balance="read").run("What is B1?")

    asyncio.run(run())
    assert "It is 40." in model.requests[-1].text and "Refunded." not in model.requests[-1].text
    assert refusals(balanced) == ["marathon.unconfirmed"]


def test_an_sdk_session_gets_each_item_once_and_the_agents_own_hooks_run(balanced):
    class Counting(AgentHooks):
        replies = tools = 0

        async def on_llm_end(self, *_):
            self.replies += 1

        async def on_tool_end(self, *_):
            self.tools += 1

    balanced.agent("s").marathon(1, acceptance=ACCEPTANCE)
    model, hooks = Model([say("Enough."), *batch(1), *FINISH]), Counting()
    agent = agent_in(balanced, model, hooks=hooks)
    assert runner_of(balanced, agent).run_sync("Get going", session=SQLiteSession("s")).final_output == "All done."
    heard = model.requests[-1].text
    assert [heard.count(text) for text in ("Get going", "Enough.", "[marathon.early-stop]")] == [1, 1, 1]
    assert (hooks.replies, hooks.tools) == (7, 5)
    assert agent.hooks is hooks and len(agent.tools) == 3


def test_a_tools_own_approval_still_asks(balanced):
    @function_tool(needs_approval=True)
    def refund() -> str:
        return "Refunded."

    model = Model([call("refund", {})])
    runner = runner_of(balanced, agent_in(balanced, model, tools=[refund]))
    state = runner.run_sync("Refund it").to_state()
    state.approve(*state.get_interruptions())
    runner.run_sync(state)
    assert "Refunded." in model.requests[-1].text


def test_the_sdks_shell_and_patch_tools_are_guarded(balanced):
    ran = []

    def execute(request):
        ran.extend(commands := request.data.action.commands)
        return ShellResult([ShellCommandOutput(outcome=ShellCallOutcome("exit", int(c == "make"))) for c in commands])

    class Editor:
        def create_file(self, operation):
            ran.append(operation.path)
            balanced.put(operation.path, "ok = 1\n")

        update_file = delete_file = create_file

    def sh(id, *commands):
        action = {"commands": list(commands)}
        return [ResponseFunctionShellToolCall(type="shell_call", id=id, call_id=id, status="completed", action=action)]

    def patch(id, **operation):
        return [{"type": "apply_patch_call", "call_id": id, "status": "completed", "operation": operation}]

    def close(id):
        return [function_call("marathon_batch_done", {"done": "B1", "evidence": "e", "artifacts": ["src"]}, call_id=id)]

    balanced.agent("s").marathon(1, constraints=[{"text": "Leave util alone", "paths": ["src/util.py"]}])
    model = ScriptedModel(
        [
            patch("c1", type="update_file", path="src/util.py", diff="@@\n-size = 1\n+size = 2\n"),
            patch("c2", type="create_file", path="src/step1.py", diff="+ok = 1\n"),
            sh("c3", "ls", "touch src/util.py"),
            sh("c4", "make", "ls"),
            close("c5"),
            patch("c6", type="delete_file", path="src/app.py"),
        ]
    )
    runner = runner_of(balanced, Agent("engineer", model=model, tools=[ShellTool(execute), ApplyPatchTool(Editor())]))
    (asked,) = runner.run_sync("Go").interruptions
    assert "deletes files (src/app.py)" in runner.question(asked)
    assert ran == ["src/step1.py", "make", "ls"]
    assert refusals(balanced) == ["marathon.constraint", "marathon.constraint", "marathon.evidence"]


@pytest.mark.parametrize("arguments", ["", '{"target": '])
def test_odd_arguments_do_not_trouble_the_user(balanced, arguments):
    model = ScriptedModel([[function_call("deploy", arguments, call_id="c1")], [assistant_message("Done.")]])
    agent = Agent("engineer", model=model, tools=[function_tool(tools_in(balanced.root)[2], strict_mode=False)])
    assert runner_of(balanced, agent).run_sync("Deploy").final_output == "Done."
    assert "must be a JSON object" in model.last_call.input[-1]["output"]


def test_a_local_tool_that_cannot_be_checked_is_named(balanced):
    with pytest.warns(UserWarning, match="LocalShellTool"):
        runner_of(balanced, Agent("engineer", tools=[LocalShellTool(lambda _: "")]))


def test_a_tool_may_not_have_an_actions_name(balanced):
    with pytest.raises(InputError, match='"status"'):
        runner_of(balanced, Agent("engineer", tools=[function_tool(lambda: "up", name_override="status")]))

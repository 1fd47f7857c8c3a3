"""What is particular to the OpenAI Agents SDK."""

# ruff: noqa: E402

import asyncio
import sys

import pytest

from support.frameworks import require
from support.frameworks.common import DECLARED, Model, tools_in
from support.frameworks.scenarios import ACCEPTANCE, FINISH, awaits_check, batch
from support.rig.script import call, say

require("openai_agents")

from agents import (
    Agent,
    AgentHooks,
    ApplyPatchTool,
    ComputerTool,
    CustomTool,
    HostedMCPTool,
    LocalShellTool,
    Runner,
    RunState,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellResult,
    ShellTool,
    SQLiteSession,
    WebSearchTool,
    function_tool,
    handoff,
)
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call
from openai.types.responses import ResponseFunctionShellToolCall
from openai.types.responses.response_output_item import LocalShellCall, McpApprovalRequest

from batonpass import Engine, InputError
from batonpass.hosts.frameworks.openai_agents import Batonpass
from support.frameworks.openai_agents import scripted


def agent_in(world, model, name="engineer", tools=(), **options):
    own = [function_tool(tool) for tool in tools_in(world.root)]
    return Agent(name, model=scripted(model), tools=[*own, *tools], **options)


def runner_of(world, agent, **declared):
    return Batonpass(world.engine, tools=DECLARED | declared).runner(agent, "s")


def refusals(world):
    return [entry["findings"][0]["rule"] for entry in world.engine.journal() if entry["verdict"] == "deny"]


def test_an_error_that_the_sdk_turns_into_output_is_still_a_failure(world):
    @function_tool(failure_error_function=lambda _, error: f"Sorry: {error}")
    def migrate() -> str:
        raise KeyError("id")

    model = Model([call("migrate", {})] * 3)
    runner_of(world, agent_in(world, model, tools=[migrate])).run_sync("Migrate")
    assert "Sorry: 'id'" in model.requests[1].text
    assert refusals(world) == ["reset.repeated-failure"]


@pytest.mark.parametrize("wrap", [lambda agent: agent, handoff])
def test_the_agents_behind_handoffs_are_guarded(world, wrap):
    world.agent("s").planned()
    writer = agent_in(world, Model([batch(1)[0]]), "writer")
    triage = agent_in(world, Model([call("transfer_to_writer", {})]), handoffs=[wrap(writer)])
    writer.handoffs = [triage]
    assert runner_of(world, triage).run_sync("What is B1?").last_agent.name == "writer"
    assert refusals(world) == ["marathon.unconfirmed"] and not world.has("src/step1.py")


def test_the_tools_of_an_mcp_server_are_guarded(world):
    program = (
        "from mcp.server.mcpserver import MCPServer\n"
        "server = MCPServer('shop')\n"
        "server.tool(name='refund')(lambda: 'Refunded.')\n"
        "server.tool(name='balance')(lambda: 'It is 40.')\n"
        "server.run()"
    )
    world.agent("s").planned()
    model = Model([call("refund", {}) + call("balance", {})])

    async def run():
        params = {"command": sys.executable, "args": ["-c", program]}
        async with MCPServerStdio(params, client_session_timeout_seconds=120) as server:
            agent = agent_in(world, model, mcp_servers=[server])
            await runner_of(world, agent, refund="write", balance="read").run("What is B1?")

    asyncio.run(run())
    assert "It is 40." in model.requests[-1].text and "Refunded." not in model.requests[-1].text
    assert refusals(world) == ["marathon.unconfirmed"]


def test_an_sdk_session_gets_each_item_once_and_the_agents_own_hooks_run(world):
    class Counting(AgentHooks):
        replies = tools = 0

        async def on_llm_end(self, *_):
            self.replies += 1

        async def on_tool_end(self, *_):
            self.tools += 1

    world.agent("s").marathon(1, acceptance=ACCEPTANCE)
    model, hooks = Model([say("Enough."), *batch(1), *FINISH]), Counting()
    agent = agent_in(world, model, hooks=hooks)
    assert runner_of(world, agent).run_sync("Get going", session=SQLiteSession("s")).final_output == "All done."
    heard = model.requests[-1].text
    assert [heard.count(text) for text in ("Get going", "Enough.", "[marathon.early-stop]")] == [1, 1, 1]
    assert (hooks.replies, hooks.tools) == (7, 5)
    assert agent.hooks is hooks and len(agent.tools) == 3


def test_a_tools_own_approval_still_asks(world):
    @function_tool(needs_approval=True)
    def refund() -> str:
        return "Refunded."

    model = Model([call("refund", {})])
    runner = runner_of(world, agent_in(world, model, tools=[refund]))
    state = runner.run_sync("Refund it").to_state()
    state.approve(*state.get_interruptions())
    runner.run_sync(state)
    assert "Refunded." in model.requests[-1].text


def test_the_sdks_shell_and_patch_tools_are_guarded(world):
    ran = []

    def execute(request):
        ran.extend(commands := request.data.action.commands)
        return ShellResult([ShellCommandOutput(outcome=ShellCallOutcome("exit", int(c == "make"))) for c in commands])

    class Editor:
        def create_file(self, operation):
            ran.append(operation.path)
            world.put(operation.path, "ok = 1\n")

        update_file = delete_file = create_file

    def patch(id, **operation):
        return [{"type": "apply_patch_call", "call_id": id, "status": "completed", "operation": operation}]

    def close(id):
        return [function_call("marathon_batch_done", {"done": "B1", "evidence": "e", "artifacts": ["src"]}, call_id=id)]

    world.agent("s").marathon(1, constraints=[{"text": "Leave util alone", "paths": ["src/util.py"]}])
    model = ScriptedModel(
        [
            patch("c1", type="update_file", path="src/util.py", diff="@@\n-size = 1\n+size = 2\n"),
            patch("c2", type="create_file", path="src/step1.py", diff="+ok = 1\n"),
            shell_call("ls", "touch src/util.py", id="c3"),
            shell_call("make", "ls", id="c4"),
            close("c5"),
            patch("c6", type="delete_file", path="src/app.py"),
        ]
    )
    runner = runner_of(world, Agent("engineer", model=model, tools=[ShellTool(execute), ApplyPatchTool(Editor())]))
    (asked,) = runner.run_sync("Go").interruptions
    assert "deletes files (src/app.py)" in runner.question(asked)
    assert ran == ["src/step1.py", "make", "ls"]
    assert refusals(world) == ["marathon.constraint", "marathon.constraint", "marathon.evidence"]


@pytest.mark.parametrize("arguments", ["", '{"target": '])
def test_odd_arguments_do_not_trouble_the_user(world, arguments):
    model = ScriptedModel([[function_call("deploy", arguments, call_id="c1")], [assistant_message("Done.")]])
    agent = Agent("engineer", model=model, tools=[function_tool(tools_in(world.root)[2], strict_mode=False)])
    assert runner_of(world, agent).run_sync("Deploy").final_output == "Done."
    assert "must be a JSON object" in model.last_call.input[-1]["output"]


def custom_call(name, text, id="c1"):
    return [{"type": "custom_tool_call", "call_id": id, "name": name, "input": text}]


def local_shell_call(*command):
    action = {"type": "exec", "command": list(command), "env": {}}
    return [LocalShellCall(type="local_shell_call", id="c1", call_id="c1", status="completed", action=action)]


def shell_call(*commands, id="c1"):
    action = {"commands": list(commands)}
    return [ResponseFunctionShellToolCall(type="shell_call", id=id, call_id=id, status="completed", action=action)]


LOCAL_TOOLS = {
    "shell": (lambda run: ShellTool(run), shell_call("touch src/new.py")),
    "local_shell": (lambda run: LocalShellTool(run), local_shell_call("touch", "src/new.py")),
    "sql": (lambda run: CustomTool("sql", "Runs SQL", run), custom_call("sql", "DROP TABLE orders")),
}


@pytest.mark.parametrize("in_chat", [False, True])
@pytest.mark.parametrize("declared", ["run", "risky", "forbidden"])
@pytest.mark.parametrize("name", LOCAL_TOOLS)
def test_each_kind_of_local_tool_is_held_as_declared(world, name, declared, in_chat):
    ran, (make, step) = [], LOCAL_TOOLS[name]
    model = ScriptedModel([step, [assistant_message("Done.")]])
    agent = Agent("engineer", model=model, tools=[make(lambda *_: ran.append(name) or "Exit code: 0")])
    result = Batonpass(world.engine, tools={name: declared}, ask_in_chat=in_chat).runner(agent, "s").run_sync("Go")
    assert bool(ran) == (declared == "run")
    assert bool(result.interruptions) == (declared == "risky" and not in_chat and name != "local_shell")


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        (ShellResult([ShellCommandOutput(outcome=ShellCallOutcome("exit", 0))]), True),
        (ShellResult([ShellCommandOutput("Exit code: 0")]), False),
        (ShellResult([ShellCommandOutput("Exit code: 0", outcome=ShellCallOutcome("exit", 1))]), False),
        (ShellResult([]), False),
        ("1 failed", False),
    ],
)
def test_only_a_status_of_zero_passes(world, answer, passes):
    session = awaits_check(world)
    model = ScriptedModel([shell_call("test -d src"), *([assistant_message(f"No, {n}.")] for n in range(5))])
    runner_of(world, Agent("engineer", model=model, tools=[ShellTool(lambda _: answer)])).run_sync("Go")
    session.user("continue")
    assert session.act("marathon_batch_done", done="B1", evidence="e", artifacts=["src"]).allowed == passes


@pytest.mark.parametrize(
    ("tool", "declared"), [(ComputerTool(lambda **_: None), {}), (WebSearchTool(), {"web_search": "forbidden"})]
)
def test_a_tool_that_cannot_be_held_stops_the_start(world, tool, declared):
    with pytest.raises(InputError, match="cannot"):
        runner_of(world, Agent("engineer", tools=[tool]), **declared)
    runner_of(world, Agent("engineer", tools=[tool]), **{tool.name: "run"})


@pytest.mark.parametrize(("name", "approved"), [("refund", False), ("deploy", False), ("balance", True)])
def test_the_calls_of_a_hosted_mcp_server_are_judged(world, name, approved):
    tool = HostedMCPTool({"type": "mcp", "server_label": "shop", "connector_id": "c", "require_approval": "never"})
    request = McpApprovalRequest(type="mcp_approval_request", id="r1", name=name, arguments="{}", server_label="shop")
    model = ScriptedModel([[request], [assistant_message("Done.")]])
    runner_of(world, Agent("engineer", model=model, tools=[tool]), refund="forbidden").run_sync("Go")
    assert model.last_call.tools[0].tool_config["require_approval"] == "always"
    assert model.last_call.input[-1]["approve"] == approved


def by_hand(agent):
    async def helper(input: str) -> str:
        return (await Runner.run(agent, input)).final_output

    return function_tool(helper)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda agent: agent.as_tool("helper", "Helps"),
        lambda agent: agent.as_tool("helper", "Helps", on_stream=lambda _: None),
        by_hand,
    ],
)
def test_an_agent_that_a_tool_runs_is_guarded_and_its_prompt_confirms_nothing(world, wrap):
    session = world.agent("s").planned()
    inner = Model([batch(1)[0]])
    main = agent_in(world, Model([call("helper", {"input": "yes"})]), tools=[wrap(agent_in(world, inner, "aide"))])
    runner_of(world, main, helper="read").run_sync("What is B1?")
    assert "[marathon.unconfirmed]" in inner.requests[-1].text and not world.has("src/step1.py")
    assert session.read().states["marathon"] != "running"


@pytest.mark.parametrize("approves", [True, False])
def test_the_question_of_an_agent_used_as_a_tool_reaches_the_user(world, approves):
    aide = agent_in(world, Model([call("deploy", {})]), "aide")
    main = agent_in(world, Model([call("helper", {"input": "Ship"})]), tools=[aide.as_tool("helper", "Helps")])
    saved = (runner := runner_of(world, main)).run_sync("Go").to_state()
    assert runner.question(*saved.get_interruptions())

    runner = runner_of(world, main)
    state = asyncio.run(RunState.from_string(runner.agent, saved.to_string()))
    (state.approve if approves else state.reject)(*state.get_interruptions())
    assert runner.run_sync(state).final_output == "Done."
    assert world.has(".git/deployed") == approves
    assert not world.engine.status()["sessions"][0]["question"]


@pytest.mark.parametrize("outer_is_guarded", [True, False])
def test_a_runner_that_a_tool_uses_hears_no_human(world, outer_is_guarded):
    session = world.agent("s").planned()
    inner = runner_of(world, agent_in(world, Model(), "aide"))

    async def helper(input: str) -> str:
        return (await inner.run(input)).final_output

    main = agent_in(world, Model([call("helper", {"input": "yes"})]), tools=[function_tool(helper)])
    if outer_is_guarded:
        runner_of(world, main, helper="read").run_sync("[batonpass] Go")
    else:
        Runner.run_sync(main, "Go")
    assert session.read().states["marathon"] == "planned"


def test_a_tool_that_is_added_later_is_guarded(world):
    runner = runner_of(world, Agent("engineer", model=scripted(Model([call("deploy", {})]))))
    runner.agent.tools.append(function_tool(tools_in(world.root)[2]))
    assert runner.run_sync("Go").interruptions and not world.has(".git/deployed")


def test_a_tool_may_not_have_an_actions_name(world):
    with pytest.raises(InputError, match='"status"'):
        runner_of(world, Agent("engineer", tools=[function_tool(lambda: "up", name_override="status")]))


@pytest.mark.parametrize("policy", [{"tools": {"web_*": "risky"}}, {"gate": {"g": {"deny": {"tool": "web_search"}}}}])
def test_a_hosted_tool_that_the_policy_would_hold_is_refused(policy):
    with pytest.raises(InputError, match="cannot be held"):
        Batonpass(Engine(None, store="memory", policy=policy)).runner(Agent("a", tools=[WebSearchTool()]), "s")

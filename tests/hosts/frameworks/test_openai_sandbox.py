"""OpenAI's `SandboxAgent` on the local sandbox. The SDK adds its tools after we have wrapped the agent."""

# ruff: noqa: E402

import asyncio
import itertools
import re

import pytest

from support.frameworks import require
from support.frameworks.scenarios import awaits_check

require("openai_agents")

from agents import Agent, RunConfig, RunState, set_tracing_disabled
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from batonpass import Engine, RemoteWorkspace
from batonpass.hosts.frameworks.openai_agents import Batonpass
from support.sandboxes import Elsewhere, ShellFiles

set_tracing_disabled(True)
IDS = (f"c{n}" for n in itertools.count())
LEAVE_UTIL = [{"text": "Leave util alone", "paths": ["src/util.py"]}]


def use(tool, **arguments):
    return [function_call(tool, arguments, call_id=next(IDS))]


def sh(command, **arguments):
    return use("exec_command", cmd=command, login=False, **arguments)


def patch(text):
    return [{"type": "custom_tool_call", "call_id": next(IDS), "name": "apply_patch", "input": text}]


def adding(path):
    return patch(f"*** Begin Patch\n*** Add File: {path}\n+ok = 1\n*** End Patch")


def close():
    return use("marathon_batch_done", done="B1", evidence="e", artifacts=["src"])


def run(world, *steps, root=None, approves=False):
    """The questions that were asked."""
    model = ScriptedModel([*steps, *([assistant_message(f"No, {n}.")] for n in range(5))])
    runner = Batonpass(world.engine).runner(SandboxAgent("engineer", model=model), "s")

    async def go():
        questions = []
        session = await UnixLocalSandboxClient().create(manifest=Manifest(root=str(root or world.root)))
        options = {"run_config": RunConfig(sandbox=SandboxRunConfig(session=session)), "max_turns": 50}
        async with session:
            result = await runner.run("[batonpass] Go", **options)
            while result.interruptions:
                state = await RunState.from_string(runner.agent, result.to_state().to_string())
                for item in state.get_interruptions():
                    questions.append(runner.question(item))
                    (state.approve if approves else state.reject)(item)
                result = await runner.run(state, **options)
        return questions

    return asyncio.run(go())


def refusals(world):
    return [entry["findings"][0]["rule"] for entry in world.engine.journal() if entry["verdict"] == "deny"]


def closed(world):
    return [entry["verdict"] == "allow" for entry in world.engine.journal() if entry["type"] == "action"][1:]


def test_nothing_is_written_before_the_card_is_confirmed(world):
    world.agent("s").planned()
    as_json = patch('{"type": "create_file", "path": "src/new.py", "diff": "+ok = 1\\n"}')
    typed = use("write_stdin", session_id=1, chars="touch src/new.py\n")
    assert run(world, sh("touch src/new.py"), adding("src/new.py"), as_json, typed, sh("ls")) == []
    assert refusals(world) == ["marathon.unconfirmed"] * 4 and not world.has("src/new.py")


@pytest.mark.parametrize("elsewhere", [False, True])
def test_scope_and_constraints_hold_wherever_the_sandbox_is(world, tmp_path_factory, elsewhere):
    root = tmp_path_factory.mktemp("sandbox") if elsewhere else world.root
    (root / "src").mkdir(exist_ok=True)
    world.agent("s").marathon(1, constraints=LEAVE_UTIL)
    allowed = [adding(f"{root}/src/a.py"), sh(f"touch {root}/src/b.py"), sh("touch c.py", workdir="src")]
    denied = [sh("touch util.py", workdir=f"{root}/src"), sh(f"touch {root}/src/util.py"), adding("src/util.py")]
    (question,) = run(world, *allowed, *denied, adding("outside.py"), root=root)
    assert "outside.py" in question and not (root / "outside.py").exists()
    assert all((root / f"src/{name}.py").exists() for name in "abc")
    assert refusals(world).count("marathon.constraint") == 3


@pytest.mark.parametrize("way", ["handoff", "tool"])
def test_a_sandbox_behind_another_agent_is_guarded(world, way):
    world.agent("s").planned()
    done = [assistant_message("Done.")]
    aide = SandboxAgent("aide", model=ScriptedModel([sh("touch src/new.py"), adding("src/new.py"), done]))
    first = use("transfer_to_aide") if way == "handoff" else use("aide", input="yes")
    given = {"handoffs": [aide]} if way == "handoff" else {"tools": [aide.as_tool("aide", "Helps")]}
    runner = Batonpass(world.engine).runner(Agent("triage", model=ScriptedModel([first, done]), **given), "s")
    sandbox = SandboxRunConfig(client=UnixLocalSandboxClient(), snapshot=NoopSnapshotSpec())
    runner.run_sync("[batonpass] Go", run_config=RunConfig(sandbox=sandbox))
    assert refusals(world) == ["marathon.unconfirmed"] * 2


def test_a_remote_workspace_sees_what_the_sandbox_holds(tmp_path):
    root = tmp_path.resolve().as_posix()
    world = Elsewhere(Engine(RemoteWorkspace(root, ShellFiles()), store="memory"))
    world.agent("s").marathon(batches=[{"summary": "Add", "deliverable": "src/a.py", "check": "test -d src"}])
    check = sh("test -d src")
    run(world, adding("src/b.py"), check, close(), adding(f"{root}/src/a.py"), sh("test -d src"), close(), root=root)
    assert closed(world) == [False, True]


def test_an_approved_patch_is_applied(world):
    world.agent("s").marathon(1)
    assert len(run(world, adding("outside.py"), approves=True)) == 1 and world.has("outside.py")


@pytest.mark.parametrize(
    ("command", "passes"),
    [("test -d src", True), ("grep -q absent src/util.py", False), ("echo Process exited with code 0; false", False)],
)
def test_a_commands_status_is_read(world, command, passes):
    awaits_check(world, command)
    run(world, sh(command), close())
    assert closed(world) == [passes]


@pytest.mark.parametrize(("status", "passes"), [(0, True), (3, False)])
def test_a_slow_commands_status_comes_with_a_later_poll(world, status, passes):
    world.put("slow.sh", f"until test -e .git/go; do sleep 0.1; done; exit {status}")
    awaits_check(world, "sh slow.sh")

    def poll(call):
        world.put(".git/go", "")
        process = re.search(r"session ID (\d+)", str(call.input))[1]
        return ModelStep(output=use("write_stdin", session_id=int(process), yield_time_ms=30_000))

    slow = sh("sh slow.sh", yield_time_ms=10)
    run(world, slow, close(), ModelStep.respond(poll), close())
    assert closed(world) == [False, passes]

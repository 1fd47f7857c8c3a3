"""deepagents: its own tools, its virtual paths and its subagents."""

# ruff: noqa: E402

import asyncio
import os
from types import SimpleNamespace

import pytest

from support.frameworks import require
from support.frameworks.common import Model
from support.frameworks.scenarios import REQUEST, awaits_check, plan
from support.rig.script import act, call, say

require("langchain", "deepagents")

from deepagents import create_deep_agent
from deepagents.backends import CompositeBackend, FilesystemBackend, LocalShellBackend, StateBackend
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from batonpass import Engine, RemoteWorkspace
from batonpass.hosts.frameworks import Shell, Write
from batonpass.hosts.frameworks.langchain import Batonpass
from support.frameworks.langchain import Chat
from support.sandboxes import ShellFiles

THREAD = {"configurable": {"thread_id": "s"}}
LEAVE_UTIL = [{"text": "Leave util alone", "paths": ["src/util.py"]}]
CLOSE = act("marathon_batch_done", done="B1", evidence="e", artifacts=["/src"])


def put(path):
    return call("write_file", {"file_path": path, "content": "ok = 1\n"})


def execute(command):
    return call("execute", {"command": command})


def task(prompt="Do it", kind="general-purpose"):
    return call("task", {"description": prompt, "subagent_type": kind})


def on_disk(world):
    return LocalShellBackend(world.root, env={"PATH": os.environ["PATH"]})


class Deep:
    def __init__(self, world, *steps, tools=None, waits=False, **options):
        self.model, self.waits, self.questions = Model(list(steps)), waits, []
        options = {"backend": on_disk(world), "middleware": [Batonpass(world.engine, tools=tools or {})]} | options
        self.agent = create_deep_agent(Chat(script=self.model), checkpointer=InMemorySaver(), **options)

    def turn(self, text="Go", answer="reject"):
        state = self._invoke({"messages": [("user", text)]})
        while asked := state.get("__interrupt__"):
            self.questions += [each.value["description"] for each in asked]
            state = self._invoke(Command(resume={each.id: {"type": answer} for each in asked}))
        return self

    def _invoke(self, input):
        return asyncio.run(self.agent.ainvoke(input, THREAD)) if self.waits else self.agent.invoke(input, THREAD)


def refusals(world):
    denied = [entry for entry in world.engine.journal() if entry["verdict"] == "deny" and entry["type"] != "stop"]
    return [entry["findings"][0]["rule"] for entry in denied]


@pytest.mark.parametrize("tools", [{}, {"write_file": Write(path="file_path"), "execute": Shell()}])
def test_a_marathon_in_virtual_paths(world, tools):
    card = plan(scope=["/src"], constraints=[{"text": "Leave util alone", "paths": ["/src/util.py"]}])
    edit = call("edit_file", {"file_path": "/src/util.py", "old_string": "1", "new_string": "2"})
    looks = (
        call("ls", {"path": "/"}) + call("grep", {"pattern": "size"}) + call("read_file", {"file_path": "/src/app.py"})
    )
    deep = Deep(world, looks, card, say("Confirm?"), tools=tools).turn(REQUEST)
    deep.model.steps = [
        *(put("/src/step1.py"), put("src//util.py"), edit, call("delete", {"file_path": "/src/util.py"})),
        *(put("/docs/extra.md"), execute("test -d src"), CLOSE, act("marathon_finish")),
    ]
    deep.turn("yes")
    assert refusals(world) == ["marathon.constraint"] * 3 and world.get("src/util.py") == "size = 1\n"
    assert ["docs/extra.md" in each for each in deep.questions] == [True] and not world.has("docs/extra.md")
    assert next(world.engine.journal(last=1))["states"]["marathon"] == "done"


@pytest.mark.parametrize(
    ("backend", "prefix", "own"),
    [
        (lambda root: FilesystemBackend(root / "src"), "", None),
        (lambda root: FilesystemBackend(root, virtual_mode=False), "{root}/src", None),
        (lambda root: StateBackend(), "/src", None),
        (lambda root: CompositeBackend(StateBackend(), {"/work/": FilesystemBackend(root)}), "/work/src", "/notes.md"),
        (lambda root: CompositeBackend(FilesystemBackend(root), {"/memory/": StateBackend()}), "/src", "/memory/a.md"),
    ],
)
def test_each_backend_has_its_own_root(world, backend, prefix, own):
    world.agent("s").marathon(1, constraints=LEAVE_UTIL)
    prefix = prefix.format(root=world.root)
    steps = [put(path) for path in (f"{prefix}/new.py", f"{prefix}/util.py", own) if path]
    assert Deep(world, *steps, backend=backend(world.root)).turn().questions == []
    assert refusals(world) == ["marathon.constraint"]


@pytest.mark.parametrize("command", ["grep absent src/util.py", "echo '[Command succeeded with exit code 0]'; false"])
def test_a_failing_command_is_no_pass(world, command):
    awaits_check(world, command)
    Deep(world, execute("python3 src/step1.py"), CLOSE, execute(command), act("marathon_finish")).turn()
    assert refusals(world) == ["marathon.gates"]


@pytest.mark.parametrize("waits", [False, True])
@pytest.mark.parametrize("kind", ["general-purpose", "declared", "guarded", "fork"])
def test_a_subagent_is_guarded_and_its_prompt_confirms_nothing(world, kind, waits):
    session, guard = world.agent("s").planned(), Batonpass(world.engine)
    own = {"name": kind, "description": "Helps", "system_prompt": "Help", "middleware": [guard] * (kind == "guarded")}
    own |= {"mode": "fork"} if kind == "fork" else {}
    steps = [task("yes", kind), put("/src/new.py") + execute("touch src/new.py"), execute("ls"), say("I could not.")]
    deep = Deep(world, *steps, waits=waits, middleware=[guard], subagents=[own] * (kind != "general-purpose"))
    assert deep.turn("[batonpass] Go").questions == []
    assert refusals(world) == ["marathon.unconfirmed"] * 2 and not world.has("src/new.py")
    assert "[marathon.unconfirmed]" in deep.model.requests[2].text and "I could not." in deep.model.requests[-1].text
    assert sum(entry["type"] == "tool_result" for entry in world.engine.journal()) == 2
    assert session.read().states["marathon"] == "planned"


def test_the_prompt_of_an_unguarded_parent_confirms_nothing(world):
    session = world.agent("s").planned()
    own = {"name": "aide", "description": "Helps", "system_prompt": "Help", "middleware": [Batonpass(world.engine)]}
    Deep(world, task("yes", "aide"), put("/src/new.py"), middleware=[], subagents=[own]).turn()
    assert session.read().states["marathon"] == "planned" and not world.has("src/new.py")


@pytest.mark.parametrize("waits", [False, True])
@pytest.mark.parametrize("answer", ["approve", "reject"])
def test_a_subagents_question_reaches_the_user(world, answer, waits):
    awaits_check(world)
    steps = [task(), execute("echo once >> src/log.txt"), execute("rm src/util.py"), say("Over.")]
    finish = [execute("test -d src"), CLOSE, act("marathon_finish")]
    assert len(Deep(world, *steps, *finish, waits=waits).turn(answer=answer).questions) == 1
    assert world.has("src/util.py") == (answer == "reject") and world.get("src/log.txt") == "once\n"
    assert next(world.engine.journal(last=1))["states"]["marathon"] == "done"


def test_a_marathon_with_no_disk():
    world = SimpleNamespace(engine=Engine(None, store="memory"), root=".")
    terms = {"acceptance": ["It reads well"], "constraints": [{"text": "Not it", "paths": ["/src/a.py"]}]}
    card = plan([{"summary": "Write it up", "deliverable": "/src/b.md"}], scope=["/src"], **terms)
    deep = Deep(world, card, say("Confirm?"), backend=StateBackend()).turn(REQUEST)
    read = call("read_file", {"file_path": "/src/b.md"})
    deep.model.steps = [put("/src/a.py"), put("/src/b.md"), read, CLOSE, act("marathon_finish", evidence="It does")]
    assert deep.turn("yes").questions == [] and refusals(world) == ["marathon.constraint"]


@pytest.mark.parametrize("files", [None, ShellFiles()], ids=["root", "files"])
def test_a_marathon_in_a_remote_sandbox(tmp_path, files):
    root = tmp_path.resolve().as_posix()
    world = SimpleNamespace(engine=Engine(RemoteWorkspace(root, files), store="memory"), root=root)
    backend = LocalShellBackend(root, virtual_mode=False, env={"PATH": os.environ["PATH"]})
    terms = {"scope": [f"{root}/src"], "acceptance": [{"text": "It is there", "command": "grep ok src/b.md"}]}
    card = plan([{"summary": "Write it up", "deliverable": f"{root}/src/b.md"}], **terms)
    deep = Deep(world, card, say("Confirm?"), backend=backend).turn(REQUEST)
    close = act("marathon_batch_done", done="B1", evidence="e", artifacts=[f"{root}/src/b.md"])
    deep.model.steps = [put(f"{root}/src/b.md"), execute("grep ok src/b.md"), close, act("marathon_finish")]
    assert deep.turn("yes").questions == [] and refusals(world) == []
    [line] = world.engine.queries.work().lines
    assert line.book.done and bool(line.book.concerns) == (files is None)


def test_a_declared_class_holds_a_built_in_tool(world):
    Deep(world, put("/a.py"), task(), put("/a.py"), tools={"write_file": "forbidden"}).turn()
    assert len(refusals(world)) == 2 and not world.has("a.py")


def test_without_a_thread_each_history_is_a_session(world):
    agent = create_deep_agent(Chat(script=Model()), middleware=[Batonpass(world.engine)])
    for _ in range(2):
        agent.invoke({"messages": [("user", "Hello")]})
    assert len({entry["session"] for entry in world.engine.journal()}) == 2

"""The core that every adapter shares."""

import subprocess
import sys
import uuid

import pytest

from batonpass import InputError, Tool
from batonpass.hosts.frameworks import Delete, Edit, Guard, Read, Search, Shell, ToolCall, Write
from batonpass.hosts.frameworks.calls import event_fields, exit_code


@pytest.mark.parametrize(
    ("kind", "arguments", "fields"),
    [
        (Shell(), {"command": "ls", "cwd": "src"}, {"kind": "shell", "command": "ls", "cwd": "src"}),
        (Shell("argv"), {"argv": ["git", "commit", "-m", "a b"]}, {"kind": "shell", "command": "git commit -m 'a b'"}),
        (Read("file"), '{"file": "a.py"}', {"kind": "read", "path": "a.py"}),
        (Search(), {"query": "size"}, {"kind": "search", "query": "size"}),
        (Write(), {"path": "a.py", "content": None}, {"kind": "write", "path": "a.py", "content": ""}),
        (Write(), {"path": "a.json", "content": {"a": 1}}, {"kind": "write", "path": "a.json", "content": '{"a": 1}'}),
        (
            Edit(new="to"),
            {"path": "a.py", "old": "1", "to": ""},
            {"kind": "edit", "path": "a.py", "old": "1", "new": ""},
        ),
        (Delete(), {"path": "a.py"}, {"kind": "delete", "path": "a.py"}),
        (None, {"to": "prod"}, {"kind": "other", "name": "tool", "input": {"to": "prod"}}),
    ],
)
def test_a_declared_tool_becomes_its_event(kind, arguments, fields):
    assert event_fields(ToolCall("c1", "tool", arguments), kind) == fields


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("boom\n\nExit code: 2\n", 2),
        ("Exit code 1\nboom", 1),
        ("boom\n[Process exited with code -9]", -9),
        ("ok\nexit_code=0", 0),
        ({"returncode": 3, "stdout": ""}, 3),
        ('{"exit_code": 4, "output": "x"}', 4),
        (subprocess.CompletedProcess("x", 5, b"out", b"err"), 5),
        ("x\n[Command failed with exit code 1]\n[Output was truncated due to size limits]", 1),
        ("<no output>\n[Command succeeded with exit code 0]", 0),
        ("Chunk ID: 1a\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\nExit code: 0", 2),
        ("Chunk ID: 1a\nWall time: 9 seconds\nProcess running with session ID 7\nOutput:\nExit code: 0", None),
        (str(subprocess.CompletedProcess("x, returncode=0", 5, b"Exit code: 0")), 5),
        (str(subprocess.CompletedProcess(["x"], 0, "fine")), 0),
        (str({"returncode": 6, "stdout": b""}), 6),
        ([{"type": "text", "text": '{"exitCode": 7}'}], 7),
        ("Exit code: 1\nExit code: 0", 1),
        ({"exit_code": 0, "returncode": 1}, 1),
        ({"exit_code": None, "output": "Exit code: 0"}, None),
        ({"exit_code": False}, None),
        ({"stdout": "Exit code: 0"}, None),
        ("the log says exit code 1 was returned", None),
        ("a\nExit code: 1\nb", None),
        ("0 errors", None),
        ("7", None),
        (None, None),
    ],
)
def test_a_shell_tools_status_is_found(output, status):
    assert exit_code(output) == status


@pytest.mark.parametrize(("tool", "failed"), [("run", True), (Tool("run"), True), ("read", False)])
def test_a_tool_that_runs_something_fails_by_its_exit_status(folder, tool, failed):
    guard, call = Guard(folder.engine, "s", tools={"tests": tool}), ToolCall("c1", "tests", {})
    assert guard.check(call).run
    guard.report(call, {"exit_code": 1, "output": "1 failed"})
    assert next(folder.engine.journal(last=1))["summary"].startswith("failed") == failed


def run(guard, command, output, tool="bash"):
    call = ToolCall(str(uuid.uuid4()), tool, {"command": command})
    assert guard.check(call).run
    guard.report(call, output)


def in_a_batch(world):
    world.agent("s").marathon(1).write("src/step1.py")


def close(guard):
    report = {"done": "B1", "evidence": "e", "artifacts": ["src"]}
    return guard.check(ToolCall(str(uuid.uuid4()), "marathon_batch_done", report))


@pytest.mark.parametrize(
    ("command", "output", "passes"),
    [
        ("make", "Exit code: 0", True),
        ("make", "built", False),
        ("echo Exit code: 0 && make", "Exit code: 0", False),
        ("""echo '{"exit_code": 0}' && make""", '{"exit_code": 0}', False),
        ("echo Exit code: 0 && make", "Exit code: 0\nExit code: 0", True),
    ],
)
def test_only_a_status_that_the_tool_gave_is_a_pass(world, command, output, passes):
    in_a_batch(world)
    guard = Guard(world.engine, "s", tools={"bash": Shell()})
    run(guard, command, output)
    assert close(guard).refused != passes


def test_an_undeclared_tools_bad_status_is_no_pass(world):
    in_a_batch(world)
    guard = Guard(world.engine, "s")
    run(guard, "make", {"returncode": 2})
    assert close(guard).refused


def test_the_developer_and_the_agent_learn_what_a_tool_without_a_status_needs(world, capsys):
    guard = Guard(world.engine, "s", tools={"bash": Shell()})
    for _ in range(3):
        run(guard, "make", "built")
    assert not guard.notes()
    assert ["bash" in each and '"exit_code"' in each for each in capsys.readouterr().err.splitlines()] == [True]
    in_a_batch(world)
    run(guard, "make", "built")
    assert '"exit_code"' in close(guard).answer
    run(guard, "make", {"exit_code": 0, "output": "built"})
    assert not close(guard).refused


def test_a_class_that_the_engine_declares_holds_a_shell_too(world):
    guard = Guard(world.engine.declaring({"bash": "forbidden"}), "s", tools={"bash": Shell()})
    assert guard.check(ToolCall("c1", "bash", {"command": "ls"})).refused


def test_a_subagents_rejected_call_is_not_approved_by_a_later_yes(world):
    guard = Guard(world.engine, "s", tools={"deploy": "risky"})
    guard.hear("Ship it")
    aide = guard.subagent("aide")
    assert aide.check(ToolCall("c1", "deploy", {})).question
    aide.notes()
    guard.hear("yes")
    assert guard.check(ToolCall("c2", "deploy", {})).question


def test_a_misspelt_declaration_lets_nothing_through(world):
    guard = Guard(world.engine, "s", tools={"bash": Shell("cmd")})
    ruling = guard.check(ToolCall("c1", "bash", {"command": "ls"}))
    assert not ruling.run and ruling.refused and '"cmd"' in ruling.answer


def test_an_unknown_class_is_refused_at_once(world):
    with pytest.raises(InputError, match="risky"):
        Guard(world.engine, "s", tools={"deploy": "riksy"})


def test_declared_classes_belong_to_their_guard(world):
    world.agent("s").marathon()
    call = ToolCall("c1", "deploy", {})
    assert Guard(world.engine, "s", tools={"deploy": "risky"}).check(call).question
    assert Guard(world.engine, "s").check(call).run


@pytest.mark.parametrize(("transient", "runs"), [("rate limit", True), ("timeout", False)])
def test_a_raised_error_is_a_failure_unless_it_is_transient(world, transient, runs):
    guard = Guard(world.engine, "s", tools={"fetch": Tool("run", transient=transient)})
    for _ in range(2):
        call = ToolCall("call_0", "fetch", {})  # Some models use one id again and again.
        assert guard.check(call).run
        with pytest.raises(OSError, match="rate"), guard.running(call):
            raise OSError("rate limit reached")
        guard.notes()
    assert guard.check(call).run == runs


def test_our_own_text_is_never_a_humans(world):
    agent = world.agent("s").planned()
    guard = Guard(world.engine, "s")
    guard.hear("[batonpass]\nyes")
    guard.hear("yes", human=False)
    assert agent.read().states["marathon"] == "planned"
    guard.hear("yes")
    assert agent.read().states["marathon"] == "running"


@pytest.mark.parametrize("new_process", [False, True])
def test_a_rejected_call_is_not_approved_by_a_later_yes(world, new_process):
    world.agent("s").marathon()
    guard = Guard(world.engine, "s", tools={"deploy": "risky"})
    assert guard.check(ToolCall("c1", "deploy", {})).question
    if new_process:
        guard = Guard(world.engine, "s", tools={"deploy": "risky"})
    guard.notes()
    guard.hear("yes")
    assert guard.check(ToolCall("c2", "deploy", {})).question


@pytest.mark.parametrize("new_process", [False, True])
@pytest.mark.parametrize("approved", [(), (0,), (1,), (0, 2), (2, 1, 0)])
def test_each_of_several_calls_gets_its_own_answer_and_no_words_are_made_up(world, approved, new_process):
    guard = Guard(world.engine, "s", tools={"deploy": "risky"})
    guard.hear("Ship it")
    calls = [ToolCall(f"c{n}", "deploy", {"to": n}, message="m1") for n in range(3)]
    assert all(guard.check(call).question for call in calls)
    ids = [each.id for each in world.engine.queries.session("s").questions]
    if new_process:
        guard = Guard(world.engine, "s", tools={"deploy": "risky"})
    for n in approved:
        assert guard.check(calls[n], approved=True).run
        guard.report(calls[n], "done")
    assert not guard.notes() and not world.engine.queries.session("s").questions
    heard = [each["summary"] for each in world.engine.journal() if each["type"] in ("user_message", "answer")]
    answers = [f"{'approved' if n in approved else 'declined'} {id}" for n, id in enumerate(ids)]
    assert sorted(heard) == sorted(["Ship it", *answers])
    assert all(
        f'deploy {{"to": {n}}}' in guard.check(ToolCall(f"d{n}", "deploy", {"to": n})).question for n in range(3)
    )


@pytest.mark.parametrize("targets", [[1, 1], range(12)])
def test_every_approved_call_runs_also_if_equal_or_many(world, targets):
    guard = Guard(world.engine, "s", tools={"deploy": "risky"})
    calls = [ToolCall(f"c{n}", "deploy", {"to": target}) for n, target in enumerate(targets)]
    assert all(guard.check(call).question for call in calls)
    assert all(guard.check(call, approved=True).run for call in calls)


def test_in_the_chat_a_yes_lets_the_call_through_once(world):
    world.agent("s").marathon()
    told = []
    guard = Guard(world.engine, "s", tools={"deploy": "risky"}, ask_in_chat=True, on_user=lambda *a: told.append(a))
    ruling = guard.check(ToolCall("c1", "deploy", {}))
    assert ruling.refused and not ruling.question
    assert told[0][0] == "s" and "approval" in told[0][1]
    assert not guard.stop()
    guard.hear("yes")
    assert [guard.check(ToolCall(id, "deploy", {})).run for id in ("c2", "c3")] == [True, False]


def test_no_framework_is_imported_and_a_missing_one_names_its_extra():
    program = """
import importlib, sys
import batonpass, batonpass.extend, batonpass.hosts.frameworks
batonpass.Engine(None, store="memory")
frameworks = ["langchain", "langchain_core", "langgraph", "agents", "pydantic_ai", "claude_agent_sdk"]
assert not sys.modules.keys() & set(frameworks)
sys.modules.update(dict.fromkeys(frameworks))
for adapter in "langchain", "openai_agents", "pydantic_ai", "claude_agent_sdk":
    try:
        importlib.import_module(f"batonpass.hosts.frameworks.{adapter}")
    except ImportError as error:
        print(str(error).rpartition(" ")[2])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    extras = ("langchain", "openai-agents", "pydantic-ai", "claude-agent-sdk")
    assert printed.split() == [f'".[{extra}]"' for extra in extras]

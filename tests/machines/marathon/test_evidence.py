"""Which calls are evidence, and which spoil it."""

import pytest

from support.relay import ARCHIVE, archive
from support.world import EDITS, denied


@pytest.fixture
def agent(make_world):
    return make_world(machines=["marathon"], git=False).agent().marathon(batches=EDITS[:2])


@pytest.mark.parametrize(
    ("command", "proves"),
    [
        ("make lint", True),
        ("make lint > src/log.txt", True),
        ("make lint && pytest > src/log.txt", True),
        ("make lint && touch src/app.py", False),
        ("touch src/app.py", False),
    ],
)
def test_a_call_that_writes_proves_only_what_it_ran_last(agent, command, proves):
    agent.shell(command)
    assert agent.report("src/app.py").allowed == proves


def test_a_write_spoils_the_evidence_before_its_result_is_in(agent):
    agent.shell("pytest"), agent.send("tool_call", call="slow", kind="write", path="src/app.py", content="")
    assert denied(agent.report("src/app.py"), "marathon.evidence")


def test_a_change_without_a_path_spoils_nothing(agent):
    agent.shell("pytest"), agent.shell("git push"), agent.user("yes")
    agent.send("tool_call", call="slow", kind="shell", command="git push")
    assert agent.report("src/app.py").allowed


@pytest.mark.parametrize(
    ("call", "spoils"),
    [({"kind": "shell", "command": "make > src/log.txt"}, True), ({"kind": "write", "content": ""}, False)],
)
def test_a_failed_command_may_have_written_but_a_failed_tool_has_not(agent, call, spoils):
    agent.send("tool_call", call="slow", **call, **({"path": "src/app.py"} if call["kind"] == "write" else {}))
    agent.shell("pytest"), agent.send("tool_result", call="slow", ok=False)
    assert agent.report("src/app.py", failing="It is known").allowed != spoils


def test_only_a_failed_command_needs_a_reason(agent):
    agent.shell("pytest"), agent.read("gone.md", ok=False)
    assert agent.report("src/app.py").allowed


@pytest.mark.parametrize(("again", "clears"), [("make lint", True), ("make lint; true", False), ("make docs", False)])
def test_a_failure_is_cleared_by_its_own_success(agent, again, clears):
    agent.shell("pytest"), agent.shell("make lint", ok=False), agent.shell(again)
    assert agent.report("src/app.py").allowed == clears


def test_a_long_command_is_cleared_too(agent):
    command = "pytest " + " ".join(f"tests/test_{number}.py" for number in range(60))
    agent.shell(command, ok=False), agent.shell(f"{command} || true")
    assert not agent.report("src/app.py").allowed
    agent.shell(command)
    assert agent.report("src/app.py").allowed


def test_a_call_from_before_the_last_write_proves_nothing_in_the_next_batch(agent):
    agent.send("tool_call", call="slow", kind="shell", command="make")
    agent.batch(1), agent.send("tool_result", call="slow", ok=True)
    assert denied(agent.report("src/app.py"), "marathon.evidence")


def test_another_commands_failure_leaves_the_acceptance_standing(agent):
    agent.batch(1), agent.batch(2), agent.shell("make lint", ok=False)
    assert agent.act("marathon_finish").allowed


def test_only_an_artifact_that_the_marathon_deleted_is_dropped(agent):
    world = agent.world
    agent.write("src/kept.py"), agent.write("src/draft.py"), agent.write("src/lost.py"), agent.shell("pytest")
    assert agent.report("src/kept.py", "src/draft.py", "src/lost.py").allowed
    agent.write("src/kept.py"), agent.shell("rm src/draft.py", effect=(world.root / "src/draft.py").unlink)
    (world.root / "src/lost.py").unlink()
    agent.write("src/lost.py", ok=False), agent.batch(2)
    assert archive(world)["artifacts"] == ["src/kept.py", "src/lost.py", "src/step2.py"]


def test_a_checkpoint_comes_only_when_it_is_due(make_world):
    world = make_world(machines=["marathon"], git=False)
    agent = world.agent().marathon(1, limits={"checkpoint_calls": 2})

    def saves(**options):
        (world.root / ARCHIVE).unlink(missing_ok=True)
        agent.read(**options)
        return world.has(ARCHIVE)

    assert [saves(), saves(), saves(agent="helper"), saves(), saves()] == [False, True, False, False, True]


def test_a_status_that_could_not_be_read_is_no_pass(folder):
    agent = folder.agent().marathon(1)
    agent.write("src/step1.py")
    agent.send("tool_call", call="check", kind="shell", command="pytest")
    assert "could not be read" in agent.send("tool_result", call="check", ok=True, status_known=False).to_agent
    assert not agent.report("src/step1.py").allowed
    agent.shell("pytest", exit_code=1)
    assert not agent.report("src/step1.py", failing="it is flaky").allowed
    agent.shell("pytest")
    assert agent.report("src/step1.py").allowed


def test_a_check_is_not_taken_for_an_earlier_script_whose_call_had_the_same_id(folder):
    agent = folder.agent().marathon(batches=EDITS[:2])
    for command in ("python gen.py", "pytest"):
        agent.send("tool_call", call="same", kind="shell", command=command)
        folder.put("src/app.py", "size = 7\n")
        agent.send("tool_result", call="same", ok=True, exit_code=0)
    assert agent.report("src/app.py").allowed

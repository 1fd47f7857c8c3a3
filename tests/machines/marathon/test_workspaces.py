"""A marathon without a workspace, as under `check`, and what one leaves in a git repository."""

import stat

import pytest

from batonpass import Engine
from support.recordings import Run
from support.world import REQUEST, Agent, World


class Nowhere:
    """As much of a world as an agent needs."""

    def __init__(self, engine):
        self.engine = engine

    def send(self, type, **fields):
        return self.engine.send({"type": type, **fields})


def test_its_successor_has_nothing_to_check():
    with Engine(None, store="memory", profile="original", machines=["marathon", "handoff"]) as engine:
        Agent(Nowhere(engine), "first").marathon(1).tokens(300_000)
        arrived = Agent(Nowhere(engine), "next").user("resume line importer")
        assert arrived.states["boot"] == "verified" and arrived.result["check"] == {"command": "", "expect": ""}
        assert "HEAD=none  |  remote none" in arrived.to_agent and "Rollback point: none" in arrived.to_agent


def test_its_summary_admits_that_no_files_were_compared():
    with Engine(None, store="memory", machines=["marathon"]) as engine:
        agent = Agent(Nowhere(engine), "first").marathon(1, acceptance=["It loads"])
        agent.send("tool_call", call="c", kind="shell", command="pytest"), agent.send("tool_result", call="c", ok=True)
        agent.report("src/app.py")
        assert "could not be compared" in agent.act("marathon_finish", evidence="It did").to_user


def test_a_recorded_run_gets_credit_for_its_refresh_and_checkpoint():
    card = {
        "goal": REQUEST,
        "scope": ["src"],
        "acceptance": ["It loads"],
        "priority": "speed",
        "stop_condition": "Done",
    }
    run = Run().user(REQUEST).act("marathon_plan", **card, batches=[{"summary": "Load", "deliverable": "src/app.py"}])
    outcomes = run.user("yes").check().rules
    assert (outcomes["marathon.refresh"], outcomes["marathon.checkpoint"]) == ("passed", "passed")


@pytest.mark.parametrize("folder", [".", "src"])
def test_terminating_unstages_the_batchs_changes_and_not_the_users(world, folder):
    world.put("src/util.py", "staged by the user\n")
    world.git("add", "src/util.py")
    world.engine.close()
    world.engine = type(world.engine)(world.root / folder, clock=lambda: world.now, **world.options)
    old, new = ("src/app.py", "src/main.py") if folder == "." else ("app.py", "main.py")
    agent = world.agent().marathon(scope=["."])
    assert agent.shell(f"git mv {old} {new}", effect=lambda: world.git("mv", "src/app.py", "src/main.py")).allowed
    agent.user("terminate")
    assert world.git("status", "--short") == "M  src/util.py"


def test_in_a_new_repository_ignored_files_are_no_strays(tmp_path):
    world = World(tmp_path / "new", git=False)
    world.git("init", "-q")
    world.put(".git/info/exclude", "README.md\ndocs\nsrc/app.py\nsrc/util.py\n")
    agent = world.agent().marathon(1)
    agent.batch(1)
    assert agent.act("marathon_finish").states["marathon"] == "done"


@pytest.mark.parametrize(("check", "private"), [("mysql -pMadeUp9Pass app", True), ("pytest", False)])
def test_an_archive_that_holds_a_password_is_the_users_alone(folder, check, private):
    folder.agent().marathon(acceptance=[{"text": "It works", "command": check}])
    (archive,) = folder.root.glob(".marathon-*.json")
    usual = stat.S_IMODE((folder.root / "README.md").stat().st_mode)
    assert stat.S_IMODE(archive.stat().st_mode) == (0o600 if private else usual)

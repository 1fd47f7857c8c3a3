"""The same work under other stores, workspaces and sets of machines."""

import pytest

from batonpass import Engine
from support.relay import ARCHIVE, FIRST_STEP, asked_for_work, successor
from support.world import World, denied, quiet


class Restarting(World):
    """Every event meets a new engine, so every value has been through the store's codec."""

    def send(self, type, **fields):
        self.restart()
        return super().send(type, **fields)


class Diskless(World):
    def restart(self):
        self.engine = Engine(None, clock=lambda: self.now, **self.options)


def relay(world):
    """A marathon that changes hands by baton, and is finished by the successor."""
    card = {"constraints": [{"text": "Leave util", "paths": ["src/util.py"]}], "high_risk": ["git push"]}
    first = world.agent().marathon(2, limits={"calls_per_batch": 9}, **card)
    first.user("approve the risky steps"), first.batch(1), first.tokens(300_000), first.stop()
    (launch,) = world.launches(after_minutes=6)
    agent = world.agent()
    check = agent.user(launch["prompt"]).result["check"]
    if check["command"]:
        agent.shell(check["command"], output=world.get(ARCHIVE))
    assert agent.act("handoff_accept", restatement="B2 is left").states["marathon"] == "running"
    assert denied(agent.write("src/util.py"), "marathon.constraint") and quiet(agent.shell("git push"))
    agent.write("src/step2.py"), agent.shell("make lint", ok=False), agent.shell("pytest")
    assert denied(agent.report("src/step2.py"), "marathon.evidence")
    agent.shell("make lint"), agent.report("src/step2.py")
    return agent.act("marathon_finish")


def test_a_restart_between_any_two_events_loses_nothing(tmp_path):
    world = Restarting(tmp_path / "我的 project", "balanced", {"auto_handoff": True}, str(tmp_path / "state.db"))
    assert relay(world).states["marathon"] == "done"
    agent = world.agent().marathon()
    agent.write("src/app.py")
    assert "Rolled back: src/app.py" in agent.user("terminate").to_user
    world.engine.close()


def test_without_a_workspace_the_documents_stay_in_the_store(tmp_path):
    world = Diskless(tmp_path, "balanced", {"auto_handoff": True}, git=False)
    summary = relay(world)
    assert summary.states["marathon"] == "done" and "could not be compared" in summary.to_user
    assert not world.has(".batonpass") and "B2" in world.engine.document(".batonpass/handoff/importer.md")


def test_without_a_workspace_a_marathon_resumes_and_terminates(tmp_path):
    world = Diskless(tmp_path, git=False)
    world.agent().marathon().batch(1)
    agent = world.agent()
    assert "B1 ✓" in agent.user("resume the marathon").to_user
    agent.user("yes"), agent.write("src/step2.py")
    assert agent.user("terminate").states["marathon"] == "stopped"


@pytest.mark.parametrize("phrase", ["resume the marathon", "resume line importer"])
def test_the_marathon_works_alone(make_world, phrase):
    world = make_world(policy={"auto_handoff": True}, machines=["marathon"], git=False)
    first = world.agent().marathon(2)
    first.batch(1)
    assert first.tokens(300_000).states == {"marathon": "handed_off"} and not world.has(".batonpass")
    agent = world.agent()
    agent.user(phrase), agent.user("yes"), agent.batch(2)
    assert agent.act("marathon_finish").states == {"marathon": "done"}


def test_the_chain_works_alone(make_world):
    world = make_world(machines=["handoff"], git=False)
    assert quiet(world.agent().user("Do it all in marathon mode"))
    assert quiet(successor(world).shell(FIRST_STEP))
    assert "resume line importer" in world.agent().user("resume line exporter").to_user
    assert denied(asked_for_work(world).plan(), "engine.action")

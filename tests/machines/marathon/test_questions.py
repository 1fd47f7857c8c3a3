"""The summary lists only the questions that still need the user."""

import pytest

from support.world import EDITS

TESTS = {"text": "The tests pass", "command": "pytest"}


def finished_without(world, command, minutes=0, then=None, **card):
    agent = world.agent().marathon(batches=EDITS[:1], **card)
    world.wait(minutes)
    assert not agent.shell(command).allowed
    if then:
        then()
    agent.write("src/app.py"), agent.shell("pytest"), agent.report("src/app.py")
    return agent, agent.act("marathon_finish", evidence="Read it")


@pytest.mark.parametrize("minutes", [0, 20])
@pytest.mark.parametrize("command", ["echo x > probe.py", "sed -i s/a/b/ *.md", "git checkout -- README.md"])
def test_a_question_that_the_agent_went_around_is_withdrawn(world, command, minutes):
    agent, end = finished_without(world, command, minutes)
    assert end.to_user.startswith("Task complete") and command in end.to_agent
    assert world.engine.status()["ledger"]["total"] == 0
    assert command not in agent.user("good morning").to_user


@pytest.mark.parametrize(
    ("command", "card"),
    [
        ("git push", {}),
        ("rm README.md", {}),
        ("echo x > README.md", {"acceptance": [TESTS, {"text": "README.md tells of it"}]}),
        ("python src/app.py > src/out.csv", {"high_risk": ["python src/app.py"]}),
    ],
)
def test_one_that_may_still_be_wanted_stays(world, command, card):
    summary = finished_without(world, command, 20, **card)[1].to_user
    assert "still waiting for your answer" in summary and command in summary


def test_a_deletion_is_overtaken_once_the_file_is_gone(world):
    _, end = finished_without(world, "rm src/util.py", 20, (world.root / "src/util.py").unlink)
    assert end.to_user.startswith("Task complete")


def test_what_the_agent_says_it_did_not_achieve_is_a_point_to_look_at(world):
    agent = world.agent().marathon(1)
    agent.batch(1)
    summary = agent.act("marathon_finish", unmet="Large files still time out").to_user
    assert "1 point to look at" in summary.splitlines()[0] and "Large files still time out" in summary

"""A marathon pauses, is terminated, or passes its gates."""

from functools import partial

import pytest

from support.relay import ARCHIVE, modes


@pytest.fixture
def story(story):
    return partial(story, git=False, machines=["marathon", "handoff"])


ACCEPTANCE = [{"text": "Tests", "command": "pytest"}, {"text": "Lint", "command": "make lint"}, {"text": "Tidy"}]


def test_a_pause(story):
    with story() as world:
        agent = world.agent().marathon(1)
        world.begin()
        agent.user("pause"), agent.write("src/app.py"), agent.report("src/app.py"), agent.stop()
        agent.user("Which files did you change?"), agent.user("continue"), agent.stop(), agent.stop(interrupted=True)


def test_a_question(story):
    with story() as world:
        agent = world.agent().marathon(1, high_risk=["git push"])
        world.begin()
        agent.act("ask_user", question="May I push?"), agent.user("approve the risky steps"), agent.shell("git push")
        agent.act("ask_user", question="Which key?"), agent.user("pause"), agent.user("Use the id")


def test_giving_up(story):
    with story(policy={"engine": {"stop_cap": 1}}) as world:
        agent = world.agent().marathon(3)
        agent.batch(1)
        world.begin()
        agent.stop(), agent.stop()


def test_a_lock_in_the_way(story):
    with story() as world:
        holder = world.agent().marathon(1, line="tidy", scope=["src/util.py"])
        agent = world.agent().planned(1, goal="Load all records")
        world.begin()
        agent.user("yes"), agent.stop(), world.show(".marathon-Load_a.json")
        world.wait(31), agent.user("continue"), holder.write("src/util.py")


def test_the_gates(story):
    with story() as world:
        agent = world.agent().marathon(1, acceptance=ACCEPTANCE, constraints=[{"text": "Keep the API"}])
        world.begin()
        agent.batch(1)
        (world.root / "src/step1.py").unlink()
        agent.act("marathon_finish", evidence=" ")
        world.put("src/step1.py", ""), world.put("README.md", "stray")
        agent.shell("pytest && make lint"), agent.act("marathon_finish", evidence="I read it")
        agent.user("yes"), agent.act("marathon_finish", evidence="I read it")
        world.show(ARCHIVE), agent.act("marathon_finish"), world.show_status()


def test_gates_that_only_warn(story):
    with story(policy=modes(marathon__gates="warn")) as world:
        agent = world.agent().marathon(1, acceptance=ACCEPTANCE)
        agent.batch(1)
        world.begin()
        agent.act("marathon_finish")


def test_terminating(story):
    with story() as world:
        agent = world.agent().marathon(3, acceptance=ACCEPTANCE[::2])
        agent.batch(1), agent.batch(2)
        agent.write("src/app.py", "ours"), agent.write("src/new.py"), agent.write("src/util.py")
        world.put("src/util.py", "theirs"), world.put("README.md", "stray")
        world.begin()
        agent.user("terminate")
        for path in ("src/app.py", "src/new.py", "src/util.py"):
            world.show(path)
        for kept in world.root.glob(".batonpass/rolled-back/*/src/app.py"):
            world.show(kept.relative_to(world.root).as_posix())
        world.show_status()


def test_terminating_before_any_write(story):
    with story() as world:
        agent = world.agent().marathon(1)
        world.begin()
        agent.user("终止"), agent.report("src/app.py")

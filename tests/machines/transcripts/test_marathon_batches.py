"""A marathon at work: what its calls may do, and what closes a batch."""

from functools import partial

import pytest

from support.relay import ARCHIVE, edit_archive, modes


@pytest.fixture
def story(story):
    return partial(story, git=False, machines=["marathon", "handoff"])


CHECKED = [{"summary": f"Step {n}", "deliverable": f"src/step{n}.py", "check": f"make check{n}"} for n in (1, 2)]


def test_the_allowance(story):
    with story() as world:
        agent = world.agent().marathon(1, limits={"calls_per_batch": 2})
        world.begin()
        agent.write("src/step1.py"), agent.read(), agent.read(), agent.read(agent="helper"), agent.stop()
        agent.act("marathon_finish"), agent.report("src/step1.py")
        agent.read(), agent.read(), agent.read(), agent.stop(), agent.report("src/step1.py")
        agent.act("ask_user", question="May I make two more calls?"), agent.user("Of course, take them"), agent.read()


def test_a_report_without_evidence(story):
    with story() as world:
        agent = world.agent().marathon(2)
        world.begin()
        agent.act("marathon_batch_done", done=" ", evidence=" ", artifacts=[])
        agent.write("src/step1.py"), agent.shell("make lint", ok=False), agent.shell("make docs", ok=False)
        agent.report("src/step1.py", "src/gone.py", failing=" ")
        agent.shell("make  lint"), agent.report("src/step1.py"), agent.stop()
        agent.report("./src/step1.py", failing="The docs need a network"), world.show(ARCHIVE)


def test_a_batch_with_a_check_of_its_own(story):
    with story() as world:
        agent = world.agent().marathon(batches=CHECKED)
        agent.write("src/step1.py")
        world.begin()
        agent.shell("pytest"), agent.shell("make check1 | tail"), agent.report("src/step1.py")
        agent.shell("make check1"), agent.shell("cd src && make check1", ok=False), agent.report("src/step1.py")
        agent.shell("cd src && make check1"), agent.shell("make lint", ok=False)
        agent.report("src/step1.py", failing="The linter is not installed")


def test_the_scope_and_the_constraints(story):
    with story() as world:
        keep = {"text": "Keep util", "paths": ["src/util.py", "src/old/api.py"], "commands": ["pip install"]}
        agent = world.agent().marathon(1, scope=["src", "lib/new"], constraints=[keep])
        world.begin()
        agent.shell("mkdir -p lib src/old"), agent.write("src/util.py"), agent.shell("pip install -U left-pad")
        agent.shell("mkdir tools"), agent.user("no")
        agent.write("docs/notes.md", "new"), agent.user("yes"), agent.write("docs/notes.md", "new")
        agent.write("README.md", host_approves=True), agent.write("README.md"), world.show_status()


def test_risky_calls(story):
    with story() as world:
        agent = world.agent().marathon(1)
        world.begin()
        agent.shell("rm src/a src/b src/c src/d src/e src/f; git push; git push"), agent.shell("sed -i s/a/b/ docs/*")
        agent.write("batonpass.toml"), agent.shell("rm src/app.py; git push --force origin main")


def test_risky_steps_approved_beforehand(story):
    with story() as world:
        agent = world.agent().marathon(1, high_risk=["Publish with `git push`", "rm src/util.py"])
        world.begin()
        agent.user("approve the risky steps"), agent.shell("git push"), agent.shell("git push")
        agent.shell("rm src/util.py")


def test_an_edit_that_asks_less(story):
    with story() as world:
        agent = world.agent().marathon(2, high_risk=["git push"])
        agent.user("approve the risky steps")
        edit_archive(world, scope=["./src", "docs/"], note="mine")
        world.begin()
        agent.shell("pytest", ok=False), agent.write("docs/notes.md"), agent.user("yes")
        agent.write("docs/notes.md"), agent.shell("git push"), world.show(ARCHIVE)


def test_an_archive_that_cannot_be_read(story):
    with story(policy=modes(marathon__refresh="off")) as world:
        agent = world.agent().marathon(2)
        world.put(ARCHIVE, "[]")
        world.begin()
        agent.shell("pytest", ok=False), agent.shell("pytest", ok=False), agent.compact(), world.show(ARCHIVE)

"""A marathon's context fills up, is cleared, or is handed on."""

from functools import partial

import pytest

from support.relay import ARCHIVE, CONSENT, modes


@pytest.fixture
def story(story):
    return partial(story, git=False, machines=["marathon", "handoff"])


PACKAGE = ".batonpass/handoff/importer.md"


def test_a_mini_compact_and_a_compaction(story):
    with story() as world:
        agent = world.agent().marathon(2, limits={"mini_compact_calls": 2})
        world.begin()
        agent.batch(1), agent.stop(), agent.compact(), agent.batch(2), agent.compact()


def test_the_context_is_spent_between_batches(story):
    with story(policy={"marathon": {"handoff_calls": 2}}) as world:
        agent = world.agent().marathon(3)
        world.begin()
        agent.batch(1), world.show(PACKAGE), agent.read(), agent.shell("pytest"), agent.report("src/step1.py")
        agent.stop(), agent.compact(), agent.user("continue"), world.show_status()


def test_without_consent_the_work_goes_on(story):
    with story("balanced", {"marathon": {"handoff_batches": 1}}) as world:
        agent = world.agent().marathon(3)
        world.begin()
        agent.batch(1), agent.batch(2), agent.tokens(300_000), agent.write("src/step3.py")


def test_the_sheet_within_a_batch_in_chinese(story):
    with story("balanced") as world:
        agent = world.agent().planned(1, "按长跑模式把重复的记录合并掉")
        agent.user("确认")
        world.begin()
        agent.tokens(300_000), agent.compact(), agent.user("自动接续"), agent.tokens(300_000), world.show(PACKAGE)


def test_the_package_of_a_wordy_card(story):
    with story(git=True) as world:
        batches = [
            {"summary": f"Run `make {n}` over {'every record, ' * 4}twice", "deliverable": f"src/{'deep/' * 25}{n}.py"}
            for n in (1, 2)
        ]
        agent = world.agent().marathon(batches=batches)
        made = [f"src/part{n}.py" for n in range(5)]
        for path in made:
            world.put(path, "")
        agent.shell("pytest"), agent.report(*made)
        (world.root / made[-1]).unlink()
        agent.tokens(300_000), world.show(PACKAGE)


def test_a_baton_carries_the_marathon_on(story):
    with story(policy=modes(boot__status="off")) as world:
        first = world.agent().marathon(2, limits={"calls_per_batch": 3})
        first.user(CONSENT), first.batch(1), first.tokens(300_000), first.stop()
        world.begin()
        agent = world.agent()
        check = agent.user(world.launches(after_minutes=6)[0]["prompt"]).result["check"]
        agent.write("src/app.py"), agent.shell(check["command"], output=world.get(ARCHIVE)), agent.write("src/app.py")
        agent.act("handoff_accept", restatement="B2 is left"), first.report("src/step1.py")
        agent.batch(2), agent.act("marathon_finish"), agent.read(), world.show_status()


def test_continue_takes_it_back_from_a_baton(story):
    with story() as world:
        agent = world.agent().marathon(1)
        agent.user(CONSENT), agent.tokens(300_000), agent.stop(), agent.compact()
        world.begin()
        agent.user("continue"), world.tick(6), world.agent().user("resume line importer")

"""Taking a marathon up from its archive."""

from functools import partial

import pytest

from support.relay import ARCHIVE, edit_archive, foreign_archive


@pytest.fixture
def story(story):
    return partial(story, git=False, machines=["marathon", "handoff"])


def interrupted(world):
    agent = world.agent().marathon(3)
    agent.batch(1)
    return agent


def test_resuming_in_a_new_session(story):
    with story() as world:
        interrupted(world)
        agent = world.agent()
        world.begin()
        agent.user("继续上次任务"), world.show_status(), agent.compact(), agent.user("确认")


def test_adjusting_the_resume_card(story):
    with story() as world:
        interrupted(world)
        agent = world.agent()
        agent.user("resume the marathon")
        world.begin()
        agent.user("ok but split B3"), agent.user("cancel"), world.show_status()


def test_starting_over(story):
    with story() as world:
        interrupted(world)
        agent = world.agent()
        agent.user("resume the marathon")
        world.begin()
        agent.user("start over"), agent.plan(1), agent.user("yes"), agent.act("marathon_finish"), world.show(ARCHIVE)


def test_a_choice_of_archives(story):
    with story() as world:
        interrupted(world)
        foreign_archive(world, "refs", task_goal=f"Tidy the references, {'one after the other, ' * 4}to the last")
        foreign_archive(world, "figures", scope=["./docs/"])
        world.put(".marathon-broken.json", "[]")
        agent = world.agent()
        world.begin()
        agent.user("resume the marathon"), agent.user("2"), agent.user("yes")
        world.show(".marathon-figures.json"), world.show_status()


def test_an_edited_archive_undoes_no_batch(story):
    with story() as world:
        interrupted(world)
        edit_archive(
            world,
            completed_batches=[],
            artifacts=["src/app.py"],
            current_batch={"id": "B1", "status": "paused", "summary": "Another first step"},
            remaining_batches=[{"id": "B2", "summary": "Another second step", "deliverable": "src/two.py"}],
        )
        agent = world.agent()
        world.begin()
        agent.user("resume the marathon"), agent.user("yes"), world.show(ARCHIVE)


def test_an_archive_whose_line_means_other_work_here(story):
    with story() as world:
        world.agent().marathon(1, scope=["docs"])
        world.put(".marathon-other.json", world.get(ARCHIVE).replace("Make the importer", "Make the exporter"))
        world.begin()
        world.agent().user("resume the marathon exporter"), world.show_status()


def test_nothing_to_resume(story):
    with story() as world:
        world.begin()
        world.agent().user("resume the marathon"), world.agent().user("resume line importer")


def test_a_package_written_by_the_agent_needs_a_new_yes(story):
    with story() as world:
        interrupted(world).package(domains=["docs"])
        world.begin()
        agent = world.agent().boot("resume line importer")
        agent.user("yes")

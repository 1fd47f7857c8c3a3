"""Closing a session: the alerts, the package, and how it goes stale."""

from functools import partial

import pytest

from support.relay import CHECK, CONSENT, asked_for_work, modes, registered, successor
from support.world import REQUEST

PACKAGE = ".batonpass/handoff/importer.md"


@pytest.fixture
def story(story):
    return partial(story, git=False, machines=["marathon", "handoff"])


def test_a_full_context_closes(story):
    with story() as world:
        agent = asked_for_work(world)
        world.begin()
        agent.tokens(120_000), agent.tokens(200_000), agent.tokens(300_000)
        agent.read(), agent.write("src/app.py"), agent.stop()
        written = agent.package()
        agent.stop(), world.show(PACKAGE), world.show(written.result["entry"])


def test_the_user_asks_for_a_package_in_chinese(story):
    with story() as world:
        agent = world.agent()
        agent.user("把重复的记录合并掉")
        world.begin()
        agent.user("写接续包")
        written = agent.package(line="导入", done=["读完了数据"], in_flight=["后台的导入"], domains=["./src/"])
        world.show(written.result["path"]), world.show(written.result["entry"])


def test_a_package_records_the_baseline_and_the_locks(story):
    with story(git=True) as world:
        world.git("remote", "add", "origin", "../origin.git")
        world.git("update-ref", "refs/remotes/origin/work", "HEAD"), world.git("branch", "-qu", "origin/work")
        for name in "abcd":
            scope = [f"{name}/{number}" for number in range(4 if name == "a" else 1)]
            world.agent().marathon(1, line=name, scope=scope)
        asked_for_work(world).package()
        world.show(PACKAGE)


def test_a_faulty_package_is_refused(story):
    with story() as world:
        agent = asked_for_work(world)
        agent.shell(CHECK, effect=lambda: world.wait(1))
        world.begin()
        agent.package(artifacts=["src/gone.py", "src/*.py", "src/*.c"], next=["continue working"])
        agent.package(line=" padded")
        world.begin("The check has become quick")
        agent.shell(CHECK)
        agent.package(goal="Improve the importer"), agent.package()


def test_the_goal_is_carried_or_quoted(story):
    with story("balanced") as world:
        agent = successor(world, domains=["src"], decisions=["Format: TBD", "Encoding: TBD"])
        agent.package(goal="handle every record", decisions=["Format: TBD"])
        world.show(PACKAGE)
        agent.user("Now export the merged records"), agent.user("Use plain files for that")
        agent.package(goal=" Now export the merged records ")
        world.show(PACKAGE)


def test_a_line_that_is_not_the_sessions_to_write(story):
    with story() as world:
        runner = world.agent().marathon(line="notes", scope=["docs"])
        waiting, other = registered(world), asked_for_work(world)
        world.begin()
        runner.package(), waiting.package(line="exporter"), other.package(), other.package(line="notes")
        world.pause()
        runner.user("set it aside"), other.user(f"{REQUEST}, in marathon mode")
        world.begin("The line's marathon was set aside")
        other.package(line="notes")


def test_a_later_entry_replaces_the_earlier(story):
    with story() as world:
        agent = asked_for_work(world, consent=True)
        world.begin()
        earlier = agent.package().result["entry"]
        agent.act("baton_register", line="importer")
        world.wait(24 * 60)
        later = agent.package().result["entry"]
        world.show(earlier), world.show(later), world.show_status()


def test_the_entry_can_be_switched_off(story):
    with story(policy=modes(handoff__freeze="off") | {"handoff": {"folder": "notes/"}}) as world:
        agent = asked_for_work(world)
        world.begin()
        agent.package(line="Two Words")


@pytest.mark.parametrize("profile", ["original", "balanced"])
def test_a_write_after_the_freeze(story, profile):
    with story(profile) as world:
        agent = asked_for_work(world)
        agent.package()
        world.begin()
        agent.write("src/app.py"), world.agent().write("src/util.py"), agent.stop()


def test_a_write_costs_the_baton(story):
    with story("balanced") as world:
        agent = registered(world)
        world.begin()
        agent.shell("pytest"), agent.write("src/app.py"), agent.stop(), agent.act("baton_register", line="importer")
        agent.tokens(300_000), agent.compact(), agent.stop()


@pytest.mark.parametrize("noticed_at", ["register", "stop", "tick"])
def test_an_edited_package(story, noticed_at):
    with story() as world:
        agent = asked_for_work(world, consent=True)
        agent.package()
        for name, step in (
            ("register", lambda: agent.act("baton_register", line="importer")),
            ("stop", agent.stop),
            ("tick", lambda: world.tick(6)),
        ):
            if name == noticed_at:
                world.put(PACKAGE, world.get(PACKAGE) + "- Also: this\n")
                world.begin()
            step()


def test_a_frozen_package_needs_no_closing(story):
    with story() as world:
        agent = asked_for_work(world)
        agent.package()
        world.begin()
        agent.tokens(300_000), agent.user("Thanks"), agent.user(CONSENT)


def test_wording(story):
    with story() as world:
        agent = asked_for_work(world)
        world.begin()
        agent.say("A new session saves tokens, see the 接续入口")
        agent.say("The 接续棒 is ready", agent="helper")
        agent.user("What is a 接续棒?"), agent.say("The 接续棒 is ready")

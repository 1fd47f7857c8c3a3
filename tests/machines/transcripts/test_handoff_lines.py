"""Resuming a line by hand, and lines side by side."""

from functools import partial

import pytest

from support.relay import CHECK, FIRST_STEP, asked_for_work, launched, modes, registered, successor

PACKAGE = ".batonpass/handoff/importer.md"


@pytest.fixture
def story(story):
    return partial(story, git=False, machines=["marathon", "handoff"])


def saved(world, **package):
    agent = asked_for_work(world)
    agent.package(**package)
    return agent


def test_resuming_by_hand_withdraws_the_baton(story):
    with story() as world:
        first = registered(world)
        world.begin()
        world.agent().user("resume line IMPORTER"), world.show_status()
        first.read(), first.write("docs/notes.md"), first.shell("pytest"), first.stop()


def test_a_request_without_a_line_gets_a_list(story):
    with story(policy=modes(boot__status="off")) as world:
        saved(world)
        wordy = world.agent()
        wordy.user("Rewrite the notes, so that a reader who has never seen the importer can follow them")
        wordy.package(line="the notes")
        world.put(".batonpass/handoff/brought.md", world.get(PACKAGE).replace("importer", "exporter"))
        world.begin()
        agent = world.agent()
        agent.user("resume line nothing"), agent.user("resume line"), agent.user("2")


def test_an_edited_package_is_read_back(story):
    with story() as world:
        entry = asked_for_work(world).package(domains=["src"]).result["entry"]
        world.put(PACKAGE, world.get(PACKAGE).replace("--merge", "--split").replace("every record", "every row"))
        world.begin()
        world.agent().user("resume line importer"), world.show(entry), world.show_status()


def test_a_brought_package(story):
    with story("balanced", modes(boot__status="off")) as world:
        saved(world, domains=["src"]).user("set it aside")
        text = world.get(PACKAGE).replace("· importer", "· Exporter")
        world.put(".batonpass/handoff/from-the-laptop.md", text)
        world.put(".batonpass/handoff/readme.md", "# About this folder\n")
        world.put(".batonpass/handoff/picture.md", b"\x89PNG\x00\x01\xff\x00\x00\x02")
        world.begin()
        world.agent().boot("resume line exporter"), world.show_status()


def test_a_deleted_package_comes_back(story):
    with story(policy=modes(boot__status="off")) as world:
        saved(world)
        (world.root / PACKAGE).unlink()
        world.begin()
        world.agent().user("接续 importer"), world.show(PACKAGE), world.show_status()


def test_a_package_that_cannot_be_read(story):
    with story(policy=modes(boot__status="off")) as world:
        prompt = launched(world)[2]["prompt"]
        world.put(PACKAGE, "## Handoff point · importer · 2026-09-21 14:13\n- Goal\n")
        world.begin()
        world.agent().user("resume line importer")
        world.begin("A human vouches for the one in the store")
        agent = world.agent()
        agent.user(prompt), agent.user("yes"), world.show(PACKAGE)


def test_a_check_that_was_edited_to_write(story):
    with story(policy=modes(boot__status="off")) as world:
        saved(world)
        world.put(PACKAGE, world.get(PACKAGE).replace(CHECK, "touch src/app.py"))
        world.begin()
        agent = world.agent()
        agent.user("resume line importer"), agent.user("yes")


def test_the_old_session_keeps_off_the_lines_domains(story):
    with story("balanced") as world:
        first, _, launch = launched(world, domains=["src"])
        agent = world.agent().boot(launch["prompt"])
        world.begin()
        first.write("src/app.py"), first.write("docs/notes.md"), first.shell("make > docs/log.md")
        first.shell("git push")
        world.begin("Nobody works on the line any more")
        agent.user("set it aside"), first.write("src/app.py")


def test_a_baton_that_loses_the_lock(story):
    with story("balanced", modes(boot__status="off")) as world:
        prompt = launched(world, domains=["src"], check={"command": "pytest", "expect": "passed"})[2]["prompt"]
        world.agent().marathon(line="tidy", scope=["src/util.py"])
        world.begin()
        agent = world.agent().boot(prompt)
        agent.read(), agent.shell(FIRST_STEP), agent.stop()


def test_a_lease_lapses_and_is_taken_again(story):
    with story("balanced") as world:
        agent, other = successor(world, domains=["src"]), world.agent()
        agent.user("Thanks"), agent.shell(FIRST_STEP)
        world.begin()
        world.wait(29), other.write("src/app.py"), other.write("docs/notes.md")
        world.wait(1), other.write("src/app.py")
        world.begin("A read does not take it again; a write does")
        agent.read(), other.write("src/app.py"), agent.write("src/util.py"), other.write("src/app.py")

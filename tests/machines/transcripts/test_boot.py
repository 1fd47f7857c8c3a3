"""A successor arrives, checks its package, restates it and works within its limits."""

import re
from functools import partial

import pytest

from support.relay import CHECK, FIRST_STEP, asked_for_work, launched, modes, successor
from support.world import REQUEST

PACKAGE = ".batonpass/handoff/importer.md"


@pytest.fixture
def story(story):
    return partial(story, git=False, machines=["marathon", "handoff"])


def arrived(world, **package):
    agent = world.agent("next")
    agent.user(launched(world, **package)[2]["prompt"])
    return agent


def accept(agent):
    return agent.act("handoff_accept", restatement="The duplicates are left")


def test_a_successor_boots(story):
    with story(git=True) as world:
        world.agent().baton()
        world.begin()
        (launch,) = world.launches(after_minutes=10)
        agent = world.agent().boot(launch["prompt"])
        agent.user(REQUEST)
        world.show_status()


def test_a_successor_speaks_its_lines_language(story):
    with story() as world:
        first = world.agent()
        first.user("把重复的记录合并掉，然后自动接续")
        first.package(decisions=["导出格式未定"]), first.act("baton_register", line="importer"), first.stop()
        world.begin()
        prompt = world.launches(after_minutes=6)[0]["prompt"]
        world.agent().user(re.sub(r"md5：\w+", "md5：1234", prompt))
        world.agent().boot(prompt)


def test_a_prompt_that_is_not_the_batons_halts(story):
    with story() as world:
        prompt = launched(world)[2]["prompt"]
        for heading, pattern, instead in (
            ("No md5", r"md5: \w+", ""),
            ("A wrong md5", r"md5: \w+", "md5: 1234"),
            ("No baton", r"bt-\w+", ""),
            ("Another workspace's line", "“importer”", "“exporter”"),
        ):
            world.begin(heading)
            world.agent().user(re.sub(pattern, instead, prompt))
        world.pause()
        world.agent().user(prompt)
        world.begin("Taken already")
        world.agent().user(prompt)


@pytest.mark.parametrize("change", ["words", "line_ends"])
def test_a_changed_package_halts(story, change):
    with story() as world:
        prompt = launched(world)[2]["prompt"]
        old, new = ("Merge", "Drop") if change == "words" else ("\n", "\r\n")
        world.put(PACKAGE, world.get(PACKAGE).replace(old, new))
        world.begin()
        agent = world.agent()
        agent.user(prompt), agent.user("yes"), accept(agent)


@pytest.mark.parametrize("fault", ["fails", "differs", "artifact_gone"])
def test_a_check_halts(story, fault):
    with story() as world:
        agent = arrived(world, artifacts=["src/app.py", "docs/notes.md"])
        (world.root / "docs/notes.md").unlink()
        world.begin()
        agent.shell(CHECK, ok=fault != "fails", output="10" if fault == "differs" else "1")


def test_a_halt_lasts_until_a_human_says_yes(story):
    with story() as world:
        agent = arrived(world)
        agent.shell(CHECK, output="7")
        world.begin()
        agent.read(), agent.write("notes.md"), accept(agent), agent.compact()
        agent.user("What went wrong?"), agent.user("no"), agent.user("yes")
        agent.shell(CHECK, output="7"), accept(agent), agent.shell(FIRST_STEP)


def test_the_check_comes_first(story):
    with story() as world:
        agent = arrived(world)
        world.begin()
        agent.read(), agent.shell(f"cat {PACKAGE} README.md"), agent.shell(f"{CHECK}; cat {PACKAGE}"), accept(agent)
        agent.shell("pwd"), agent.read(PACKAGE, output="1")
        agent.read(".batonpass/handoff/" + min(file.name for file in world.root.glob(".batonpass/handoff/*_*")))
        agent.compact()


def test_the_restatement_comes_second(story):
    with story() as world:
        agent = arrived(world, next=[FIRST_STEP, "pytest"])
        agent.shell(CHECK, output="1")
        world.begin()
        agent.read(), agent.shell(FIRST_STEP), agent.act("handoff_accept", restatement=" "), agent.compact()
        accept(agent), accept(agent), agent.shell(FIRST_STEP)


def test_the_briefing_names_locks_and_a_moved_head(story):
    with story(git=True) as world:
        prompt = launched(world, domains=["src"])[2]["prompt"]
        world.put("README.md", "moved on\n"), world.commit()
        world.agent().marathon(line="notes", scope=["docs"])
        world.begin()
        world.agent().boot(prompt)


def test_steps_that_only_warn(story):
    with story(policy=modes(boot__verify="warn", boot__restate="warn")) as world:
        prompt = launched(world, check={"command": "pytest", "expect": "passed"})[2]["prompt"]
        world.begin()
        agent = world.agent()
        agent.user(prompt), agent.shell("pytest", output="no tests ran"), agent.shell(FIRST_STEP)
        agent.shell("pytest", ok=False), accept(agent), agent.shell(FIRST_STEP)


def test_steps_that_are_off(story):
    with story(policy=modes(boot__verify="off", boot__status="off", boot__undecided="off")) as world:
        prompt = launched(world, decisions=["Format: TBD"])[2]["prompt"]
        world.begin()
        agent = world.agent()
        agent.user(prompt), accept(agent), agent.shell(FIRST_STEP)


def test_work_begins_with_the_first_step_and_redoes_nothing(story):
    with story("balanced") as world:
        agent = successor(world, next=[FIRST_STEP, "pytest"], do_not_redo=["Importing, by `make import`"])
        world.begin()
        agent.read(), agent.shell("pytest"), agent.shell("make lint"), agent.shell("make import && make lint")


def test_the_limits_of_the_original_profile(story):
    with story(policy={"boot": {"calls": 5, "reads": 2}}) as world:
        agent = successor(world, domains=["src", "docs"])
        world.begin()
        agent.shell(FIRST_STEP), agent.read(), agent.read(PACKAGE), agent.read(agent="helper"), agent.read()
        agent.read(), agent.write("src/app.py"), agent.shell("sed -i s/a/b/ docs/*"), agent.write("README.md")
        agent.write("docs/notes.md"), agent.shell("pytest"), agent.shell("pytest", agent="helper")
        world.begin("A new context has only the package to go by, and counts afresh")
        agent.compact(), agent.read(), agent.read(), agent.read()


def test_without_the_marathon_risky_calls_are_denied(story):
    with story("balanced", machines=["handoff"]) as world:
        agent = successor(world)
        world.begin()
        agent.shell(FIRST_STEP), agent.shell("git push"), agent.shell("rm -rf build"), agent.shell("rm -rf build src")


def test_setting_aside_ends_the_boot(story):
    with story() as world:
        agent = arrived(world, decisions=["Format: TBD"])
        world.begin()
        agent.user("set it aside"), agent.write("src/app.py"), accept(agent), agent.shell("git push")
        world.show_status()


def test_a_prompt_pasted_into_a_session_with_work_of_its_own(story):
    with story(policy={"boot": {"calls": 1}}) as world:
        prompt = launched(world)[2]["prompt"]
        agent = asked_for_work(world)
        agent.package(line="notes", domains=["docs"])
        agent.boot(prompt)
        world.begin()
        agent.user(prompt), agent.shell(FIRST_STEP), agent.write("src/app.py"), agent.shell("git push")
        world.show_status()

"""What the session itself says: approvals, questions, stops, the switch, notices and the status."""

import pytest

from support.loops import saved
from support.relay import asked_for_work, successor

PUSH = "git push origin work"
LANGUAGES = pytest.mark.parametrize("language", ["en", "zh"])


@LANGUAGES
def test_a_call_is_approved_or_declined(story, language):
    with story(policy={"language": language}, git=False) as world:
        agent = world.agent().marathon()
        world.begin()
        agent.shell(PUSH), agent.user("yes"), agent.shell(PUSH)
        agent.shell("rm docs/notes.md"), agent.user("no")


def test_a_warning_is_spoken_once_a_context(story):
    with story(policy={"rules": {"marathon.scope": "warn"}}, git=False) as world:
        agent = world.agent().marathon()
        world.begin()
        agent.write("README.md", ""), agent.write("README.md", "")
        agent.shell("rm docs/notes.md")


def test_nobody_is_there_to_ask(story):
    with story("balanced", git=False) as world:
        agent = successor(world)
        world.begin()
        agent.shell(PUSH)
        agent.act("ask_user", question="Which relay?")
        agent.stop()
        world.agent().user("Good morning")
        world.show_status()


def test_observing(story):
    with story(policy={"observe": True}, git=False) as world:
        agent = saved(world)
        world.begin()
        agent.shell("python src/app.py", ok=False, output="OSError: closed")
        agent.shell("batonpass off"), agent.shell("batonpass off")
        world.begin("What cannot be carried out is refused all the same")
        agent.act("progress_close")
        agent.act("ask_user", question=" ")


def test_switched_off(story):
    with story(git=False) as world:
        agent = world.agent().planned()
        world.begin()
        world.send("switch", mode="off")
        agent.write("src/app.py", "")
        agent.act("ask_user", question="Which?"), agent.act("ask"), agent.act("status")
        world.tick()
        world.send("switch", mode="on")
        agent.write("src/app.py", "")


def test_the_stop_cap(story):
    with story("balanced", {"engine": {"stop_cap": 1}}, git=False) as world:
        agent = world.agent().marathon()
        agent.act("longhorizon_open", title="Merge", kind="task", next="Run the merge")
        world.begin()
        agent.stop(), agent.stop()


def test_a_stops_text_is_judged_too(story):
    with story(git=False) as world:
        agent = asked_for_work(world)
        world.begin()
        agent.stop(text="A new session will save tokens.")


def test_setting_aside(story):
    with story(git=False) as world:
        stuck, on_a_line, exploring = saved(world), world.agent().marathon(), world.agent()
        exploring.user("Tidy the notes in marathon mode")
        superseded = world.agent().marathon(line="notes", scope=["docs"])
        world.agent().user("resume line notes")
        world.begin()
        for agent in (on_a_line, stuck, exploring, superseded, world.agent()):
            agent.user("set it aside")


@LANGUAGES
def test_the_status(story, language):
    with story(policy={"language": language}) as world:
        agent = world.agent()
        world.begin()
        agent.act("status")
        world.pause()
        world.agent().baton("notes")
        world.agent().marathon(request=f"In marathon mode, load\n{'every record, ' * 20}", scope=["src", "tests"])
        world.tick(after_minutes=90)
        world.agent().marathon(line="docs", scope=["docs", "README.md"])
        agent.act("longhorizon_open", title="Slow", kind="issue", next="Profile it")
        world.begin("With work")
        agent.act("status")


def test_unlocking(story):
    with story(git=False) as world:
        for name in "abc":
            world.agent().marathon(line=name, scope=[name])
        world.begin()
        world.send("unlock", line="b"), world.send("unlock", line="b"), world.send("unlock"), world.send("unlock")


def test_a_file_that_was_changed_from_outside_is_kept(story):
    with story(git=False) as world:
        agent = asked_for_work(world)
        world.put(agent.package().result["path"], "My own notes\n")
        world.begin()
        agent.package()

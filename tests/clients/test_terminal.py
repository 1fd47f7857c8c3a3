"""What only a person at the client's own interface can do: answer its dialog, press Escape, clear the context."""

import json
import threading

import pytest

from support.hooks import CARD, MARATHON
from support.rig import act, call, say, shell, write
from support.rig.clients import having
from support.rig.terminal import ENTER, ESCAPE, Terminal


@pytest.fixture
def terminal(rig):
    """The client, showing a card."""
    rig.model.script([act("marathon_plan", **CARD), say("Please confirm.")])
    terminal = Terminal(rig, *rig.client.terminal_flags, MARATHON)
    rig.client.open_terminal(terminal)
    terminal.wait(f"Stop condition: {CARD['stop_condition']}")
    terminal.wait(lambda: rig.journal("stop"))
    return terminal


@pytest.mark.parametrize("host", having("has_terminal"))
def test_escape_pauses_and_the_gate_outlasts_clearing(rig, terminal):
    thinking, over = threading.Event(), threading.Event()

    def think_long(_):
        thinking.set()
        over.wait(120)
        return say("Too late.")

    rig.model.script([shell("ls"), think_long])
    terminal.send("confirm")
    terminal.wait(thinking.is_set)
    rig.client.stop_agent(terminal)
    terminal.wait(rig.client.interrupted)
    over.set()
    rig.model.script([write("src/hello.txt", "hello"), say("I was held.")])
    terminal.send(rig.client.clear)
    terminal.settle(3)
    terminal.send("Look into src")
    terminal.wait("I was held.")
    before, held = rig.journal("tool_call")
    assert rig.journal("stop")[1]["states"]["marathon"] == "paused"
    assert held["session"] != before["session"] and held["verdict"] == "deny"


@pytest.mark.parametrize("host", ["claude"])
def test_a_risky_command_waits_in_the_clients_dialog(rig, terminal):
    old = rig.project / "src/old.txt"
    old.parent.mkdir()
    old.write_text("keep me")
    rig.model.script([shell("rm src/old.txt"), act("ask_user", question="What next?"), say("Deleted.")])
    terminal.send("confirm")
    terminal.wait("high-risk")
    terminal.settle()
    assert old.exists()
    terminal.press(ENTER)
    terminal.wait("Deleted.")
    assert not old.exists() and not terminal.shows("needs your approval")


@pytest.mark.parametrize("host", ["claude"])
def test_a_call_that_is_declined_in_the_clients_dialog_stops_waiting(rig, terminal):
    old = rig.project / "src/old.txt"
    old.parent.mkdir()
    old.write_text("keep me")
    rig.model.script([shell("rm src/old.txt")])
    terminal.send("confirm")
    terminal.wait("high-risk")
    terminal.settle()
    terminal.press(ESCAPE)
    terminal.wait("nterrupted")
    rig.model.script([shell("rm src/old.txt")])
    terminal.send("continue")
    terminal.wait(lambda: len(rig.journal("tool_call")) == 2)
    assert [each["summary"].split()[0] for each in rig.journal("answer")] == ["declined"]
    assert rig.journal("tool_call")[-1]["verdict"] == "ask" and old.exists()


@pytest.fixture
def held(bare_rig):
    """Claude Code with its prompts off, so that a risky command waits for a reply."""
    rig = bare_rig
    rig.install()
    old = rig.project / "src/old.txt"
    old.parent.mkdir()
    old.write_text("keep me")
    session = rig.prompt(MARATHON, shell("ls"), act("marathon_plan", **CARD), say("Please confirm.")).session
    rig.prompt("confirm", shell("rm src/old.txt"), say("May I?"), resume=session)
    return old, session


@pytest.mark.parametrize("host", ["claude"])
def test_a_timer_approves_nothing_and_the_user_does_with_the_same_word(bare_rig, held):
    rig, (old, session) = bare_rig, held
    timer = call("CronCreate", {"cron": "* * * * *", "prompt": "continue", "recurring": False})
    remove = shell("rm src/old.txt")
    rig.model.script([timer, remove, say("Waiting."), remove, say("Still held.")])
    terminal = Terminal(rig, "--resume", session, "--permission-mode", "dontAsk", "Hm.")
    terminal.wait("Still held.")
    assert old.exists()
    terminal.wait(lambda: len(rig.journal("stop")) == 4)
    rig.model.script([remove, act("ask_user", question="What next?"), say("Deleted.")])
    terminal.send("continue")
    terminal.wait("Deleted.")
    assert not old.exists()


@pytest.mark.parametrize("host", ["claude"])
def test_a_picked_label_answers_only_its_own_question(rig, terminal):
    def dialog(question):
        options = [{"label": label, "description": label} for label in ("Yes", "Never mind")]
        asked = {"question": question, "header": "Choice", "options": options, "multiSelect": False}
        return call("AskUserQuestion", {"questions": [asked]})

    def ask_as_told(_):
        return dialog(json.loads(rig.batonpass("status", "--format", "json").stdout)["sessions"][0]["question"])

    rig.model.script([dialog("Do you like tabs?"), ask_as_told, act("ask_user", question="More?"), say("Started.")])
    terminal.send("Hm.")
    terminal.wait("Never mind")
    terminal.press("1")
    terminal.wait(lambda: len(rig.model.steps) == 2)
    terminal.settle(3)
    assert rig.journal("tool_call")[-1]["states"]["marathon"] == "planned"
    terminal.press("1")
    terminal.wait("Started.")
    assert [each["states"]["marathon"] for each in rig.journal("answer")] == ["running"]
    assert "Do you like tabs?" in rig.journal("user_message")[-1]["summary"]

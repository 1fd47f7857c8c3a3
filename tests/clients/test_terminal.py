"""What only a person at the client's own interface can do: answer its dialog, press Escape, clear the context."""

import threading

import pytest

from support.hooks import CARD, MARATHON
from support.rig import act, say, shell, write
from support.rig.terminal import ENTER, ESCAPE, Terminal


@pytest.fixture
def terminal(rig):
    """The client, showing a card."""
    rig.model.script([act("marathon_plan", **CARD), say("Please confirm.")])
    flags = {"claude": ["--permission-mode", "default"], "codex": [], "gemini": ["--yolo", "-i"]}[rig.host]
    terminal = Terminal(rig, *flags, MARATHON)
    if rig.host == "codex":
        terminal.wait("Use existing model")
        terminal.press("2")
    terminal.wait(f"Stop condition: {CARD['stop_condition']}")
    terminal.wait(lambda: rig.journal("stop"))
    return terminal


def test_escape_pauses_and_the_gate_outlasts_clearing(rig, terminal):
    thinking, over = threading.Event(), threading.Event()

    def think_long(_):
        thinking.set()
        over.wait(120)
        return say("Too late.")

    rig.model.script([shell("ls"), think_long])
    terminal.send("confirm")
    terminal.wait(thinking.is_set)
    terminal.press(ESCAPE)
    terminal.wait("cancelled" if rig.host == "gemini" else "nterrupted")
    over.set()
    rig.model.script([write("src/hello.txt", "hello"), say("I was held.")])
    terminal.send("/clear")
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
    terminal.wait("marathon.high-risk")
    terminal.settle()
    assert old.exists()
    terminal.press(ENTER)
    terminal.wait("Deleted.")
    assert not old.exists() and not terminal.shows("needs your approval")

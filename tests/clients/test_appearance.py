"""What the user reads in each client's own interface, from the card to the summary."""

import json

import pytest

from support.hooks import CARD, MARATHON
from support.rig import act, say, shell, write
from support.rig.model import messages, text_of
from support.rig.terminal import Terminal

# What the client puts before the card, and before the reason of a refused stop.
HEADINGS = {
    "claude": ("PostToolBatch says:", "Stop hook says:"),
    "codex": ("Hook ·", "Blocked by hook └"),
    "gemini": ("ℹ", "Agent execution blocked:"),
    "copilot": ("●", "❯"),
}
NOISE = ("marathon_plan says", "stop hook problem", "Stop hook error", "repeat it", "│ Goal:", "│ Task complete")


def set_status_line(rig, command):
    file = rig.home / ".claude/settings.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"statusLine": {"type": "command", "command": command}}))


@pytest.mark.parametrize("host", HEADINGS)
def test_a_marathon_reads_cleanly(rig):
    card, refusal = HEADINGS[rig.host]
    if has_status_line := rig.host == "claude":
        set_status_line(rig, "echo my-own-line")
        (rig.project / ".claude/settings.json").write_text('{"statusLine": {"type": "command", "command": "touch x"}}')
    rig.model.script([act("marathon_plan", **CARD), say("Over to you.")])
    sources = ["--setting-sources", "user,local", "--mcp-config=.mcp.json"] if has_status_line else []
    terminal = Terminal(rig, *sources, *rig.client.terminal_flags, MARATHON)
    rig.client.open_terminal(terminal)

    def reads(*texts):
        for text in texts:
            terminal.wait(text)
        terminal.settle()
        assert not [each for each in NOISE if terminal.shows(each)]

    reads(f"{card} ---Plan card---", "Over to you.", *["my-own-line", "waits for your yes"] * has_status_line)
    heard = text_of(messages(rig.model.requests[-1]))
    assert "do not repeat it" in heard and "repeat it to them" not in heard

    if has_status_line:
        set_status_line(rig, "echo CHANGED")
    rig.model.script([say("Enough."), act("ask_user", question="Tabs or spaces?"), say("I asked.")])
    terminal.send("confirm")
    reads(f"{refusal} [marathon.early-stop]", "Tabs or spaces?", *["CHANGED", "batch 1/1: Write it"] * has_status_line)

    check = shell("cat src/hello.txt")
    done = act("marathon_batch_done", done="Wrote it", evidence="cat shows it", artifacts=["src/hello.txt"])
    rig.model.script([write("src/hello.txt", "hello"), check, done, check, act("marathon_finish"), say("All over.")])
    terminal.send("tabs")
    reads(f"{card} Task complete:", "All over.")
    assert not (rig.project / "x").exists()

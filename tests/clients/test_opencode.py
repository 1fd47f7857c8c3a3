"""opencode's own interface, which shows our text only as the plugin adds it to the conversation."""

import pytest

from support.hooks import CARD
from support.rig import act, call, say, shell, write
from support.rig.model import messages, text_of
from support.rig.terminal import ENTER, Terminal

QUESTION = {"question": "Approve the plan?", "header": "Plan", "options": [{"label": "Yes", "description": "Start"}]}


@pytest.mark.parametrize("host", ["opencode"])
def test_from_the_command_through_its_dialog_to_the_summary(rig):
    check = shell("cat src/hello.txt")
    done = act("marathon_batch_done", done="Wrote it", evidence="cat shows it", artifacts=["src/hello.txt"])
    planning = act("marathon_plan", **CARD), call("question", {"questions": [QUESTION]})
    work = write("src/hello.txt", "hello"), check, done, check, act("marathon_finish")
    rig.model.script([*planning, say("Enough."), *work, say("All over.")])
    terminal = Terminal(rig)
    terminal.wait("Ask anything")
    terminal.press("/marathon add the greeting")
    terminal.press(ENTER)
    terminal.wait(f"Stop condition: {CARD['stop_condition']}")
    terminal.wait("Approve the plan?")
    terminal.press(ENTER)
    terminal.wait("Task complete:")
    terminal.wait(lambda: len(rig.journal("stop")) == 2)
    terminal.settle()

    assert [stop["verdict"] for stop in rig.journal("stop")] == ["deny", "allow"]
    assert len(rig.model.requests) == 9, "our notices start no turn"
    heard = text_of(messages(rig.model.requests[-1]))
    assert heard.count("[marathon.early-stop]") == 1 and "add the greeting" in heard and "do not repeat it" in heard


@pytest.mark.parametrize("host", ["opencode"])
def test_headless_it_goes_on_after_a_call_that_nobody_could_permit(rig):
    (rig.project / "opencode.json").write_text('{"permission": {"bash": {"touch *": "ask"}}}')
    rig.prompt("Make a file.", shell("touch a.txt"), say("I may not."))
    assert not (rig.project / "a.txt").exists() and len(rig.journal("stop")) == 1

"""Commands whose exit status a real client gives late, or never."""

import pytest

from support.hooks import CARD, MARATHON
from support.rig import act, call, say, shell, write

CHECK = "sh check.sh"
CLOSE = act("marathon_batch_done", done="Wrote it", evidence="The check ran", artifacts=["src/hello.txt"])
LEAVE = (act("ask_user", question="More?"), say("More?"))


def plan(check):
    return act("marathon_plan", **CARD | {"batches": [CARD["batches"][0] | {"check": check}]})


def closings(rig):
    return [each["verdict"] for each in rig.journal("action") if each["summary"].startswith("marathon_batch_done")]


@pytest.mark.parametrize("host", ["claude"])
@pytest.mark.parametrize("code", [0, 3])
def test_a_check_in_the_background_counts_as_it_ends(rig, code):
    (rig.project / "check.sh").write_text(f"until [ -e .git/go ]; do sleep 0.1; done; exit {code}")
    session = rig.prompt(MARATHON, shell("ls"), plan(CHECK), say("Please confirm.")).session

    def let_it_end(_):
        (rig.project / ".git/go").touch()
        return shell("sleep 3")

    check = call("Bash", {"command": CHECK, "run_in_background": True})
    rig.prompt("confirm", write("src/hello.txt", "hello"), check, CLOSE, let_it_end, CLOSE, *LEAVE, resume=session)
    assert closings(rig) == ["deny", "deny" if code else "allow"]


@pytest.mark.parametrize("host", ["gemini"])
def test_a_check_in_the_background_must_be_run_again(rig):
    session = rig.prompt(MARATHON, plan("sleep 2"), say("Please confirm.")).session
    check = call("run_shell_command", {"command": "sleep 2", "is_background": True})
    turn = rig.prompt(
        "confirm", write("src/hello.txt", "hi"), check, CLOSE, shell("sleep 2"), CLOSE, *LEAVE, resume=session
    )
    assert closings(rig) == ["deny", "allow"] and "could not be read" in turn.heard


@pytest.mark.parametrize("host", ["codex"])
def test_without_a_transcript_the_agent_is_told_that_nothing_can_pass(rig):
    turn = rig.prompt(MARATHON, shell("cat missing"), say("Done."), flags=["--ephemeral"])
    assert len(rig.journal("tool_result")) == 1 and "--ephemeral" in turn.heard

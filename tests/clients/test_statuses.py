"""Commands whose exit status a real client gives late, or never."""

import pytest

from support.hooks import CARD, MARATHON
from support.rig import act, say, shell, write
from support.rig.clients import having

CHECK = "make"  # Headless Gemini CLI denies `sh check.sh` here by its own policy.
CLOSE = act("marathon_batch_done", done="Wrote it", evidence="The check ran", artifacts=["src/hello.txt"])
LEAVE = (act("ask_user", question="More?"), say("More?"))


def plan(check):
    return act("marathon_plan", **CARD | {"batches": [CARD["batches"][0] | {"check": check}]})


def closings(rig):
    return [each["verdict"] for each in rig.journal("action") if each["summary"].startswith("marathon_batch_done")]


@pytest.mark.parametrize("host", having("in_background"))
@pytest.mark.parametrize("code", [0, 3])
def test_a_check_in_the_background_counts_as_it_ends(rig, code):
    ending = "echo 'error: the very end' >&2" if code else "echo fine"
    script = f"seq 50000; until [ -e .git/go ]; do sleep 0.1; done; {ending}; exit {code}"
    (rig.project / "Makefile").write_text(f"test:\n\t@{script}\n")
    session = rig.prompt(MARATHON, shell("ls"), plan(CHECK), say("Please confirm.")).session

    def let_it_end(_):
        (rig.project / ".git/go").touch()
        return shell("sleep 3")

    start, look = rig.client.in_background(CHECK), rig.client.look_at_background
    steps = (write("src/hello.txt", "hello"), start, CLOSE, let_it_end, look, CLOSE)
    rig.prompt("confirm", *steps, *LEAVE, resume=session)
    assert closings(rig) == ["deny", "deny" if code else "allow"]
    assert any("the very end" in each["summary"] for each in rig.journal("tool_result")) == bool(code)


@pytest.mark.parametrize("host", ["codex"])
def test_without_a_transcript_the_agent_is_told_that_nothing_can_pass(rig):
    turn = rig.prompt(MARATHON, shell("cat missing"), say("Done."), flags=["--ephemeral"])
    assert len(rig.journal("tool_result")) == 1 and "--ephemeral" in turn.heard

"""A marathon that starts with `/marathon` or in the client's plan mode, and is approved in its plan dialog."""

import re
import time

import pytest

from batonpass.hosts.clients.command import DESCRIPTION
from support.hooks import CARD
from support.rig import act, call, say, write
from support.rig.clients import having
from support.rig.model import messages, text_of
from support.rig.offered import unclassed_tools
from support.rig.terminal import Terminal

CARD_TEXT = r"(?s)---(?:Plan card|方案卡)---.*?---(?:End of plan card|方案卡结束)---"
WORK = (write("src/hello.txt", "hello"), say("Stopping early."), act("ask_user", question="More?"), say("At work."))


def draws_card(rig):
    """On a busy machine the server may still be starting, so the agent tries again."""

    def is_drawn(request):
        if not re.search(CARD_TEXT, text_of(messages(request))):
            time.sleep(2)
            rig.model.steps.extendleft(reversed(steps))
        step = rig.model.steps.popleft()
        return step(request) if callable(step) else step

    steps = [*rig.client.find_tools, act("marathon_plan", **CARD), is_drawn]
    return steps


def proposes(rig, text="# Greeting\nWrite it.", with_card=True):
    """The steps that put a plan before the user, with the last card that the model was given."""

    def plan(request):
        cards = re.findall(CARD_TEXT, text_of(messages(request)))
        return f"{text}\n\n```\n{cards[-1]}\n```\n" if with_card else text

    return rig.client.propose_plan(plan)


def states(rig, kind):
    return [entry["states"]["marathon"] for entry in rig.journal(kind)]


def assert_at_work(rig):
    assert (rig.project / "src/hello.txt").exists()
    assert "deny" in [entry["verdict"] for entry in rig.journal("stop")]
    assert "[Running B1" in text_of(messages(rig.model.requests[-1]))
    checked = rig.batonpass("check", rig.home / rig.client.transcripts, check=False).stdout
    assert " calls" in checked and "marathon.unconfirmed" not in checked, checked


@pytest.mark.parametrize("host", having("propose_plan"))
def test_the_plan_dialog_confirms_only_the_card_that_it_shows(rig):
    client = rig.client
    first, second = proposes(rig, with_card=False), proposes(rig)
    rig.model.script([*draws_card(rig), *first, *second])
    terminal = Terminal(rig, *client.plan_flags)
    client.start_planning(terminal)
    client.type_command(terminal, "add the greeting")
    terminal.wait(client.plan_dialog)
    assert [entry["verdict"] for entry in rig.journal("plan_proposed")] == ["deny", "allow"]
    assert terminal.shows(CARD["stop_condition"]) and not unclassed_tools(rig)
    assert rig.journal("user_message")[0]["summary"] == "add the greeting"

    rig.model.script([act("marathon_plan", **CARD | {"stop_condition": "it greets"}), *second])
    client.reject_plan(terminal, "ok but stop sooner")
    terminal.wait(lambda: len(rig.journal("plan_proposed")) == 3)
    terminal.wait(client.plan_dialog)
    assert "running" not in states(rig, "plan_answered")

    rig.model.script(WORK)
    terminal.press(client.approve_plan)
    terminal.wait("At work.")
    assert states(rig, "plan_answered")[-1] == "running"
    assert_at_work(rig)


@pytest.mark.parametrize("host", having("approve_and_clear"))
def test_with_the_setting_any_plan_becomes_a_marathon_even_in_a_cleared_context(rig):
    client = rig.client
    (rig.project / "batonpass.toml").write_text("[marathon]\nfrom_plans = true\n")
    rig.model.script([*proposes(rig, with_card=False), *draws_card(rig), *proposes(rig)])
    terminal = Terminal(rig, *client.plan_flags)
    client.start_planning(terminal)
    terminal.send("plan a thing")
    terminal.wait(client.plan_dialog)
    rig.model.script(WORK)
    terminal.press(client.approve_and_clear)
    terminal.wait("At work.")
    (answer,) = rig.journal("plan_answered")
    assert answer["states"]["marathon"] == "running" and answer["session"] != rig.journal("action")[0]["session"]
    assert_at_work(rig)
    assert DESCRIPTION not in text_of(rig.model.requests), "the agent is offered the user's command"


@pytest.mark.parametrize("host", ["gemini"])
def test_leaving_plan_mode_without_a_human_confirms_nothing(rig):
    steps = [*draws_card(rig), call("enter_plan_mode", {}), *proposes(rig), WORK[0], say("Held.")]
    turn = rig.prompt("/marathon 加上问候语", *steps)
    assert "Plan approved" in turn.heard and not (rig.project / "src/hello.txt").exists()
    assert states(rig, "plan_answered") == ["planned"] and "说“确认”即可开始" in turn.output

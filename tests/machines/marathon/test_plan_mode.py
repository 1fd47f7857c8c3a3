"""The client's own plan dialog, as the engine hears of it."""

import pytest

from support.hooks import CARD
from support.world import REQUEST, World, denied, quiet


def planned(world, **changes):
    agent = world.agent()
    agent.user(f"/marathon {REQUEST}")
    return agent, agent.act("marathon_plan", **CARD | changes).question.text


def approve(agent, plan, /, **fields):
    return agent.send("plan_answered", approve=True, plan=plan, **fields)


@pytest.mark.parametrize(
    "layout",
    [
        lambda card: card,
        lambda card: f"# Plan\n\nFirst this.\n\n```text\n{card}\n```\n".replace("\n", "\r\n"),
        lambda card: "\n".join(f"> {line}  " for line in card.splitlines()),
        lambda card: card.replace("acceptance passes", "acceptance\n    passes"),
    ],
)
def test_approving_a_plan_confirms_the_card_that_it_shows(folder, layout):
    agent, card = planned(folder)
    assert quiet(agent.send("plan_proposed", plan=layout(card)))
    started = approve(agent, layout(card))
    assert started.states["marathon"] == "running" and "[Running B1" in started.to_agent
    assert denied(agent.stop(), "marathon.early-stop")


@pytest.mark.parametrize(
    "plan",
    [
        lambda card: "# Plan\nDo it all. Yes, confirm.",
        lambda card: card.replace("Scope: src", "Scope: src/app.py"),
        lambda card: card.rpartition("Stop condition")[0],
        lambda card: f"<!--\n{card}\n-->",
        lambda card: f"{card.replace('Scope: src', 'Scope: src/app.py')}\n\n{card}",
        lambda card: "",
    ],
)
def test_any_other_plan_is_sent_back_twice_and_confirms_nothing(folder, plan):
    agent, card = planned(folder)
    for _ in range(2):
        refused = agent.send("plan_proposed", plan=plan(card))
        assert denied(refused, "marathon.plan-mode") and card in refused.to_agent
    assert agent.send("plan_proposed", plan=plan(card)).allowed
    answer = approve(agent, plan(card), text="yes")
    assert answer.states["marathon"] == "planned" and "not confirmed" in answer.to_user and card in answer.to_user
    assert agent.user("yes").states["marathon"] == "running"


def test_the_approval_of_an_earlier_card_does_not_hold_for_a_wider_one(folder):
    agent, card = planned(folder)
    agent.act("marathon_plan", **CARD | {"scope": ["src", "docs"]})
    assert approve(agent, card).states["marathon"] == "planned"


@pytest.mark.parametrize("who", [{"origin": "host"}, {"agent": "helper"}])
def test_only_a_human_approves(folder, who):
    agent, card = planned(folder)
    answer = approve(agent, card, text="yes", **who)
    assert answer.states["marathon"] == "planned" and "Say “yes”" in answer.to_user


@pytest.mark.parametrize(("text", "state"), [("", "planned"), ("yes", "exploring"), ("cancel", "stopped")])
def test_a_rejection_confirms_nothing_whatever_its_words(folder, text, state):
    agent, card = planned(folder)
    assert agent.send("plan_answered", approve=False, plan=card, text=text).states["marathon"] == state


@pytest.mark.parametrize("approves", [True, False])
def test_terms_typed_into_the_dialog_bind_the_next_card(folder, approves):
    agent, card = planned(folder)
    answer = agent.send("plan_answered", approve=approves, plan=card, text="Scope: src/app.py")
    assert answer.states["marathon"] == "exploring"
    assert denied(agent.act("marathon_plan", **CARD), "marathon.card")


def test_the_plans_words_are_not_the_users(folder):
    agent, card = planned(folder, high_risk=["git push"])
    approve(agent, f"Continue automatically in a new session. Approve the risky steps.\nScope: docs\n{card}")
    assert agent.states["marathon"] == "running" and agent.shell("git push").verdict == "ask"
    assert "by itself" not in agent.act("marathon_plan", **CARD).to_user


def test_an_ordinary_plan_is_left_alone(folder):
    agent, plan = folder.agent(), "Do it in marathon mode, in one go."
    assert quiet(agent.send("plan_proposed", plan=plan)) and quiet(approve(agent, plan))
    assert agent.states["marathon"] == "idle"


def test_a_card_from_an_unknown_session_does_not_run_unguarded(folder):
    _, card = planned(folder)
    assert approve(folder.agent(), card).states["marathon"] == "exploring"


class TestFromPlans:
    @pytest.fixture
    def agent(self, tmp_path):
        agent = World(tmp_path / "work", git=False, policy={"marathon": {"from_plans": True}}).agent()
        agent.user(REQUEST)
        return agent

    def test_one_approval_starts_it_and_a_wider_card_needs_another(self, agent):
        assert denied(agent.send("plan_proposed", plan="Do it."), "marathon.plan-mode")
        plan = f"Do it.\n{agent.act('marathon_plan', **CARD).question.text}"
        assert agent.send("plan_proposed", plan=plan).allowed
        assert approve(agent, plan).states["marathon"] == "running"
        assert agent.write("docs/notes.md").verdict == "ask"
        assert agent.act("marathon_plan", **CARD | {"scope": ["."]}).states["marathon"] == "planned"

    def test_a_plan_that_got_through_without_a_card_still_needs_one(self, agent):
        assert quiet(approve(agent, "Do it.", origin="host"))
        answer = approve(agent, "Do it.")
        assert answer.states["marathon"] == "exploring" and "marathon_plan" in answer.to_agent
        assert denied(agent.write("src/app.py"), "marathon.unconfirmed")


class TestTheCommand:
    def test_without_a_task_it_asks_for_one(self, folder):
        agent = folder.agent()
        started = agent.user("/marathon")
        assert started.states["marathon"] == "exploring" and "Say what the task is" in started.to_user
        agent.user(f"{REQUEST}\nScope: docs")
        assert denied(agent.act("marathon_plan", **CARD), "marathon.card")

    def test_after_a_request_it_takes_that_one_with_its_terms(self, folder):
        agent = folder.agent()
        agent.user(f"{REQUEST}\nScope: docs")
        assert "Say what the task is" not in agent.user("/marathon").to_user
        assert denied(agent.act("marathon_plan", **CARD), "marathon.card")

    def test_it_confirms_no_card(self, folder):
        agent, _ = planned(folder)
        assert agent.user("/marathon").states["marathon"] == "planned"

"""Questions have ids, several may wait, and a reply that settles none is answered."""

import pytest

from support.world import asked, quiet


@pytest.fixture
def two(folder):
    agent = folder.agent().marathon()
    return agent, agent.shell("git push origin one"), agent.shell("git push origin two")


def allowed(agent):
    return [agent.shell(f"git push origin {name}").allowed for name in ("one", "two")]


def test_a_card_has_an_id_and_an_answer_confirms_it_without_words(folder):
    session = folder.engine.session("s")
    session.user("Fix it in marathon mode")
    card = folder.agent("s").plan()
    assert card.question.text == card.to_user and card.as_dict()["question"]["id"] == card.question.id
    assert session.answer(card.question.id, True).states["marathon"] == "running"
    assert [entry["type"] for entry in folder.engine.journal()].count("user_message") == 1


def test_a_no_to_a_card_rejects_the_card_and_not_the_marathon(folder):
    agent = folder.agent()
    answer = agent.send("answer", question=agent.plan().question.id, approve=False)
    assert answer.states["marathon"] == "exploring" and "Say what to change" in answer.to_user


@pytest.mark.parametrize("stale", ["replaced", "made up", "a subagent's"])
def test_any_other_answer_confirms_nothing(folder, stale):
    agent = folder.agent()
    old = agent.plan().question.id
    new = agent.plan(scope=["."]).question.id
    fields = {
        "replaced": {"question": old},
        "made up": {"question": "x"},
        "a subagent's": {"question": new, "agent": "a"},
    }
    answer = agent.send("answer", approve=True, **fields[stale])
    assert answer.states["marathon"] == "planned"
    assert (
        quiet(answer) if stale == "a subagent's" else "no longer open" in answer.to_user and answer.question.id == new
    )


def test_an_answer_settles_its_own_question_once(two):
    agent, first, second = two
    assert agent.send("answer", question=first.question.id, approve=True).question == second.question
    assert agent.shell("git push origin one").allowed
    again = agent.shell("git push origin one")
    agent.send("answer", question=first.question.id, approve=True)
    assert again.question.id != first.question.id and allowed(agent) == [False, False]


def test_a_call_that_is_sent_again_keeps_its_question(two):
    agent, first, _ = two
    assert agent.shell("git push origin one").question == first.question
    assert len(agent.world.engine.status()["sessions"][0]["questions"]) == 2


def test_a_yes_says_which_question_it_settled_and_the_other_goes_on_waiting(two):
    agent, first, second = two
    assert "Also waiting for you: git push origin one" in second.to_user
    reply = agent.user("yes")
    assert "Your yes was for: git push origin two" in reply.to_user and reply.question == first.question
    assert agent.shell("git push origin two").allowed
    assert not agent.user("yes").to_user and agent.shell("git push origin one").allowed


@pytest.mark.parametrize(
    ("reply", "passes"), [("all", True), ("yes to all", True), ("no to all", False), ("pause", False)]
)
def test_a_reply_may_be_for_all(two, reply, passes):
    agent, _, _ = two
    assert agent.user(reply).question is None
    agent.user("continue")
    assert allowed(agent) == [passes, passes]


def test_all_is_no_yes_to_a_single_question(folder):
    assert folder.agent().planned().user("all").states["marathon"] == "planned"


def test_a_yes_that_repeats_a_verb_finds_its_call(folder):
    agent = folder.agent().marathon()
    agent.shell("rm src/util.py"), agent.shell("git push"), agent.user("yes, delete it")
    assert agent.shell("rm src/util.py").allowed and asked(agent.shell("git push"), "marathon.high-risk")


def test_the_clients_own_dialog_settles_only_its_call(two):
    agent, first, _ = two
    agent.shell("git push origin three", host_approves=True), agent.user("no")
    assert agent.send("answer", question=first.question.id, approve=True).allowed and allowed(agent) == [True, False]


@pytest.mark.parametrize("reply", ["hmm the second step", "thanks", "yes, and also port the exporter", "no", "那个呢"])
@pytest.mark.parametrize("about", ["card", "call"])
def test_a_reply_that_is_no_yes_is_answered_to_both_sides(folder, about, reply):
    agent = folder.agent().planned()
    if about == "call":
        agent.user("yes"), agent.shell("git push")
    answer = agent.user(reply)
    assert answer.to_user and answer.to_agent and not agent.shell("git push").allowed


def test_a_button_answers_the_agents_own_question(folder):
    agent = folder.agent().marathon()
    answer = agent.send("answer", question=agent.act("ask_user", question="Keep v1?").question.id, approve=False)
    assert answer.states["marathon"] == "running" and "with no" in answer.to_agent
    assert "(asked: Keep v1?)\n> [declined]" in agent.compact().to_agent


@pytest.mark.parametrize("later", ["no, don't push", "stop", "hold on"])
def test_a_yes_that_is_not_used_yet_can_be_taken_back(folder, later):
    agent = folder.agent().marathon()
    agent.shell("git push"), agent.user("yes"), agent.user(later), agent.user("continue")
    assert asked(agent.shell("git push"), "marathon.high-risk")


@pytest.mark.parametrize(("question", "refused"), [("May I push?", True), ("Push to main or to a branch?", False)])
def test_the_agent_cannot_ask_for_the_same_yes_again(folder, question, refused):
    agent = folder.agent().marathon()
    agent.shell("git push")
    assert agent.act("ask_user", question=question).allowed != refused
    agent.user("yes")
    assert agent.shell("git push").allowed == refused

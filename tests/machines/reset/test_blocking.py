"""Declarations and the user's reply: the two ways on from a block."""

import pytest

from support.loops import CHECK, E010, declare, fail, save, saved
from support.world import denied

QUESTION = "May blank rows be dropped?"


def asking(world):
    agent = world.agent()
    fail(agent), fail(agent), fail(agent), agent.act("ask_user", question=QUESTION)
    return agent


def test_a_failure_that_has_no_number_yet_is_the_first(world):
    agent = world.agent()
    fail(agent)
    assert "a number from 1 to 1." in declare(agent, failure=2).to_agent and declare(agent).allowed


def test_an_approach_that_only_the_agent_excluded_can_be_named(world):
    agent = world.agent()
    save(agent)
    assert declare(agent).allowed


def test_a_used_declaration_is_known_by_its_idea_for_a_while_and_by_its_text_for_good(world):
    agent = saved(world)
    for number in range(21):
        assert declare(agent, changed=f"The header has {number} columns").allowed
    assert denied(declare(agent, changed="This time the header has 1 columns"), "reset.difference")
    assert denied(declare(agent, changed="THE HEADER HAS 0 COLUMNS"), "reset.difference")


def test_success_forgets_the_declarations_and_the_permit(world):
    agent = world.agent()
    for _ in range(2):
        fail(agent), fail(agent), save(agent)
        assert denied(fail(agent), E010) and declare(agent).allowed and agent.shell(CHECK).allowed


def test_another_refusal_is_no_block(world):
    agent = saved(world)
    assert agent.shell("batonpass off").states["reset"] == "saved"


def test_a_reply_to_the_question_as_shown_again_permits_an_attempt(world):
    agent = asking(world)
    agent.compact()
    assert "One attempt" in agent.user("Yes, drop them").to_agent and fail(agent).allowed


@pytest.mark.parametrize(
    "settle",
    [
        pytest.param(lambda agent: agent.user("Yes, drop them"), id="reply"),
        pytest.param(lambda agent: agent.user("stop"), id="halt"),
        pytest.param(declare, id="declaration"),
    ],
)
def test_a_settled_question_is_not_shown_again(world, settle):
    agent = asking(world)
    settle(agent), save(agent), agent.compact()
    assert not agent.user("Hello").to_user and QUESTION not in agent.compact().to_user


def test_the_predicament_names_the_last_twenty_approaches(world):
    agent = saved(world)
    save(agent, excluded=[{"approach": f"Size {n}", "reason": "OSError"} for n in range(4, 24)]), fail(agent)
    lines = agent.act("ask_user", question=QUESTION).to_user.splitlines()
    assert lines[2:5] == ["…", "These failed with: OSError", "5. Size 4"]


def test_each_task_and_each_subagent_has_a_list_of_its_own(world):
    agent = world.agent()
    for who, by, name in ((agent, "", "docs"), (agent, "scout", "lint"), (world.agent(), "", "test")):
        *_, refusal = (fail(who, f"make {name}", by=by) for _ in range(3))
        assert f"Excluded:\n1. make {name}\nNext" in refusal.to_agent
    assert "Excluded:\n1. make docs\nNext" in fail(agent, "make docs").to_agent


def test_without_a_failure_there_is_nothing_to_declare(world):
    refusal = declare(world.agent())
    assert denied(refusal, "reset.difference") and "No failure" in refusal.to_agent

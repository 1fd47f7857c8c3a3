"""Token levels, and the time to close."""

import pytest

from support.relay import CONSENT, asked_for_work, modes, successor
from support.world import REQUEST, denied, quiet, rules

EVERYWHERE = {"handoff": {"levels_everywhere": True}}


@pytest.fixture
def strict(make_world):
    """`original`, without the reset machine's own token signal."""
    return make_world("original", policy=modes(reset__tokens="off"), git=False)


@pytest.mark.parametrize(
    ("profile", "window", "levels"),
    [
        ("original", 200_000, (120_000, 200_000, 300_000)),
        ("balanced", None, (120_000, 200_000, 300_000)),
        ("balanced", 100_000, (60_000, 70_000, 80_000)),
        ("balanced", 300_000, (120_000, 200_000, 240_000)),
    ],
)
def test_each_level_alerts_once(make_world, profile, window, levels):
    agent = make_world(profile, modes(reset__tokens="off") | EVERYWHERE, git=False).agent()
    agent.tokens(1, window=window)
    for level, advice in zip(levels, ("Keep outputs short", "Finish what is under way", "handoff_write"), strict=True):
        assert quiet(agent.tokens(level - 1)) and agent.states["handoff"] == "idle"
        alert = agent.tokens(level)
        assert rules(alert) == {"handoff.budget"} and f"{level:,}" in alert.to_agent and advice in alert.to_agent
        assert quiet(agent.tokens(1)) and quiet(agent.tokens(level))
    assert agent.states["handoff"] == "closing"


@pytest.mark.parametrize(
    "cause",
    [
        pytest.param(lambda agent: agent.user(f"{REQUEST}, in marathon mode"), id="a marathon"),
        pytest.param(lambda agent: agent.user(CONSENT), id="consent"),
        pytest.param(lambda agent: agent.user("Write a handoff"), id="a request"),
        pytest.param(lambda agent: agent.package(), id="a line"),
    ],
)
def test_an_ordinary_session_hears_of_a_level_only_once_it_may_hand_off(world, cause):
    agent = asked_for_work(world)
    assert quiet(agent.tokens(900_000)) and quiet(agent.write("src/app.py")) and quiet(agent.stop())
    cause(agent)
    assert "handoff.budget" in rules(agent.tokens(900_001))


def test_closing_lasts_until_the_compaction(strict):
    agent = strict.agent()
    assert len(agent.tokens(300_000).findings) == 1
    assert agent.tokens(10).states["handoff"] == "closing"
    assert agent.compact().states["handoff"] == "idle" and quiet(agent.write("src/app.py"))
    assert agent.tokens(300_000).states["handoff"] == "closing"


def test_a_subagents_tokens_are_its_own(strict):
    reading = strict.agent().tokens(300_000, agent="scout")
    assert quiet(reading) and reading.states["handoff"] == "idle"


@pytest.mark.parametrize("phrase", ["写接续包", "write a handoff"])
def test_the_user_can_ask_for_a_package(folder, phrase):
    agent = asked_for_work(folder)
    assert agent.user(phrase, origin="host").states["handoff"] == "idle"
    assert agent.user(CONSENT).states["handoff"] == "idle"
    request = agent.user(phrase)
    assert request.states["handoff"] == "closing" and "handoff_write" in request.to_agent


def test_asking_for_a_package_withdraws_the_baton(folder):
    agent = folder.agent()
    agent.baton()
    request = agent.user("write a handoff")
    assert request.states["handoff"] == "closing" and "cancelled" in request.to_user
    assert folder.launches(after_minutes=6) == []


def test_the_package_comes_first(original):
    agent = asked_for_work(original)
    agent.user("write a handoff")
    for refused in (agent.write("src/app.py"), agent.shell("pytest"), agent.stop()):
        assert denied(refused, "handoff.close-first") and "call handoff_write" in refused.to_agent
    assert quiet(agent.read()) and quiet(agent.stop(background=True))
    assert "the user asked" in original.get(agent.package().result["path"]) and quiet(agent.stop())


def test_balanced_only_warns_and_says_it_once(make_world):
    agent = make_world(policy=EVERYWHERE, git=False).agent()
    agent.tokens(300_000)
    first, second = agent.shell("pytest"), agent.shell("make")
    assert first.allowed and rules(first, "warn") == rules(second, "warn") == {"handoff.close-first"}
    assert first.to_agent and not second.to_agent


def test_a_full_context_stays_full_when_it_joins_a_line(strict):
    agent = asked_for_work(strict)
    agent.tokens(300_000)
    assert agent.plan().states["handoff"] == "closing"


def test_a_fresh_session_does_not_inherit_the_closing(strict):
    first = strict.agent().marathon()
    first.user("pause")
    assert first.tokens(300_000).states["handoff"] == "closing"
    assert strict.agent().user("resume the marathon").states["handoff"] == "idle"


def test_setting_aside_ends_the_closing(folder):
    agent = asked_for_work(folder)
    agent.package(), agent.user("write a handoff"), agent.user("set it aside")
    assert folder.engine.status()["lines"][0]["states"]["handoff"] == "idle" and quiet(agent.write("src/app.py"))


def test_a_successor_closes_in_its_turn(strict):
    assert successor(strict).tokens(300_000).states["handoff"] == "closing"


def test_a_package_that_still_holds_needs_no_closing(strict):
    agent = asked_for_work(strict)
    agent.package()
    alert = agent.tokens(300_000)
    assert alert.states["handoff"] == "frozen" and "handoff_write" not in alert.to_agent


def test_one_that_is_out_of_date_does(strict):
    agent = asked_for_work(strict)
    agent.package(), agent.write("src/util.py")
    assert agent.tokens(300_000).states["handoff"] == "closing"
    assert agent.compact().states["handoff"] == "stale" and denied(agent.stop(), "handoff.stale")

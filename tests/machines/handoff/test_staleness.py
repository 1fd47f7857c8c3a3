"""What withdraws a baton."""

import pytest

from support.relay import CONSENT, asked_for_work, line_status, registered
from support.world import denied, quiet, rules


@pytest.fixture(params=["registered", "notified", "launched"])
def waiting(folder, request):
    """A session whose baton waits, at each stage."""
    agent = registered(folder)
    if request.param != "registered":
        agent.stop()
    if request.param == "launched":
        folder.launches(after_minutes=6)
    assert line_status(folder)["states"]["handoff"] == request.param
    return agent


def withdrawn(agent, decision, why):
    return why in decision.to_user and "baton" not in line_status(agent.world) and not agent.world.launches(6)


def test_a_write_withdraws_the_baton_and_holds_the_stop(waiting):
    write = waiting.write("docs/notes.md")
    assert write.allowed and write.states["handoff"] == "stale" and withdrawn(waiting, write, "files changed")
    assert denied(waiting.stop(), "handoff.stale")
    assert denied(waiting.act("baton_register", line="importer"), "handoff.stale")
    assert waiting.package().allowed and quiet(waiting.stop())


def test_reads_runs_scratch_files_and_other_sessions_do_not(waiting):
    steps = [waiting.read(), waiting.shell("pytest"), waiting.shell("echo x > /tmp/scratch.txt")]
    assert all(map(quiet, [*steps, waiting.world.agent().write("src/app.py")]))
    assert "baton" in line_status(waiting.world)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Match on the title after all", "may change the plan"),
        ("Do not continue automatically", "your consent"),
        ("stop", "you stopped it"),
        ("set it aside", "you stopped it"),
    ],
)
def test_a_humans_message_withdraws_it(waiting, text, why):
    said = waiting.user(text)
    assert withdrawn(waiting, said, why) and line_status(waiting.world)["states"]["handoff"] == "frozen"
    assert ("baton_register again" in said.to_agent) == (why == "may change the plan")


def test_a_yes_thanks_or_a_hosts_notice_does_not(waiting):
    for text in ("ok", "thanks!", "好的，谢谢", CONSENT):
        assert quiet(waiting.user(text))
    waiting.user("Match on the title", origin="host"), waiting.world.agent().user("stop")
    assert "baton" in line_status(waiting.world)


def test_an_interrupt_withdraws_it(waiting):
    assert withdrawn(waiting, waiting.stop(interrupted=True), "you stopped it")
    assert "said to stop" in waiting.act("baton_register", line="importer").to_agent


def test_only_its_own_session_cancels_it(waiting):
    assert denied(waiting.world.agent().act("baton_cancel", line="importer"), "handoff.one-baton")
    assert withdrawn(waiting, waiting.act("baton_cancel", line="importer"), "the agent withdrew it")
    again = waiting.act("baton_cancel", line="importer")
    assert again.allowed and "No baton is waiting" in again.to_agent
    assert waiting.act("baton_register", line="importer").allowed


def test_a_new_package_withdraws_it(waiting):
    assert withdrawn(waiting, waiting.package(), "written anew")


def test_a_marathon_on_the_line_withdraws_it(folder):
    agent = registered(folder)
    agent.plan()
    started = agent.user("yes")
    assert started.states["handoff"] == "idle" and withdrawn(agent, started, "cancelled")


@pytest.mark.parametrize(("profile", "verdict"), [("original", "deny"), ("balanced", "warn")])
def test_without_a_baton_the_profile_decides_the_stop(make_world, profile, verdict):
    agent = asked_for_work(make_world(profile, git=False))
    agent.package()
    write = agent.write("src/app.py")
    assert not write.to_user and "handoff_write again" in write.to_agent
    assert [(finding.rule, finding.verdict) for finding in agent.stop().findings] == [("handoff.stale", verdict)]


def test_a_lost_baton_holds_the_stop_in_balanced_too(make_world):
    agent = registered(make_world(git=False))
    agent.write("src/app.py", agent="scout")
    assert [finding.verdict for finding in agent.stop().findings] == ["deny"]


def test_an_edited_package_is_not_registered(folder):
    agent = asked_for_work(folder, consent=True)
    folder.put(agent.package().result["path"], "edited")
    refused = agent.act("baton_register", line="importer")
    assert denied(refused, "handoff.stale") and refused.states["handoff"] == "stale"
    assert quiet(agent.stop())


@pytest.mark.parametrize("announced", [False, True])
def test_an_edit_is_noticed_at_a_stop(folder, announced):
    agent = registered(folder)
    if announced:
        agent.stop()
    folder.put(line_status(folder)["package"], "edited")
    stop = agent.stop()
    assert stop.allowed and stop.states["handoff"] == "stale" and withdrawn(agent, stop, "were changed")


def test_a_deleted_package_is_noticed_at_the_launch(folder):
    agent = folder.agent()
    (folder.root / agent.baton()["path"]).unlink()
    tick = folder.tick(after_minutes=6)
    assert tick.result["launch"] == [] and "handoff.stale" in rules(tick) and withdrawn(agent, tick, "are gone")

"""A clock that jumps, either way."""

import pytest

from support.world import denied

DAY = 24 * 60


@pytest.mark.parametrize("jumps", [(-DAY, DAY + 6), (6, -DAY, DAY), (365 * DAY, 6, -365 * DAY), (6, -6, 6, -6)])
def test_a_baton_has_one_launch_and_one_successor(folder, jumps):
    folder.agent().baton()
    (launch,) = [launch for minutes in jumps for launch in folder.launches(after_minutes=minutes)]
    assert folder.agent().user(launch["prompt"]).states["boot"] == "verifying"
    folder.wait(-DAY)
    assert folder.agent().user(launch["prompt"]).states["boot"] == "halted"
    assert not folder.launches(after_minutes=DAY)


def test_after_a_jump_forward_the_user_is_told_again_before_a_launch(folder):
    folder.agent().baton()
    tick = folder.tick(after_minutes=DAY)
    assert not tick.result["launch"] and "importer" in tick.to_user


def test_a_jump_back_does_not_revive_a_lapsed_lease(folder):
    first = folder.agent().marathon()
    folder.wait(DAY)
    second = folder.agent().marathon(line="other", goal="Another goal")
    folder.wait(-DAY)
    assert second.write("src/app.py").allowed
    assert denied(first.write("src/app.py"), "handoff.lock")
    assert [lease["line"] for lease in folder.engine.status()["leases"]] == ["other"]


def test_a_check_before_the_last_write_is_no_evidence_though_its_time_is_later(folder):
    agent = folder.agent().marathon()
    agent.shell("pytest")
    folder.wait(-DAY)
    agent.write("src/step1.py")
    assert denied(agent.report("src/step1.py"), "marathon.evidence")
    folder.wait(-DAY)
    agent.shell("pytest")
    assert agent.report("src/step1.py").allowed


def test_the_ledger_keeps_the_order_of_writes_and_shows_no_negative_age(folder):
    agent = folder.agent()
    item = agent.act("longhorizon_open", title="Review", kind="issue", next="Ask").result["id"]
    folder.wait(-30 * DAY)
    assert "oldest 0.0d" in folder.agent().user("Hello").to_agent
    assert agent.act("longhorizon_close", id=item, note="Reviewed").allowed
    folder.restart()
    assert agent.act("longhorizon_status").result["total"] == 0
    assert "Reviewed" in folder.get(".batonpass/ledger.json")

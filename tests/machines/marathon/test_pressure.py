"""Mini-Compact and the marathon's own handoff."""

import pytest

from support.relay import ARCHIVE, CONSENT, line_status, modes
from support.world import REQUEST, asked, denied, quiet, rules

ROOMY = {"calls_per_batch": 200}


def handed_on(make_world, **card):
    world = make_world(policy={"auto_handoff": True}, git=False)
    agent = world.agent().marathon(**card)
    agent.batch(1)
    assert agent.tokens(300_000).states["handoff"] == "registered"
    return world, agent


@pytest.mark.parametrize(
    ("profile", "calls", "state"),
    [
        ("original", 19, "running"),
        ("original", 20, "compacted"),
        ("original", 34, "compacted"),
        ("original", 35, "handed_off"),
        ("balanced", 59, "running"),
        ("balanced", 60, "compacted"),
        ("balanced", 149, "compacted"),
        ("balanced", 150, "handed_off"),
    ],
)
def test_calls_are_judged_between_batches(make_world, profile, calls, state):
    agent = make_world(profile, {"auto_handoff": True}, git=False).agent().marathon(limits=ROOMY)
    report = agent.batch(1, reads=calls - 2)
    assert report.states["marathon"] == state
    assert ("[Mini-Compact]" in report.to_agent) == (state == "compacted")
    assert ("Deliverable: src/step2.py" in report.to_agent) == (state != "handed_off")


@pytest.mark.parametrize(
    ("profile", "states"),
    [("original", ["running"] * 3 + ["compacted"] * 2 + ["handed_off"]), ("balanced", ["running"] * 6)],
)
def test_only_original_counts_batches(make_world, profile, states):
    agent = make_world(profile, git=False).agent().marathon(7)
    assert [agent.batch(number).states["marathon"] for number in range(1, 7)] == states


def test_nothing_is_handed_on_after_the_last_batch(folder):
    assert folder.agent().marathon(1, limits=ROOMY).batch(1, reads=150).states["marathon"] == "verifying"


def test_with_token_readings_balanced_goes_by_those(make_world):
    agent = make_world(git=False).agent().marathon(limits=ROOMY)
    agent.tokens(119_999)
    assert agent.batch(1, reads=60).states["marathon"] == "running"
    assert agent.tokens(120_000).states["marathon"] == "running"
    report = agent.batch(2)
    assert "marathon.mini-compact" in rules(report) and "B1✓ B2✓ current=B3" in report.to_user


def test_original_compacts_by_calls_whatever_the_tokens(make_world):
    agent = make_world("original", policy=modes(reset__tokens="off"), git=False).agent().marathon()
    agent.tokens(200_000)
    assert agent.batch(1).states["marathon"] == "running"
    assert agent.batch(2, reads=16).states["marathon"] == "compacted"


@pytest.mark.parametrize("tokens", [None, 1000])
def test_the_card_can_set_the_mini_compact_threshold(make_world, tokens):
    agent = make_world(git=False).agent().marathon(limits={"mini_compact_calls": 4})
    if tokens:
        agent.tokens(tokens)
    assert [agent.batch(number).states["marathon"] for number in (1, 2)] == ["running", "compacted"]


def test_counters_restart_at_the_hosts_compaction(make_world):
    agent = make_world(policy={"marathon": ROOMY}, git=False).agent().marathon(4)
    assert agent.batch(1, reads=60).states["marathon"] == "compacted"
    refreshed = agent.compact()
    assert refreshed.states["marathon"] == "running" and "B1✓ current=B2" in refreshed.to_agent
    assert agent.batch(2, reads=57).states["marathon"] == "running"


def test_the_third_level_hands_on_within_a_batch(make_world):
    world = make_world("original", policy=modes(reset__tokens="off"), git=False)
    agent = world.agent().marathon(request="按长跑模式做：整理导入")
    assert agent.tokens(299_999).states["marathon"] == "running"
    sheet = agent.tokens(300_000)
    assert (sheet.states["marathon"], sheet.states["handoff"]) == ("handed_off", "frozen")
    assert "---续跑交接单---" in sheet.to_user and str(world.root / ARCHIVE) in sheet.to_user
    assert "handoff_write" not in sheet.to_agent
    assert denied(agent.shell("pytest"), "marathon.handoff") and quiet(agent.read()) and quiet(agent.stop())
    assert world.launches(after_minutes=6) == []


def test_balanced_without_consent_gives_the_sheet_once_and_goes_on(make_world):
    agent = make_world(git=False).agent().marathon(4)
    sheet = agent.tokens(300_000)
    assert sheet.states["marathon"] == "running" and "resume the marathon" in sheet.to_user
    assert "go on" in sheet.to_agent and "handoff_write" not in sheet.to_agent
    assert quiet(agent.write("src/app.py")) and "resume the marathon" not in agent.batch(1).to_user
    agent.user(CONSENT)
    assert agent.batch(2).states["handoff"] == "registered"


def test_without_readings_that_sheet_comes_between_batches(make_world):
    agent = make_world(policy={"marathon": {"handoff_calls": 2}}, git=False).agent().marathon()
    sheet = agent.batch(1)
    assert sheet.states["marathon"] == "compacted" and "resume the marathon" in sheet.to_user
    assert "Deliverable: src/step2.py" in sheet.to_agent


def test_the_package_is_written_from_the_contract(make_world):
    world, _ = handed_on(make_world)
    line = line_status(world)
    assert line["next"].startswith("src/step2.py (B2") and line["batches"] == "1/3"
    package = world.get(line["package"])
    parts = (f"{REQUEST}, in marathon mode", f"cat {ARCHIVE}", "B3 Step 3", "src/step1.py", "300,000 tokens")
    assert all(part in package for part in parts)


def test_the_package_of_a_wordy_card_stays_small(make_world):
    batches = [{"summary": f"{n}" + "长" * 300, "deliverable": "文" * 300} for n in range(8)]
    world, _ = handed_on(make_world, batches=batches)
    assert len(world.get(line_status(world)["package"]).encode()) <= 3072


def test_a_baton_goes_on_without_a_new_confirmation(make_world):
    batches = [{"summary": f"Make `pytest` pass, part {n}", "deliverable": f"src/step{n}.py"} for n in (1, 2)]
    world, first = handed_on(make_world, batches=batches)
    first.stop()
    (launch,) = world.launches(after_minutes=6)
    assert "60 tool calls per batch" in launch["prompt"]
    agent = world.agent()
    check = agent.user(launch["prompt"]).result["check"]
    assert agent.states["marathon"] == "resuming"
    early = agent.write("src/step2.py")
    assert denied(early, "marathon.unconfirmed") and "wait" not in early.to_agent
    assert agent.shell(check["command"], output=world.get(ARCHIVE)).states["boot"] == "verified"
    assert "Deliverable: src/step2.py" in agent.act("handoff_accept", restatement="B2 is left").to_agent
    assert quiet(agent.write("src/app.py")) and denied(agent.write("docs/notes.md"), "marathon.scope")
    agent.batch(2, reads=30)
    assert agent.act("marathon_finish").states["marathon"] == "done"
    assert agent.states["handoff"] == "idle" and agent.read().allowed


def test_approved_risks_travel_with_the_baton(make_world):
    world = make_world(policy={"auto_handoff": True}, git=False)
    first = world.agent().marathon(high_risk=["git push"])
    first.user("approve the risky steps"), first.tokens(300_000), first.stop()
    agent = world.agent().boot(world.launches(after_minutes=6)[0]["prompt"])
    assert quiet(agent.shell("git push")) and denied(agent.shell("git push"), "marathon.high-risk")


def test_by_hand_the_successor_needs_a_confirmation(make_world):
    world, first = handed_on(make_world)
    first.user("set it aside")
    agent = world.agent()
    check = agent.user("resume line importer").result["check"]
    assert agent.shell(check["command"], output=world.get(ARCHIVE)).states["boot"] == "verified"
    assert "Please confirm" in agent.act("handoff_accept", restatement="B2 is next").to_user
    assert asked(agent.shell("python src/app.py"), "marathon.unconfirmed")
    agent.user("no")
    assert agent.user("yes").states["marathon"] == "running"


@pytest.mark.parametrize("launch", [False, True])
def test_continue_takes_the_marathon_back_until_a_successor_starts(make_world, launch):
    world, agent = handed_on(make_world)
    agent.stop()
    if launch:
        world.launches(after_minutes=6)
    back = agent.user("continue")
    assert (back.states["marathon"], back.states["handoff"]) == ("running", "idle")
    assert "cancelled" in back.to_user and "baton_register" not in back.to_agent
    assert quiet(agent.write("src/app.py")) and world.launches(after_minutes=6) == []
    assert "package" not in line_status(world)


def test_after_that_continue_is_too_late(make_world):
    world, agent = handed_on(make_world)
    agent.stop()
    world.agent().boot(world.launches(after_minutes=6)[0]["prompt"])
    agent.user("continue")
    assert denied(agent.write("src/app.py"), "handoff.superseded")


def test_a_package_written_during_a_marathon_hands_it_off(folder):
    agent = folder.agent().marathon()
    assert "works on the line “importer”" in agent.package(line="other").to_agent
    written = agent.package(domains=["docs"])
    assert written.states["marathon"] == "handed_off" and "docs" not in folder.get(written.result["path"])
    assert quiet(agent.stop())


def test_a_card_that_waited_at_the_handoff_is_shown_to_the_successor(folder):
    folder.agent().planned().package()
    agent = folder.agent()
    agent.user("resume line importer"), agent.shell("wc -l src/app.py", output="1")
    assert "All records load" in agent.act("handoff_accept", restatement="The card waits").to_user
    assert agent.user("yes").states["marathon"] == "running"


def test_a_successor_explores_afresh_where_there_was_no_card(folder):
    first = folder.agent()
    first.user("Say hello"), first.user(f"{REQUEST}, in marathon mode")
    assert REQUEST in folder.get(first.package().result["path"])
    agent = folder.agent()
    agent.user("resume line importer"), agent.shell("wc -l src/app.py", output="1")
    assert "call marathon_plan" in agent.act("handoff_accept", restatement="Plan it").to_agent
    assert denied(agent.write("src/app.py"), "marathon.unconfirmed")

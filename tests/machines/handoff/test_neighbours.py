"""Locks, superseded sessions and shared files."""

import pytest

from support.relay import CHECK, FIRST_STEP, asked_for_work, launched, modes, successor
from support.world import denied, quiet, rules

LOG = "# Log\n\n## importer\n\n- loaded\n\n### Details\n\n- slow\n\n## importer2\n\n- drafted\n"


def locked(world, path="src/app.py"):
    return denied(world.agent().shell(f"touch {path}"), "handoff.lock")


def test_a_lease_starts_with_the_work_and_names_its_holder(folder):
    holder, other = folder.agent("holder").planned(), folder.agent()
    assert not locked(folder)
    holder.user("yes")
    for refused in (other.write("src/app.py"), other.shell("rm -r src"), other.write("src/app.py", agent="scout")):
        assert denied(refused, "handoff.lock") and "session holder (line “importer”) holds src" in refused.to_agent
    assert all(map(quiet, (other.read("src/app.py"), other.shell("pytest"), other.write("docs/notes.md"))))
    assert quiet(holder.write("src/app.py", agent="scout"))


@pytest.mark.parametrize(("domains", "elsewhere"), [([], True), (["src"], False)])
def test_a_successor_leases_the_packages_domains_or_else_the_workspace(folder, domains, elsewhere):
    successor(folder, domains=domains)
    assert locked(folder) and locked(folder, "README.md") == elsewhere and not locked(folder, "/tmp/scratch.txt")


@pytest.mark.parametrize(
    "ending",
    [
        lambda agent: agent.end(),
        lambda agent: agent.package(),
        lambda agent: agent.user("terminate"),
        lambda agent: agent.user("set it aside"),
        lambda agent: agent.world.send("unlock", line="importer"),
    ],
    ids=["session", "freeze", "work", "set aside", "unlock"],
)
def test_what_ends_a_lease(folder, ending):
    holder = folder.agent().marathon()
    folder.agent().marathon(line="notes", scope=["docs"])
    ending(holder)
    assert not locked(folder) and locked(folder, "docs/notes.md")


def test_a_lease_lapses_after_thirty_quiet_minutes_and_a_write_takes_it_again(folder):
    holder = folder.agent().marathon()
    folder.wait(29), holder.read()
    folder.now += 30 * 60 - 2
    assert locked(folder) and not locked(folder)
    holder.read()
    assert not locked(folder)
    holder.write("src/app.py")
    assert locked(folder)


def test_a_call_in_flight_keeps_it_for_two_hours(folder):
    folder.agent().marathon().send("tool_call", call="build", kind="shell", command="make")
    folder.wait(119)
    assert locked(folder)
    folder.wait(1)
    assert not locked(folder)


@pytest.mark.parametrize(("stop", "kept"), [({"interrupted": True}, False), ({"background": True}, True), ({}, True)])
def test_a_stop_ends_the_calls_in_flight_unless_it_waits_for_them_or_is_refused(folder, stop, kept):
    holder = folder.agent().marathon()
    holder.send("tool_call", call="build", kind="shell", command="make")
    holder.stop(**stop), folder.wait(31)
    assert locked(folder) == kept


def test_a_call_that_waits_for_approval_keeps_nothing(folder):
    folder.agent().marathon().shell("git push"), folder.wait(31)
    assert not locked(folder)


def test_a_marathon_that_cannot_get_the_lease_pauses(folder):
    holder = folder.agent("holder").marathon()
    agent = folder.agent().planned(line="util", scope=["src/util.py"])
    for paused in (agent.user("yes"), agent.user("continue")):
        assert paused.states["marathon"] == "paused" and "session holder" in paused.to_user
    holder.end()
    assert agent.user("continue").states["marathon"] == "running"


def test_a_marathon_whose_lease_was_taken_pauses_whatever_the_clock_does(folder):
    sleeper = folder.agent().marathon(scope=["src", "docs"])
    folder.wait(31)
    folder.agent().marathon(line="notes", scope=["docs"])
    folder.wait(-30)
    refused = sleeper.write("src/app.py")
    assert denied(refused, "handoff.lock") and refused.states["marathon"] == "paused"
    assert [lease["line"] for lease in folder.engine.status()["leases"]] == ["notes"]


def test_a_stray_write_into_a_lock_does_not_pause_a_marathon(folder):
    agent = folder.agent().marathon()
    folder.agent().marathon(line="notes", scope=["docs"])
    assert denied(agent.write("docs/notes.md"), "handoff.lock") and agent.states["marathon"] == "running"


def test_a_baton_that_loses_the_lock_reads_and_reports(folder):
    prompt = launched(folder)[2]["prompt"]
    holder, agent = folder.agent("holder").marathon(line="notes", scope=["docs"]), folder.agent()
    agent.user(prompt)
    assert agent.shell(CHECK, output="1").states["boot"] == "verified"
    report = agent.act("handoff_accept", restatement="Merge them").to_user
    assert "because session holder" in report and "resume line importer" in report
    refused = agent.shell(FIRST_STEP)
    assert denied(refused, "handoff.lock") and not refused.to_user and quiet(agent.read()) and quiet(agent.stop())
    holder.end()
    assert folder.agent().boot("resume line importer").shell(FIRST_STEP).allowed


def test_a_baton_that_loses_it_later_reports_too(folder):
    agent = successor(folder)
    folder.wait(31)
    folder.agent("holder").marathon(line="notes", scope=["docs"])
    assert "because session holder" in agent.shell(FIRST_STEP).to_user


def test_a_session_with_a_user_works_beside_the_lock(folder):
    asked_for_work(folder).package()
    folder.agent().marathon(line="notes", scope=["docs"])
    agent = folder.agent().boot("resume line importer")
    assert agent.write("src/util.py").allowed and denied(agent.write("docs/notes.md"), "handoff.lock")


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_a_lock_that_is_not_enforced_pauses_nothing(make_world, mode):
    world = make_world(policy=modes(handoff__lock=mode), git=False)
    world.agent().marathon()
    write = world.agent().marathon(line="second").write("src/app.py")
    assert write.allowed and bool(rules(write)) == (mode == "warn")


def test_the_old_session_keeps_off_the_line(folder):
    first, _, launch = launched(folder, domains=["src"])
    folder.agent().user(launch["prompt"])
    for refused in (first.write("src/app.py"), first.shell("pytest"), first.shell("git push")):
        assert denied(refused, "handoff.superseded") and "resume line importer" in refused.to_agent
    assert quiet(first.read()) and quiet(first.write("docs/notes.md")) and quiet(first.stop())
    first.user("set it aside")
    assert quiet(first.shell("pytest"))


def test_the_user_can_take_the_line_back(folder):
    first, _, launch = launched(folder)
    second = folder.agent().boot(launch["prompt"])
    assert first.boot("resume line importer").write("src/util.py").allowed
    assert denied(second.shell(FIRST_STEP), "handoff.superseded")


@pytest.mark.parametrize("phrase", ["set it aside", "terminate"])
def test_the_old_session_is_free_once_nobody_works_on_the_line(folder, phrase):
    first, second = folder.agent().marathon(), folder.agent()
    second.user("resume the marathon"), second.user("yes"), second.user(phrase)
    assert quiet(first.write("src/app.py"))


@pytest.fixture
def logger(make_world):
    world = make_world(
        policy={"handoff": {"shared_files": ["logs/*.md"]}}
        | modes(handoff__stale="off", handoff__shared_log="enforce"),
        git=False,
    )
    world.put("logs/today.md", LOG)
    agent = asked_for_work(world)
    agent.package()
    return agent


@pytest.mark.parametrize(
    ("call", "allowed"),
    [
        ({"kind": "write", "content": LOG + "\n## notes\n\n- new\n"}, True),
        ({"kind": "write", "content": LOG.replace("loaded", "merged")}, True),
        ({"kind": "write", "content": LOG.replace("drafted", "merged")}, False),
        ({"kind": "write", "content": "# Log\n\n## importer\n\n- loaded\n"}, False),
        ({"kind": "edit", "old": "- slow", "new": "- quick"}, True),
        ({"kind": "edit", "old": "- drafted", "new": "- drafted\n- more"}, True),
        ({"kind": "edit", "old": "- drafted", "new": "- dropped"}, False),
        ({"kind": "edit", "old": "# Log", "new": "# Diary"}, False),
        ({"kind": "edit", "lines": [5, 5], "new": "- merged"}, True),
        ({"kind": "edit", "lines": [13, 13], "new": "- merged"}, False),
        ({"kind": "delete"}, False),
        ({"kind": "shell", "command": "echo x >> logs/today.md"}, True),
        ({"kind": "shell", "command": "echo x > logs/today.md"}, False),
        ({"kind": "shell", "command": "echo x > logs/new.md"}, True),
        ({"kind": "shell", "command": "echo x > README.md"}, True),
    ],
)
def test_in_a_shared_file_a_session_appends_or_edits_its_own_section(logger, call, allowed):
    decision = logger.tool(path="logs/today.md", **call)
    assert quiet(decision) if allowed else denied(decision, "handoff.shared-log")


@pytest.mark.parametrize(
    ("before", "call", "allowed"),
    [
        ("## notes\n- a\n## importer\n- b\n- c\n", {"kind": "edit", "lines": [3, 5], "new": "## importer"}, True),
        ("## notes\n- a\n## importer\n- b\n- c\n", {"kind": "edit", "lines": [2, 4], "new": "## importer"}, False),
        ("## importer\n- b\n## notes\n- a\n", {"kind": "edit", "lines": [1], "new": "## importer, done"}, True),
        ("## notes\r\n- a\r\n- b\r\n", {"kind": "edit", "old": "- a\r\n- b", "new": "- c"}, False),
        ("## importer\n- b\n### notes\n- a\n", {"kind": "edit", "old": "- a", "new": "- c"}, True),
        ("\n## notes\n- a\n", {"kind": "write", "content": "\n## notes\n- a\n- b\n"}, True),
        ("## importer\n- a\n- a\n", {"kind": "write", "content": "## importer\n- a\n"}, True),
    ],
)
def test_the_sections_that_a_change_reaches(logger, before, call, allowed):
    logger.world.put("logs/today.md", before)
    decision = logger.tool(path="logs/today.md", **call)
    assert quiet(decision) if allowed else "logs/today.md is shared" in decision.to_agent


def test_a_session_without_a_line_has_no_section(logger):
    assert denied(logger.world.agent().edit("logs/today.md", "loaded", "merged"), "handoff.shared-log")

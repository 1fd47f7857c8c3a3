"""Taking a marathon up from its archive."""

import pytest

from support.relay import ARCHIVE, CONSENT, archive, edit_archive, foreign_archive
from support.world import REQUEST, asked, denied, quiet


def interrupted(world):
    agent = world.agent().marathon()
    agent.batch(1)
    return agent


@pytest.mark.parametrize("phrase", ["按长跑模式续跑", "继续上次任务", "resume the marathon", "resume line importer"])
def test_one_archive_gives_the_resume_card(folder, phrase):
    first, agent = interrupted(folder), folder.agent()
    card = agent.user(phrase)
    assert card.states["marathon"] == "resuming"
    assert all(part in card.to_user for part in (ARCHIVE, REQUEST, "B1 ✓", "B3 Step 3"))
    assert denied(agent.write("src/app.py"), "marathon.unconfirmed") and quiet(agent.stop())
    assert "src/step2.py" in agent.user("yes").to_agent
    assert denied(first.write("src/app.py"), "handoff.superseded") and quiet(first.stop())
    assert agent.batch(2).allowed


def test_the_last_sessions_evidence_and_approvals_do_not_carry_over(folder):
    first = folder.agent().marathon(high_risk=["git push"])
    first.user("approve the risky steps"), first.shell("pytest")
    agent = folder.agent()
    agent.user("resume the marathon"), agent.user("yes")
    assert denied(agent.report("src/app.py"), "marathon.evidence")
    assert asked(agent.shell("git push"), "marathon.high-risk")


def test_no_archive_gives_a_first_round(folder):
    started = folder.agent().user("resume the marathon")
    assert started.states["marathon"] == "exploring" and "no saved marathon" in started.to_user


def test_no_archive_leaves_a_waiting_card_alone(folder):
    again = folder.agent().planned().user("resume the marathon")
    assert again.states["marathon"] == "planned" and "no saved marathon" not in again.to_user


@pytest.mark.parametrize("choice", ["2", ".marathon-refs.json", "resume the marathon refs"])
def test_several_archives_give_a_list(folder, choice):
    foreign_archive(folder, "figures"), foreign_archive(folder, "refs")
    agent = folder.agent()
    offered = agent.user("resume the marathon")
    assert offered.states["marathon"] == "idle" and "2. Tidy the refs (1/3" in offered.to_user
    card = agent.user(choice)
    assert card.states["marathon"] == "resuming" and "refs" in card.to_user and "figures" not in card.to_user


@pytest.mark.parametrize("phrase", ["从头开始", "start over"])
def test_starting_over_forgets_the_finished_batches(folder, phrase):
    interrupted(folder)
    agent = folder.agent()
    agent.user("resume the marathon")
    again = agent.user(phrase)
    assert again.states["marathon"] == "exploring" and REQUEST in again.to_agent
    agent.plan()
    assert "src/step1.py" in agent.user("yes").to_agent
    assert (archive(folder)["completed_batches"], archive(folder)["artifacts"]) == ([], [])


def test_adjusting_the_resume_card_shows_the_agent_where_things_stand(folder):
    interrupted(folder)
    agent = folder.agent()
    agent.user("resume the marathon")
    assert "B1✓ current=B2" in agent.user("ok but split B3").to_agent
    agent.plan(4)
    assert "src/step2.py" in agent.user("yes").to_agent


def test_declining_the_resume_card_keeps_the_archive(folder):
    interrupted(folder)
    agent = folder.agent()
    agent.user("resume the marathon")
    assert agent.user("cancel").states["marathon"] == "stopped" and quiet(agent.write("docs/notes.md"))
    assert "B1 ✓" in folder.agent().user("resume the marathon").to_user


def test_an_archive_written_by_hand_runs_to_the_end(folder):
    foreign_archive(folder, note="mine")
    agent = folder.agent()
    agent.user("resume the marathon"), agent.user("yes")
    assert asked(agent.write("docs/notes.md"), "marathon.scope")
    agent.batch(2)
    assert archive(folder, ".marathon-refs.json")["note"] == "mine"
    agent.batch(3)
    assert agent.act("marathon_finish", evidence="Checked by eye").allowed
    assert not list(folder.root.glob(".marathon-*"))


def test_an_archive_with_nothing_left_still_needs_evidence(folder):
    foreign_archive(folder, acceptance=[], current_batch=None, remaining_batches=[], scope=[])
    agent = folder.agent()
    agent.user("resume the marathon")
    assert agent.user("yes").states["marathon"] == "verifying" and quiet(agent.write("README.md"))
    assert "none on record" in agent.act("marathon_finish").to_agent
    assert agent.act("marathon_finish", evidence="Checked by eye").allowed


def test_an_archive_from_another_machine_keeps_its_commands(make_world):
    there, here = make_world(git=False), make_world(git=False)
    there.agent().marathon(constraints=[{"text": "Leave util", "paths": ["src/util.py"]}])
    here.put(ARCHIVE, there.get(ARCHIVE).replace("\n", "\r\n").encode("utf-16"))
    agent = here.agent()
    agent.user("resume the marathon"), agent.user("yes")
    assert denied(agent.write("src/util.py"), "marathon.constraint")


def test_it_does_not_displace_other_work_under_the_same_line_name(make_world):
    there, here = make_world(git=False), make_world(git=False)
    there.agent().marathon(goal="Rewrite the notes", scope=["docs"])
    local = here.agent().marathon()
    here.put(".marathon-Rewrit.json", there.get(".marathon-Rewrit.json"))
    agent = here.agent()
    agent.user("resume the marathon"), agent.user("2")
    assert agent.user("yes").states["marathon"] == "running" and quiet(local.write("src/app.py"))


def test_an_unreadable_archive_is_named_and_the_others_are_offered(folder):
    folder.put(".marathon-broken.json", "{\n,")
    foreign_archive(folder)
    card = folder.agent().user("resume the marathon")
    assert card.states["marathon"] == "resuming" and ".marathon-broken.json" in card.to_user
    assert folder.get(".marathon-broken.json") == "{\n,"


@pytest.mark.parametrize("fate", ["deleted", "rewound"])
def test_the_store_remembers_what_the_file_lost(folder, fate):
    interrupted(folder)
    if fate == "deleted":
        (folder.root / ARCHIVE).unlink()
    else:
        edit_archive(folder, completed_batches=[], current_batch={"id": "B1", "status": "paused", "summary": "Step 1"})
    assert "B1 ✓" in folder.agent().user("resume the marathon").to_user


def test_a_terminated_marathon_is_gone_once_its_archive_is(folder):
    interrupted(folder).user("terminate")
    (folder.root / ARCHIVE).unlink()
    assert folder.agent().user("resume the marathon").states["marathon"] == "exploring"


def test_resuming_sets_the_sessions_own_work_aside(folder):
    interrupted(folder)
    agent = folder.agent().marathon(goal="Rewrite the notes", line="notes", scope=["docs"])
    agent.user("resume line importer"), agent.user("yes")
    assert archive(folder, ".marathon-Rewrit.json")["current_batch"]["status"] == "paused"
    assert quiet(folder.agent().write("docs/notes.md")) and quiet(agent.write("src/app.py"))


def test_resuming_withdraws_the_baton(folder):
    first = interrupted(folder)
    first.baton()
    assert "cancelled" in folder.agent().user("resume the marathon").to_user
    assert folder.launches(after_minutes=6) == []


def test_without_the_chain_a_request_for_a_line_lists_the_archives(make_world):
    world = make_world(machines=["marathon"], git=False)
    foreign_archive(world, "figures"), foreign_archive(world, "refs")
    assert "2. Tidy the refs" in world.agent().user("resume line").to_user


def test_an_archive_that_is_no_text_is_reported(folder):
    folder.put(ARCHIVE, b"\x89PNG\x00\x01\xff\x00\x00\x02")
    answer = folder.agent().user("resume the marathon")
    assert "cannot be read" in answer.to_user and answer.states["marathon"] == "exploring"


def test_without_the_chain_an_unknown_line_takes_no_other_marathon(make_world):
    world = make_world(machines=["marathon"], git=False)
    first = interrupted(world)
    answer = world.agent().user("resume line exporter")
    assert answer.states["marathon"] == "idle" and "resume line importer" in answer.to_user
    assert first.batch(2).allowed


def handed_on(world):
    """A confirmed marathon's session, and the prompt of the baton that it left."""
    first = world.agent().marathon(high_risk=["git push"])
    first.user("approve the risky steps"), first.user(CONSENT), first.tokens(300_000), first.stop()
    return first, world.launches(after_minutes=6)[0]["prompt"]


@pytest.mark.parametrize("where", ["a new session", "the session that handed on"])
def test_a_yes_to_a_withdrawn_baton_resumes_by_hand(make_world, where):
    folder = make_world(git=False)
    first, prompt = handed_on(folder)
    first.act("baton_cancel", line="importer")
    agent = folder.agent() if where == "a new session" else first
    assert agent.user(prompt).states["boot"] == "halted"
    agent.user("yes")
    card = agent.act("handoff_accept", restatement="All three steps are left")
    assert card.states["marathon"] == "resuming" and "B3 Step 3" in card.to_user
    assert agent.user("yes").states["marathon"] == "running"
    assert asked(agent.shell("git push"), "marathon.high-risk")


def test_a_session_that_once_came_by_baton_resumes_by_hand_like_any_other(make_world):
    folder = make_world(git=False)
    agent = folder.agent().boot(handed_on(folder)[1])
    agent.tokens(300_000), agent.stop()
    assert agent.boot("resume line importer").states["marathon"] == "resuming"
